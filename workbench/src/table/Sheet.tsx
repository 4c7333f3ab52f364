/** A table's text as a spreadsheet shows it. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { keepFocus } from "../controls";
import { shortcut } from "../line/keys";
import { distance } from "../page/geometry";
import type { PageState } from "../page/usePage";
import {
  type Cell,
  corner,
  keep,
  type Place,
  placeOf,
  stateOf,
  type Table,
  unsaved,
} from "./cells";
import type { Grid } from "./useGrid";

const STEPS: Record<string, Place> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

type Props = { table: Table; index: number; grid: Grid; state: PageState };

export function Sheet({ table, index, grid, state }: Props) {
  const rows = table.corners.slice(1).map((_, row) => table.cells.filter((c) => c.row === row));
  const isShown = index === grid.index;
  const span = (from: number, to: number) => distance(corner(table, 0, from), corner(table, 0, to));
  const shareOf = (at: number) => `${(95 * span(at, at + 1)) / span(0, table.names.length)}%`;
  let entries = 0;
  const cellOf = (cell: Cell) => {
    const key = grid.keyOf(table, cell);
    const isActive = isShown && cell === grid.cell;
    const isStuck = key in unsaved.value && !grid.isSaving(key) && !isActive;
    const doubt = isStuck ? "is not saved; choose it, and press Enter" : cell.doubt;
    return (
      <td
        key={cell.column}
        rowSpan={cell.rows}
        colSpan={cell.columns}
        data-state={isStuck ? "unsaved" : stateOf(cell)}
        data-chosen={isShown && grid.isChosen(cell)}
        aria-current={isActive}
        title={doubt && `This ${doubt}.`}
        onMouseDown={(event) => {
          if (isActive) return;
          keepFocus(event);
          grid.select(index, placeOf(cell), event.shiftKey);
        }}
      >
        <div dir="auto">{grid.textOf(table, cell)}&#8203;</div>
        {isActive && <CellEditor key={key} {...{ grid, state }} />}
      </td>
    );
  };
  return (
    <table class="sheet" aria-label={`Table ${index + 1}`}>
      <thead>
        <tr>
          <th aria-label="Row" />
          {table.names.map((name, column) => (
            <th key={`${name} ${column + 1}`} scope="col" style={{ width: shareOf(column) }}>
              {name || column + 1}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={`row ${row + 1}`} class={table.headings.includes(row) ? "heading" : ""}>
            <th scope="row">{table.headings.includes(row) ? "" : ++entries}</th>
            {cells.map(cellOf)}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** At first its text is selected, so that typing replaces it. F2 or a click puts the caret in. */
function CellEditor({ grid, state }: Pick<Props, "grid" | "state">) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [mode, setMode] = useState<"chosen" | "replacing" | "editing">("chosen");
  const { table, cell } = grid;
  const [key, text] = [grid.keyOf(table, cell), grid.textOf(table, cell)];
  useLayoutEffect(() => {
    if (!document.querySelector("dialog[open]")) field.current?.focus({ preventScroll: true });
    field.current?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, []);
  useLayoutEffect(() => void (mode === "chosen" && field.current?.select()), [mode, text]);

  function onKeyDown(event: KeyboardEvent) {
    const by = STEPS[event.key];
    const moveCell = async (by: Place) => {
      grid.commit();
      const target: Place = [cell.row + by[0], cell.column + by[1]];
      if (Math.min(...target) < 0) return;
      const moved = { op: "move_cell", table: table.id, source: placeOf(cell), target } as const;
      if (await state.apply(moved)) grid.moveTo(target);
    };
    const actions: Record<string, false | (() => unknown) | undefined> = {
      Enter: () => grid.step(1, 0, "confirm"),
      "Shift+Enter": () => grid.step(-1, 0, "confirm"),
      "Alt+Enter": () => mode !== "chosen" && document.execCommand("insertText", false, "\n"),
      Tab: () => grid.step(0, 1, "wrap"),
      "Shift+Tab": () => grid.step(0, -1, "wrap"),
      Escape: () =>
        key in unsaved.value || mode !== "chosen" ? keep(key, null) : field.current?.blur(),
      "Ctrl+d": grid.fillDown,
      Delete: mode === "chosen" && grid.clear,
      "Ctrl+z": mode === "chosen" && state.undo,
      "Ctrl+y": mode === "chosen" && state.redo,
      "Ctrl+Shift+z": mode === "chosen" && state.redo,
      ...(by &&
        mode !== "editing" && {
          [event.key]: () => grid.step(...by),
          [`Shift+${event.key}`]: () => grid.step(...by, "extend"),
          [`Alt+Shift+${event.key}`]: () => moveCell(by),
        }),
    };
    const action = actions[shortcut(event)];
    if (event.isComposing) return;
    if (event.key === "F2") {
      setMode("editing");
      field.current?.setSelectionRange(text.length, text.length);
    }
    if (!action) return;
    event.preventDefault();
    action();
    if (shortcut(event) !== "Alt+Enter") setMode("chosen");
  }

  return (
    <textarea
      ref={field}
      dir="auto"
      spellcheck={false}
      aria-label={`${table.names[cell.column] || `Column ${cell.column + 1}`}${cell.doubt && `, which ${cell.doubt}`}`}
      value={text}
      onKeyDown={onKeyDown}
      onMouseDown={() => setMode("editing")}
      onBlur={(event) => event.currentTarget.isConnected && event.relatedTarget && grid.commit()}
      onInput={(event) => {
        keep(key, event.currentTarget.value);
        if (mode === "chosen") setMode("replacing");
      }}
      onPaste={(event) => {
        const pasted = event.clipboardData?.getData("text/plain") ?? "";
        if (mode !== "chosen" || !/\t|\n./.test(pasted)) return;
        event.preventDefault();
        grid.paste(pasted);
      }}
    />
  );
}
