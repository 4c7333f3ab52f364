/** Choosing a tag by its letter, and then what it says. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, ask, type Line } from "../api";
import { Dialog } from "../controls";
import { shortcut } from "../line/keys";
import { attempt } from "../notices";
import {
  isKind,
  isNameKind,
  KINDS,
  type Kind,
  type ListedName,
  type NameKind,
  useNames,
  wordsOf,
} from "./kinds";
import { Occurrences } from "./Occurrences";
import type { Tagger, Target } from "./useTagger";

const MOST_ENTRIES = 8;
const MOST_FURTHER_WORDS = 12;

export function TagDialogs({ tagger }: { tagger: Tagger }) {
  const { target, line, offered } = tagger;
  if (target && line) return <TagDialog {...{ tagger, target, line }} />;
  if (!offered || !tagger.showsOffers) return null;
  return (
    <Dialog
      title={`Where else ${offered.name.name} may stand`}
      onClose={() => tagger.setShowsOffers(false)}
    >
      <Occurrences name={offered.name} />
    </Dialog>
  );
}

function TagDialog({ tagger, target, line }: { tagger: Tagger; target: Target; line: Line }) {
  const { start, stop, tag } = target;
  const [kind, setKind] = useState<Kind | null>(tag && isKind(tag.name) ? tag.name : null);
  const [stopsOn, setStopsOn] = useState(target.stopsOn ?? 0);
  const [error, setError] = useState("");
  const names = useNames().value;
  const letters = [...line.text];
  const isAtEnd = !/[\p{L}\p{N}]/u.test(letters.slice(stop).join(""));
  const next = isAtEnd ? [...(tagger.next?.text ?? "")] : [];
  const ends = next.flatMap((letter, place) =>
    /[^ ,;:]/.test(letter) && /^[,;:]*( |$)/.test(next.slice(place + 1).join("")) ? place + 1 : [],
  );
  const stops = [...new Set([0, ...ends.slice(0, MOST_FURTHER_WORDS), stopsOn])].sort(
    (a, b) => a - b,
  );
  const text = letters.slice(start, stopsOn ? undefined : stop).join("");
  const rest = next.slice(0, stopsOn).join("");
  const words = rest ? `${text} ${rest}`.replace(/(\p{L})[-¬] -?/u, "$1") : text;

  function save(chosen: Kind, values: Record<string, string> = {}) {
    const end = stopsOn ? { stop: stopsOn, last_line: tagger.next?.id } : { stop };
    return tagger.state.apply({
      op: "tag",
      line: line.id,
      start,
      ...end,
      text,
      tag: chosen,
      values,
    });
  }
  async function saveName(chosen: NameKind, entry: ListedName | string) {
    tagger.close();
    await attempt(async () => {
      const name =
        typeof entry === "string"
          ? await ask(api.POST("/api/v1/names", { body: { kind: chosen, name: entry } }))
          : entry;
      if (!(await save(chosen, { ref: name.id }))) return;
      // A model's misreading is no spelling of the name, and neither is "Father" or "he".
      if (line.checked && !isSpelling(name, words) && resembles(name, words)) {
        const body = { variants: [...name.variants, words.replace(/(?<=\p{L}{4})\.$/u, "")] };
        await ask(api.PATCH("/api/v1/names/{id}", { params: { path: { id: name.id } }, body }));
      }
      tagger.offer({ name, line: line.id });
    });
  }
  async function saveValue(chosen: Kind, name: string, value: string) {
    try {
      if (name === "when" && value)
        await ask(api.GET("/api/v1/dating", { params: { query: { date: value } } }));
    } catch (refusal) {
      return setError((refusal as Error).message);
    }
    tagger.close();
    save(chosen, { [name]: value });
  }
  function choose(chosen: Kind) {
    if (isNameKind(chosen) || KINDS[chosen].asks) return setKind(chosen);
    tagger.close();
    save(chosen);
  }
  function onKeyDown(event: KeyboardEvent) {
    const key = shortcut(event);
    const chosen = (Object.keys(KINDS) as Kind[]).find((name) => KINDS[name].key === key);
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (chosen || step) event.preventDefault();
    if (step) setStopsOn(stops[stops.indexOf(stopsOn) + step] ?? stopsOn);
    if (chosen) choose(chosen);
  }

  const asks = kind && KINDS[kind].asks;
  return (
    <Dialog title={`${kind ? KINDS[kind].label : "Tag"}: “${words}”`} onClose={tagger.close}>
      {!kind && (
        <fieldset class="tag-kinds" aria-label="Kind of tag" onKeyDown={onKeyDown}>
          {(Object.keys(KINDS) as Kind[]).map((name) => (
            <button key={name} type="button" class={`tag-${name}`} onClick={() => choose(name)}>
              <kbd>{KINDS[name].key.toUpperCase()}</kbd> {KINDS[name].label}
            </button>
          ))}
          {stops.length > 1 && (
            <label class="row">
              Go on into the next line <kbd>→</kbd>
              <select
                value={stopsOn}
                onChange={(event) => setStopsOn(Number(event.currentTarget.value))}
              >
                {stops.map((end) => (
                  <option key={end} value={end}>
                    {next.slice(0, end).join("") || "no"}
                  </option>
                ))}
              </select>
            </label>
          )}
        </fieldset>
      )}
      {kind && isNameKind(kind) && (
        <EntryChoice
          entries={names?.filter((name) => name.kind === kind)}
          words={words.replace(/(?<=\p{L}{4})\.$/u, "")}
          current={tag?.values.ref}
          onChoose={(entry) => saveName(kind, entry)}
        />
      )}
      {kind && asks && (
        <ValueForm
          label={asks[1]}
          example={asks[2]}
          initial={tag?.values[asks[0]] ?? (kind === "date" && /\d{4}/.test(words) ? words : "")}
          onSave={(value) => saveValue(kind, asks[0], value)}
        />
      )}
      {error && <p class="problem">{error}</p>}
    </Dialog>
  );
}

/** A field that takes the keyboard as it appears, with its text selected. */
function useFocused() {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  return field;
}

