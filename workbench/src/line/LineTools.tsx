/** What stands under the line that is being edited. */

import { signal } from "@preact/signals";
import { CircleHelp, History as Clock, Omega, Strikethrough, Tag, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Line, Mark } from "../api";
import { collection } from "../collection";
import { keepFocus, Tool } from "../controls";
import { History } from "./History";
import type { Typing } from "./useTyping";

const USUAL_LETTERS = [..."éèàçëüßñſæ£§¬"];
const showsPalette = signal(false);

type Props = {
  page: string;
  line: Line;
  typing: Typing;
  alternatives: string[];
  insert: (letters: string) => void;
  mark: (kind: Mark["kind"]) => void;
  choose: (word: string) => void;
  tag?: () => void;
};

export function LineTools({ page, line, typing, alternatives, insert, mark, choose, tag }: Props) {
  const [showsHistory, setShowsHistory] = useState(false);
  const { letters = [], used_letters = [] } = collection.value ?? {};
  const palette = [...new Set([...letters, ...used_letters, ...USUAL_LETTERS])];
  return (
    <>
      <div class="line-tools">
        <Choices label="Other readings of this word" items={alternatives} onChoose={choose} />
        {tag && <Tool icon={Tag} label="Tag (Ctrl+K)" onClick={tag} />}
        <Tool icon={CircleHelp} label="Unclear (Ctrl+U)" onClick={() => mark("unclear")} />
        <Tool icon={Strikethrough} label="Struck out (Ctrl+D)" onClick={() => mark("struck")} />
        <Tool
          icon={Omega}
          label="Special letters"
          pressed={showsPalette.value}
          onClick={() => (showsPalette.value = !showsPalette.value)}
        />
        <Tool icon={Undo2} label="Undo (Ctrl+Z)" disabled={!typing.canUndo} onClick={typing.undo} />
        <Tool icon={Clock} label="History" onClick={() => setShowsHistory(true)} />
      </div>
      {showsPalette.value && <Choices label="Palette" items={palette} onChoose={insert} />}
      {showsHistory && (
        <History {...{ page, line, typing }} onClose={() => setShowsHistory(false)} />
      )}
    </>
  );
}

type ChoicesProps = { label: string; items: string[]; onChoose: (item: string) => void };

function Choices({ label, items, onChoose }: ChoicesProps) {
  return (
    <fieldset class="choices" aria-label={label}>
      {items.map((item) => (
        <button key={item} type="button" onMouseDown={keepFocus} onClick={() => onChoose(item)}>
          {item}
        </button>
      ))}
    </fieldset>
  );
}
