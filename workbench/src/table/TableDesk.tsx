/** A page's scan beside its tables. */
import {
  Check,
  ChevronLeft,
  ChevronRight,
  Columns3,
  History,
  Keyboard,
  Redo2,
  TextAlignStart,
  Undo2,
} from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { Page } from "../api";
import { collection } from "../collection";
import { Dialog, Name, Tool } from "../controls";
import { shortcut } from "../line/keys";
import { PageHistory } from "../page/PageHistory";
import type { PageState } from "../page/usePage";
import { remembered } from "../remembered";
import { go, href } from "../routes";
import { unsaved } from "./cells";
import { Sheet } from "./Sheet";
import { TableScan } from "./TableScan";
import { type Axis, TableTools } from "./TableTools";
import { useGrid } from "./useGrid";

/** Whether a page that has a table opens as a list of lines. */
export const prefersLines = remembered("lines", false);

const KEYS = {
  "Arrows, Tab": "Go to another cell; typing replaces its text",
  Enter: "Accept the cell, and go down the column, on to the next page",
  "F2, or a click": "Put the caret in the cell",
  "Alt+Enter": "Go on in the cell’s next line of writing",
  Esc: "Take back what you typed; again, leave the table",
  "Shift+arrows": "Choose several cells",
  "Ctrl+D": "Fill down",
  "Alt+Shift+arrows": "Move the cell’s writing to its neighbour",
  "Ctrl+Z, Ctrl+Y": "Undo and redo",
  "Page Up, Page Down": "The page before, and the next",
  "Ctrl+Enter": "The page is done; open the next",
};

export function TableDesk({ page, state }: { page: Page; state: PageState }) {
  const grid = useGrid(page, state);
  const [dialog, setDialog] = useState<"history" | "keys" | null>(null);
  const [splitting, setSplitting] = useState<Axis | null>(null);
  const isDone = page.status === "done";
  const leave = (view: string | null, query = {}) => {
    grid?.commit();
    if (view) go(view, query);
  };
  const open = (id: string | null) =>
    leave(id && `page/${id}`, { cell: `0,,${grid?.column ?? 0}` });
  const setDone = (done: boolean) => {
    grid?.commit();
    return state.apply({ op: "set_done", done });
  };
  useEffect(() => {
    const actions: Record<string, () => unknown> = {
      PageUp: () => open(page.previous),
      PageDown: () => open(page.next),
      Escape: () => setSplitting(null),
      "Ctrl+Enter": async () =>
        (await setDone(true)) && page.next && go(`page/${page.next}`, { cell: "" }),
    };
    const listener = (event: KeyboardEvent) => {
      const action = !document.querySelector("dialog[open]") && actions[shortcut(event)];
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });

  const isUnsaved = Object.keys(unsaved.value).some((key) => key.startsWith(`${page.id} `));
  const hasForm = page.tables.some(({ names }) => names.some(Boolean));
  return (
    <main class="desk" aria-busy={state.isBusy}>
      <div class="bar">
        <Tool
          icon={ChevronLeft}
          label="Previous page"
          disabled={!page.previous}
          onClick={() => open(page.previous)}
        />
        <Tool
          icon={ChevronRight}
          label="Next page"
          disabled={!page.next}
          onClick={() => open(page.next)}
        />
        <h1>
          <Name name={page.name} />
        </h1>
        <span class="quiet facts" id="saved">
          {state.isBusy ? "Saving…" : isUnsaved ? "Not saved yet" : "Saved"}
        </span>
        <Tool
          icon={Undo2}
          label="Undo the last change to the page"
          disabled={!state.canUndo}
          onClick={state.undo}
        />
        <Tool icon={Redo2} label="Redo" disabled={!state.canRedo} onClick={state.redo} />
        <Tool icon={History} label="The page’s history" onClick={() => setDialog("history")} />
        {grid && <TableTools grid={grid} apply={state.apply} onSplit={setSplitting} />}
        <Tool
          icon={Columns3}
          label="Name the columns, for all pages"
          onClick={() => leave(`form/${page.id}`)}
        >
          <span>Form</span>
        </Tool>
        <Tool
          icon={TextAlignStart}
          label="Show the page as lines"
          onClick={() => {
            prefersLines.value = true;
            leave(`page/${page.id}`);
          }}
        >
          <span>Lines</span>
        </Tool>
        <Tool
          icon={Check}
          label="This page is done"
          pressed={isDone}
          onClick={() => setDone(!isDone)}
        >
          <span>Done</span>
        </Tool>
        <Tool icon={Keyboard} label="Keys" onClick={() => setDialog("keys")} />
      </div>
      <div class="panes tables">
        <TableScan
          {...{ page, grid }}
          onMend={state.apply}
          onPoint={
            splitting && grid
              ? (point) => {
                  state.apply({ op: "split_band", table: grid.table.id, axis: splitting, point });
                  setSplitting(null);
                }
              : undefined
          }
        />
        <section class="text" aria-label="Tables">
          {page.problem && <p class="warning">{page.problem}</p>}
          {page.misfit && !page.waiting && (
            <p class="warning">The form does not fit this page, as {page.misfit}.</p>
          )}
          {page.waiting && (
            <p class="quiet" role="status">
              {collection.value?.is_paused
                ? "Reading is paused. It goes on with ▷ above."
                : "Reading the page…"}
            </p>
          )}
          {!page.waiting && !hasForm && !page.misfit && (
            <p class="quiet">
              {grid ? "The columns have no names yet. " : "No table was found here. "}
              <a href={href(`form/${page.id}`)}>Draw the form</a> once, and hwr reads each column by
              its kind.
            </p>
          )}
          {grid &&
            page.tables.map((table, index) => (
              <Sheet key={table.id} {...{ table, index, grid, state }} />
            ))}
        </section>
      </div>
      <p class="bar quiet hint" role="status">
        {splitting
          ? `Click on the scan where the ${splitting} is to be split. Esc cancels.`
          : grid?.cell.doubt
            ? `This cell ${grid.cell.doubt}.`
            : "Type to replace a cell. Enter accepts it and goes down. Drag a ring on the scan to move an edge."}
      </p>
      {dialog === "history" && <PageHistory {...{ page, state }} onClose={() => setDialog(null)} />}
      {dialog === "keys" && (
        <Dialog title="Keys" onClose={() => setDialog(null)}>
          <dl class="keys">
            {Object.entries(KEYS).map(([keys, effect]) => (
              <div key={keys}>
                <dt>{keys}</dt>
                <dd>{effect}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </main>
  );
}
