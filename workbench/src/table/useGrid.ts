/** The choice of cells in a page's tables, and the changes that the keys and menus make. */
import { useEffect, useState } from "preact/hooks";
import type { Page } from "../api";
import type { PageState } from "../page/usePage";
import { go, route, stay } from "../routes";
import {
  type Cell,
  cellAt,
  draftKey,
  keep,
  type Place,
  placeOf,
  shapeOf,
  type Table,
  type Typed,
  unsaved,
  writing,
} from "./cells";

export type Grid = NonNullable<ReturnType<typeof useGrid>>;
/** A row or table of -1 is the last, and a row of null the first entry. */
type Choice = { table: number; row: number | null; column: number; anchor?: Place };

function inAddress(): Choice {
  const [table, row, column] = (route.value.searchParams.get("cell") ?? "").split(",");
  return { table: Number(table) || 0, row: row ? Number(row) : null, column: Number(column) || 0 };
}

const within = (value: number, count: number) => Math.min(Math.max(value, 0), count - 1);

export function useGrid(page: Page, state: PageState) {
  const [choice, choose] = useState(inAddress);
  const [saving, setSaving] = useState<Record<string, number>>({});
  const index =
    choice.table < 0 ? page.tables.length - 1 : within(choice.table, page.tables.length);
  const table = page.tables[index];
  const [rows, columns] = table ? shapeOf(table) : [0, 0];
  const firstEntry = table?.cells.find(({ row }) => !table.headings.includes(row))?.row ?? 0;
  const row = choice.row === -1 ? rows - 1 : within(choice.row ?? firstEntry, rows);
  const column = within(choice.column, columns);
  const cell = table && cellAt(table, [row, column]);
  useEffect(() => {
    if (cell) stay(`page/${page.id}`, { cell: `${index},${row},${column}` });
  }, [index, row, column]);
  if (!table || !cell) return null;

  const anchor = choice.anchor ?? [row, column];
  const first: Place = [Math.min(row, anchor[0]), Math.min(column, anchor[1])];
  const last: Place = [Math.max(row, anchor[0]), Math.max(column, anchor[1])];
  const isChosen = (own: Cell) =>
    placeOf(own).every((at, axis) => (first[axis] ?? 0) <= at && at <= (last[axis] ?? 0));
  const keyOf = (own: Table, { row, column }: Cell) => draftKey(page.id, own.id, [row, column]);
  const textOf = (own: Table, its: Cell) => unsaved.value[keyOf(own, its)] ?? its.text;

  async function write(texts: [Cell, string][], areCopies = false) {
    if (!table || !texts.length) return;
    const count = (by: number) =>
      setSaving((old) => ({
        ...old,
        ...Object.fromEntries(
          texts.map(([own]) => keyOf(table, own)).map((key) => [key, (old[key] ?? 0) + by]),
        ),
      }));
    for (const [own, text] of texts) keep(keyOf(table, own), text);
    count(1);
    // A cell that is typed in twice in quick succession has changed by the second save.
    const operation = (now: Page) => {
      const current = now.tables.find(({ id }) => id === table.id) ?? table;
      const cells = texts.map(([own, text]): Typed => {
        const was = saving[keyOf(table, own)] ? cellAt(current, placeOf(own))?.text : own.text;
        return { place: placeOf(own), text, was: was ?? own.text };
      });
      return writing(table.id, shapeOf(table), cells, areCopies);
    };
    if (await state.apply(operation)) {
      for (const [own, text] of texts) {
        if (unsaved.value[keyOf(table, own)] === text) keep(keyOf(table, own), null);
      }
    }
    count(-1);
  }

  /** Save what has been typed in the cell. With `confirms`, its text counts as checked anyway. */
  const commit = (confirms = false) => {
    const [key, text] = [keyOf(table, cell), textOf(table, cell)];
    if (text !== cell.text || (confirms && text && !cell.checked)) write([[cell, text]]);
    else if (key in unsaved.value && !saving[key]) keep(key, null);
  };

  const select = (own: number, [row, column]: Place, extend = false) => {
    commit();
    choose({ table: own, row, column, anchor: extend && own === index ? anchor : undefined });
  };

  /** Past a table's last row, the column goes on in the next table or on the next page. */
  function step(down: number, across: number, how: "" | "extend" | "confirm" | "wrap" = "") {
    if (!cell) return;
    commit(how === "confirm");
    let toRow = down > 0 ? cell.row + cell.rows : down < 0 ? cell.row - 1 : row;
    let toColumn = across > 0 ? cell.column + cell.columns : across < 0 ? cell.column - 1 : column;
    if (how === "wrap" && (toColumn < 0 || toColumn >= columns)) {
      [toRow, toColumn] = [row + across, toColumn < 0 ? columns - 1 : 0];
    }
    const beyond = how === "extend" ? 0 : Number(toRow >= rows) - Number(toRow < 0);
    const other = beyond > 0 ? page.next : page.previous;
    if (!beyond) {
      const to = { row: within(toRow, rows), column: within(toColumn, columns) };
      choose({ table: index, ...to, anchor: how === "extend" ? anchor : undefined });
    } else if (page.tables[index + beyond]) {
      choose({ table: index + beyond, row: beyond > 0 ? null : -1, column: toColumn });
    } else if (other) {
      go(`page/${other}`, { cell: beyond > 0 ? `0,,${toColumn}` : `-1,-1,${toColumn}` });
    }
  }

  /** The top row of the chosen cells goes into the rest. One row takes the row above. */
  function fillDown() {
    if (!table) return;
    commit();
    const top = first[0] - Number(first[0] === last[0]);
    const copies = table.cells
      .filter((own) => isChosen(own) && own.row > top && !table.headings.includes(own.row))
      .flatMap((own): [Cell, string][] => {
        const source = cellAt(table, [top, own.column]);
        return source ? [[own, textOf(table, source)]] : [];
      });
    write(copies, true);
  }

  /** Cells from a spreadsheet go down and across from the first chosen cell. */
  const paste = (text: string) =>
    write(
      text
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
        .flatMap((line, down) =>
          line.split("\t").flatMap((part, across): [Cell, string][] => {
            const own = cellAt(table, [first[0] + down, first[1] + across]);
            return own ? [[own, part]] : [];
          }),
        ),
      true,
    );

  const clear = () =>
    write(table.cells.filter((own) => isChosen(own) && textOf(table, own)).map((own) => [own, ""]));

  return {
    ...{ index, table, cell, column, first, last, isChosen, keyOf, textOf },
    ...{ commit, select, step, fillDown, paste, clear },
    isSaving: (key: string) => Boolean(saving[key]),
    moveTo: ([row, column]: Place) => choose({ table: index, row, column }),
  };
}
