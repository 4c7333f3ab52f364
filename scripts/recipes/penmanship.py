"""Imaginary writers. They take their strokes from fonts, and hurry them as people do."""

from functools import cache

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from hwr.support.arrays import Array
from scripts.recipes.fonts import Font

X_HEIGHT, BASELINE, HEIGHT = 14, 54, 88
"""In pixels of the pictures that are made here."""

_ROUNDING = (0.03, 0.07, 0.12, 0.17, 0.23)
"""Over how many x-heights a stroke is smoothed, from careful to hasty."""
_MINIMS = "imnruvw"


@cache
def _rounded(font: Font, character: str, level: int) -> list[Array]:
    """A fast pen cuts corners: arches sink, and small loops close up."""
    sigma = _ROUNDING[level] * font.x_height
    return [
        gaussian_filter1d(stroke, sigma, axis=0, mode="nearest")[
            np.linspace(0, len(stroke) - 1, len(stroke) // 3 + 2).astype(int)
        ]
        for stroke in font.strokes(character)
    ]


class Writer:
    def __init__(self, font: Font, other: Font, rng: np.random.Generator) -> None:
        """Some letters come from the `other` font."""
        self.font, self.other, self.rng = font, other, rng
        self.haste = rng.beta(1.3, 1.3)
        self.borrowed = {letter for letter in "abcdefghijklmnopqrstuvwxyz" if rng.random() < 0.15}
        self.gap = rng.uniform(-0.03, 0.1 + 0.35 * self.haste)
        self.space = rng.uniform(0.6, 1.6)
        self.joining = rng.choice([0, 0.6, 0.95], p=[0.2, 0.25, 0.55])
        self.garlands = rng.random() < self.haste

    def write(self, text: str) -> Array:
        """Ink as float32[HEIGHT, columns]."""
        rng, strokes, x, pen = self.rng, [], 0.0, None
        for word in text.split():
            lift = rng.normal(0, 0.07)
            for place, character in enumerate(word):
                # The end of a long word gets the least care.
                fatigue = self.haste * min(place / 6, 1) * (place + 1) / len(word)
                letter, advance = self._letter(character, fatigue)
                letter = [np.add(stroke, (x, lift)) for stroke in letter]
                body = np.concatenate(letter)
                body = body[np.abs(body[:, 1] - lift - 0.45) < 0.6]
                if character.isalpha() and len(body):
                    if pen is not None and character.islower() and rng.random() < self.joining:
                        strokes.append(_ligature(pen, body[body[:, 0].argmin()]))
                    pen = body[(body[:, 0] - 0.5 * body[:, 1]).argmax()]
                else:
                    pen = None
                strokes += letter
                x += advance + self.gap + rng.normal(0, 0.04)
            x += self.space * rng.uniform(0.7, 1.3)
            pen = pen if rng.random() < 0.15 * self.haste else None
        return self._ink(strokes)

    def _letter(self, character: str, fatigue: float) -> tuple[list[Array], float]:
        rng, haste = self.rng, self.haste
        borrows = character in self.borrowed and self.other.can_write(character)
        font = self.other if borrows else self.font
        level = int(np.clip(3 * haste + 1.5 * fatigue + rng.normal(0, 0.6), 0, len(_ROUNDING) - 1))
        strokes = _rounded(font, character, level if character.isalpha() else 0)
        shape = np.eye(2) + rng.normal(0, 0.05 + 0.07 * haste, (2, 2)) * ((1, 0.6), (1, 1))
        if character in _MINIMS + "aceos":
            shape[1, 1] *= 1 - 0.3 * fatigue - 0.25 * haste * rng.random() * (character in _MINIMS)
        if self.garlands and character in "mn" and rng.random() < 0.8:
            # Arches turn into the hollows of a u.
            middle = np.concatenate(strokes).mean(axis=0)
            strokes = [2 * middle - stroke for stroke in strokes]
        letter = []
        for stroke in strokes:
            if len(stroke) > 8 and rng.random() < 0.5 * haste:  # A loop left open, an end dropped.
                first, last = (rng.uniform(0, 0.13, 2) * len(stroke)).astype(int)
                stroke = stroke[first : len(stroke) - last]
            stroke = stroke @ shape + rng.normal(0, 0.015 + 0.03 * haste, 2)
            letter.append(self._afterthought(stroke, character))
        return letter, font.glyph(character).advance / font.x_height * shape[0, 0]

    def _afterthought(self, stroke: Array, character: str) -> Array:
        """Dots, accents and the bar of a t are added later, and land off the mark."""
        low, high, rng = stroke.min(axis=0), stroke.max(axis=0), self.rng
        if character == "t" and low[1] > 0.6 and high[0] - low[0] > 2 * (high[1] - low[1]):
            longer = (stroke - low) * (1 + 2 * self.haste * rng.random(), 1) + low
            return longer + self.haste * rng.uniform((-0.2, 0), (0.5, 0.5))
        if low[1] > 1.05 and character.islower() and character not in "bdfhklt":
            return stroke + self.haste * rng.uniform((-0.15, -0.05), (0.6, 0.45))
        return stroke

    def _ink(self, strokes: list[Array]) -> Array:
        rng = self.rng
        x, y = np.concatenate(strokes).T
        for _ in range(3):  # The hand's tremor and drift.
            waves, phases = rng.normal(0, 2.2, (2, 2)), rng.uniform(0, 7, 2)
            sway = (0.015 + 0.03 * self.haste) * np.sin(np.column_stack([x, y]) @ waves + phases)
            x, y = x + sway[:, 0], y + sway[:, 1]
        # Fonts' ascenders range from stunted to absurd; those of hands lie closer together.
        reach = np.clip(rng.uniform(0.8, 1.8) / max(np.quantile(y, 0.99) - 1, 0.3), 0.5, 1.7)
        y = y + (reach - 1) * (np.maximum(y - 1, 0) + np.minimum(y, 0))
        x = x * np.exp(rng.normal(0.05 + 0.15 * self.haste, 0.13)) + rng.normal(0.1, 0.2) * y
        points = np.column_stack([(x - x.min() + 1) * X_HEIGHT, BASELINE - y * X_HEIGHT])
        canvas = np.zeros((2 * HEIGHT, 2 * int(points[:, 0].max() + X_HEIGHT)), np.uint8)
        ends = np.cumsum([len(stroke) for stroke in strokes[:-1]])
        lines = np.split(np.rint(2 * points).astype(np.int32), ends)
        cv2.polylines(canvas, lines, False, 255, int(rng.choice([1, 1, 2, 2])))
        nib = np.ones((2, 2)) if rng.random() < 0.5 else np.ones((1, rng.integers(2, 4)))
        canvas = cv2.dilate(canvas, nib.astype(np.uint8))
        return cv2.resize(canvas, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) / np.float32(
            255
        )


def _ligature(start: Array, end: Array) -> Array:
    share = np.linspace(0, 1, 6)[:, None]
    sag = 0.8 * min(abs(end[0] - start[0]), 0.8) * share * (1 - share)
    return start + share * (end - start) - sag * (0, 1)


def typewrite(font: Font, text: str, rng: np.random.Generator) -> Array:
    """Ink as float32[HEIGHT, columns], from keys that strike unevenly through a worn ribbon."""
    scale, wear = font.x_height / X_HEIGHT, rng.random()
    advances = np.array([font.glyph(c).advance for c in text]) * rng.uniform(0.95, 1.12)
    margin = 3 * font.x_height
    canvas = np.zeros((round(HEIGHT * scale), int(advances.sum() + 2 * margin)), np.float32)
    for character, x in zip(text, margin + np.cumsum(advances) - advances, strict=True):
        picture, corner, _ = font.glyph(character)
        if character != " ":
            place = np.add((x, BASELINE * scale), corner) + rng.normal(0, 0.8 * wear * scale, 2)
            left, top = place.astype(int)
            window = canvas[top : top + len(picture), left : left + picture.shape[1]]
            window += picture[: len(window), : window.shape[1]] * (1 - 0.6 * wear * rng.random())
    ink = cv2.resize(canvas, (int(canvas.shape[1] / scale), HEIGHT), interpolation=cv2.INTER_AREA)
    ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.2))
    ink *= 1 + 0.3 * wear * rng.standard_normal(ink.shape, np.float32)
    return np.clip(ink * rng.uniform(1, 2.5), 0, 1)
