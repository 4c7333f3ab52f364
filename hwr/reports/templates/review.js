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
    this.restore();

    this.field.addEventListener("input", () => this.edited());
    this.field.addEventListener("keydown", (event) => pressed(this, event));
    for (const type of ["focus", "blur", "keyup", "click", "select"]) {
      this.field.addEventListener(type, () => this.point());
    }
    this.checkbox.addEventListener("change", () => this.confirm(this.checkbox.checked));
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
    const kept = storage.read(this.card.dataset.key);
    this.confirmed = kept?.confirmed ?? false;
    this.field.value = kept?.text ?? this.recognized;
    this.follow();
    this.paint();
  }

  edited() {
    if (this.field.value.includes("\n")) {
      const caret = this.field.selectionEnd;
      this.field.value = this.field.value.replaceAll("\n", " ");
      this.field.setSelectionRange(caret, caret);
    }
    this.follow();
    this.confirm(false);
  }

  confirm(confirmed) {
    this.confirmed = confirmed;
    storage.write(this.card.dataset.key, this.state ? { text: this.text, confirmed } : null);
    this.paint();
    showProgress();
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

  /** Type over a part of the text, in such a way that the browser can undo it. */
  replace(start, end, text) {
    this.field.focus();
    this.field.setSelectionRange(start, end);
    if (!document.execCommand("insertText", false, text)) {
      this.field.setRangeText(text);
      this.edited();
    }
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

  toJSON() {
    const { id, page } = this.card.dataset;
    const picture = this.card.querySelector("img").src.split(",")[1];
    return { id, page, text: normalized(this.text), picture };
  }
}

function pressed(line, event) {
  if (event.isComposing || event.ctrlKey || event.metaKey) return;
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
  byId("save").disabled = done === 0;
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
  const content = {
    format,
    version: Number(version),
    saved: new Date().toISOString(),
    lines: lines.filter((line) => line.state),
  };
  const stem = location.pathname.split("/").pop().replace(/\.html?$/i, "");
  const link = document.createElement("a");
  link.download = `${unescaped(stem) || "review"}-corrections.json`;
  link.href = URL.createObjectURL(
    new Blob([JSON.stringify(content, null, 1)], { type: "application/json" }),
  );
  link.click();
  hasUnkeptEdits = false;
  byId("saved").querySelector("code").textContent =
    `hwr train "${link.download}" --from english -o my.hwr`;
  byId("saved").hidden = false;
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
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s") {
    event.preventDefault();
    byId("save").click();
  }
});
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
