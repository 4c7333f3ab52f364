/** The untagged places where a name may stand, for one click each. */
import { Check } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, ask, imageUrl, type Operation, type Schema } from "../api";
import { person, refresh, revision } from "../collection";
import { saveAll } from "../line/drafts";
import { inUnits } from "../line/spans";
import { href } from "../routes";
import { useFetched } from "../useFetched";
import { counted } from "../words";
import type { ListedName } from "./kinds";

type Occurrence = Schema["Occurrence"];

const AT_ONCE = 20;

export const useOccurrences = (id: string, limit: number, key = revision.value) =>
  useFetched(async () => {
    const params = { path: { id }, query: { limit } };
    return (await ask(
      api.GET("/api/v1/names/{id}/occurrences", { params }),
    )) as Schema["Occurrences"];
  }, `${id} ${limit} ${key}`);

/** The list stands still while it is clicked through, so that no other place slides under the pointer. */
export function Occurrences({ name }: { name: ListedName }) {
  const [asked, setAsked] = useState(1);
  const spellings = JSON.stringify([name.name, name.variants]);
  const { value, error } = useOccurrences(
    name.id,
    Math.min(asked * AT_ONCE, 500),
    `${spellings} ${asked}`,
  );
  if (!value) return <p class={error ? "problem" : "quiet"}>{error ?? "Looking…"}</p>;
  return (
    <>
      {!value.occurrences.length && <p class="quiet">No untagged place was found.</p>}
      <ul class="occurrences">
        {value.occurrences.map((place) => (
          <Place key={`${place.page.id} ${place.line} ${place.start}`} place={place} name={name} />
        ))}
      </ul>
      {value.unsearched > 0 && (
        <p class="quiet">Still to be searched: {counted(value.unsearched, "page")}.</p>
      )}
      {(value.more || value.unsearched > 0) && (
        <button type="button" onClick={() => setAsked(asked + 1)}>
          Look for more
        </button>
      )}
    </>
  );
}

function Place({ place, name }: { place: Occurrence; name: ListedName }) {
  const { page, line, last_line, start, stop, text, reading, transcript, box } = place;
  const [state, setState] = useState<{ step?: number | null; isBusy?: boolean; error?: string }>(
    {},
  );
  const [span] = inUnits([{ start, stop: start + [...text].length }], transcript);
  async function toggle() {
    const { step } = state;
    const operation: Operation = step
      ? { op: "undo", first: step, last: step }
      : {
          op: "tag",
          line,
          last_line,
          start,
          stop,
          text,
          reading,
          tag: name.kind,
          values: { ref: name.id },
        };
    const request = {
      params: { path: { page_id: page.id } },
      body: { version: null, operation, name: person.value },
    };
    setState({ step, isBusy: true });
    try {
      await saveAll();
      const edited = await ask(api.POST("/api/v1/pages/{page_id}/operations", request));
      setState({ step: step ? null : edited.revision });
    } catch (refusal) {
      setState({ step, error: (refusal as Error).message });
    }
    refresh();
  }
  return (
    <li class="hit">
      <img src={imageUrl(page, { box, turn: page.turn, side: 400 })} alt="" loading="lazy" />
      <span>
        <span class="reading" dir="auto">
          {transcript.slice(0, span?.start)}
          <mark>{state.step && reading ? reading : text}</mark>
          {transcript.slice(span?.stop)}
        </span>
        <span class="quiet">
          <a href={href(`page/${page.id}`, { line, box: box.join() })}>
            {page.heading || page.name.split("/").at(-1)}
          </a>
          {reading && ` · may be “${reading}”, to which tagging corrects it`}
        </span>
        {state.error && <span class="problem">{state.error}</span>}
      </span>
      <button
        type="button"
        aria-pressed={Boolean(state.step)}
        aria-busy={state.isBusy}
        onClick={() => state.isBusy || toggle()}
      >
        {state.step ? <Check size={16} aria-hidden /> : null}
        {state.step ? "Tagged" : "Tag"}
      </button>
    </li>
  );
}
