/** Typing on its way to the disk. It stays in the browser's storage until the server has it. */
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { api, ask, getPage, type Line, type Mark, Refusal } from "../api";
import { collection, person } from "../collection";

export type Draft = {
  page: string;
  line: string;
  /** Of the line that it was typed over. */
  version: string;
  /** Null gives the line back to the model. */
  text: string | null;
  marks: Mark[];
  /** Why it was refused, and what stands in the line now, if that still exists. */
  refusal?: { cause: string; theirs?: Line };
};
type Listener = (page: string, line: Line) => void;

const PAUSE = 250;
const RETRY = 2000;

export const drafts = signal<Record<string, Draft>>({});
/** Why nothing can be saved just now. */
export const trouble = signal("");
export const keyOf = (page: string, line: string) => `${page}/${line}`;

const prefix = computed(() => collection.value && `hwr:draft:1:${collection.value.id}:`);
const listeners = new Set<Listener>();
let timer = 0;
let saving = Promise.resolve();

export function onSaved(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function write(page: string, line: Line, text: string | null, marks: Mark[]): void {
  const old = drafts.value[keyOf(page, line.id)];
  const refusal = old?.refusal?.theirs && old.refusal;
  put({ page, line: line.id, version: old?.version ?? line.version, text, marks, refusal });
  saveIn(PAUSE);
}

export function overrule(draft: Draft, theirs: Line): void {
  put({ ...draft, version: theirs.version, refusal: undefined });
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
  try {
    const saved = await ask(
      api.PUT("/api/v1/pages/{page_id}/lines/{line_id}", {
        params: { path: { page_id: page, line_id: line } },
        body: { version, text, marks, name: person.value },
      }),
    );
    if (latest() === draft) discard(draft, saved as Line);
    else put({ ...latest(), version: saved.version });
  } catch (error) {
    if (!(error instanceof Refusal && [400, 404, 409, 422].includes(error.status))) throw error;
    const regions = error.status === 409 ? (await getPage(page)).regions : [];
    const theirs = regions.flatMap((region) => region.lines).find(({ id }) => id === line);
    put({ ...latest(), refusal: { cause: error.message, theirs } });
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

addEventListener("beforeunload", (event) => {
  if (trouble.value) event.preventDefault();
  else flush();
});
