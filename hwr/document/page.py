"""What a collection is made of, before any pixel is read."""

from dataclasses import dataclass, field
from pathlib import Path

Points = tuple[tuple[float, float], ...]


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
