/** The tagging of one page: what is being tagged, and the name whose other places are on offer. */
import { useState } from "preact/hooks";
import type { Line, Page, Schema } from "../api";
import { saveAll } from "../line/drafts";
import { type Span, wordAt } from "../line/spans";
import { attempt } from "../notices";
import type { PageState } from "../page/usePage";
import type { ListedName } from "./kinds";

export type Tagger = ReturnType<typeof useTagger>;
/** Places count code points of the line's saved text. With `tag`, that one is being changed. */
export type Target = Span & { line: string; stopsOn?: number; tag?: Schema["Tag"] };

const tidy = (text: string) => text.normalize().trimStart().replace(/\s+/g, " ");

/** The selection without its outer spaces or, if there is none, the word without its commas. */
function wordsAt(text: string, chosen: Span): Span {
  const isSelection = chosen.start < chosen.stop;
  const { start, stop } = isSelection ? chosen : wordAt(text, chosen.start);
  const words = text.slice(start, stop);
  const [head, tail] = isSelection ? [/^\s*/, /\s*$/] : [/^[("“‘[]*/, /[,;:!?)"”’\]]*$/];
  const [first, last] = [head, tail].map((edge) => edge.exec(words)?.[0].length ?? 0);
  const at = (place: number) => [...tidy(text.slice(0, place))].length;
  return { start: at(start + (first ?? 0)), stop: at(stop - (last ?? 0)) };
}

export function useTagger(page: Page, state: PageState) {
  const [target, setTarget] = useState<Target | null>(null);
  const [offered, setOffered] = useState<{ name: ListedName; line: string } | null>(null);
  const [showsOffers, setShowsOffers] = useState(false);
  const lines = page.regions.flatMap((region) => region.lines).filter((line) => line.text);
  return {
    state,
    target,
    line: lines.find(({ id }) => id === target?.line),
    next: lines[lines.findIndex(({ id }) => id === target?.line) + 1] as Line | undefined,
    offered,
    offer: setOffered,
    showsOffers,
    setShowsOffers,
    close: () => setTarget(null),

    /** The dialog opens at once, so that the next key cannot land in the text. */
    begin(line: string, text: string, chosen: Span) {
      const span = wordsAt(text, chosen);
      if (span.start < span.stop) setTarget({ line, ...span });
      attempt(saveAll);
    },

    /** A tag that runs across two lines is changed as a whole. */
    change(line: Line, tag: Schema["Tag"]) {
      const index = lines.findIndex(({ id }) => id === line.id);
      const partsOn = (other?: Line) =>
        other?.tags.filter(
          (part) => part.name === tag.name && part.values.continued && tag.values.continued,
        ) ?? [];
      const reachesEnd = (part: Span, own?: Line) => part.stop >= [...(own?.text ?? "")].length;
      const [above, below] = [lines[index - 1], lines[index + 1]];
      const head = tag.start === 0 && partsOn(above).find((part) => reachesEnd(part, above));
      const tail = reachesEnd(tag, line)
        ? partsOn(below).find((part) => part.start === 0)
        : undefined;
      if (head && above) setTarget({ ...head, line: above.id, stopsOn: tag.stop, tag: head });
      else setTarget({ ...tag, line: line.id, stopsOn: tail?.stop, tag });
    },

    remove: (line: Line, tag: Schema["Tag"]) =>
      state.apply({ op: "untag", line: line.id, tag: tag.name, start: tag.start }),
  };
}
