"""Handwriting rendered from fonts, so that tests and examples need nobody's data."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hwr.document.shapes import Points

FONT_FOLDER = Path(__file__).resolve().parents[1] / "examples" / "fonts"
FONTS = ("caveat", "la-belle-aurore", "cedarville-cursive")

_SUBJECTS = (
    "The captain", "My brother", "Our neighbour", "A young doctor", "The old judge", "Her father",
    "The queen", "A farmer", "Mary", "John", "She", "We",
)  # fmt: skip
_VERBS = ("found", "sent", "kept", "bought", "left", "carried", "saw", "fixed", "took", "sold")
_OBJECTS = (
    "a letter", "the map", "six horses", "a heavy box", "the keys", "some bread", "a dozen eggs",
    "the blue book", "his watch", "a small boat",
)  # fmt: skip
_ENDINGS = (
    "at the market", "in the garden", "near the river", "before winter", "last night", "on Monday",
    "by the church", "for a friend", "today", "again",
)  # fmt: skip


class RenderedPage(NamedTuple):
    image: np.ndarray
    polygons: list[Points]
    baselines: list[Points]


def sentences(n, seed=0):
    """Return `n` short English sentences; the same seed gives the same ones."""
    random = np.random.default_rng(seed)

    def sentence():
        subject, verb, thing, ending = map(random.choice, (_SUBJECTS, _VERBS, _OBJECTS, _ENDINGS))
        forms = (
            f"{subject} {verb} {thing}.",
            f"{subject} {verb} {thing} {ending}.",
            f"{subject} {verb} {thing}, and {random.choice(_OBJECTS)} too.",
        )
        return forms[random.choice(3, p=(0.25, 0.6, 0.15))]

    return [sentence() for _ in range(n)]


def render_line(text, *, font=0, size=48, seed=None):
    """Return `text` as uint8[H, W], dark on white, in `FONTS[font]` at `size` pixels to the em.

    A seed varies the slant, the width, the letters' shapes and the ink's shade a little.
    """
    return _render(text, font, size, seed)[0]


def render_page(lines, *, font=0, size=48, seed=None, spacing=1.5, skew=0.0):
    """Return a page of `lines`, `spacing` ems apart and turned `skew` degrees anticlockwise.

    An empty string leaves a gap, and has no polygon or baseline.
    """
    rendered = {
        row: _render(text, font, size, None if seed is None else (seed, row))
        for row, text in enumerate(lines)
        if text
    }
    margin = 2 * size
    width = 2 * margin + max((image.shape[1] for image, _ in rendered.values()), default=0)
    height = 2 * margin + round(len(lines) * spacing * size)
    page = np.full((height, width), 255, np.uint8)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), skew, 1)

    def turned(*points):
        return tuple((float(x), float(y)) for x, y in np.array(points) @ turn[:, :2].T + turn[:, 2])

    polygons, baselines = [], []
    for row, (image, baseline_row) in rendered.items():
        y = margin + round((row + 0.6) * spacing * size)
        top = y - baseline_row
        place = page[top : top + image.shape[0], margin : margin + image.shape[1]]
        np.minimum(place, image, out=place)
        ink_x, ink_y, ink_width, ink_height = cv2.boundingRect((image < 224).astype(np.uint8))
        left, right = margin + ink_x - 2, margin + ink_x + ink_width + 2
        top, bottom = top + ink_y - 2, top + ink_y + ink_height + 2
        polygons.append(turned((left, top), (right, top), (right, bottom), (left, bottom)))
        baselines.append(turned((left, y), (right, y)))
    page = cv2.warpAffine(page, turn, (width, height), borderValue=255)
    return RenderedPage(page, polygons, baselines)


def write_manifest(folder, texts, *, font=0, size=48, seed=0, name="lines"):
    """Render each text into `folder`, and return the path of their manifest, `name`.tsv."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for row, text in enumerate(texts):
        image = f"{name}-{row:04}.png"
        pixels = render_line(text, font=font, size=size, seed=(seed, row))
        Image.fromarray(pixels).save(folder / image)
        rows.append(f"{image}\t{text}\n")
    manifest = folder / f"{name}.tsv"
    manifest.write_text("".join(rows), encoding="utf-8")
    return manifest


@cache
def _typeface(font, size):
    # The basic layout engine is in every build of Pillow, so all machines place letters alike.
    path = FONT_FOLDER / f"{FONTS[font]}.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def _render(text, font, size, seed):
    """Return the line's image and the row of its baseline."""
    typeface = _typeface(font, size)
    left, top, right, bottom = typeface.getbbox(text, anchor="ls")
    margin = size // 4
    baseline_row = margin + max(-top, size // 2)
    width, height = right - left + 2 * margin, baseline_row + max(bottom, 0) + margin
    canvas = Image.new("L", (width, height))
    ImageDraw.Draw(canvas).text((margin - left, baseline_row), text, 255, typeface, anchor="ls")
    ink = np.asarray(canvas)
    if seed is not None:
        ink = _vary(ink, baseline_row, size, np.random.default_rng(seed))
    return 255 - ink, baseline_row


def _vary(ink, baseline_row, size, random):
    stretch, slant = random.uniform(0.93, 1.07), random.uniform(-0.08, 0.08)
    height, width = ink.shape[0], round(ink.shape[1] * stretch)
    knots = random.normal(0, 0.012 * size, (3, 2 + 2 * width // size, 2))
    wobble = cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC)
    y, x = np.mgrid[:height, :width]
    source = np.dstack([x / stretch + slant * (y - baseline_row), y]) + wobble
    warped = cv2.remap(ink, source.astype(np.float32), None, cv2.INTER_LINEAR)
    return (warped * random.uniform(0.8, 0.95)).astype(np.uint8)
