/** The menus that mend a table's rows, columns and cells. */
import type { Operation } from "../api";
import { refocus } from "../focus";
import type { Apply } from "../page/usePage";
import { type Place, placeOf, shapeOf } from "./cells";
import type { Grid } from "./useGrid";

export type Axis = "row" | "column";
type Items = Record<string, false | (() => unknown)>;
type Props = { grid: Grid; apply: Apply; onSplit: (axis: Axis) => void };

export function TableTools({ grid, apply, onSplit }: Props) {
  const { cell, first, last } = grid;
  const table = grid.table.id;
  const change = (operation: Operation, then?: Place) => async () => {
    if ((await apply(operation)) && then) grid.moveTo(then);
  };

  function bandItems(axis: Axis, before: string, after: string, [back, on]: string[]): Items {
    const side = axis === "row" ? 0 : 1;
    const [at, count] = [placeOf(cell)[side], shapeOf(grid.table)[side]];
    const to = (index: number): Place => (side ? [cell.row, index] : [index, cell.column]);
    const [isFirst, isLast, band] = [at === 0, at + 1 === count, { table, axis }];
    return {
      [`Add one ${before}`]: change({ op: "add_band", ...band, at }),
      [`Add one ${after}`]: change({ op: "add_band", ...band, at: at + 1 }, to(at + 1)),
      "Split it on the scan…": () => onSplit(axis),
      [`Join it to the one ${before}`]:
        !isFirst && change({ op: "join_bands", ...band, first: at - 1 }, to(at - 1)),
      [`Join it to the one ${after}`]: !isLast && change({ op: "join_bands", ...band, first: at }),
      [`Move it ${back}`]:
        !isFirst && change({ op: "swap_bands", ...band, first: at - 1 }, to(at - 1)),
      [`Move it ${on}`]: !isLast && change({ op: "swap_bands", ...band, first: at }, to(at + 1)),
    };
  }

  const isHeading = grid.table.headings.includes(cell.row);
  const [rows, columns] = shapeOf(grid.table);
  const moved = (down: number, across: number) => {
    const target: Place = [cell.row + down, cell.column + across];
    const isThere = Math.min(...target) >= 0 && target[0] < rows && target[1] < columns;
    return isThere && change({ op: "move_cell", table, source: placeOf(cell), target }, target);
  };
  const menus: Record<string, Items> = {
    Row: {
      ...bandItems("row", "above", "below", ["up", "down"]),
      [isHeading ? "It is an entry" : "It is a heading, not an entry"]: change({
        op: "set_heading",
        table,
        row: cell.row,
        is_heading: !isHeading,
      }),
    },
    Column: bandItems("column", "before", "after", ["back", "on"]),
    Cells: {
      "Fill down": grid.fillDown,
      Empty: grid.clear,
      Merge:
        String(first) !== String(last) && change({ op: "merge_cells", table, first, last }, first),
      "Part the merged cell":
        cell.rows * cell.columns > 1 &&
        change({ op: "merge_cells", table, first: placeOf(cell), last: placeOf(cell) }),
      "Move to the cell above": moved(-1, 0),
      "Move to the cell below": moved(cell.rows, 0),
      "Move to the cell before": moved(0, -1),
      "Move to the cell after": moved(0, cell.columns),
    },
  };
  return Object.entries(menus).map(([name, items]) => (
    <select
      key={name}
      class="menu"
      aria-label={name}
      onChange={({ currentTarget: menu }) => {
        const action = items[menu.value];
        menu.value = "";
        if (action) action();
        refocus();
      }}
    >
      <option value="">{name}</option>
      {Object.entries(items).map(([label, action]) => (
        <option key={label} disabled={!action}>
          {label}
        </option>
      ))}
    </select>
  ));
}
