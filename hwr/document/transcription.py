"""What a line says, word by word."""

from dataclasses import dataclass, field

from hwr.document.markup import Markup
from hwr.document.shapes import Box, Points

DOUBTFUL_WORD, VERY_DOUBTFUL_WORD = 0.8, 0.5
"""A word whose confidence is below these is shaded."""


@dataclass(frozen=True)
class ScoreParts:
    """The terms of a reading's score, as natural logarithms, each multiplied by its weight."""

    optical: float = 0.0
    word_lm: float = 0.0
    character_lm: float = 0.0
    penalties: float = 0.0
    second_lm: float = 0.0

    @property
    def total(self) -> float:
        return self.optical + self.word_lm + self.character_lm + self.penalties + self.second_lm


@dataclass(frozen=True)
class Character:
    """A letter with its combining marks, or a sign."""

    text: str
    box: Box


@dataclass(frozen=True)
class Word:
    """Text between two spaces, with its punctuation."""

    text: str
    frames: tuple[int, int]
    """The first frame, and the one after the last."""
    box: Box
    confidence: float
    """The estimated probability that `text` is right."""
    alternatives: tuple[str, ...] = ()
    """What the other readings in `Transcription.nbest` have in this place, likeliest first."""
    characters: tuple[Character, ...] = ()
    """Only `align` gives these."""
    polygon: Points | None = field(default=None, repr=False)
    markup: Markup = field(default=Markup(), repr=False)
    """These two are a layout file's."""


@dataclass(frozen=True)
class Reading:
    """One entry of an n-best list."""

    text: str
    score: ScoreParts


@dataclass(frozen=True)
class Transcription:
    """The text of one line. `text` is the words joined by spaces, in logical order."""

    text: str = ""
    words: tuple[Word, ...] = ()
    confidence: float = 1.0
    """The mean of the words' confidences."""
    score: ScoreParts = ScoreParts()
    nbest: tuple[Reading, ...] = ()
    """Distinct readings, best first, if they were asked for."""
    language: str = ""
    """The code of the language in which it was read, or "und" for none in particular."""