type ValueProps = {
  label: string;
  example: string;
  initial: string;
  onSave: (value: string) => void;
};

function ValueForm({ label, example, initial, onSave }: ValueProps) {
  const field = useFocused();
  const submit = (event: Event) => {
    event.preventDefault();
    onSave(field.current?.value.trim() ?? "");
  };
  return (
    <form onSubmit={submit}>
      <label class="field">
        {label}
        <input
          ref={field}
          dir="auto"
          defaultValue={initial}
          placeholder={example}
          required={!example}
        />
      </label>
      <button type="submit" class="primary">
        Tag
      </button>
    </form>
  );
}

const sorted = (text: string) => wordsOf(text).sort().join();
const isSpelling = (name: ListedName, text: string) =>
  [name.name, ...name.variants].some((spelling) => sorted(spelling) === sorted(text));

const resembles = (name: ListedName, text: string) =>
  wordsOf(name.name).some((own) =>
    wordsOf(text).some((word) => word.slice(0, 3) === own.slice(0, 3)),
  );

type EntryProps = {
  entries?: ListedName[];
  words: string;
  current?: string;
  onChoose: (entry: ListedName | string) => void;
};

/** Entries that have every word come before a new one, and those that have only some after it. */
function EntryChoice({ entries, words, current, onChoose }: EntryProps) {
  const field = useFocused();
  const [query, setQuery] = useState(words);
  const [index, setIndex] = useState(0);
  const wanted = wordsOf(query);
  const fit = (entry: ListedName) => {
    if (entry.id === current && query === words) return 3;
    const own = [entry.name, ...entry.variants].flatMap(wordsOf);
    const has = (word: string) => own.some((other) => other.startsWith(word));
    const near = (word: string) => word.length > 3 && has(word.slice(0, 4));
    return isSpelling(entry, query)
      ? 2
      : wanted.every(has)
        ? 1
        : wanted.filter(near).length / (wanted.length + 1);
  };
  const ranked = (entries ?? [])
    .map((entry) => ({ entry, fit: fit(entry) }))
    .filter(({ fit }) => fit > 0)
    .sort((a, b) => b.fit - a.fit || b.entry.mentions - a.entry.mentions)
    .slice(0, MOST_ENTRIES);
  const options: (ListedName | string)[] = ranked.map(({ entry }) => entry);
  if (query.trim()) options.splice(ranked.filter(({ fit }) => fit >= 1).length, 0, query.trim());
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = event.key === "Enter" && !event.isComposing && entries && options[index];
    if (step || chosen) event.preventDefault();
    if (step) setIndex((index + step + options.length) % options.length);
    if (chosen) onChoose(chosen);
  };
  return (
    <>
      <label class="field">
        Its entry in the list of names
        <input
          ref={field}
          dir="auto"
          role="combobox"
          aria-expanded
          aria-controls="entries"
          aria-activedescendant={`entry-${index}`}
          autocomplete="off"
          value={query}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setIndex(0);
          }}
        />
      </label>
      <div id="entries" class="entries" role="listbox" aria-label="Entries">
        {options.map((option, place) => (
          <button
            key={typeof option === "string" ? "" : option.id}
            id={`entry-${place}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={place === index}
            onClick={() => onChoose(option)}
          >
            {typeof option === "string" ? (
              `New entry: ${option}`
            ) : (
              <>
                <bdi>{option.name}</bdi>{" "}
                <span class="quiet">{option.note || option.variants.join("; ")}</span>
              </>
            )}
          </button>
        ))}
      </div>
    </>
  );
}
