"""A line's known text on its ink: boxes of words and characters, and how well they fit."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hwr.aligning.matching import FLOOR, Matcher
from hwr.document.transcription import Character, ScoreParts, Transcription, Word
from hwr.hmm.alignment import force_align
from hwr.recognition.lines import PreparedLine
from hwr.support.arrays import Array
from hwr.support.text import graphemes, visual_indexes, visual_order

_REACH = 16
"""How many columns of a space, about one letter, a word may claim for its flourishes."""
_STRETCH = 32
"""In columns, about a short word."""
_LEAST_FIT = 0.65
_LEAST_FIT_OF_STRETCH = 0.4


class Placement(NamedTuple):
    score: float
    bounds: Array
    """Grapheme i, counted from the left, has the frames bounds[i]:bounds[i + 1]."""
    fit: Array
    """For each frame, from 0 where the text does not explain it to 1 where nothing does better."""


def place(matcher: Matcher, text: str, scores: Array) -> Placement | None:
    """Align text with forgiving scores. None if the line is too short for it."""
    chain, first_unit = matcher.spell(graphemes(visual_order(text)))
    alignment = force_align(scores, chain)
    if alignment is None:
        return None
    fit = 1 + scores[np.arange(len(scores)), alignment.states] / FLOOR
    return Placement(alignment.score, alignment.bounds[first_unit], fit.clip(0, 1))


def is_doubtful(placement: Placement, step: int) -> bool:
    """Whether the line fits badly as a whole, or anywhere for the length of a word."""
    width = min(_STRETCH // step, len(placement.fit))
    worst = np.convolve(placement.fit, np.ones(width) / width, "valid").min()
    return bool(placement.fit.mean() < _LEAST_FIT or worst < _LEAST_FIT_OF_STRETCH)


def word_frames(text: str, placement: Placement) -> list[tuple[int, int]]:
    """Each word's first frame, and the one after its last."""
    order = visual_indexes(text)
    places = (order[before + 1 : after] for before, after in pairwise(_spaces(graphemes(text))))
    return [tuple(placement.bounds[[min(own), max(own) + 1]].tolist()) for own in places]


def _spaces(letters: Sequence[str]) -> list[int]:
    return [-1, *(i for i, letter in enumerate(letters) if letter == " "), len(letters)]


def transcription(text: str, placement: Placement, line: PreparedLine, step: int) -> Transcription:
    """`step` is the number of columns in a frame."""
    letters, order = graphemes(text), visual_indexes(text)
    is_space = [letters[index] == " " for index in np.argsort(order)]
    columns = _columns(step * placement.bounds, is_space, line.normalized.ink)
    boxes = line.boxes(list(pairwise(columns)))
    words, frames = [], word_frames(text, placement)
    for (before, after), (start, stop) in zip(pairwise(_spaces(letters)), frames, strict=True):
        places = order[before + 1 : after]
        characters = tuple(
            Character(letter, boxes[at])
            for letter, at in zip(letters[before + 1 : after], places, strict=True)
        )
        left, top, right, bottom = zip(*(character.box for character in characters), strict=True)
        words.append(
            Word(
                "".join(letters[before + 1 : after]),
                (start, stop),
                (min(left), min(top), max(right), max(bottom)),
                float(placement.fit[start:stop].mean()),
                characters=characters,
            )
        )
    confidence = sum(word.confidence for word in words) / len(words)
    return Transcription(text, tuple(words), confidence, ScoreParts(placement.score))


def _columns(bounds: Array, is_space: Sequence[bool], ink: Array) -> list[int]:
    """Let the words beside each space and margin take its ink, up to its emptiest column."""
    amount = ink.sum(axis=0)
    columns: list[int] = bounds.tolist()
    columns[0] = max(columns[0] - _REACH, 0)
    columns[-1] = min(columns[-1] + _REACH, len(amount))
    for index in np.flatnonzero(is_space):
        start, stop = columns[index : index + 2]
        emptiest = start + np.flatnonzero(amount[start:stop] == amount[start:stop].min())
        parting = int(emptiest[len(emptiest) // 2])
        columns[index : index + 2] = min(parting, start + _REACH), max(parting, stop - _REACH)
    return columns
