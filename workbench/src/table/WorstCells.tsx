/** The cells of all tables that are most likely wrong, each with its ink. */
import { useEffect, useRef, useState } from "preact/hooks";
import { api, ask, imageUrl, type Schema } from "../api";
import { person, refresh } from "../collection";
import { shortcut } from "../line/keys";
import { attempt } from "../notices";
import { href } from "../routes";
import { cellAt, draftKey, keep, placeOf, stateOf, unsaved, writing } from "./cells";

type Doubt = Schema["DoubtfulCell"];

const keyOf = ({ page, table, cell }: Doubt) => draftKey(page.id, table, placeOf(cell));
const field = (index: number) => document.querySelectorAll<HTMLElement>(".cells textarea")[index];

export function WorstCells() {
  const [doubts, setDoubts] = useState<Doubt[] | null>(null);
  const own = useRef({ doubts: [] as Doubt[], skipped: 0, queue: Promise.resolve() }).current;
  const show = (now: Doubt[]) => {
    own.doubts = now;
    setDoubts(now);
  };
  const inTurn = (work: () => Promise<unknown>) => {
    own.queue = own.queue.then(async () => void (await attempt(work)));
  };

  /** Those that were left unchecked are passed over, unless the list starts again. */
  const load = (startsAgain = false) =>
    inTurn(async () => {
      const left = own.doubts.filter(({ cell }) => cell.confidence !== null).length;
      const offset = startsAgain ? 0 : own.skipped + left;
      const next = await ask(api.GET("/api/v1/cells", { params: { query: { offset } } }));
      own.skipped = offset;
      show(next as Doubt[]);
      setTimeout(() => field(0)?.focus());
    });
  useEffect(() => load(), []);

  const save = (key: string, confirms: boolean) =>
    inTurn(async () => {
      const doubt = own.doubts.find((other) => keyOf(other) === key);
      const text = unsaved.value[key] ?? (confirms ? doubt?.cell.text : undefined);
      if (!doubt || text === undefined) return;
      const place = placeOf(doubt.cell);
      const operation = writing(doubt.table, doubt.shape, [{ place, text, was: doubt.cell.text }]);
      const params = { path: { page_id: doubt.page.id } };
      const body = { version: null, operation, name: person.value };
      const request = api.POST("/api/v1/pages/{page_id}/operations", { params, body });
      const { tables } = (await ask(request)) as Schema["EditedPage"];
      const table = tables.find(({ id }) => id === doubt.table);
      const cell = (table && cellAt(table, place)) ?? doubt.cell;
      show(own.doubts.map((other) => (other === doubt ? { ...doubt, cell } : other)));
      if (unsaved.value[key] === text) keep(key, null);
      refresh();
    });

  function onKeyDown(event: KeyboardEvent, doubt: Doubt, index: number) {
    const by = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[shortcut(event)];
    const hasLines = doubt.cell.text.includes("\n") && event.key !== "Enter";
    if (!by || hasLines || event.isComposing) return;
    event.preventDefault();
    save(keyOf(doubt), event.key === "Enter");
    if (index + by === own.doubts.length) load();
    else field(index + by)?.focus();
  }

  return (
    <main class="narrow cells">
      <h1>Worst cells first</h1>
      <p class="quiet">
        {doubts?.length === 0
          ? "No further cell is left to check."
          : "These are most likely wrong. Enter accepts a cell and goes on; Tab leaves it for later."}
      </p>
      {doubts?.map((doubt, index) => {
        const { page, cell, box, name } = doubt;
        const [key, column] = [keyOf(doubt), name || `Column ${cell.column + 1}`];
        const text = unsaved.value[key] ?? cell.text;
        return (
          <article key={key} class="card" data-state={stateOf(cell)}>
            <img src={imageUrl(page, { box, turn: page.turn, side: 1200 })} alt="" />
            <div>
              <textarea
                class="reading"
                dir="auto"
                spellcheck={false}
                aria-label={column}
                rows={text.split("\n").length}
                value={text}
                onFocus={(event) => text.includes("\n") || event.currentTarget.select()}
                onInput={(event) => keep(key, event.currentTarget.value)}
                onBlur={() => save(key, false)}
                onKeyDown={(event) => onKeyDown(event, doubt, index)}
              />
              <span class="quiet">
                {column} {cell.doubt} ·{" "}
                <a
                  tabIndex={-1}
                  href={href(`page/${page.id}`, { cell: `${doubt.number},${placeOf(cell)}` })}
                >
                  <bdi>{page.name}</bdi>
                </a>
              </span>
            </div>
          </article>
        );
      })}
      <p class="row">
        {doubts?.length !== 0 && (
          <button type="button" onClick={() => load()}>
            Show the next cells
          </button>
        )}
        {own.skipped > 0 && (
          <button type="button" onClick={() => load(true)}>
            Back to the cells that I skipped
          </button>
        )}
      </p>
    </main>
  );
}
