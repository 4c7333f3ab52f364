"""The one record of a page, from every reader to every writer."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from hwr.document.filing import Filing
from hwr.document.markup import Markup
from hwr.document.shapes import Points, bounds, rectangle
from hwr.document.transcription import Transcription, Word

Act = Literal["read", "edited", "confirmed"]
Status = Literal["new", "read", "in progress", "done"]

MAX_LINE_LENGTH = 2_000
"""In characters."""
UNKNOWN_PROGRAM = "another program"
"""The origin of a layout that bears no sign of a recogniser."""


class Author(NamedTuple):
    """Who wrote a line's text: a model read it, or a person edited or confirmed it."""

    act: Act
    name: str = ""
    time: str = ""
    """In ISO 8601, UTC. Only a person's work has one."""


@dataclass(frozen=True)
class Line:
    """One line of writing: an image of its own, or a place on its page's image."""

    id: str
    """The image's path as given, or `file#line-id` for a line of a page."""
    text: str | None = None
    """The normalised transcript in logical order, if there is one."""
    image: Path | None = None
    polygon: Points | None = None
    baseline: Points | None = None
    doubtful: bool = False
    """Whether `hwr align` doubts that the text matches the ink."""
    picture: bytes | None = field(default=None, repr=False)
    """In place of `image`, for a line that a file of corrections holds; see `imaging.pictures`."""
    author: Author | None = None
    region: str = ""
    """The name of the region that holds it."""
    transcription: Transcription = field(default=Transcription(), repr=False)
    """`text` as it stands in a layout file, with its words and confidence."""
    markup: Markup = field(default=Markup(), repr=False)

    @property
    def is_by_person(self) -> bool:
        """Text of unknown origin counts as a person's."""
        return self.author.act != "read" if self.author else bool(self.text)

    @property
    def is_typed(self) -> bool:
        """Whether a person wrote or confirmed it here. Aligned and imported text bears no time."""
        return bool(self.author and self.author.time)

    @property
    def name(self) -> str:
        """Tells it from the other lines of its page."""
        return self.markup.name or self.id


@dataclass(frozen=True)
class Region:
    markup: Markup
    polygon: Points | None = None
    kind: str = "TextRegion"
    """PAGE's name for it."""
    regions: tuple["Region", ...] = ()
    text: str = ""
    cell: Mapping[str, int] = field(default_factory=dict, hash=False)
    """For a table's cell, the attributes of PAGE's `TableCellRole`."""

    @property
    def type(self) -> str:
        """Such as `MainZone`, or nothing."""
        return self.markup.tags[0].label if self.markup.tags else ""


def walk(regions: Iterable[Region]) -> Iterator[Region]:
    """Each region, followed by those inside it."""
    for region in regions:
        yield region
        yield from walk(region.regions)


@dataclass(frozen=True)
class Page:
    """Lines that belong together, in reading order: the unit of parallel work and of holding out.

    A page is one of three things. Rows of a manifest have lines with images of their own. A PAGE or
    ALTO file has a `layout`, an `image` and lines with coordinates. A bare image has an `image` and
    no lines yet; it may turn out to be a single line.
    """

    id: str
    lines: tuple[Line, ...] = ()
    image: Path | None = None
    image_index: int = 0
    """Which page of a multi-page TIFF or PDF."""
    layout: Path | None = None
    size: tuple[float, float] | None = None
    """Width and height in the units of the lines' coordinates, if the layout states them."""
    number_in_file: int | None = None
    """For a bare page of a file that has several: its number, which `id` ends in."""
    number_in_volume: int = 1
    """As the layout states it."""
    regions: tuple[Region, ...] = field(default=(), repr=False)
    """In reading order."""
    markup: Markup = field(default=Markup(), repr=False)
    manifest: Path | None = field(default=None, repr=False)
    """The manifest whose third column gives the page its name, which `markup` has."""
    is_done: bool = field(default=False, repr=False)
    """Whether a person has said so."""
    is_mended: bool = field(default=False, repr=False)
    """Whether a person has changed its lines or regions."""
    origin: str = field(default="", repr=False)
    """The program from which its layout came, unless that is hwr."""
    scan_digest: str = field(default="", repr=False)
    """Of the scan that its layout was written for, if that says."""
    neighbours: tuple["Page", ...] = field(default=(), repr=False, compare=False)
    """Those before and after it in a run that is being read, which hint at its language."""
    filing: Filing = field(default_factory=Filing, repr=False, compare=False)
    """Its document and its place there. No layout file holds this; see `collection.arranging`."""

    def is_checked(self, line: Line) -> bool:
        """Whether a person stands for the line's text. What comes without an author from a program
        that also recognises may be that program's own guess."""
        is_in_question = not line.author and self.origin not in ("", UNKNOWN_PROGRAM)
        return line.is_by_person and not line.doubtful and (self.is_done or not is_in_question)

    @property
    def status(self) -> Status:
        if self.is_done:
            return "done"
        if any(line.is_by_person for line in self.lines):
            return "in progress"
        return "read" if any(line.author for line in self.lines) else "new"

    @property
    def heading(self) -> str:
        """Its name in its document, with its scan's, by which it can be found again."""
        scan = self.image and self.image.name + f", page {self.image_index + 1}" * bool(
            self.image_index
        )
        return f"{self.filing.heading} ({scan})" if scan else self.filing.heading

    @property
    def is_finished(self) -> bool:
        """Whether a person has said that it is done, or has checked all its text."""
        lines = [line for line in self.lines if line.text]
        return self.is_done or (bool(lines) and all(map(self.is_checked, lines)))

    @property
    def images(self) -> list[Path]:
        return [self.image] if self.image else [line.image for line in self.lines if line.image]

    def lines_of(self, region: Region) -> list[Line]:
        return list(self._lines_by_region.get(region.markup.name, ()))

    @cached_property
    def _lines_by_region(self) -> dict[str, list[Line]]:
        """A register has as many regions as lines, so a search for each would be quadratic."""
        found: dict[str, list[Line]] = {}
        for line in self.lines:
            found.setdefault(line.region, []).append(line)
        return found

    def mapped(self, move: Callable[[Points], Points | None]) -> "Page":
        """The page with `move` applied to every outline and baseline."""

        def word(old: Word) -> Word:
            polygon = move(old.polygon or rectangle(*old.box)) if any(old.box) else None
            box = bounds(polygon) if polygon else (0, 0, 0, 0)
            return replace(old, polygon=old.polygon and polygon, box=box)

        def line(old: Line) -> Line:
            words = replace(old.transcription, words=tuple(map(word, old.transcription.words)))
            polygon, baseline = (points and move(points) for points in (old.polygon, old.baseline))
            return replace(old, polygon=polygon, baseline=baseline, transcription=words)

        def region(old: Region) -> Region:
            inside = tuple(map(region, old.regions))
            return replace(old, polygon=old.polygon and move(old.polygon), regions=inside)

        return replace(
            self, lines=tuple(map(line, self.lines)), regions=tuple(map(region, self.regions))
        )

    def scaled_to(self, size: tuple[int, int]) -> "Page":
        if self.size in (None, size):
            return replace(self, size=size)
        across, down = (new / old for new, old in zip(size, self.size or size, strict=True))
        scaled = self.mapped(lambda points: tuple((x * across, y * down) for x, y in points))
        return replace(scaled, size=size)
