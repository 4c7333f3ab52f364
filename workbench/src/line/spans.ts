/** Stretches of a line's text. The server counts code points, and a text field UTF-16 units. */
export type Span = { start: number; stop: number };

export function inUnits<T extends Span>(spans: T[], text: string): T[] {
  const at = (place: number) => [...text].slice(0, place).join("").length;
  return spans.map((span) => ({ ...span, start: at(span.start), stop: at(span.stop) }));
}

export function inCodePoints<T extends Span>(spans: T[], text: string): T[] {
  const at = (place: number) => [...text.slice(0, place)].length;
  return spans.map((span) => ({ ...span, start: at(span.start), stop: at(span.stop) }));
}

/** The stretch of the old text that was replaced, and by how much the text has grown. */
type Edit = Span & { growth: number };

export function editOf(before: string, after: string, over?: Span): Edit {
  const most = Math.min(before.length, after.length);
  const isSelection = over && over.start < over.stop;
  const [heads, tails] = isSelection ? [over.start, before.length - over.stop] : [most, most];
  let head = 0;
  let tail = 0;
  while (head < Math.min(most, heads) && before[head] === after[head]) head++;
  while (tail < Math.min(most - head, tails) && before.at(-tail - 1) === after.at(-tail - 1))
    tail++;
  return { start: head, stop: before.length - tail, growth: after.length - before.length };
}

/**
 * The same stretches after an edit. One that it touched is dropped or, if it `lasts`, keeps the
 * letters that are left of it. New letters join it only if they stand between two of those.
 */
export function shifted<T extends Span>(
  spans: T[],
  { start: from, stop: to, growth }: Edit,
  lasts: (span: T) => boolean = () => false,
): T[] {
  return spans.flatMap((span) => {
    if (span.stop <= from) return span;
    if (span.start >= to) return { ...span, start: span.start + growth, stop: span.stop + growth };
    const start = span.start < from ? span.start : to + growth;
    const stop = span.stop > to ? span.stop + growth : from;
    return lasts(span) && start < stop ? { ...span, start, stop } : [];
  });
}

export const moved = <T extends Span>(spans: T[], before: string, after: string) =>
  shifted(spans, editOf(before, after));

export function wordAt(text: string, caret: number): Span {
  const start = text.slice(0, caret).lastIndexOf(" ") + 1;
  return { start, stop: `${text} `.indexOf(" ", caret) };
}

export const overlap = (a: Span, b: Span) => a.start < b.stop && b.start < a.stop;

/** The text in pieces, each with the kinds of the spans that cover it. */
export function pieces(text: string, spans: (Span & { kind: string })[]) {
  const edges = [0, text.length, ...spans.flatMap(({ start, stop }) => [start, stop])];
  const sorted = [...new Set(edges)].sort((a, b) => a - b);
  return sorted.slice(1).map((stop, index) => {
    const start = sorted[index] ?? 0;
    const kinds = spans.filter((span) => overlap(span, { start, stop })).map(({ kind }) => kind);
    return { start, text: text.slice(start, stop), kinds };
  });
}
