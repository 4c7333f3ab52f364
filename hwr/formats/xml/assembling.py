"""What the readers of PAGE and ALTO have in common."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from hwr.document.markup import Markup
from hwr.document.page import Line, Page, Region, walk
from hwr.document.shapes import Points, bounds
from hwr.document.transcription import Character, Transcription, Word
from hwr.formats.xml.parsing import Element, number

PATH_LABEL, NUMBER_LABEL = "relative path", "page number"
"""The labels under which our files say where their image lies, and which of its pages they are."""


class LayoutFile(NamedTuple):
    page: Page
    """Not yet with its image. Its lines' ids are their names."""
    format: str
    image_path: str
    units_per_inch: int | None = None
    is_numbered: bool = False
    """Whether it says which page of its volume it is."""
    is_worked_on: bool = False
    """Whether it says that a person has. This is known without reading its lines."""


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


def with_text_of_regions(page: Page) -> Page:
    """A region that has a row of text for each of its empty lines gives the rows to them."""
    given: dict[str, Transcription] = {}
    for region in (region for region in walk(page.regions) if region.text):
        rows, lines = (
            [row for row in region.text.splitlines() if row.strip()],
            page.lines_of(region),
        )
        if len(rows) == len(lines) and not any(x.transcription.text or x.author for x in lines):
            given |= {line.id: Transcription(row) for line, row in zip(lines, rows, strict=True)}
    new = (replace(x, transcription=given[x.id]) if x.id in given else x for x in page.lines)
    return replace(page, lines=tuple(new))


def word(
    text: Transcription, polygon: Points | None, markup: Markup, glyphs: Iterable[Character] = ()
) -> Word:
    others = tuple(reading.text for reading in text.nbest)
    box = bounds(polygon) if polygon else (0, 0, 0, 0)
    return Word(text.text, (0, 0), box, text.confidence, others, tuple(glyphs), polygon, markup)


def cell_of(stated: Mapping[str, str]) -> dict[str, int]:
    names = ("rowIndex", "columnIndex", "rowSpan", "colSpan")
    cell = {name: int(v) for name in names if (v := number(stated.get(name))) is not None}
    cell |= {"header": 1} if stated.get("header") in ("true", "1") else {}
    return cell if "rowIndex" in cell and "columnIndex" in cell else {}


def unread_in(root: Element, kinds: Mapping[str, str]) -> tuple[str, ...]:
    """`kinds` has the words for each element that is not read."""
    found = (element for element in root.iter(*kinds) if len(element) or element.keys())
    return tuple(dict.fromkeys(kinds[element.tag] for element in found))
