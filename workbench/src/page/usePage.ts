/** One page as the server has it, and the operations that change it. */
import { useEffect, useRef, useState } from "preact/hooks";
import {
  api,
  ask,
  getPage,
  type Line,
  type Operation,
  type Page,
  Refusal,
  type Schema,
} from "../api";
import { person, refresh, revision } from "../collection";
import { refocus } from "../focus";
import { onSaved, saveAll } from "../line/drafts";
import { attempt } from "../notices";
import { remembered } from "../remembered";
import { useFetched } from "../useFetched";

export type PageState = ReturnType<typeof usePage>;
export type Apply = PageState["apply"];
type Steps = { undo: number[]; redo: number[] };

/** By page, the revisions that this tab has made. Undo never takes back another's. */
const ownSteps = remembered<Record<string, Steps>>("steps", {});

/** For a change that this tab began, and the server made later. */
export function noteStep(id: string, step: number) {
  const undo = [...(ownSteps.value[id]?.undo ?? []), step];
  ownSteps.value = { ...ownSteps.value, [id]: { undo, redo: [] } };
}

const NEEDING_NO_VERSION = ["undo", "write_cells", "fit_form"];

/** All that a person can change. Saving a line renews its version, but not the page's. */
const seenAs = ({ turn, status, regions }: Page) =>
  JSON.stringify([
    turn,
    status === "done",
    regions.map((region) => ({ ...region, lines: region.lines.map((x) => [x.id, x.version]) })),
  ]);

/** The first line that is new, or lies elsewhere than it did. */
function firstMoved(now: Page, before: Page | null): Line | undefined {
  const linesOf = (page: Page | null) => page?.regions.flatMap((region) => region.lines) ?? [];
  const places = new Map(linesOf(before).map(({ id, baseline }) => [id, String(baseline)]));
  return linesOf(now).find(({ id, baseline }) => places.get(id) !== String(baseline));
}

export function usePage(id: string) {
  const [page, setPage] = useState<Page | null>(null);
  const [error, setError] = useState<Refusal | null>(null);
  const [busy, setBusy] = useState(0);
  const [moved, setMoved] = useState<Line | undefined>(undefined);
  const own = useRef({
    page,
    writes: 0,
    isLastAnOperation: false,
    queue: Promise.resolve(),
  }).current;
  const steps = () => ownSteps.value[id] ?? { undo: [], redo: [] };
  const setSteps = (now: Steps) => (ownSteps.value = { ...ownSteps.value, [id]: now });

  function show(now: Page) {
    own.page = now;
    own.writes++;
    setPage(now);
    setError(null);
  }

  useFetched(async () => {
    const known = own.writes;
    // An answer that a save has overtaken would bring the old text back.
    await getPage(id).then((now) => known === own.writes && show(now), setError);
  }, `${id} ${revision.value}`);
  useEffect(
    () =>
      onSaved((pageId, line) => {
        if (pageId !== id || !own.page) return;
        const patched = (region: Schema["Region"]) => ({
          ...region,
          lines: region.lines.map((old) => (old.id === line.id ? line : old)),
        });
        own.isLastAnOperation = false;
        show({ ...own.page, regions: own.page.regions.map(patched) });
        refresh();
      }),
    [id],
  );

  /** The operation is for the page that is shown, and is refused if that is out of date. */
  async function send(operation: Operation) {
    await saveAll();
    let version: string | null = null;
    if (!NEEDING_NO_VERSION.includes(operation.op)) {
      const [now, shown] = [await getPage(id), own.page];
      if (shown && seenAs(now) !== seenAs(shown)) {
        show(now);
        throw new Refusal("The page was changed elsewhere. Look at it, and try again.", 409);
      }
      version = now.version;
    }
    const body = { version, operation, name: person.value };
    const params = { path: { page_id: id } };
    const request = api.POST("/api/v1/pages/{page_id}/operations", { params, body });
    const edited = (await ask(request)) as Schema["EditedPage"];
    own.isLastAnOperation = true;
    setMoved(firstMoved(edited, own.page));
    show(edited);
    return edited;
  }

  /** One at a time, so that a double click is two steps and not a conflict. */
  async function inTurn<T>(work: () => Promise<T>): Promise<T | undefined> {
    let result: T | undefined;
    setBusy((count) => count + 1);
    own.queue = own.queue.then(
      async () => void (await attempt(async () => (result = await work()))),
    );
    await own.queue;
    setBusy((count) => count - 1);
    refresh();
    refocus();
    return result;
  }

  /** A function makes the operation once its turn has come, from the page as it is then. */
  const apply = (operation: Operation | ((page: Page) => Operation)) =>
    inTurn(async () => {
      const edited = await send(
        typeof operation === "function" ? operation(own.page as Page) : operation,
      );
      if (edited.revision) noteStep(id, edited.revision);
      return edited;
    });

  const travel = (from: keyof Steps, to: keyof Steps) =>
    inTurn(async () => {
      const step = steps()[from].at(-1);
      if (!step) return;
      const drop = () => setSteps({ ...steps(), [from]: steps()[from].slice(0, -1) });
      const edited = await send({ op: "undo", first: step, last: step }).catch((refusal) => {
        if ([400, 409].includes(refusal.status)) drop();
        throw refusal;
      });
      drop();
      if (edited.revision) setSteps({ ...steps(), [to]: [...steps()[to], edited.revision] });
    });

  return {
    page,
    error,
    /** The line that this tab's last operation made, moved or brought back. */
    moved,
    isBusy: busy > 0,
    apply,
    undo: () => travel("undo", "redo"),
    redo: () => travel("redo", "undo"),
    canUndo: steps().undo.length > 0,
    canRedo: steps().redo.length > 0,
    /** Whether nothing has been typed since, so that Ctrl+Z can only mean that operation. */
    isLastAnOperation: () => own.isLastAnOperation,
  };
}
