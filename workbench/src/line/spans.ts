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

/** The same stretches after an edit. Those that it touched are dropped, unless they `stretch`. */
export function moved<T extends Span>(
  spans: T[],
  before: string,
  after: string,
  stretch: (span: T) => boolean = () => false,
): T[] {
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before.at(-tail - 1) === after.at(-tail - 1)) tail++;
  const [end, growth] = [before.length - tail, after.length - before.length];
  return spans.flatMap((span) => {
    if (span.stop <= head) return span;
    if (span.start >= end) return { ...span, start: span.start + growth, stop: span.stop + growth };
    const [start, stop] = [Math.min(span.start, head), Math.max(span.stop, end) + growth];
    return stretch(span) && start < stop ? { ...span, start, stop } : [];
  });
}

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
