/** One line's text field. A copy of the text behind it carries the shading and the marks. */
import { Check } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Line, Mark } from "../api";
import { keepFocus } from "../controls";
import { Conflict } from "./Conflict";
import { shortcut } from "./keys";
import { LineTools } from "./LineTools";
import { pieces, wordAt } from "./spans";
import { useCompletion } from "./useCompletion";
import { useTyping } from "./useTyping";

const DOUBTFUL = 0.8;
const VERY_DOUBTFUL = 0.4;

type Props = {
  page: string;
  line: Line;
  number: number;
  isActive: boolean;
  onFocus: () => void;
  onStep: (by: number) => void;
};

export function LineEditor({ page, line, number, isActive, onFocus, onStep }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  const wantedCaret = useRef<number | null>(null);
  const typing = useTyping(page, line);
  const offer = useCompletion(page, line.id, typing, caret);
  const { text, draft } = typing;
  const word = typing.words.find(({ start, stop }) => start <= caret && caret <= stop);

  useLayoutEffect(() => {
    if (!isActive || document.querySelector("dialog[open]")) return;
    field.current?.focus({ preventScroll: true });
    field.current?.closest(".doubt, .line")?.scrollIntoView({ block: "nearest" });
  }, [isActive]);
  useLayoutEffect(() => {
    const place = wantedCaret.current;
    if (place !== null) field.current?.setSelectionRange(place, place);
    wantedCaret.current = null;
  });

  const selection = () => ({
    start: field.current?.selectionStart ?? 0,
    stop: field.current?.selectionEnd ?? 0,
  });
  const placeCaret = (place: number) => {
    wantedCaret.current = place;
    setCaret(place);
  };
  const insert = (letters: string) => {
    const { start, stop } = selection();
    placeCaret(start + letters.length);
    typing.type(text.slice(0, start) + letters + text.slice(stop));
  };
  const mark = (kind: Mark["kind"]) => {
    const chosen = selection();
    typing.toggle(kind, chosen.start < chosen.stop ? chosen : wordAt(text, chosen.start));
  };
  const choose = (other?: string) => {
    if (!word || !other) return;
    placeCaret(word.start + other.length);
    typing.choose(word, other);
  };
  const accept = () => {
    placeCaret(offer?.start.length ?? caret);
    offer?.accept();
  };

  const actions: Record<string, (() => unknown) | undefined> = {
    Enter: () => {
      typing.confirm();
      onStep(1);
    },
    ArrowDown: () => onStep(1),
    ArrowUp: () => onStep(-1),
    "Alt+ArrowDown": () => choose(word?.alternatives[0]),
    "Ctrl+z": typing.undo,
    "Ctrl+Shift+z": typing.redo,
    "Ctrl+y": typing.redo,
    "Ctrl+u": () => mark("unclear"),
    "Ctrl+d": () => mark("struck"),
    "Ctrl+s": () => {},
    Tab: offer ? accept : undefined,
    Escape: offer?.dismiss,
  };
  const doubts = typing.words
    .filter(({ confidence }) => confidence < DOUBTFUL)
    .map((item) => ({ ...item, kind: item.confidence < VERY_DOUBTFUL ? "unsure" : "doubtful" }));
  const state = draft ? "saving" : typing.isChecked ? "checked" : "unchecked";
  const noteCaret = () => setCaret(selection().start);

  return (
    <div class="line" data-state={state} aria-current={isActive}>
      <span class="number" title={state} aria-hidden>
        {state === "checked" ? <Check size={15} /> : number}
      </span>
      <div class="writing reading">
        <div dir="auto" aria-hidden>
          {pieces(text, [...doubts, ...typing.marks]).map((piece) => (
            <span key={piece.start} class={piece.kinds.join(" ")}>
              {piece.text}
            </span>
          ))}{" "}
        </div>
        <textarea
          ref={field}
          rows={1}
          dir="auto"
          spellcheck={false}
          autocapitalize="off"
          aria-label={`Line ${number}, ${state}`}
          value={text}
          onFocus={onFocus}
          onBlur={typing.leave}
          onKeyUp={noteCaret}
          onClick={noteCaret}
          onInput={({ currentTarget }) => {
            noteCaret();
            typing.type(currentTarget.value.replace(/\p{Cc}+/gu, " "), true);
          }}
          onBeforeInput={(event) => {
            // The browser's own undo runs across all fields, also those out of sight.
            if (!event.inputType.startsWith("history")) return;
            event.preventDefault();
            if (isActive) (event.inputType === "historyUndo" ? typing.undo : typing.redo)();
          }}
          onKeyDown={(event) => {
            const action = event.isComposing ? undefined : actions[shortcut(event)];
            if (action) event.preventDefault();
            action?.();
          }}
        />
      </div>
      {draft?.refusal?.theirs && <Conflict draft={draft} theirs={draft.refusal.theirs} />}
      {isActive && offer && (
        <button type="button" class="offer" onMouseDown={keepFocus} onClick={accept}>
          <span class="reading" dir="auto">
            … {offer.rest}
          </span>
          <kbd>Tab</kbd>
        </button>
      )}
      {isActive && (
        <LineTools
          {...{ page, line, typing, insert, mark, choose }}
          alternatives={word?.alternatives ?? []}
        />
      )}
    </div>
  );
}
