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
} from "lucide-preact";
import type { Page } from "../api";
import { Tool } from "../controls";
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
  const { apply, isBusy } = state;
  const forLine = [
    [Link, "Join with the next line", { op: "join_lines", line: active, other: next }],
    [ArrowUp, "Earlier in reading order", { op: "reorder_line", line: active, step: -1 }],
    [ArrowDown, "Later in reading order", { op: "reorder_line", line: active, step: 1 }],
    [Trash2, "Delete the line", { op: "delete_line", line: active }],
  ] as const;
  const turn = () =>
    apply({ op: "turn", degrees: (((state.page?.turn ?? 0) + 90) % 360) as Page["turn"] });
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
          onClick={() => apply(change)}
        />
      ))}
      <hr />
      <Tool icon={RotateCw} label="Turn the page" disabled={isBusy} onClick={turn} />
      <span class="quiet">{MODES.find(([name]) => name === mode)?.[3]}</span>
    </div>
  );
}
