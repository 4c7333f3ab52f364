"""What a search of an index returns."""

from dataclasses import dataclass, field
from pathlib import Path

from hwr.document.shapes import Box


@dataclass(frozen=True)
class HitPart:
    """The part of a hit that lies on one line."""

    line: str
    """The line's id."""
    image: Path
    image_index: int
    """Which page of a multi-page TIFF or PDF, counted from 0."""
    box: Box
    transcript: str
    """The best reading of the whole line, which need not hold the query."""
    image_digest: str = field(default="", repr=False)
    """Shows whether the image is still the one that was indexed."""
    span: tuple[int, int] | None = field(default=None, repr=False)
    """Where the hit starts and stops in `transcript`, if that holds it."""


@dataclass(frozen=True)
class Hit:
    text: str
    """What was found, as it is most likely written."""
    probability: float
    page: str
    parts: tuple[HitPart, ...]
    """One, unless the hit runs on into the next line."""
