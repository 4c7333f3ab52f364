/** After a word was corrected, the rest of the line as the model would now read it. */
import { useEffect, useRef, useState } from "preact/hooks";
import { api } from "../api";
import { wordAt } from "./spans";
import type { Typing } from "./useTyping";

const PAUSE = 350;

export function useCompletion(page: string, line: string, typing: Typing, caret: number) {
  const [offer, setOffer] = useState<{ text: string; start: string; rest: string } | null>(null);
  // Only the model's own words are ever offered for replacement.
  const guess = useRef("");
  const { text, isChecked } = typing;
  if (!isChecked) guess.current = text;
  // Moving the caret asks nothing.
  useEffect(() => {
    const start = text.slice(0, wordAt(text, caret).stop).trimEnd();
    const old = text.slice(start.length).trim();
    if (!start || !old || text === guess.current || !guess.current.endsWith(old)) return;
    const timer = setTimeout(async () => {
      const params = { path: { page_id: page, line_id: line }, query: { start } };
      const answer = await api
        .GET("/api/v1/pages/{page_id}/lines/{line_id}/completion", { params })
        .catch(() => null);
      const rest = answer?.data?.rest;
      if (rest && rest !== old) setOffer({ text, start, rest });
    }, PAUSE);
    return () => clearTimeout(timer);
  }, [text]);
  if (offer?.text !== text) return null;
  return {
    ...offer,
    dismiss: () => setOffer(null),
    accept() {
      guess.current = `${offer.start} ${offer.rest}`;
      typing.type(guess.current);
    },
  };
}
