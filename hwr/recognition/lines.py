"""A line that is ready for a model: its normalised ink, and the way back to the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hwr.document.page import Line
from hwr.document.shapes import Box
from hwr.imaging.normalization import NormalizedLine
from hwr.imaging.scaling import LineStyle, ScaledLine
from hwr.recognition.line_images import CutLine, CutPage
from hwr.recognition.styled_lines import styled_line
from hwr.support.arrays import Array
from hwr.support.errors import InputError


@dataclass(frozen=True)
class PreparedLine:
    cut: CutLine
    normalized: NormalizedLine | ScaledLine
    image_size: tuple[int, int]

    @property
    def network_input(self) -> Array:
        line = self.normalized
        return line.image if isinstance(line, ScaledLine) else line.ink

    def boxes(self, spans: Sequence[tuple[int, int]]) -> list[Box]:
        """The box around the ink of each (start, stop) of normalised columns, on the page."""
        if not spans:
            return []
        outlines = self.normalized.outlines(np.array(spans, np.int64))
        points = self.cut.to_page(outlines.reshape(-1, 2)).reshape(outlines.shape)
        # NumPy is ten times as quick along the last axis.
        points, limit = points.swapaxes(1, 2).copy(), np.array(self.image_size)
        low = np.minimum(np.maximum(np.floor(points.min(axis=2)), 0), limit - 1)
        high = np.minimum(np.maximum(np.ceil(points.max(axis=2)) + 1, low + 1), limit)
        return [tuple(box) for box in np.hstack([low, high]).astype(int).tolist()]


def prepare_lines(
    page: CutPage, style: LineStyle | None = None
) -> Iterator[tuple[Line, PreparedLine | None]]:
    """A blank line gives None. One that cannot be read joins the page's problems instead."""
    for cut in page.lines:
        try:
            normalized = styled_line(style, page, cut) if style else cut.normalized()
        except InputError as error:
            page.problems.append(f"{cut.line.id}: {error}")
            continue
        size = page.size or (cut.pixels.shape[1], cut.pixels.shape[0])
        yield cut.line, PreparedLine(cut, normalized, size) if normalized else None
