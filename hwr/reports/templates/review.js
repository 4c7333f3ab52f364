"use strict";

const byId = (id) => document.getElementById(id);
const normalized = (text) => text.normalize("NFC").trim().replace(/\s+/g, " ");

let hasUnkeptEdits = false;

// Each line has an entry of its own, so that two open pages cannot undo each other's work.
const storage = {
  read(key) {
    try {
      return JSON.parse(localStorage.getItem(`hwr:${key}`));
    } catch {
      byId("no-storage").hidden = false;
      return null;
    }
  },
  write(key, value) {
    try {
      if (value === null) localStorage.removeItem(`hwr:${key}`);
      else localStorage.setItem(`hwr:${key}`, JSON.stringify(value));
    } catch {
      byId("no-storage").hidden = false;
      hasUnkeptEdits = true;
    }
  },
};

class Line {
  constructor(card) {
    this.card = card;
    this.field = card.querySelector("textarea");
    this.shading = card.querySelector(".shading");
    this.checkbox = card.querySelector("input");
    this.recognized = this.field.defaultValue;
    this.recognizedDoubts = this.readDoubts();
    this.recognizedDirection = card.querySelector(".writing").dir;
    this.restore();

    // The browser's own undo runs through all fields of the page, so each line keeps its own.
    this.field.addEventListener("beforeinput", (event) => {
      const step = { historyUndo: -1, historyRedo: 1 }[event.inputType];
      if (step) {
        event.preventDefault();
        if (document.activeElement === this.field) this.travel(step);
      }
    });
    this.field.addEventListener("input", (event) => this.edited(event));
    this.field.addEventListener("keydown", (event) => pressed(this, event));
    for (const type of ["focus", "blur", "keyup", "click", "select"]) {
      this.field.addEventListener(type, () => this.point());
    }
    this.checkbox.addEventListener("change", () => this.confirm(this.checkbox.checked));
    card.querySelector(".rival button").addEventListener("click", ({ target }) => {
      this.replace(0, this.text.length, target.textContent);
      target.parentElement.hidden = true;
    });
  }

  /** Return the doubtful words, each with its place in the text and its buttons. */
  readDoubts() {
    const doubts = [];
    const groups = this.card.querySelectorAll(".choices");
    let start = 0;
    for (const mark of this.shading.childNodes) {
      const end = start + mark.textContent.length;
      if (mark.nodeName === "MARK") {
        const group = groups[doubts.length];
        doubts.push({ start, end, mark, group });
        for (const button of group.children) {
          button.addEventListener("click", () => this.choose(group, button.textContent));
        }
      }
      start = end;
    }
    return doubts;
  }

  get state() {
    if (this.confirmed) return "confirmed";
    return normalized(this.text) === normalized(this.recognized) ? "" : "edited";
  }

  restore() {
    const { key, formerKeys } = this.card.dataset;
    const kept = [key, ...formerKeys.split(" ")].map((name) => storage.read(name)).find(Boolean);
    // The first release did not note whether an edit had been saved.
    this.entry = kept ? { wasSaved: true, ...kept } : {};
    this.show(kept?.text ?? this.recognized, kept?.confirmed ?? false);
    this.steps = [{ text: this.recognized, confirmed: false }];
    if (this.state) this.steps.push({ text: this.text, confirmed: this.confirmed });
    this.step = this.steps.length - 1;
  }

  show(text, confirmed) {
    this.confirmed = confirmed;
    this.field.value = text;
    this.follow();
    this.paint();
  }

  edited(event) {
    if (this.field.value.includes("\n")) {
      const caret = this.field.selectionEnd;
      this.field.value = this.field.value.replaceAll("\n", " ");
      this.field.setSelectionRange(caret, caret);
    }
    this.follow();
    this.confirm(false, event?.inputType === "insertText" && event.data !== " ");
  }

  /** Note the line as it stands. The letters of one word are undone together. */
  confirm(confirmed, isTyping = false, author = {}) {
    const last = this.steps[this.step];
    this.confirmed = confirmed;
    if (last.text !== this.text || last.confirmed !== confirmed) {
      if (!(isTyping && last.isTyping)) this.step++;
      this.steps.splice(this.step, Infinity, { text: this.text, confirmed, isTyping });
    }
    this.keep(author);
  }

