"""Lines as they are cut from their page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hwr.document.page import Line, Page
from hwr.imaging.cropping import LineFrame
from hwr.imaging.normalization import NormalizedLine, normalize_line
from hwr.model.emissions import Emissions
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
    _kept: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """A line that helps to judge its page is read later, and need not be prepared twice."""

    def normalized(self) -> NormalizedLine | None:
        """None if it is blank."""
        if "normalized" not in self._kept:
            self._kept["normalized"] = normalize_line(self.pixels, self.mask)
        normalized: NormalizedLine | None = self._kept["normalized"]
        return normalized

    def scores(self, emissions: Emissions, keep: bool = False) -> Array:
        """float32[frames, states] of a line that is not blank."""
        scorer, scores = self._kept.get("scores", (None, None))
        if scorer is not emissions:
            normalized = self.normalized()
            assert normalized is not None
            scores = emissions.scores(normalized.ink)
        if keep:
            self._kept["scores"] = emissions, scores
        return np.asarray(scores)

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
