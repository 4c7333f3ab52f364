/** A page's scan beside its text. */
import {
  Check,
  ChevronLeft,
  ChevronRight,
  ClipboardPaste,
  Files,
  History,
  Keyboard,
  Pencil,
  PencilRuler,
  Redo2,
  Table2,
  Undo2,
} from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Page } from "../api";
import { collection } from "../collection";
import { Name, Tool } from "../controls";
import { drafts, trouble } from "../line/drafts";
import { shortcut } from "../line/keys";
import { LineEditor } from "../line/LineEditor";
import { isChecked } from "../line/useTyping";
import { go, href, route, stay } from "../routes";
import { prefersLines, TableDesk } from "../table/TableDesk";
import { TagDialogs } from "../tags/TagDialog";
import { useTagger } from "../tags/useTagger";
import { Strays } from "../views/Questions";
import { RemovedButton } from "../views/Removed";
import { languageName } from "../words";
import { Keys, Transcript } from "./dialogs";
import { FileDialog } from "./FileDialog";
import type { Box } from "./geometry";
import { LayoutTools } from "./LayoutTools";
import { PageHistory } from "./PageHistory";
import { ReadBy } from "./ReadBy";
import { RegionHeading } from "./RegionHeading";
import { type Mode, Scan } from "./Scan";
import { type PageState, usePage } from "./usePage";

/** The line to start at, and the box of a word that was found in it. */
type Place = { line: string | null; box: string | null };

export function PageView({ id, ...place }: Place & { id: string }) {
  const state = usePage(id);
  const { page, error } = state;
  const query = route.value.searchParams;
  const isGrid = query.has("cell") || (page?.tables.length && !place.line && !prefersLines.value);
  if (page && error?.status !== 404) {
    return isGrid ? <TableDesk {...{ page, state }} /> : <Desk {...{ page, state }} {...place} />;
  }
  return (
    <main class="narrow">
      {error && error.status !== 503 && (
        <p class="problem">
          {error.message} <a href={href("")}>Show all pages</a>
        </p>
      )}
      {error?.status === 404 && (
        <>
          <p>If it was removed, or its scan was deleted or replaced, its text has been kept.</p>
          <Strays />
          <RemovedButton />
        </>
      )}
    </main>
  );
}

const open = (id: string | null) => id && go(`page/${id}`);

