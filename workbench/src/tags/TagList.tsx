/** The tags of the line that is being edited, and the offer of a name's other places. */
import { X } from "lucide-preact";
import type { Line, Schema } from "../api";
import { keepFocus, Tool } from "../controls";
import { counted } from "../words";
import { isKind, isNameKind, KINDS, type ListedName, useNames } from "./kinds";
import { useOccurrences } from "./Occurrences";
import type { Tagger } from "./useTagger";

export function TagList({ line, tagger }: { line: Line; tagger: Tagger }) {
  if (!line.tags.length) return null;
  return (
    <>
      <Chips line={line} tagger={tagger} />
      {tagger.offered?.line === line.id && (
        <Offer
          key={tagger.offered.name.id}
          name={tagger.offered.name}
          onShow={() => tagger.setShowsOffers(true)}
        />
      )}
    </>
  );
}

function Chips({ line, tagger }: { line: Line; tagger: Tagger }) {
  const names = useNames().value;
  const said = ({ name, values }: Schema["Tag"]) => {
    const { continued: _, ref, year, month, day, when, ...rest } = values;
    const entry = names?.find(({ id }) => id === ref)?.name;
    const date = when ?? [year, month, day].filter(Boolean).join("-");
    const label = isKind(name) ? KINDS[name].label : name;
    return [label, [entry, date, ...Object.values(rest)].filter(Boolean).join(", ")]
      .filter(Boolean)
      .join(": ");
  };
  return (
    <ul class="chips" aria-label="Tags">
      {line.tags.map((tag) => {
        const words = [...line.text].slice(tag.start, tag.stop).join("");
        return (
          <li
            key={`${tag.name} ${tag.start} ${tag.stop}`}
            class={`tag-${isKind(tag.name) ? tag.name : "other"}`}
          >
            <button
              type="button"
              title={`Change the tag on “${words}”`}
              disabled={!isKind(tag.name) || !(isNameKind(tag.name) || KINDS[tag.name].asks)}
              onMouseDown={keepFocus}
              onClick={() => tagger.change(line, tag)}
            >
              <bdi class="quiet">{words}</bdi> <bdi>{said(tag)}</bdi>
            </button>
            <Tool
              icon={X}
              label={`Remove the tag on “${words}”`}
              onClick={() => tagger.remove(line, tag)}
            />
          </li>
        );
      })}
    </ul>
  );
}

function Offer({ name, onShow }: { name: ListedName; onShow: () => void }) {
  const { value } = useOccurrences(name.id, 20);
  if (!value?.occurrences.length) return null;
  const places = counted(value.occurrences.length, "other place");
  return (
    <p role="status" class="other-places">
      <button type="button" onMouseDown={keepFocus} onClick={onShow}>
        {name.name} may stand in {value.more ? `over ${places}` : places}. Show
      </button>
    </p>
  );
}
