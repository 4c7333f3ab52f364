"""Printed forms filled in by hand, with all that lies around them on a scanner and is no text."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hwr.support.arrays import Array
from hwr.training.layout_examples import Example
from hwr.training.samples import Samples
from scripts.recipes.fonts import load_fonts
from scripts.recipes.penmanship import BASELINE, X_HEIGHT, Writer, typewrite
from scripts.recipes.sheets import HEIGHT, PITCH, WIDTH, Sheet, on_desk

_WIDTHS = {
    **{"number": (26, 50), "sum": (50, 85), "word": (60, 110)},
    **{"date": (105, 210), "name": (150, 320), "text": (170, 340)},
}
_WRITERS = 60
_HEADINGS = "Nos Dates Noms Prénoms des et du Actes Name Age Place Year of Remarks Tag Ort No."


class Scrap(NamedTuple):
    ink: Array
    row: float
    """Of its baseline."""


class Supplies(NamedTuple):
    hand: Samples
    typed: Samples
    figures: list[list[Scrap]]
    """Numbers by writer. Half of the writers are real."""
    dittos: list[Scrap]
    printed: list[list[Scrap]]
    """Words of headings by typeface."""

    @classmethod
    def gather(cls, hand: Samples, typed: Samples, fonts: Path) -> "Supplies":
        rng, (scripts, typefaces) = np.random.default_rng(0), load_fonts(fonts)
        scripts = [font for font in scripts if font.can_write('0123456789"id,')]
        writers = [Writer(*rng.choice(scripts, 2), rng) for _ in range(_WRITERS)]
        numbers = (10 ** rng.uniform(0, 3.4, (_WRITERS, 24))).astype(int)
        figures = [
            [_scrap(writer.write(str(number))) for number in own]
            for writer, own in zip(writers, numbers, strict=True)
        ]
        real = [
            Scrap(cv2.resize(hand.ink(index)[:, 6:-6] / np.float32(255), None, None, 0.7, 0.6), 13)
            for index, line in enumerate(hand.lines)
            if re.fullmatch(r"\d{1,4}", line.text)
        ]
        figures += [[real[i] for i in part] for part in np.array_split(range(len(real)), _WRITERS)]
        words = (_HEADINGS + " " + _HEADINGS.upper()).split()
        printed = [
            [_scrap(typewrite(font, word, rng)) for word in words if font.can_write(word)]
            for font in typefaces
        ]
        dittos = [_scrap(writer.write(mark)) for writer in writers for mark in ('"', ",,", "id")]
        long = hand.select(i for i, line in enumerate(hand.lines) if len(line.text) > 38)
        return cls(long, typed, figures, dittos, printed)


def _scrap(ink: Array) -> Scrap:
    scale = 0.3 * PITCH / X_HEIGHT
    left, top, width, height = cv2.boundingRect((ink > 0.1).view(np.uint8))
    ink = np.pad(ink[top : top + height, left : left + width], 3)
    small = cv2.resize(ink, None, None, scale, scale, cv2.INTER_AREA)
    return Scrap(small / max(small.max(), 0.1), min(BASELINE - top + 3, height + 8) * scale)


class _Form(Sheet):
    def __init__(self, supplies: Supplies, rng: np.random.Generator) -> None:
        super().__init__(supplies.hand, supplies.typed, rng)
        self.supplies, self.rules = supplies, np.zeros((HEIGHT, WIDTH), np.uint8)
        self.figures = supplies.figures[rng.integers(len(supplies.figures))]
        self.typeface = supplies.printed[rng.integers(len(supplies.printed))]
        self.pitch = PITCH * rng.uniform(*((0.85, 1.3) if rng.random() < 0.6 else (1.3, 2.2)))
        self.space, self.surnames = np.exp(rng.normal(2.2, 0.6)), rng.uniform(1, 1.5)
        self.dark, self.across = rng.uniform(0.3, 1), rng.choice([0, 0.2, 0.4, 0.7, 1])
        self.dots, self.sinking = rng.choice([0, 0, 3, 5]), rng.uniform(-2, 5)
        self.is_ruled, self.has_leaders = rng.random() < 0.85, rng.random() < 0.25

    def stroke(
        self, start: tuple[float, float], end: tuple[float, float], dark: float, width: int = 1
    ) -> None:
        ends = np.rint(16 * np.add([start, end], self.rng.normal(0, 0.4, (2, 2)))).astype(int)
        cv2.line(self.rules, *map(tuple, ends), round(255 * dark), width, cv2.LINE_AA, 4)

    def level_rule(self, left: float, right: float, y: float, dark: float, dots: int) -> None:
        if dots:
            self.rules[round(y) % HEIGHT, round(left) : round(right) : dots] = 255 * dark
        elif dark:
            self.stroke((left, y), (right, y), dark)

    def some(self, scraps: list[Scrap], size: float = 1) -> Scrap:
        ink, row = scraps[self.rng.integers(len(scraps))]
        return Scrap(cv2.resize(ink, None, None, size, size), size * row)

    def word(self, most: float, size: float = 1) -> Scrap:
        ink = max((self.words(max(most, 10), size) for _ in range(2)), key=np.size)
        ink = cv2.dilate(ink, np.ones((1, 2))) if size > 1.2 else ink
        return Scrap(ink[:, 6:-6], len(ink) * 21 / 32)

    def line(self, scraps: list[Scrap], left: float, right: float, y: float, share: float) -> float:
        """All that a cell holds on one line is one line, however wide its spaces."""
        while len(scraps) > 1 and sum(s.ink.shape[1] + 2 for s in scraps) > right - left + 6:
            scraps = scraps[:-1]
        room = right - left - sum(scrap.ink.shape[1] for scrap in scraps)
        space = np.clip(self.space * self.rng.uniform(0.6, 1.5), 2, max(room / len(scraps), 2))
        x = start = left + share * (room - space * (len(scraps) - 1)) + self.rng.normal(0, 1.5)
        end = None
        for ink, row in scraps:
            if ink.max() > 0.3 and self.paste(ink, x, y - row + self.rng.normal(0, 0.5)):
                start, end = x if end is None else start, x + ink.shape[1]
            x += ink.shape[1] + space
        if end:
            self.baselines.append(np.array([(start - 1, y), (end + 1, y)]))
        return x

    def entry(self, kind: str, width: float) -> list[Scrap]:
        rng = self.rng
        if kind == "name":
            forenames = [self.word(rng.uniform(35, 70)) for _ in range(rng.integers(1, 4))]
            return [self.word(rng.uniform(50, 100), self.surnames), *forenames]
        if kind == "date":
            day, year = sorted(
                (self.some(self.figures) for _ in range(2)), key=lambda scrap: scrap.ink.shape[1]
            )
            return [day, self.word(rng.uniform(30, 60)), year]
        if kind in ("number", "sum"):
            return [self.some(self.figures) for _ in range(1 + (kind == "sum"))]
        return [self.word(width * min(rng.uniform(0.6, 2.5), 1.03))]

    def heading(self, edges: Array, top: float) -> float:
        rng, depth = self.rng, self.rng.integers(1, 4)
        for left, right in pairwise(edges):
            count, size = rng.integers(1, depth + 1), rng.uniform(0.55, 1.1)
            space, self.space = self.space, 5
            for line in range(count):
                words = [self.some(self.typeface, size) for _ in range(rng.integers(1, 4))]
                if words[0].ink.shape[1] < right - left:
                    y = top + 15 * (line + 1 + (depth - count) / 2)
                    self.line(words, left + 2, right - 2, y, 0.5)
            self.space = space
        bottom = top + 15 * depth + 8
        for y in (top, bottom) if self.is_ruled else ():
            self.stroke((edges[0], y), (edges[-1], y), self.dark, int(rng.integers(1, 3)))
        return float(bottom)

    def table(self, left: float, top: float, right: float) -> None:
        rng, kinds, widths = self.rng, [], []
        while sum(widths) < right - left - 30:
            kinds.append(str(rng.choice(list(_WIDTHS), p=[0.25, 0.1, 0.17, 0.17, 0.19, 0.12])))
            widths.append(rng.uniform(*_WIDTHS[kinds[-1]]))
            if sum(widths) > 1.15 * (right - left):
                del kinds[-1], widths[-1]
        edges = left + np.cumsum([0, *widths]) * (right - left) / sum(widths)
        y = body = self.heading(edges, top) if rng.random() < 0.8 else top
        gap = rng.uniform(0, 7) if self.is_ruled else rng.uniform(9, 16)
        filled, shares = rng.uniform(0.4, 2.5, len(kinds)), rng.choice([0, 0, 0.5, 1], len(kinds))
        dittos = rng.choice([0, 0, 0.3, 0.8], len(kinds)) * (np.array(kinds) != "text")
        end, depth = rng.uniform(350, 900), rng.choice([1, 2, 4]) if "text" in kinds else 1
        while y < HEIGHT - 40 - self.pitch * depth:
            lines = rng.integers(1, depth + 1)
            for column, kind in enumerate(kinds if y < end and rng.random() < 0.95 else ()):
                start, stop = edges[column] + gap, edges[column + 1] - gap
                for line in range(lines if kind == "text" else int(rng.random() < filled[column])):
                    base = y + (line + 1) * self.pitch - self.sinking + rng.normal(0, 1)
                    if rng.random() < dittos[column]:
                        self.line([self.some(self.supplies.dittos)], start, stop, base, 0.5)
                        continue
                    share = shares[column] * (kind not in ("text", "name"))
                    x = self.line(self.entry(kind, stop - start), start, stop, base, share)
                    if self.has_leaders and x < stop - 20 and kind in ("text", "name"):
                        self.level_rule(x, stop, base - 1, 0.8, self.dots)
            for line in range(1, lines + 1):
                dark = self.across * self.dark
                self.level_rule(left, right, y + line * self.pitch, dark, self.dots)
            y += lines * self.pitch
        for x, after, kind in zip(edges, [*edges[1:], 0], [*kinds, ""], strict=True):
            for shift in ((0, 3) if rng.random() < 0.2 else (0,)) if self.is_ruled else ():
                self.stroke((x + shift, top), (x + shift, y), self.dark, 1 + (rng.random() < 0.2))
            if kind == "sum":  # A faint rule parts the pence from the pounds.
                middle = x + rng.uniform(0.5, 0.7) * (after - x)
                self.stroke((middle, body), (middle, y), self.dark * rng.uniform(0.15, 0.5))
        self.zone("TableZone", left, top, right, y)

    def ruler(self, grey: Array, left: int) -> None:
        """A scale with its numbers, or a target of grey and coloured patches with their names."""
        rng, strip = self.rng, np.zeros((int(self.rng.uniform(200, 600)), 36), np.float32)
        step, is_target = rng.integers(20, 45), rng.random() < 0.5
        for y in range(4, len(strip) - step, step):
            if is_target:
                strip[y : y + step - 2, :20] = rng.random()
            else:
                strip[y : y + step : 4, :6] = strip[y, :12] = 1
            ink = self.some(self.typeface if is_target else self.figures, 0.7).ink[:14, :20]
            ink = np.rot90(ink)[: step - 2] if is_target else ink
            strip[y : y + len(ink), 35 - ink.shape[1] : 35] = ink
        strip = 230 - 200 * strip if rng.random() < 0.6 else 25 + 200 * strip
        if rng.random() < 0.5:
            grey[20 : 20 + len(strip), left : left + 36] = strip
        else:
            grey[-36:, 50 : 50 + len(strip)] = np.rot90(strip)


def composed_form(supplies: Supplies, rng: np.random.Generator) -> Example:
    """One table, two on facing pages or, now and then, a letter among the same clutter."""
    form, kind = _Form(supplies, rng), rng.random()
    left, right, top = rng.uniform(45, 70), WIDTH - rng.uniform(45, 70), rng.uniform(50, 90)
    shade = np.ones(WIDTH)
    if kind < 0.12:
        form.pitch = min(form.pitch, 1.6 * PITCH)
        form.prose("MainZone", left + 30, top, right - rng.uniform(30, 200), rng.uniform(200, 500))
    elif kind < 0.37:
        middle, margin = WIDTH / 2 + rng.normal(0, 15), rng.uniform(5, 30)
        form.table(left, top, middle - margin)
        form.table(middle + margin, top + rng.normal(0, 5), right)
        shade -= rng.uniform(0.1, 0.7) * np.exp(-np.abs(np.arange(WIDTH) - middle) / (margin / 3))
    else:
        form.table(left, top, right)
    for _ in range(rng.integers(3)):
        form.stamp()
    ink = np.maximum(form.ink.clip(0, 1) ** rng.uniform(0.7, 1.4), form.rules / np.float32(255))
    if rng.random() < 0.4 or kind < 0.12:
        back = np.roll(ink[:, ::-1], rng.integers(250), axis=0)
        ink = ink + (1 - ink) * rng.uniform(0.08, 0.35) * cv2.GaussianBlur(back, (0, 0), 0.9)
    grey = rng.uniform(160, 250) * shade * (1 - rng.uniform(0.35, 0.95) * ink)
    grey = on_desk(grey, rng) if rng.random() < 0.5 else grey
    if rng.random() < 0.4:
        form.ruler(grey, rng.choice([2, WIDTH - 38]))
    return Example(_coarse(grey, rng), PITCH, form.baselines, form.zones)


def _coarse(grey: Array, rng: np.random.Generator) -> Array:
    """As an archive's viewer lets it be saved: small, and compressed."""
    grey = grey.clip(0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        return grey
    scale = rng.uniform(0.55, 1)
    small = cv2.resize(grey, None, None, scale, scale, cv2.INTER_AREA)
    packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 90))])[1]
    return cv2.resize(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE), (WIDTH, HEIGHT))
