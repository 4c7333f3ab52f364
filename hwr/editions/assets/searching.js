// Searches the whole text, which search.js has loaded.
"use strict";

const PAGES_AT_ONCE = 40;
const HITS_A_PAGE = 5;
const WORDS_AROUND = 8;
const PLAIN = { œ: "oe", æ: "ae", ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss" };
const LETTER = "\\p{L}\\p{N}";

/** Without capitals and accents, but with the same words: a new space would shift their numbers. */
function folded(text) {
  const lower = text.toLowerCase();
  if (!/[^ -~]/.test(lower)) return lower;
  return lower
    .replace(/[^ -~]+/g, (letters) => letters.normalize("NFKD").replace(/[\p{M} ]/gu, ""))
    .replace(/[œæøłđıß]/g, (letter) => PLAIN[letter]);
}

function patternOf(query) {
  const words = folded(query).match(new RegExp(`[${LETTER}]+\\*?`, "gu"));
  const phrase = words?.map((word) => word.replace("*", `[${LETTER}]*`)).join(`[^${LETTER}]+`);
  return phrase && new RegExp(`(?<![${LETTER}])${phrase}(?![${LETTER}])`, "gu");
}

/** The first and the last word of each hit. `also` has expansions and names, by their words. */
function hitsIn(text, also, pattern) {
  const plain = folded(text);
  const wordAt = (place) => plain.slice(0, place).split(" ").length - 1;
  const hits = new Map();
  for (const [word, other] of also) if (folded(other).search(pattern) >= 0) hits.set(word, word);
  for (const match of plain.matchAll(pattern)) {
    const [first, last] = [wordAt(match.index), wordAt(match.index + match[0].length)];
    // "Douglass" in a tagged "Mr Douglass" is one hit.
    for (const [word] of also) if (first > word && first <= word + 2) hits.delete(word);
    hits.set(first, last);
  }
  return [...hits].sort((a, b) => a[0] - b[0]);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function entryOf({ address, heading, about, text, hits }) {
  const words = text.split(" ");
  const link = ([first, last]) => `${address}#w${first}${last > first ? `-${last}` : ""}`;
  const lines = hits.slice(0, HITS_A_PAGE).map(([first, last]) => {
    const [start, stop] = [Math.max(first - WORDS_AROUND, 0), last + 1 + WORDS_AROUND];
    const before = `${start ? "… " : ""}${words.slice(start, first).join(" ")} `;
    const after = ` ${words.slice(last + 1, stop).join(" ")}${stop < words.length ? " …" : ""}`;
    const hit = element("mark", {}, words.slice(first, last + 1).join(" "));
    return element("p", { dir: "auto" }, element("a", { href: link([first, last]) }, before, hit, after));
  });
  const rest = hits.length > HITS_A_PAGE && `${hits.length - HITS_A_PAGE} more on this page`;
  const title = element("a", { href: hits.length ? link(hits[0]) : address }, heading);
  const notes = element("p", { className: "quiet" }, [...about, rest].filter(Boolean).join(" · "));
  return element("li", {}, element("h2", {}, title), ...lines, notes);
}

function search(pattern) {
  const results = [];
  for (const [id, title, date, fields, pages] of window.editionText) {
    const described = [title, ...fields].find((v) => folded(v).search(pattern) >= 0);
    pages.forEach(([number, name, isChecked, text, also], place) => {
      const hits = hitsIn(text, also, pattern);
      const isDescribed = described && !place;
      const about = [date, !isChecked && "Not all checked by a person"];
      if (isDescribed) about.push(`In its description: ${described}`);
      const address = `documents/${id}/${number}.html`;
      if (hits.length || isDescribed) results.push({ address, heading: `${title}, ${name}`, about, text, hits });
    });
  }
  return results;
}

const query = new URLSearchParams(location.search).get("q") ?? "";
const field = document.querySelector("[name=q]");
field.value = query;
if (query) {
  const pattern = patternOf(query);
  const results = pattern ? search(pattern) : [];
  const [list, more, count] = ["hits", "more", "count"].map((id) => document.getElementById(id));
  const pages = `${results.length.toLocaleString("en")} ${results.length === 1 ? "page" : "pages"}`;
  count.textContent = results.length ? `“${query}” is on ${pages}.` : `“${query}” was not found.`;
  more.onclick = () => {
    const shown = list.children.length;
    list.append(...results.slice(shown, shown + PAGES_AT_ONCE).map(entryOf));
    more.hidden = list.children.length === results.length;
    if (shown) list.children[shown].querySelector("a").focus();
  };
  more.onclick();
} else {
  field.focus();
}
