"""Lines as they are cut from their page."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from hwr.document.page import Line, Page
from hwr.imaging.cropping import LineFrame
from hwr.support.arrays import Array


@dataclass(frozen=True)
class CutLine:
    line: Line
    """With its coordinates in pixels of the page's image."""
    pixels: Array
    """uint8[h, w], straightened along the baseline."""
    mask: Array | None = None
    """bool[h, w], true inside the line's polygon. The pixels outside are the page's own."""
    baseline_row: float | None = None
    frame: LineFrame | None = None
    """None when the line is a whole image."""

    @property
    def size(self) -> tuple[float, float]:
        """Its length and height in pixels of the page."""
        step = self.frame.step if self.frame else 1.0
        return step * self.pixels.shape[1], step * len(self.pixels)

    def to_page(self, points: Array) -> Array:
        """Map float[n, 2] from (column, row) of `pixels` to (x, y) of the image that was read."""
        return np.asarray(points, float) if self.frame is None else self.frame.to_page(points)


@dataclass
class CutPage:
    page: Page
    lines: list[CutLine] = field(default_factory=list)
    size: tuple[int, int] | None = None
    """Width and height of the image; None if it is unreadable or the lines have several."""
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cut_another: Callable[[Page], "CutPage"] | None = None
    """In the same way, should a neighbouring page be needed."""
