"""What the readers of PAGE and ALTO have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hwr.document.markup import Markup
from hwr.document.page import Line, Page, Region, walk
from hwr.document.shapes import Points, bounds
from hwr.document.transcription import Transcription, Word

PATH_LABEL, NUMBER_LABEL = "relative path", "page number"
"""The labels under which our files say where their image lies, and which of its pages they are."""


class LayoutFile(NamedTuple):
    page: Page
    """Not yet with its image. Its lines' ids are their names."""
    format: str
    image_path: str
    units_per_inch: int | None = None


def in_reading_order(page: Page, names: Sequence[str]) -> Page:
    """Regions that `names` leaves out follow, in the order of the file."""
    ranks = {name: rank for rank, name in enumerate(names)}

    def rank(region: Region) -> int:
        return min(ranks.get(part.markup.name, len(names)) for part in walk([region]))

    def ordered(siblings: Iterable[Region]) -> tuple[Region, ...]:
        return tuple(replace(r, regions=ordered(r.regions)) for r in sorted(siblings, key=rank))

    regions = ordered(page.regions)
    places = {region.markup.name: place for place, region in enumerate(walk(regions))}
    lines: list[Line] = sorted(page.lines, key=lambda line: places[line.region])
    return replace(page, regions=regions, lines=tuple(lines))


def word(text: Transcription, polygon: Points | None, markup: Markup) -> Word:
    others = tuple(reading.text for reading in text.nbest)
    box = bounds(polygon) if polygon else (0, 0, 0, 0)
    return Word(text.text, (0, 0), box, text.confidence, others, (), polygon, markup)
