"""Synthetic lines: real text in every language, by imaginary writers and typists."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from hwr.imaging.normalization import normalize_line
from hwr.support.archive import read_archive, write_archive
from hwr.support.arrays import Array
from hwr.support.storage import Ragged
from hwr.training.samples import Sample, Samples
from scripts.recipes.convention import ALPHABET, transcript
from scripts.recipes.fonts import load_fonts
from scripts.recipes.penmanship import BASELINE, X_HEIGHT, Writer, typewrite
from scripts.recipes.prose import prose

NAME = "synthetic"
LANGUAGE_SHARES = {"en": 42, "it": 12, "de": 10, "es": 9, "pt": 8, "nl": 8, "la": 6, "fr": 5}
"""The real lines are nearly all French."""

_BATCHES, _LINES_IN_A_BATCH = 4, 8_000
_TYPED_SHARE = 0.12
_RARE = [grapheme for grapheme in ALPHABET[1:] if not (grapheme.isascii() and grapheme.islower())]


def batches(data: Path, work: Path) -> list[Samples]:
    """Each is made once, and kept in `work`."""
    return [batch(seed, data, work) for seed in range(_BATCHES)]


def batch(seed: int, data: Path, work: Path) -> Samples:
    path = work / f"{NAME}-{seed}.lines"
    if not path.exists():
        paragraphs = {language: prose(language, data, work) for language in LANGUAGE_SHARES}
        made = list(synthetic_lines(paragraphs, data / "fonts", _LINES_IN_A_BATCH, seed))
        inks = Ragged.collect(ink for _, ink in made)
        write_archive(path, {"lines": [line for line, _ in made]}, vars(inks), compress=False)
    header, arrays = read_archive(path, "synthetic lines")
    return Samples([Sample(*line) for line in header["lines"]], Ragged(**arrays))


def synthetic_lines(
    paragraphs: Mapping[str, Sequence[str]], fonts: Path, count: int, seed: int
) -> Iterator[tuple[Sample, Array]]:
    """Samples with their inks, uint8[columns, rows]. `paragraphs` are by language."""
    rng = np.random.default_rng(seed)
    scripts, typefaces = load_fonts(fonts)
    shares = np.array(list(LANGUAGE_SHARES.values()))
    made = 0
    while made < count:
        language = str(rng.choice(list(LANGUAGE_SHARES), p=shares / shares.sum()))
        text = _some_words(paragraphs[language], rng)
        is_typed = rng.random() < _TYPED_SHARE
        font, other = rng.choice(typefaces if is_typed else scripts, 2)
        if not text or not font.can_write(text):
            continue
        ink = typewrite(font, text, rng) if is_typed else Writer(font, other, rng).write(text)
        grey = _on_paper(ink, rng)
        line = normalize_line(grey, np.ones(grey.shape, bool))
        if line and line.ink.shape[1] > 6 * len(text) + 16:
            made += 1
            yield Sample(f"{NAME}-{seed}-{made}", NAME, text, NAME, language), line.ink.T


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
