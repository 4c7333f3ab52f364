"""Lines that are made anew for every epoch: real text, by imaginary writers or in real hands."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from hwr.imaging.normalization import normalize_line
from hwr.support.arrays import Array
from scripts.recipes import collage
from scripts.recipes.convention import ALPHABET, transcript
from scripts.recipes.fonts import Font
from scripts.recipes.penmanship import BASELINE, X_HEIGHT, Writer, typewrite

_DRAWN_LANGUAGES = {"en": 42, "it": 12, "de": 10, "es": 9, "pt": 8, "nl": 8, "la": 6, "fr": 5}
_PASTED_LANGUAGES = {"en": 76, "fr": 9, "it": 3, "de": 3, "es": 3, "pt": 2, "nl": 2, "la": 2}
"""Shares of the text. The real lines are nearly all French."""
_TYPED_SHARE = 0.12
_NARROWEST = 0.75
"""A hasty hand has few strokes to a letter, so its normalised letters are narrow."""
_RARE = [grapheme for grapheme in ALPHABET[1:] if not (grapheme.isascii() and grapheme.islower())]

Scribe = Callable[[str, np.random.Generator], Array | None]
"""Gives a text's ink as uint8[columns, rows], if it can write that text."""


@dataclass(frozen=True)
class Scriptorium:
    paragraphs: Mapping[str, Sequence[str]]
    """By language."""
    scripts: Sequence[Font]
    typefaces: Sequence[Font]
    hands: Mapping[str, Sequence[collage.Hand]]
    """By collection."""
    lenders: Sequence[collage.Hand]

    def drawn(self, columns: float, rng: np.random.Generator) -> Iterator[tuple[str, Array]]:
        return self._lines(self._draw, _DRAWN_LANGUAGES, columns, rng)

    def pasted(
        self, collection: str, columns: float, rng: np.random.Generator
    ) -> Iterator[tuple[str, Array]]:
        scribe = partial(self._paste, self.hands[collection])
        return self._lines(scribe, _PASTED_LANGUAGES, columns, rng)

    def _lines(
        self, scribe: Scribe, languages: dict[str, int], columns: float, rng: np.random.Generator
    ) -> Iterator[tuple[str, Array]]:
        shares = np.array(list(languages.values()))
        while columns > 0:
            language = str(rng.choice(list(languages), p=shares / shares.sum()))
            text = _some_words(self.paragraphs[language], rng)
            if text and (ink := scribe(text, rng)) is not None and len(ink) > 6 * len(text) + 16:
                columns -= len(ink)
                yield text, ink

    def _draw(self, text: str, rng: np.random.Generator) -> Array | None:
        is_typed = rng.random() < _TYPED_SHARE
        font, other = rng.choice(self.typefaces if is_typed else self.scripts, 2)
        if not font.can_write(text):
            return None
        ink = typewrite(font, text, rng) if is_typed else Writer(font, other, rng).write(text)
        grey = _on_paper(ink, rng)
        line = normalize_line(grey, np.ones(grey.shape, bool))
        return line.ink.T if line else None

    def _paste(
        self, hands: Sequence[collage.Hand], text: str, rng: np.random.Generator
    ) -> Array | None:
        lenders = [self.lenders[n] for n in rng.integers(len(self.lenders), size=4)]
        ink = collage.write(text, hands[rng.integers(len(hands))], lenders, rng)
        if ink is None:
            return None
        size = ink.shape[1], round(len(ink) * rng.uniform(_NARROWEST, 1))
        return cv2.resize(ink, size, interpolation=cv2.INTER_AREA)


def _some_words(paragraphs: Sequence[str], rng: np.random.Generator) -> str | None:
    """A line's worth, with more capitals, numbers and rare signs than novels have."""
    words = paragraphs[rng.integers(len(paragraphs))].replace("_", "").split()
    start = rng.integers(max(len(words) - 4, 1))
    words = words[start : start + (rng.integers(1, 4) if rng.random() < 0.1 else 7)]
    for index, word in enumerate(words):
        chance = rng.random()
        if chance < 0.05:
            words[index] = word.capitalize()
        elif chance < 0.06:
            words[index] = word.upper()
        elif chance < 0.075:
            words[index] = str(rng.integers(*((1500, 2030) if chance < 0.066 else (0, 400))))
        elif chance < 0.1:
            words[index] = rng.choice(_RARE) + word[1:]
        elif word == "and" and chance < 0.3:
            words[index] = "&"
    if words and len(words[-1]) > 6 and words[-1].isalpha() and rng.random() < 0.3:
        words[-1] = words[-1][: rng.integers(2, len(words[-1]) - 2)] + "-"
    return transcript(" ".join(words))


def _on_paper(ink: Array, rng: np.random.Generator) -> Array:
    """A grey picture, cut as an outline would cut it. Training adds rules and show-through."""
    if rng.random() < 0.35:
        spacing = int(X_HEIGHT * rng.uniform(2.8, 4.2))
        neighbour = np.roll(ink, rng.integers(ink.shape[1]), axis=1)
        ink[:-spacing] = np.maximum(ink[:-spacing], neighbour[spacing:])
        ink[spacing:] = np.maximum(ink[spacing:], neighbour[:-spacing])
    above, below = (X_HEIGHT * rng.uniform((2.1, 0.8), (3.1, 1.7))).astype(int)
    ink = ink[BASELINE - above : BASELINE + below]
    knots = rng.random((6, ink.shape[1] // 10 + 2), np.float32)
    ink = ink * (1 - rng.uniform(0, 0.7) * cv2.resize(knots, ink.shape[::-1]))
    contrast = rng.uniform(60, 200)
    grain = rng.uniform(0, 0.08) * rng.standard_normal(ink.shape, np.float32)
    grey = cv2.GaussianBlur(225 - contrast * (ink + grain), (0, 0), rng.uniform(0.4, 0.9))
    return np.clip(grey, 0, 255).astype(np.uint8)
