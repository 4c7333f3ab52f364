/** Limits search, teaching or an export to some documents. With none chosen, all count. */
import { useState } from "preact/hooks";
import { counted } from "../words";
import { matches, useDocuments } from "./changes";

const MOST_SHOWN = 300;

type Props = { chosen: string[]; onChange: (chosen: string[]) => void };

export function DocumentChoice({ chosen, onChange }: Props) {
  const all = useDocuments().value?.documents ?? [];
  const [query, setQuery] = useState("");
  const shown = all.filter((document) => matches(document, query)).slice(0, MOST_SHOWN);
  const toggle = (id: string) =>
    onChange(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
  if (all.length < 2 && !chosen.length) return null;
  return (
    <details class="document-choice">
      <summary>
        {chosen.length ? `Only ${counted(chosen.length, "document")}` : "All documents"}
      </summary>
      <p class="row">
        <input
          type="search"
          aria-label="Find documents"
          placeholder="Title, folder or author"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        {query && (
          <button type="button" onClick={() => onChange(shown.map(({ id }) => id))}>
            Choose these {shown.length}
          </button>
        )}
        <button type="button" disabled={!chosen.length} onClick={() => onChange([])}>
          Take all
        </button>
      </p>
      <div>
        {shown.map(({ id, title, folder, fields }) => (
          <label key={id} class="option">
            <input type="checkbox" checked={chosen.includes(id)} onChange={() => toggle(id)} />
            <bdi>{title}</bdi>
            <span class="quiet">{[folder, fields.date].filter(Boolean).join(" · ")}</span>
          </label>
        ))}
      </div>
    </details>
  );
}
