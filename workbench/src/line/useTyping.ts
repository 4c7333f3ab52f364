/** A line's text as it is being edited, with its own undo. */
import { useComputed } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import type { Line, Mark, Schema } from "../api";
import { drafts, keyOf, runs, write } from "./drafts";
import { editOf, inCodePoints, inUnits, moved, overlap, type Span, shifted } from "./spans";

type State = {
  text: string;
  marks: Mark[];
  words: Schema["Word"][];
  isChecked: boolean /** Whether it was found unsaved, from an earlier visit. */;
  isDraft?: boolean;
};
export type Typing = ReturnType<typeof useTyping>;

/** Keys within this many milliseconds are undone together. */
const BURST = 800;

export const isChecked = (line: Line) => line.checked;
const tidy = (text: string) => text.normalize().trim().replace(/\s+/g, " ");

export function useTyping(page: string, line: Line) {
  const draft = useComputed(() => drafts.value[keyOf(page, line.id)]).value;
  // The server drops a final space and the model's doubts, and the typist still needs both.
  const [own, setOwn] = useState<State | null>(null);
  const steps = useRef({ undo: [] as State[], redo: [] as State[], time: 0, from: "" }).current;
  const run = runs.get(keyOf(page, line.id));
  const isOwnRun = run
    ? run.from === steps.from && run.to === line.version
    : steps.from === line.version;
  // Undo is for one's own steps. Once another has written here, they would wipe that out.
  if (!isOwnRun && (!draft || !steps.from)) {
    Object.assign(steps, { undo: [], redo: [], time: 0, from: line.version });
    runs.delete(keyOf(page, line.id));
    if (own) setOwn(null);
  }
  const isOwnCurrent = draft || (own?.isChecked && isChecked(line) && tidy(own.text) === line.text);
  const text = draft?.text ?? line.text;
  const state: State = (isOwnCurrent && own) || {
    text,
    marks: inUnits(draft?.marks ?? line.marks, text),
    words: draft ? [] : inUnits(line.words, text),
    isChecked: draft ? draft.text !== null : isChecked(line),
  };

  function show(next: State, isOriginal = false) {
    setOwn(next);
    const marks = inCodePoints(next.marks, next.text);
    write(page, line, { text: next.isChecked ? next.text : null, marks, isOriginal });
  }

  function change(part: Partial<State>, isKey = false) {
    if (!isKey || Date.now() - steps.time > BURST)
      steps.undo.push({ ...state, isDraft: Boolean(draft) && !own });
    Object.assign(steps, { redo: [], time: isKey ? Date.now() : 0 });
    show({ ...state, isChecked: true, ...part });
  }

  function travel(from: State[], to: State[]) {
    const next = from.pop();
    if (!next) return;
    to.push(state);
    steps.time = 0;
    show(next, !steps.undo.length && !next.isDraft);
  }

  return {
    ...state,
    draft,
    canUndo: steps.undo.length > 0,
    canRedo: steps.redo.length > 0,
    undo: () => travel(steps.undo, steps.redo),
    redo: () => travel(steps.redo, steps.undo),
    confirm: () => state.isChecked || change({}),
    withdraw: () => change({ isChecked: false, marks: [] }),
    leave: () => own && setOwn({ ...own, words: [] }),

    /** `over` is what was selected, and so has been replaced even by the same letters. */
    type(text: string, isKey = false, over?: Span) {
      const edit = editOf(state.text, text, over);
      const marks = shifted(state.marks, edit, ({ kind }) => kind === "struck");
      change({ text, marks, words: shifted(state.words, edit) }, isKey);
    },

    restore({ text, marks }: Pick<Line, "text" | "marks">) {
      change({ text, marks: inUnits(marks, text), words: [] });
    },

    /** The word that was there becomes the last of the alternatives. */
    choose(word: Schema["Word"], other: string) {
      const text = state.text.slice(0, word.start) + other + state.text.slice(word.stop);
      const was = state.text.slice(word.start, word.stop);
      const alternatives = [...word.alternatives.filter((item) => item !== other), was];
      const rest = state.words.filter(({ start }) => start !== word.start);
      const chosen = { ...word, stop: word.start + other.length, alternatives };
      const marks = moved(state.marks, state.text, text);
      change({ text, marks, words: [...moved(rest, state.text, text), chosen] });
    },

    toggle(kind: Mark["kind"], span: Span) {
      const others = state.marks.filter((mark) => mark.kind !== kind || !overlap(mark, span));
      change({
        marks: others.length < state.marks.length ? others : [...others, { kind, ...span }],
      });
    },
  };
}