function Desk({ page, state, line, box }: Place & { page: Page; state: PageState }) {
  const [chosen, setChosen] = useState(line);
  const [mode, setMode] = useState<Mode>("read");
  const [dialog, setDialog] = useState<"transcript" | "keys" | "history" | "file" | null>(null);
  const lines = page.regions.flatMap((region) => region.lines);
  const tagger = useTagger(page, state);
  const numbers = new Map(lines.map(({ id }, index) => [id, index]));
  const active = lines.find(({ id }) => id === chosen);
  const index = numbers.get(chosen ?? "") ?? -1;
  const [isDone, isMending] = [page.status === "done", mode !== "read"];
  const first = (lines.find((item) => !isChecked(item)) ?? lines[0])?.id ?? null;
  // When the chosen line goes, the one that takes its place is chosen.
  const place = useRef(-1);
  if (active) place.current = index;
  const heir = place.current < 0 ? first : (lines[place.current] ?? lines.at(-1))?.id;
  useEffect(() => {
    // A reading that arrives must not draw the rest of a query into its first line.
    if (!active && heir && !document.activeElement?.closest("search")) setChosen(heir);
  }, [active, heir]);
  useEffect(() => state.moved && setChosen(state.moved.id), [state.moved]);
  useEffect(() => {
    if (active && active.id !== line) stay(`page/${page.id}`, { line: active.id });
    else if (active) stay(`page/${page.id}`, { line: active.id, ...(box && { box }) });
  }, [active?.id]);
  useEffect(() => void (line && setChosen(line)), [line]);

  useEffect(() => {
    const actions: Record<string, () => unknown> = {
      PageUp: () => open(page.previous),
      PageDown: () => open(page.next),
      "Ctrl+Enter": async () =>
        (await state.apply({ op: "set_done", done: true })) && open(page.next),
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
        <h1 title={page.name}>
          <Name name={page.heading || page.name} />
        </h1>
        <Tool icon={Pencil} label="Rename, move or remove" onClick={() => setDialog("file")} />
        <Tool icon={Files} label="Show its document" onClick={() => go(`documents/${page.id}`)} />
        <span class="quiet facts">
          {page.language && `${languageName(page.language)} · `}
          {lines.filter(isChecked).length} of {lines.length} checked · <SaveState />
        </span>
        <Tool
          icon={Undo2}
          label="Undo the last change to the page"
          disabled={!state.canUndo}
          onClick={state.undo}
        />
        <Tool icon={Redo2} label="Redo" disabled={!state.canRedo} onClick={state.redo} />
        <Tool icon={History} label="The page’s history" onClick={() => setDialog("history")} />
        <Tool
          icon={Table2}
          label="Show the page as a table"
          onClick={() => {
            prefersLines.value = false;
            go(`page/${page.id}`, { cell: "" });
          }}
        >
          <span>Table</span>
        </Tool>
        <Tool
          icon={PencilRuler}
          label="Mend the layout"
          pressed={isMending}
          onClick={() => setMode(isMending ? "read" : "select")}
        >
          <span>Layout</span>
        </Tool>
        <Tool
          icon={ClipboardPaste}
          label="Paste a transcript"
          onClick={() => setDialog("transcript")}
        >
          <span>Transcript</span>
        </Tool>
        <Tool
          icon={Check}
          label="This page is done"
          pressed={isDone}
          onClick={() => state.apply({ op: "set_done", done: !isDone })}
        >
          <span>Done</span>
        </Tool>
        <Tool icon={Keyboard} label="Keys" onClick={() => setDialog("keys")} />
      </div>
      {isMending && (
        <LayoutTools
          {...{ state, mode, setMode }}
          active={active?.id}
          next={lines[index + 1]?.id}
        />
      )}
      <div class="panes">
        <Scan
          {...{ page, active, mode }}
          hit={chosen === line ? (box?.split(",").map(Number) as Box | undefined) : undefined}
          onSelect={setChosen}
          onMend={state.apply}
        />
        <section class="text" aria-label="Text">
          <Strays page={page.id} />
          {state.error && state.error.status > 0 && <p class="problem">{state.error.message}</p>}
          <ReadBy lines={lines} />
          {page.problem && <p class="warning">{page.problem}</p>}
          {!lines.length && (
            <p class="quiet" role="status">
              {page.waiting
                ? collection.value?.is_paused
                  ? "Reading is paused. It goes on with ▷ above."
                  : "Reading the page…"
                : "No lines. If there are some, use Layout."}
            </p>
          )}
          {page.regions
            .filter((region) => region.lines.length || (isMending && !region.cell))
            .map((region, _, shown) => (
              <div key={region.id}>
                {(isMending || shown.length > 1) && (
                  <RegionHeading region={region} onMend={isMending ? state.apply : undefined} />
                )}
                {region.lines.map((item) => (
                  <LineEditor
                    key={item.id}
                    page={page.id}
                    line={item}
                    number={(numbers.get(item.id) ?? 0) + 1}
                    isActive={item === active}
                    tagger={tagger}
                    onFocus={() => setChosen(item.id)}
                    onStep={(by) => setChosen((lines[index + by] ?? item).id)}
                    onTravel={(way) => state.isLastAnOperation() && state[way]()}
                  />
                ))}
              </div>
            ))}
        </section>
      </div>
      {dialog === "transcript" && <Transcript state={state} onClose={() => setDialog(null)} />}
      {dialog === "history" && <PageHistory {...{ page, state }} onClose={() => setDialog(null)} />}
      {dialog === "file" && <FileDialog page={page} onClose={() => setDialog(null)} />}
      <TagDialogs tagger={tagger} />
      {dialog === "keys" && <Keys onClose={() => setDialog(null)} />}
    </main>
  );
}

function SaveState() {
  const waiting = Object.values(drafts.value);
  const isStuck = trouble.value || waiting.some((draft) => draft.refusal);
  return <span id="saved">{!waiting.length ? "Saved" : isStuck ? "Not saved" : "Saving…"}</span>;
}
