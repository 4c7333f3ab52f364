"""What recognition returns."""

from dataclasses import dataclass

from hwr.document.page import Line, Page

Box = tuple[int, int, int, int]
"""Left, top, right and bottom in pixels of the image that was read; the last two are exclusive."""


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


@dataclass(frozen=True)
class Reading:
    """One entry of an n-best list."""

    text: str
    score: ScoreParts


@dataclass(frozen=True)
class Transcription:
    """The recognised text of one line. `text` is the words joined by spaces, in logical order."""

    text: str = ""
    words: tuple[Word, ...] = ()
    confidence: float = 1.0
    """The mean of the words' confidences."""
    score: ScoreParts = ScoreParts()
    nbest: tuple[Reading, ...] = ()
    """Distinct readings, best first, if they were asked for."""


@dataclass(frozen=True)
class RecognizedLine:
    line: Line
    """With its polygon and baseline in pixels of the page's image."""
    transcription: Transcription


@dataclass(frozen=True)
class RecognizedPage:
    page: Page
    lines: tuple[RecognizedLine, ...]
    size: tuple[int, int] | None = None
    """Width and height of the page's image in pixels; None when each line has its own image."""
    problems: tuple[str, ...] = ()
    """A message for each line, or the whole page, that could not be read."""