  /** Undo, or redo. */
  travel(by) {
    const step = this.steps[this.step + by];
    if (!step) return;
    this.step += by;
    step.isTyping = false;
    this.show(step.text, step.confirmed);
    this.keep();
  }

  /** A line that was saved and then reset keeps an entry, so that later saves withdraw it. */
  keep(author = {}) {
    const wasSaved = this.entry.wasSaved ?? false;
    const correction = this.state ? { text: this.text, confirmed: this.confirmed } : {};
    const by = byId("name").value.trim();
    this.entry = { ...correction, by, time: new Date().toISOString(), wasSaved, ...author };
    this.store();
    this.paint();
    showProgress();
  }

  store() {
    storage.write(this.card.dataset.key, this.state || this.entry.wasSaved ? this.entry : null);
  }

  /** Take a colleague's correction, and return false if it clashes with one made here. */
  load({ text, act, by = "", time }) {
    if (this.state) {
      const isSame = normalized(this.text) === normalized(text);
      this.card.querySelector(".rival").hidden = isSame;
      this.card.querySelector(".rival button").textContent = text;
      return isSame;
    }
    this.show(text, false);
    this.confirm(act === "confirmed" || !this.state, false, { by, time, wasSaved: true });
    return true;
  }

  /** Move the doubts with the text. One is dropped when an edit crosses its edge. */
  follow() {
    const text = this.field.value;
    if (this.text === undefined || text === this.recognized) {
      this.text = this.recognized;
      this.doubts = this.recognizedDoubts;
    }
    const shift = text.length - this.text.length;
    let [from, to] = [0, this.text.length];
    while (from < to && this.text[from] === text[from]) from++;
    while (from < to && from < to + shift && this.text[to - 1] === text[to + shift - 1]) to--;
    this.doubts = this.doubts.flatMap((doubt) => {
      const { start, end } = doubt;
      if (start <= from && to <= end) return { ...doubt, end: end + shift };
      if (end <= from) return doubt;
      return to <= start ? { ...doubt, start: start + shift, end: end + shift } : [];
    });
    this.text = text;
  }

  replace(start, end, text) {
    this.field.focus();
    this.field.setRangeText(text, start, end, "end");
    this.edited();
  }

  choose(group, text) {
    const doubts = this.doubts;
    const chosen = doubts.find((doubt) => doubt.group === group);
    const { start, end } = chosen;
    const shift = text.length - (end - start);
    this.replace(start, end, text);
    // `follow` can only guess where the edit was; here it is known.
    this.doubts = doubts.map((doubt) => ({
      ...doubt,
      start: doubt.start + (doubt.start > start ? shift : 0),
      end: doubt.end + (doubt.start >= start ? shift : 0),
    }));
    this.field.setSelectionRange(start, end + shift);
    this.paint();
  }

  reset() {
    if (this.text !== this.recognized) this.replace(0, this.text.length, this.recognized);
    this.confirm(false);
  }

  doubtAtCaret() {
    const { selectionStart, selectionEnd } = this.field;
    return this.doubts.find(({ start, end }) => start <= selectionStart && selectionEnd <= end);
  }

  cycleAlternatives(step) {
    const doubt = this.doubtAtCaret();
    if (!doubt || doubt.group.hidden) return;
    const choices = [...doubt.group.children].map((button) => button.textContent);
    const now = choices.indexOf(this.text.slice(doubt.start, doubt.end));
    this.choose(doubt.group, choices.at((now + step) % choices.length));
  }

  /** Select the next or previous doubtful word, and return whether there is one. */
  selectDoubt(step) {
    const { selectionStart, selectionEnd } = this.field;
    const words = this.doubts.filter(({ start, end }) => start < end);
    const doubt = step > 0
      ? words.find(({ end }) => end > selectionEnd)
      : words.findLast(({ start }) => start < selectionStart);
    if (doubt) this.field.setSelectionRange(doubt.start, doubt.end);
    return Boolean(doubt);
  }

