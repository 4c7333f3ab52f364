/** Changes to a page's layout. Each takes the whole layout and alters it in place. */
import type { Line, Page, Schema } from "../api";
import { isChecked } from "../line/useTyping";
import { baselineOf, centre, contains, cutAt, outline, type Point, placeBy } from "./geometry";

type Placed = Schema["PlacedLine"] & { reading?: string };
type Zone = Omit<Schema["PlacedRegion"], "lines"> & { lines: Placed[]; cell?: unknown };
export type Layout = Zone[];
export type Mend = (layout: Layout) => void;

export function layoutOf(page: Page): Layout {
  const placed = (line: Line): Placed => {
    const { id, baseline, polygon, text, marks, author } = line;
    const writing = isChecked(line) ? { text, marks, author } : null;
    return { id, baseline, polygon, writing, reading: text };
  };
  return page.regions.map((region) => ({ ...region, lines: region.lines.map(placed) }));
}

function find(layout: Layout, id: string) {
  for (const zone of layout) {
    const line = zone.lines.find((item) => item.id === id);
    if (line) return { zone, line, index: zone.lines.indexOf(line) };
  }
  throw new Error("That line is no longer on the page.");
}

/** A region that has lost its last line goes too, unless a table needs it. */
function take(layout: Layout, id: string): Placed {
  const { zone, line, index } = find(layout, id);
  zone.lines.splice(index, 1);
  if (!zone.lines.length && !zone.cell) layout.splice(layout.indexOf(zone), 1);
  return line;
}

export const remove =
  (id: string): Mend =>
  (layout) =>
    take(layout, id);

export const draw =
  (baseline: Point[]): Mend =>
  (layout) => {
    const middle = centre(baseline);
    const holder = layout.findLast(({ polygon }) => polygon && contains(polygon, middle));
    const near = (holder ? [holder] : layout)
      .flatMap((zone) => zone.lines.map((line) => ({ zone, line })))
      .map((item) => ({ ...item, ...placeBy(baselineOf(item.line), middle) }))
      .sort((a, b) => a.away - b.away)[0];
    if (near) {
      const isBeside = Math.abs(near.below) < near.away / 2;
      const isAfter = isBeside ? near.along > 1 : near.below > 0;
      near.zone.lines.splice(near.zone.lines.indexOf(near.line) + Number(isAfter), 0, { baseline });
    } else if (holder) holder.lines.push({ baseline });
    else layout.push({ type: "MainZone", lines: [{ baseline }] });
  };

export const moveEnd =
  (id: string, isStart: boolean, point: Point): Mend =>
  (layout) => {
    const { line } = find(layout, id);
    const [before, after] = cutAt(baselineOf(line), point);
    const inner = isStart ? after.slice(1) : before.slice(0, -1);
    if (!inner.length) throw new Error("A line cannot end before it starts.");
    Object.assign(line, {
      baseline: isStart ? [point, ...inner] : [...inner, point],
      polygon: null,
    });
  };

const RIGHT_TO_LEFT = /^\P{L}*[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}]/u;

export const split =
  (id: string, point: Point): Mend =>
  (layout) => {
    const { zone, line, index } = find(layout, id);
    const isLeftward = RIGHT_TO_LEFT.test(line.reading ?? "");
    const halves = cutAt(baselineOf(line), point);
    if (halves.some((half) => half.length < 2)) throw new Error("Click inside the line.");
    const { along } = placeBy(baselineOf(line), point);
    const writings = line.writing && divided(line.writing, isLeftward ? 1 - along : along);
    const parts = (isLeftward ? halves.toReversed() : halves).map((baseline, part) => ({
      id: part ? "" : id,
      baseline,
      writing: writings?.[part],
    }));
    zone.lines.splice(index, 1, ...parts);
  };

type Writing = NonNullable<Placed["writing"]>;

/** At the space that is nearest to that share of the text. */
function divided({ text = "", marks = [] }: Writing, share: number): Writing[] {
  const letters = [...text, " "];
  const miss = (place: number) => Math.abs(place - share * letters.length);
  const spaces = letters.flatMap((letter, place) => (letter === " " ? place : []));
  const at = spaces.sort((a, b) => miss(a) - miss(b))[0] ?? 0;
  const part = (from: number, to: number) => ({
    text: letters.slice(from, to).join(""),
    marks: marks
      .filter(({ start, stop }) => start < to && stop > from)
      .map((m) => ({
        ...m,
        start: Math.max(m.start - from, 0),
        stop: Math.min(m.stop, to) - from,
      })),
  });
  return [part(0, at), part(at + 1, letters.length - 1)].filter((half) => half.text);
}

export const join =
  (id: string, other: string): Mend =>
  (layout) => {
    const { line } = find(layout, id);
    const next = take(layout, other);
    const [a, b] = [baselineOf(line), baselineOf(next)];
    const [left, right] = placeBy(a, centre(b)).along > 0.5 ? [a, b] : [b, a];
    const rest = right.filter((point) => placeBy(left, point).along > 1);
    if (placeBy(left, centre(right)).along < 1) {
      throw new Error("Only lines that stand side by side can be joined.");
    }
    Object.assign(line, { baseline: [...left, ...rest], polygon: null });
    if (!line.writing && !next.writing) return;
    // The half that nobody has checked must not pass for a person's word.
    const marksOf = ({ writing, reading = "" }: Placed) =>
      writing?.marks ?? [{ kind: "unclear" as const, start: 0, stop: [...reading].length }];
    const by = [...(line.reading ?? "")].length + 1;
    const shifted = marksOf(next).map((m) => ({ ...m, start: m.start + by, stop: m.stop + by }));
    line.writing = {
      text: `${line.reading} ${next.reading}`,
      marks: [...marksOf(line), ...shifted],
    };
  };

/** One step in reading order. At its region's edge a line takes the whole region along. */
export const reorder =
  (id: string, by: 1 | -1): Mend =>
  (layout) => {
    const { zone, index } = find(layout, id);
    const shift = <T>(items: T[], from: number) =>
      items[from + by] && items.splice(from + by, 0, ...items.splice(from, 1));
    if (!shift(zone.lines, index)) shift(layout, layout.indexOf(zone));
  };

export const drawRegion =
  (polygon: Point[]): Mend =>
  (layout) => {
    const isInside = (line: Placed) => contains(polygon, centre(outline(line)));
    const first = layout.find((zone) => zone.lines.some(isInside));
    const lines = layout.flatMap((zone) => zone.lines.filter(isInside));
    const isBefore = first?.lines[0] === lines[0];
    const made: Zone = { type: "MainZone", polygon, lines: [] };
    layout.splice(first ? layout.indexOf(first) + Number(!isBefore) : layout.length, 0, made);
    made.lines = lines.map((line) => take(layout, line.id ?? ""));
  };

export const retype =
  (id: string, type: string): Mend =>
  (layout) => {
    for (const zone of layout) if (zone.id === id) zone.type = type;
  };

export const removeRegion =
  (id: string): Mend =>
  (layout) => {
    const index = layout.findIndex((zone) => zone.id === id && !zone.lines.length);
    if (index >= 0) layout.splice(index, 1);
  };
