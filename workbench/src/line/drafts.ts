/** Typing on its way to the disk. It stays in the browser's storage until the server has it. */
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { api, ask, getPage, type Line, type Mark, Refusal, type Schema } from "../api";
import { collection, person } from "../collection";

export type Draft = {
  page: string;
  line: string;
  /** Of the line that it was typed over. */
  version: string;
  /** Null gives the line back to the model. */
  text: string | null;
  marks: Mark[];
  /** Whether undo has led back to what the line said before this typing. */
  isOriginal?: boolean;
  /** Why it was refused, and what stands in the line now, if that still exists. */
  refusal?: { cause: string; theirs?: Line; isPageGone?: boolean };
};
type Listener = (page: string, line: Line) => void;

const PAUSE = 250;
const RETRY = 2000;

export const drafts = signal<Record<string, Draft>>({});
/** Why nothing can be saved just now. */
export const trouble = signal("");
export const keyOf = (page: string, line: string) => `${page}/${line}`;

const prefix = computed(() => collection.value && `hwr:draft:1:${collection.value.id}:`);
/** By line: this tab's saves in a row, from the version that the first of them was typed over. */
export const runs = new Map<string, { from: string; to: string; revision: number | null }>();
const listeners = new Set<Listener>();
let timer = 0;
let saving = Promise.resolve();

export function onSaved(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function write(
  page: string,
  line: Line,
  writing: Pick<Draft, "text" | "marks" | "isOriginal">,
): void {
  const old = drafts.value[keyOf(page, line.id)];
  const refusal = old?.refusal?.theirs && old.refusal;
  put({ page, line: line.id, version: old?.version ?? line.version, ...writing, refusal });
  saveIn(PAUSE);
}

export function overrule(draft: Draft, theirs: Line): void {
  put({ ...draft, version: theirs.version, refusal: undefined, isOriginal: false });
  saveIn(0);
}

/** Their page or line may be back. */
export function retryRefused(): void {
  for (const draft of Object.values(drafts.value)) put({ ...draft, refusal: undefined });
  saveIn(0);
}

/** `now` is the line as the server has it. */
export function discard(draft: Draft, now?: Line): void {
  const key = keyOf(draft.page, draft.line);
  const { [key]: _, ...others } = drafts.value;
  // Another tab may have stored its own typing for this line.
  if (localStorage.getItem(prefix + key) === JSON.stringify(draft)) {
    localStorage.removeItem(prefix + key);
  }
  batch(() => {
    if (now) for (const listener of listeners) listener(draft.page, now);
    drafts.value = others;
  });
}

/** For work that must see all typing. */
export async function saveAll(): Promise<void> {
  await flush();
  if (trouble.value) throw new Error(trouble.value);
}

function put(draft: Draft): void {
  const key = keyOf(draft.page, draft.line);
  drafts.value = { ...drafts.value, [key]: draft };
  localStorage.setItem(prefix + key, JSON.stringify(draft));
}

function saveIn(milliseconds: number): void {
  clearTimeout(timer);
  timer = setTimeout(flush, milliseconds);
}

function flush(): Promise<void> {
  const next = () => Object.values(drafts.value).find((draft) => !draft.refusal);
  saving = saving.then(async () => {
    try {
      for (let draft = next(); draft; draft = next()) await save(draft);
      trouble.value = "";
    } catch (error) {
      trouble.value = `Not saved: ${(error as Error).message}`;
      saveIn(RETRY);
    }
  });
  return saving;
}

async function save(draft: Draft): Promise<void> {
  const { page, line, version, text, marks } = draft;
  const latest = () => drafts.value[keyOf(page, line)] ?? draft;
  const last = runs.get(keyOf(page, line));
  const run = last?.to === version ? last : undefined;
  // The server knows the line's first state in full, with its author and the model's doubts.
  const before = draft.isOriginal ? run?.revision : undefined;
  if (draft.isOriginal && !before) return discard(draft);
  try {
    const saved = await ask(
      api.PUT("/api/v1/pages/{page_id}/lines/{line_id}", {
        params: { path: { page_id: page, line_id: line } },
        body: { version, text, marks, before, name: person.value },
      }),
    );
    const revision = run?.revision ?? saved.revision;
    runs.set(keyOf(page, line), { from: run?.from ?? version, to: saved.version, revision });
    if (latest() === draft) discard(draft, saved as Schema["EditedLine"]);
    else put({ ...latest(), version: saved.version });
  } catch (error) {
    if (!(error instanceof Refusal && [400, 404, 409, 422].includes(error.status))) throw error;
    const regions = error.status === 409 ? (await getPage(page)).regions : [];
    const theirs = regions.flatMap((region) => region.lines).find(({ id }) => id === line);
    put({
      ...latest(),
      refusal: { cause: error.message, theirs, isPageGone: error.status === 404 },
    });
  }
}

effect(() => {
  const start = prefix.value;
  if (!start) return;
  untracked(() => {
    for (const [key, stored] of Object.entries(localStorage)) {
      if (key.startsWith(start)) put({ ...JSON.parse(stored), refusal: undefined });
    }
  });
  saveIn(0);
});

// A page that was put back, even in another tab, takes the typing that waited for it.
const setAside = computed(() => `${collection.value?.removed} ${collection.value?.strays.length}`);
setAside.subscribe(() => {
  if (Object.values(drafts.peek()).some((draft) => draft.refusal?.isPageGone)) retryRefused();
});

addEventListener("beforeunload", (event) => {
  if (trouble.value) event.preventDefault();
  else flush();
});
