// Ties a page's words to their places on its scan, and remembers the reader's view.
"use strict";

const text = document.getElementById("text");
const scan = document.getElementById("scan");
const boxes = scan ? JSON.parse(scan.dataset.boxes) : [];
const viewer = scan && openViewer();
let found = [];

function openViewer() {
  const picture = scan.querySelector("img");
  const element = Object.assign(document.createElement("div"), { className: "viewer" });
  picture.replaceWith(element);
  const opened = OpenSeadragon({
    element,
    // A canvas may not read an image that was opened from the disk.
    drawer: "html",
    tileSources: { type: "image", url: picture.src, buildPyramid: false },
    showNavigationControl: false,
    maxZoomPixelRatio: 3,
    visibilityRatio: 0.8,
    animationTime: matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.4,
    gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
  });
  opened.canvas.setAttribute("role", "img");
  opened.canvas.setAttribute("aria-label", `${picture.alt}. Arrow keys move it, plus and minus zoom.`);
  opened.drawer.canvas.setAttribute("aria-hidden", "true");
  opened.addHandler("open", land);
  opened.addHandler("canvas-click", (event) => event.quick && findOnScan(event.position));
  const tools = scan.querySelector(".tools");
  tools.hidden = false;
  tools.addEventListener("click", ({ target }) => {
    if (target.dataset.zoom === "0") opened.viewport.goHome();
    else if (target.dataset.zoom) opened.viewport.zoomBy(+target.dataset.zoom).applyConstraints();
  });
  return opened;
}

/** A word has four numbers for each line that it stands on. */
function rectangles(words) {
  if (!viewer?.world.getItemCount()) return [];
  return words.flatMap((word) =>
    (boxes[word] ?? []).flatMap((left, place, all) => {
      if (place % 4) return [];
      const [top, right, bottom] = all.slice(place + 1);
      return viewer.viewport.imageToViewportRectangle(left, top, right - left, bottom - top);
    }),
  );
}

function outline(words) {
  viewer?.clearOverlays();
  for (const location of rectangles(words)) {
    const element = Object.assign(document.createElement("div"), { className: "outline" });
    viewer.addOverlay({ element, location });
  }
}

/** Gives the class to these words and to no others, and returns their elements. */
function mark(words, name) {
  for (const old of text.querySelectorAll(`.${name}`)) old.classList.remove(name);
  const spans = words.flatMap((word) => [...text.querySelectorAll(`[data-w="${word}"]`)]);
  for (const span of spans) span.classList.add(name);
  return spans;
}

function show(words, { inText, onScan }) {
  found = words;
  const spans = mark(words, "found");
  const shown = () => spans.find((span) => span.getClientRects().length);
  if (spans.length && !shown()) document.getElementById("diplomatic").checked = true;
  if (inText) shown()?.scrollIntoView({ block: "nearest" });
  outline(words);
  const [first] = rectangles(words);
  if (!first || !onScan) return;
  // On a phone the whole page is too small to read.
  const isTooSmall = scan.clientHeight < 450 && viewer.viewport.getZoom() < 1;
  if (isTooSmall) viewer.viewport.zoomTo(1.3);
  else if (viewer.viewport.getBounds().containsPoint(first.getCenter())) return;
  viewer.viewport.panTo(first.getCenter()).applyConstraints();
}

/** An address that ends in #w12, or #w12-14, points to those words. */
function land() {
  const [, first, last = first] = location.hash.match(/^#w(\d+)(?:-(\d+))?$/) ?? [];
  if (first === undefined) return;
  const words = Array.from({ length: Math.min(last - first + 1, 100) }, (_, n) => +first + n);
  show(words, { inText: true, onScan: true });
  const word = document.getElementById(`w${first}`);
  word?.setAttribute("tabindex", "-1");
  word?.focus({ preventScroll: true });
}

function findOnScan(position) {
  const point = viewer.viewport.pointFromPixel(position);
  const word = boxes.findIndex((_, n) => rectangles([n]).some((box) => box.containsPoint(point)));
  show(word < 0 ? [] : [word], { inText: true });
}

function wordsAt({ target }) {
  return target.dataset.w ? [+target.dataset.w] : [];
}

text.addEventListener("mouseover", (event) => {
  mark(wordsAt(event), "pointed");
  outline([...new Set([...found, ...wordsAt(event)])]);
});
text.addEventListener("mouseleave", () => {
  mark([], "pointed");
  outline(found);
});
text.addEventListener("click", (event) => {
  if (getSelection().isCollapsed) show(wordsAt(event), { onScan: true });
});
addEventListener("hashchange", land);

try {
  const views = document.querySelector(".views");
  if (views && localStorage.getItem("hwr-view") === "reading") views.elements.reading.checked = true;
  views?.addEventListener("change", ({ target }) => localStorage.setItem("hwr-view", target.id));
} catch {
  // A browser that keeps nothing starts each page in the diplomatic view.
}
land();
