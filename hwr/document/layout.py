"""What PAGE and ALTO have in common: the record that both are read into and written from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from hwr.document.page import Points


@dataclass(frozen=True)
class Tag:
    """The type of a region or line, such as `MainZone`. The other fields are ALTO's."""

    label: str
    id: str = ""
    element: str = "OtherTag"
    description: str = ""


DOUBTFUL = "DoubtfulAlignment"
"""The label of ALTO's tag, and the group in PAGE's `custom`, for `TextLine.doubtful`."""


@dataclass(frozen=True)
class Text:
    """What a line or word says."""

    content: str
    confidence: float | None = None
    alternatives: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Zone:
    id: str
    polygon: Points | None = None
    text: Text | None = None
    tags: tuple[Tag, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    """PAGE's attributes that are passed on as they are, such as `custom`."""
    glyphs: tuple["Zone", ...] = ()
    """A word's characters. They are written, and never read."""


@dataclass(frozen=True, kw_only=True)
class TextLine(Zone):
    baseline: Points | None = None
    words: tuple[Zone, ...] = ()
    doubtful: bool = False


@dataclass(frozen=True, kw_only=True)
class Region(Zone):
    kind: str = "TextRegion"
    """PAGE's name for it."""
    lines: tuple[TextLine, ...] = ()
    regions: tuple["Region", ...] = ()
    cell: Mapping[str, int] = field(default_factory=dict)
    """For a table's cell, the attributes of PAGE's `TableCellRole`."""

    def walk(self) -> Iterator["Region"]:
        yield self
        for region in self.regions:
            yield from region.walk()


@dataclass(frozen=True, kw_only=True)
class Layout:
    format: Literal["page", "alto"] | None = None
    """What it was read from."""
    image_name: str = ""
    image_path: str = ""
    """Where the image lies, seen from the file. Only our own files say so."""
    image_number: int = 1
    """Which page, counted from 1, if the image has several."""
    size: tuple[float, float] | None = None
    units_per_inch: int | None = None
    """None for pixels."""
    regions: tuple[Region, ...] = ()
    """In the order of the file."""
    reading_order: tuple[str, ...] = ()
    """Ids of regions. Those that it leaves out follow, in the order of the file."""
    tags: tuple[Tag, ...] = ()
    """All that the file declares, used or not."""

    def in_reading_order(self, siblings: tuple[Region, ...]) -> list[Region]:
        if len(siblings) < 2:
            return list(siblings)
        ranks = {id_: rank for rank, id_ in enumerate(self.reading_order)}
        last = len(self.reading_order)
        return sorted(siblings, key=lambda top: min(ranks.get(r.id, last) for r in top.walk()))

    def all_regions(self) -> list[Region]:
        """Return the regions in reading order, each followed by those inside it."""

        def walk(siblings: tuple[Region, ...]) -> Iterator[Region]:
            for region in self.in_reading_order(siblings):
                yield region
                yield from walk(region.regions)

        return list(walk(self.regions))

    def lines(self) -> list[TextLine]:
        return [line for region in self.all_regions() for line in region.lines]


PATH_LABEL, NUMBER_LABEL = "relative path", "page number"
"""The labels under which a file's metadata holds `image_path` and `image_number`."""


class UniqueNames:
    """Hands out each name once; a repeat becomes `name-2`."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._counts:
            self._counts[wanted] += 1
            name = f"{wanted}-{self._counts[wanted]}"
        self._counts[name] = 1
        return name


def rectangle(left: float, top: float, right: float, bottom: float) -> Points:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def bounds(points: Points) -> tuple[float, float, float, float]:
    """Return left, top, right and bottom."""
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
