"""Parting the lines of two facing pages where they have met across the fold."""

import numpy as np

from hwr.segmenting.classic.tracing import Trace
from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.learned.order import Place, gutter_of
from hwr.support.arrays import Array

_LEAST_LINES = 5
_PAGE_WIDTH = 0.25
"""Of the image's width, what a full line of one page takes at least."""
_FOLD = (0.35, 0.65)


def parted_at_fold(traces: list[Trace], ink: Array) -> list[Trace]:
    """Cut each line that begins where those of one page do, and stands among the other's too.

    Left whole, it would be taken for a heading, and the pages would be read by turns around it.
    """
    height, width = ink.shape
    spans = np.array([(t.x[0], t.x[-1], t.y.mean()) for t in traces]).reshape(-1, 3) / LINE_HEIGHT
    gutter = gutter_of([Place(n, a, b, y, "") for n, (a, b, y) in enumerate(spans)])
    if width < height or gutter is None or not _FOLD[0] < gutter * LINE_HEIGHT / width < _FOLD[1]:
        return traces
    full = spans[spans[:, 1] - spans[:, 0] > _PAGE_WIDTH * width / LINE_HEIGHT]
    before, after = full[full[:, 1] < gutter + 1], full[full[:, 0] > gutter - 1]
    if min(len(before), len(after)) < _LEAST_LINES:
        return traces
    parted = []
    for trace, (left, right, level) in zip(traces, spans, strict=True):
        is_among = all(np.abs(side[:, 2] - level).min() < 3 for side in (before, after))
        if is_among and left < np.median(before[:, 0]) + 3 and right > gutter + 3:
            cut = _clearest(trace, ink, gutter * LINE_HEIGHT)
            parted += [trace.part(0, cut), trace.part(cut, len(trace.x))]
        else:
            parted.append(trace)
    return parted


def _clearest(trace: Trace, ink: Array, fold: float) -> int:
    """The place along the line, near the fold, that has the least ink."""
    inside = Trace(trace.x.clip(0, ink.shape[1] - 1), trace.y)
    amounts = np.convolve(inside.band(ink, LINE_HEIGHT // 2, 0).sum(axis=0), np.ones(3), "same")
    return int(np.argmin(amounts + 4 * np.abs(trace.x - fold) / LINE_HEIGHT))
