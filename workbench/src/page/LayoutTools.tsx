import {
  ArrowDown,
  ArrowUp,
  Link,
  MousePointer2,
  PenLine,
  RotateCw,
  Scissors,
  SquareDashed,
  Trash2,
  Undo2,
} from "lucide-preact";
import type { Page } from "../api";
import { Tool } from "../controls";
import { join, remove, reorder } from "./mending";
import type { Mode } from "./Scan";
import type { PageState } from "./usePage";

const MODES = [
  ["select", MousePointer2, "Choose a line", "Click a line; drag its ends."],
  ["line", PenLine, "Draw a line", "Drag along the foot of the letters."],
  ["split", Scissors, "Split a line", "Click where the line should part."],
  ["region", SquareDashed, "Draw a region", "Drag a frame around its lines."],
] as const;

type Props = {
  state: PageState;
  mode: Mode;
  setMode: (mode: Mode) => void;
  active?: string;
  next?: string;
};

export function LayoutTools({ state, mode, setMode, active = "", next = "" }: Props) {
  const { mend, isBusy } = state;
  const forLine = [
    [Link, "Join with the next line", join(active, next)],
    [ArrowUp, "Earlier in reading order", reorder(active, -1)],
    [ArrowDown, "Later in reading order", reorder(active, 1)],
    [Trash2, "Delete the line", remove(active)],
  ] as const;
  const turn = () => state.edit((now) => ({ turn: ((now.turn + 90) % 360) as Page["turn"] }));
  return (
    <div class="bar layout-tools" role="toolbar" aria-label="Layout">
      {MODES.map(([name, icon, label]) => (
        <Tool
          key={name}
          {...{ icon, label }}
          pressed={mode === name}
          onClick={() => setMode(name)}
        />
      ))}
      <hr />
      {forLine.map(([icon, label, change]) => (
        <Tool
          key={label}
          {...{ icon, label }}
          disabled={isBusy || !active || (icon === Link && !next)}
          onClick={() => mend(change)}
        />
      ))}
      <hr />
      <Tool icon={RotateCw} label="Turn the page" disabled={isBusy} onClick={turn} />
      <Tool
        icon={Undo2}
        label="Undo the change of layout"
        disabled={isBusy || !state.canUndoMend}
        onClick={state.undoMend}
      />
      <span class="quiet">{MODES.find(([name]) => name === mode)?.[3]}</span>
    </div>
  );
}