  paint() {
    const pieces = [];
    let done = 0;
    for (const { group } of this.recognizedDoubts) group.hidden = true;
    for (const { start, end, mark, group } of this.doubts) {
      const word = this.text.slice(start, end);
      const isUntouched = word === group.firstChild.textContent;
      pieces.push(this.text.slice(done, start), isUntouched ? mark : word);
      done = end;
      group.hidden = group.children.length < 2;
      for (const button of group.children) {
        button.classList.toggle("chosen", button.textContent === word);
      }
    }
    this.shading.replaceChildren(...pieces, this.text.slice(done));
    this.card.querySelector(".writing").dir = direction(this.text) ?? this.recognizedDirection;
    this.card.dataset.state = this.state;
    this.card.querySelector(".state").textContent = this.state || "confirm";
    this.checkbox.checked = this.confirmed;
    this.point();
  }

  /** Highlight the ink and the alternatives of the doubtful word under the caret. */
  point() {
    const doubt = document.activeElement === this.field ? this.doubtAtCaret() : undefined;
    const frame = this.card.querySelector(".frame");
    frame.hidden = !doubt;
    if (doubt) {
      const [left, right] = doubt.mark.dataset.ink.split(" ");
      Object.assign(frame.style, { left: `${left}%`, right: `${100 - right}%` });
    }
    for (const { group } of this.recognizedDoubts) {
      group.classList.toggle("current", group === doubt?.group);
    }
  }

  focus() {
    this.field.focus({ preventScroll: true });
    this.field.setSelectionRange(0, 0);
    this.card.scrollIntoView({ block: "nearest" });
  }

  get picture() {
    return this.card.querySelector("img").src.split(",")[1];
  }

  toJSON() {
    const { id, page } = this.card.dataset;
    const { by, time } = this.entry;
    const place = JSON.parse(this.card.dataset.place);
    const text = normalized(this.text);
    return { id, page, text, act: this.state, by, time, ...place, picture: this.picture };
  }
}

/** The way that most letters run, if there are any. */
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const leftwards = letters.filter((letter) => /[\u0590-\u08ff\ufb1d-\ufefc]/.test(letter));
  if (letters.length) return 2 * leftwards.length >= letters.length ? "rtl" : "ltr";
}

/** The Latin letter of a shortcut. On other keyboards, the key's place decides. */
function shortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return "";
  return (/^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
}

function pressed(line, event) {
  // Safari ends a composition before it tells of the key that did so, whose code is then 229.
  if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const move = (by) => shown[shown.indexOf(line) + by]?.focus();
  if (event.key === "Enter") {
    // A key that is held down must not vouch for lines that nobody has read.
    if (!event.repeat) {
      line.confirm(true);
      move(1);
    }
  } else if (step && event.altKey) {
    line.cycleAlternatives(step);
  } else if (step && !event.shiftKey) {
    move(step);
  } else if (event.key === "Escape") {
    line.reset();
  } else if (event.key !== "Tab" || !line.selectDoubt(event.shiftKey ? -1 : 1)) {
    return;
  }
  event.preventDefault();
}

function showProgress() {
  const done = lines.filter((line) => line.state).length;
  const total = `${lines.length.toLocaleString("en")} line${lines.length === 1 ? "" : "s"}`;
  byId("progress").textContent = `${done.toLocaleString("en")} of ${total} edited or confirmed`;
  byId("save").disabled = !lines.some((line) => line.state || line.entry.wasSaved);
}

function sort() {
  shown = [...lines];
  if (byId("order").value === "confidence") {
    shown.sort((a, b) => a.card.dataset.confidence - b.card.dataset.confidence);
  }
  for (const line of shown) byId("lines").append(line.card);
}

