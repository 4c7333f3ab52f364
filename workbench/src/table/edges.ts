/** The edges of a form's columns as they are drawn on a scan. */
import type { Page } from "../api";
import { distance, type Point } from "../page/geometry";
import { between, corner, shapeOf } from "./cells";

/** Its top and its bottom. */
export type Edge = [Point, Point];

export const edgeBetween = (a: Edge, b: Edge, share = 0.5): Edge => [
  between(a[0], b[0], share),
  between(a[1], b[1], share),
];
export const widthOf = (a: Edge, b: Edge) => distance(between(...a), between(...b));

/** Those of the page's first table, or else two near the sides of the page as it is shown. */
export function edgesOn(page: Page): Edge[] {
  const [table] = page.tables;
  if (table) {
    const [rows] = shapeOf(table);
    return table.corners[0]?.map((top, column) => [top, corner(table, rows, column)]) ?? [];
  }
  const at = (across: number, down: number): Point => {
    const turned: Record<number, Point> = {
      90: [down, 1 - across],
      180: [1 - across, 1 - down],
      270: [1 - down, across],
    };
    const [x, y] = turned[page.turn] ?? [across, down];
    return [x * page.size[0], y * page.size[1]];
  };
  return [0.1, 0.9].map((across) => [at(across, 0.03), at(across, 0.97)]);
}

/** Edges of these widths between the outer two. */
export function divided(edges: Edge[], widths: number[]): Edge[] {
  const [first, last] = [edges[0], edges.at(-1)];
  const total = widths.reduce((sum, width) => sum + (width || 1), 0);
  let reached = 0;
  const shares = widths.map((width) => {
    reached += width || 1;
    return reached / total;
  });
  return first && last ? [0, ...shares].map((share) => edgeBetween(first, last, share)) : edges;
}

/** How far a point is on the way from one edge to another. */
function shareOf(from: Edge, to: Edge, [x, y]: Point): number {
  const side = ([[ax, ay], [bx, by]]: Edge) =>
    ((x - ax) * (by - ay) - (y - ay) * (bx - ax)) / Math.hypot(bx - ax, by - ay);
  return side(from) / (side(from) - side(to));
}

/** The edge goes to the point, but not past its neighbours. */
export function withMoved(edges: Edge[], index: number, point: Point): Edge[] {
  const [own, before, after] = [edges[index], edges[index - 1], edges[index + 1]];
  const [from, to] = [before ?? own, after ?? own];
  if (!from || !to) return edges;
  const share = shareOf(from, to, point);
  const kept = Math.min(Math.max(share, before ? 0.02 : -1e3), after ? 0.98 : 1e3);
  return edges.with(index, edgeBetween(from, to, kept));
}
