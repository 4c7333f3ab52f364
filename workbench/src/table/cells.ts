/** A table's cells, where they lie, and what has been typed in them and is not yet saved. */
import { effect, signal } from "@preact/signals";
import type { Operation, Schema } from "../api";
import type { Point } from "../page/geometry";

export type Table = Schema["Table"];
export type Cell = Schema["Cell"];
/** A row and a column, from 0. */
export type Place = [number, number];
export type Typed = { place: Place; text: string; was: string };

export const shapeOf = (table: Table): Place => [table.corners.length - 1, table.names.length];
export const placeOf = (cell: Cell): Place => [cell.row, cell.column];

/** The cell that covers a place. */
export const cellAt = (table: Table, [row, column]: Place) =>
  table.cells.find(
    (cell) =>
      cell.row <= row &&
      row < cell.row + cell.rows &&
      cell.column <= column &&
      column < cell.column + cell.columns,
  );

export const corner = (table: Table, row: number, column: number): Point =>
  table.corners[row]?.[column] ?? [0, 0];

export function outlineOf(table: Table, { row, column, rows, columns }: Cell): Point[] {
  const [bottom, right] = [row + rows, column + columns];
  return [
    corner(table, row, column),
    corner(table, row, right),
    corner(table, bottom, right),
    corner(table, bottom, column),
  ];
}

export const between = (a: Point, b: Point, share = 0.5): Point => [
  a[0] + share * (b[0] - a[0]),
  a[1] + share * (b[1] - a[1]),
];

export function stateOf({ doubt, confidence, checked }: Cell): string {
  if (doubt || (confidence ?? 1) < 0.5) return "unsure";
  return (confidence ?? 1) < 0.8 ? "doubtful" : checked ? "checked" : "";
}

export const writing = (table: string, shape: Place, cells: Typed[], are_copies = false) =>
  ({ op: "write_cells", table, shape, cells, are_copies }) satisfies Operation;

const STORE = "hwr:cells";
const stored = (): Record<string, string> => JSON.parse(localStorage.getItem(STORE) ?? "{}");

/** By `draftKey`. It outlives the tab, so that a crash or a server that has stopped loses nothing. */
export const unsaved = signal(stored());
export const draftKey = (page: string, table: string, place: Place) => `${page} ${table} ${place}`;

export function keep(key: string, text: string | null): void {
  const { [key]: _, ...others } = stored();
  unsaved.value = text === null ? others : { ...others, [key]: text };
}

effect(() => localStorage.setItem(STORE, JSON.stringify(unsaved.value)));
