/** The lines of the whole collection that are most likely wrong, each with its ink. */
import { useEffect, useRef, useState } from "preact/hooks";
import { api, ask, imageUrl, type Schema } from "../api";
import { onSaved, saveAll } from "../line/drafts";
import { LineEditor } from "../line/LineEditor";
import { attempt } from "../notices";
import { bounds, outline } from "../page/geometry";
import { href } from "../routes";

type Doubt = Schema["DoubtfulLine"];

export function Doubts() {
  const [doubts, setDoubts] = useState<Doubt[] | null>(null);
  const [active, setActive] = useState(0);
  const shown = useRef({ doubts, skipped: 0, isLoading: false }).current;
  shown.doubts = doubts;
  /** Those that were left unchecked are passed over, unless the list starts again. */
  async function load(startsAgain = false) {
    if (shown.isLoading) return;
    shown.isLoading = true;
    await attempt(async () => {
      await saveAll();
      // The last save reaches the list with the next drawing.
      await new Promise((resolve) => setTimeout(resolve));
      const left = shown.doubts?.filter(({ line }) => !line.checked).length ?? 0;
      const offset = startsAgain ? 0 : shown.skipped + left;
      const next = await ask(api.GET("/api/v1/lines", { params: { query: { offset } } }));
      shown.skipped = offset;
      setDoubts(next as Doubt[]);
      setActive(0);
    });
    shown.isLoading = false;
  }
  // The list must stand still under the caret.
  useEffect(() => {
    load();
    return onSaved((page, line) => {
      const isIt = (doubt: Doubt) => doubt.page.id === page && doubt.line.id === line.id;
      setDoubts((old) => old?.map((doubt) => (isIt(doubt) ? { ...doubt, line } : doubt)) ?? null);
    });
  }, []);
  return (
    <main class="narrow">
      <h1>Worst lines first</h1>
      <p class="quiet">
        {doubts?.length === 0
          ? shown.skipped
            ? `You have seen all lines, and left ${shown.skipped} for later.`
            : "No line is left to check."
          : "These are most likely wrong. Enter accepts a line and goes on; ↓ leaves it for later."}
      </p>
      {doubts?.map(({ page, turn, line }, index) => (
        <article key={`${page.id}/${line.id}`} class="card doubt">
          <img src={imageUrl(page, { box: bounds(outline(line)), turn, side: 1600 })} alt="" />
          <LineEditor
            page={page.id}
            line={line}
            number={index + 1}
            isActive={index === active}
            onFocus={() => setActive(index)}
            onStep={(by) =>
              index + by < doubts.length ? setActive(Math.max(index + by, 0)) : load()
            }
          />
          <a class="quiet" tabIndex={-1} href={href(`page/${page.id}`, { line: line.id })}>
            <bdi>{page.heading || page.name}</bdi>
          </a>
        </article>
      ))}
      <p class="row">
        {doubts?.length !== 0 && (
          <button type="button" onClick={() => load()}>
            Show the next lines
          </button>
        )}
        {shown.skipped > 0 && (
          <button type="button" onClick={() => load(true)}>
            Back to the lines that I skipped
          </button>
        )}
      </p>
    </main>
  );
}
