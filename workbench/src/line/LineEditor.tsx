/** One line's text field. A copy of the text behind it carries the shading and the marks. */
import { Check } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Line, Mark } from "../api";
import { keepFocus } from "../controls";
import { shownTags } from "../tags/kinds";
import { TagList } from "../tags/TagList";
import type { Tagger } from "../tags/useTagger";
import { Conflict } from "./Conflict";
import { shortcut } from "./keys";
import { LineTools } from "./LineTools";
import { pieces, type Span, wordAt } from "./spans";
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
  /** For Ctrl+Z and Ctrl+Y when the line has no steps of its own. */
  onTravel?: (way: "undo" | "redo") => void;
  /** Without it, tags are shown but cannot be changed. */
  tagger?: Tagger;
};

export function LineEditor(props: Props) {
  const { page, line, number, isActive, onFocus, onStep, onTravel, tagger } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  const wantedCaret = useRef<number | null>(null);
  const typedOver = useRef<Span>(undefined);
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
    typing.type(text.slice(0, start) + letters + text.slice(stop), false, { start, stop });
    field.current?.focus();
  };
  const mark = (kind: Mark["kind"]) => {
    const chosen = selection();
    typing.toggle(kind, chosen.start < chosen.stop ? chosen : wordAt(text, chosen.start));
  };
  const tag = tagger && (() => tagger.begin(line.id, text, selection()));
  const choose = (other?: string) => {
    if (!word || !other) return;
    placeCaret(word.start + other.length);
    typing.choose(word, other);
    field.current?.focus();
  };
  const accept = () => {
    placeCaret(offer?.start.length ?? caret);
    offer?.accept();
  };

  const undo = () => (typing.canUndo ? typing.undo() : onTravel?.("undo"));
  const redo = () => (typing.canRedo ? typing.redo() : onTravel?.("redo"));

  const actions: Record<string, (() => unknown) | undefined> = {
    Enter: () => {
      typing.confirm();
      onStep(1);
    },
    ArrowDown: () => onStep(1),
    ArrowUp: () => onStep(-1),
    "Alt+ArrowDown": () => choose(word?.alternatives[0]),
    "Ctrl+z": undo,
    "Ctrl+Shift+z": redo,
    "Ctrl+y": redo,
    "Ctrl+u": () => mark("unclear"),
    "Ctrl+d": () => mark("struck"),
    "Ctrl+k": tag,
    "Ctrl+s": () => {},
    Tab: offer ? accept : undefined,
    Escape: offer?.dismiss,
  };
  const doubts = typing.words
    .filter(({ confidence }) => confidence < DOUBTFUL)
    .map((item) => ({ ...item, kind: item.confidence < VERY_DOUBTFUL ? "unsure" : "doubtful" }));
  const state = draft
    ? "saving"
    : typing.isChecked
      ? "checked"
      : line.doubtful
        ? "fits badly"
        : "unchecked";
  const noteCaret = () => setCaret(selection().start);

  return (
    <div class="line" data-state={state} aria-current={isActive}>
      <span class="number" title={state} aria-hidden>
        {state === "checked" ? <Check size={15} /> : number}
      </span>
      <div class="writing reading">
        <div dir="auto" aria-hidden>
          {pieces(text, [...doubts, ...typing.marks, ...shownTags(line, text)]).map((piece) => (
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
            typing.type(currentTarget.value.replace(/\p{Cc}+/gu, " "), true, typedOver.current);
          }}
          onBeforeInput={(event) => {
            typedOver.current = selection();
            // The browser's own undo runs across all fields, also those out of sight.
            if (!event.inputType.startsWith("history")) return;
            event.preventDefault();
            if (isActive) (event.inputType === "historyUndo" ? typing.undo : typing.redo)();
          }}
          onKeyDown={(event) => {
            const action = actions[shortcut(event)];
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
      {isActive && tagger && <TagList line={line} tagger={tagger} />}
      {isActive && (
        <LineTools
          {...{ page, line, typing, insert, mark, choose, tag }}
          alternatives={word?.alternatives ?? []}
        />
      )}
    </div>
  );
}
