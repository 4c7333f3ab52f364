"""A line that is ready for a model: its normalised ink, and the way back to the page."""

from dataclasses import dataclass

import numpy as np

from hwr.errors import InputError
from hwr.imaging.normalization import NormalizedLine, normalize_line
from hwr.pages import CutLine
from hwr.results import Box


@dataclass(frozen=True)
class PreparedLine:
    cut: CutLine
    normalized: NormalizedLine
    image_size: tuple[int, int]

    def box(self, start: int, stop: int) -> Box:
        """The box around the ink of these normalised columns, in the image that was read."""
        points = self.cut.to_page(self.normalized.outline(start, stop))
        limit = np.array(self.image_size)
        low = np.clip(np.floor(points.min(axis=0)), 0, limit - 1)
        high = np.clip(np.ceil(points.max(axis=0)) + 1, low + 1, limit)
        return int(low[0]), int(low[1]), int(high[0]), int(high[1])


def prepare_line(cut: CutLine, page_size: tuple[int, int] | None = None) -> PreparedLine | None:
    """None if the line is blank."""
    try:
        normalized = normalize_line(cut.pixels, cut.mask)
    except InputError as error:
        raise InputError(f"{cut.line.id}: {error}") from error
    size = page_size or (cut.pixels.shape[1], cut.pixels.shape[0])
    return PreparedLine(cut, normalized, size) if normalized else None
