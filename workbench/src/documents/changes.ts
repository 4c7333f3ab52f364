/** Changes to the documents and to the list of names, and this tab's way back from them. */
import { signal } from "@preact/signals";
import { api, ask, type Schema } from "../api";
import { refresh, revision } from "../collection";
import { attempt, notify } from "../notices";
import { useFetched } from "../useFetched";

type Change = Schema["DocumentChange"]["change"];

const steps = signal<string[]>([]);
const stepsOf = (file: "documents" | "names") =>
  steps.value.filter((step) => step.startsWith(file));
let queue = Promise.resolve(true);

/** One at a time, since a field is saved as it is left, which the click on a button also does. */
export function inTurn(work: () => Promise<string | undefined>): Promise<boolean> {
  queue = queue.then(() =>
    attempt(async () => {
      const step = await work().finally(refresh);
      if (step) steps.value = [...steps.value, step];
    }),
  );
  return queue;
}

/** A refusal becomes a notice, unless `show` returns true. */
export const changeDocuments = (change: Change, show?: (refusal: string) => boolean) =>
  inTurn(async () => {
    try {
      const changed = await ask(api.POST("/api/v1/documents/changes", { body: { change } }));
      notify(...(changed.notes ?? []));
      return changed.step;
    } catch (error) {
      if (!show?.((error as Error).message)) throw error;
      return undefined;
    }
  });

export const canUndo = (file: "documents" | "names") => stepsOf(file).length > 0;

export const undo = (file: "documents" | "names") =>
  inTurn(async () => {
    const step = stepsOf(file).at(-1);
    if (!step) return undefined;
    steps.value = steps.value.filter((other) => other !== step);
    await ask(api.DELETE("/api/v1/documents/changes/{step}", { params: { path: { step } } }));
    return undefined;
  });

export const useDocuments = () =>
  useFetched(() => ask(api.GET("/api/v1/documents")), `${revision.value}`);

export function matches(document: Schema["Document"], query: string): boolean {
  const text = [document.folder, document.title, ...Object.values(document.fields)].join(" ");
  return text.toLowerCase().includes(query.trim().toLowerCase());
}
