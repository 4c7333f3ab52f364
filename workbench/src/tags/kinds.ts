/** The kinds of tags, and the list of names that some of them point to. */
import { api, ask, type Line, type Schema } from "../api";
import { revision } from "../collection";
import { editOf, inUnits, shifted } from "../line/spans";
import { useFetched } from "../useFetched";

export type Kind = Schema["AddTag"]["tag"];
export type NameKind = Schema["ListedName"]["kind"];
export type ListedName = Schema["ListedName"];

/** `asks` has the name of the value that it takes, the question for that, and an example. */
type Facts = { label: string; key: string; asks?: [string, string, string] };

export const KINDS: Record<Kind, Facts> = {
  person: { label: "Person", key: "p" },
  place: { label: "Place", key: "l" },
  organization: { label: "Organisation", key: "o" },
  date: {
    label: "Date",
    key: "d",
    asks: ["when", "The date that is meant", "3 May 1851, or 1851-05"],
  },
  abbrev: { label: "Abbreviation", key: "a", asks: ["expansion", "It stands for", "Captain"] },
  add: { label: "Addition", key: "i" },
  underlined: { label: "Underlined", key: "u" },
  superscript: { label: "Raised", key: "r" },
  comment: { label: "Note", key: "n", asks: ["comment", "Your note", ""] },
};

export const isKind = (name: string): name is Kind => Object.hasOwn(KINDS, name);
export const isNameKind = (name: string): name is NameKind =>
  ["person", "place", "organization"].includes(name);

/** Where the line's tags stand in `text`, which may hold typing that is not saved yet. */
export function shownTags(line: Line, text: string) {
  const tags = shifted(inUnits(line.tags, line.text), editOf(line.text, text), () => true);
  return tags.map((tag) => ({ ...tag, kind: `tag tag-${isKind(tag.name) ? tag.name : "other"}` }));
}

export const useNames = () => useFetched(() => ask(api.GET("/api/v1/names")), `${revision.value}`);

export const plain = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
export const wordsOf = (text: string): string[] => plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];
