/** Points and outlines, in pixels of the scan. */
export type Point = [number, number];
export type Box = [number, number, number, number];
export type Shape = { baseline?: Point[] | null; polygon?: Point[] | null };

export const outline = (shape: Shape) => shape.polygon ?? shape.baseline ?? [];
export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export function bounds(points: Point[]): Box {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export function corners([left, top, right, bottom]: Box): Point[] {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

export function contains(polygon: Point[], [x, y]: Point): boolean {
  const crossings = polygon.filter(([ax, ay], index) => {
    const [bx, by] = polygon.at(index - 1) ?? [ax, ay];
    return ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay);
  });
  return crossings.length % 2 === 1;
}

/** A line that came with an outline alone gets a level baseline. */
export function baselineOf(shape: Shape): Point[] {
  if (shape.baseline?.length) return shape.baseline;
  const [left, top, right, bottom] = bounds(outline(shape));
  return [left, right].map((x) => [x, bottom - (bottom - top) / 4]);
}

export const ends = (line: Point[]) => [line[0], line.at(-1)] as [Point, Point];

/** A point's place by a baseline: `along` from 0 at its start to 1, and `below` in pixels. */
export function placeBy(baseline: Point[], [x, y]: Point) {
  const [[ax, ay], [bx, by]] = ends(baseline);
  const length = Math.hypot(bx - ax, by - ay) || 1;
  const [dx, dy] = [(bx - ax) / length, (by - ay) / length];
  const along = ((x - ax) * dx + (y - ay) * dy) / length;
  const below = (y - ay) * dx - (x - ax) * dy;
  return { along, below, away: Math.hypot(below, length * Math.max(-along, along - 1, 0)) };
}
