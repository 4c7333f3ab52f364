"""What goes into an index."""

from dataclasses import dataclass
from typing import NamedTuple

from hwr.document.shapes import Box

LETTER = 4
"""Positions count the letters of the best transcript, in these steps to a letter."""
SLACK = 3
"""Words are neighbours if one starts this near to where the other stops."""


class Spot(NamedTuple):
    """A term that may be written at one place."""

    term: str
    """Without case or accents."""
    start: int
    stop: int
    """Positions from the start of the line, in the direction of reading."""
    forms: dict[str, float]
    """Each way in which the term may be written there, with its probability."""
    box: Box
    rest: Box | None = None
    """For a broken word, its part on the next line."""


class SpottedLine(NamedTuple):
    id: str
    transcript: str
    length: int
    """The position of its end."""
    hyphen: float
    """The probability that it ends in a hyphen."""
    spots: list[Spot]


class SpottedPage(NamedTuple):
    lines: list[SpottedLine]
    problems: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class IndexingResult:
    pages: int
    """How many were read."""
    lines: int
    unchanged: int
    """How many pages the index had already."""
    problems: tuple[str, ...]