function save() {
  const { format, version } = byId("save").dataset;
  const saved = new Date().toISOString();
  const withdrawn = lines
    .filter((line) => !line.state && line.entry.wasSaved)
    .flatMap(({ card, entry }) => {
      const keys = [card.dataset.key, ...card.dataset.formerKeys.split(" ")].filter(Boolean);
      return keys.map((key) => ({ key, time: entry.time ?? saved }));
    });
  const content = {
    format,
    version: Number(version),
    saved,
    withdrawn,
    lines: lines.filter((line) => line.state),
  };
  for (const line of content.lines) {
    line.entry.wasSaved = true;
    line.store();
  }
  const stem = location.pathname.split("/").pop().replace(/\.html?$/i, "");
  const link = document.createElement("a");
  link.download = `${unescaped(stem) || "review"}-corrections.json`;
  link.href = URL.createObjectURL(
    new Blob([JSON.stringify(content, null, 1)], { type: "application/json" }),
  );
  link.click();
  hasUnkeptEdits = false;
  byId("saved").querySelector("code").textContent =
    `hwr train "${link.download}" --from general -o my.hwr`;
  byId("saved").hidden = false;
}

async function load(files) {
  const counts = { taken: 0, clashing: 0, foreign: 0 };
  const byPicture = new Map(lines.map((line) => [line.picture, line]));
  const byName = new Map(lines.map((line) => [line.card.dataset.id, line]));
  const messages = [];
  for (const file of files) {
    try {
      const content = JSON.parse(await file.text());
      if (content.format !== byId("save").dataset.format) throw new TypeError();
      for (const entry of content.lines) {
        // Lines that were found anew may have other numbers, so an id counts only with its place.
        const named = byName.get(entry.id);
        const outline = (place) => JSON.stringify(place.polygon ?? null);
        const isSame = named && outline(JSON.parse(named.card.dataset.place)) === outline(entry);
        const line = byPicture.get(entry.picture) ?? (isSame ? named : undefined);
        const correction = { time: content.saved, ...entry, text: normalized(entry.text) };
        counts[!line ? "foreign" : line.load(correction) ? "taken" : "clashing"]++;
      }
    } catch {
      messages.push(`${file.name} is not a file of corrections, or is damaged.`);
    }
  }
  messages.push(`Corrections loaded: ${counts.taken}.`);
  if (counts.clashing) messages.push(`Shown beside your own, which differ: ${counts.clashing}.`);
  if (counts.foreign) messages.push(`For lines that are not on this page: ${counts.foreign}.`);
  byId("loaded").textContent = messages.join(" ");
  byId("loaded").hidden = false;
  byId("files").value = "";
}

function unescaped(name) {
  try {
    return decodeURIComponent(name).replace(/[^\p{L}\p{M}\p{N} ._-]/gu, "_");
  } catch {
    return "";
  }
}

const lines = [...document.querySelectorAll(".line")].map((card) => new Line(card));
let shown = lines;

byId("save").addEventListener("click", save);
byId("order").addEventListener("change", () => {
  storage.write(`order:${location.pathname}`, byId("order").value);
  sort();
  scrollTo(0, 0);
});
addEventListener("keydown", (event) => {
  const letter = shortcut(event);
  if (letter === "s") {
    event.preventDefault();
    byId("save").click();
  } else if ((letter === "z" || letter === "y") && event.target !== byId("name")) {
    event.preventDefault();
    const focused = lines.find((line) => line.card.contains(event.target));
    focused?.travel(letter === "y" || event.shiftKey ? 1 : -1);
  }
});
byId("load").addEventListener("click", () => byId("files").click());
byId("files").addEventListener("change", () => load([...byId("files").files]));
byId("name").value = storage.read("name") ?? "";
byId("name").addEventListener("input", () => storage.write("name", byId("name").value));
// The header wraps when the page is zoomed, and must not hide the line that is scrolled to.
const header = document.querySelector("header");
new ResizeObserver(() => {
  const height = getComputedStyle(header).position === "sticky" ? header.offsetHeight : 0;
  document.documentElement.style.setProperty("--header", `${height}px`);
}).observe(header);
addEventListener("storage", (event) => {
  for (const line of lines) if (event.key === `hwr:${line.card.dataset.key}`) line.restore();
  showProgress();
});
addEventListener("beforeunload", (event) => {
  if (hasUnkeptEdits) event.preventDefault();
});

if (storage.read(`order:${location.pathname}`) === "confidence") {
  byId("order").value = "confidence";
  sort();
}
showProgress();
(shown.find((line) => !line.state) ?? shown[0])?.focus();
