"""Dividing a sheet into facing pages or columns of text."""

from itertools import pairwise

import numpy as np

from hwr.segmenting.classic.sheet import PITCH, Sheet, smooth
from hwr.support.arrays import Array


def erase_facing_page(strokes: Array, sheet: Sheet) -> None:
    """Erase a sliver of writing that stands apart and runs off the image, line after line."""
    blocks = _runs(_ink_by_column(strokes) > 0.1)
    if len(blocks) < 2:
        return
    gaps = blocks[1:, 0] - blocks[:-1, 1]
    for (left, right), gap in ((blocks[0], gaps[0]), (blocks[-1], gaps[-1])):
        if right - left < 5 * PITCH and gap > PITCH / 2:
            y, x = np.nonzero(strokes[:, left:right] > 0.5)
            rows_cut = np.unique(y[sheet.edge_distance(x + left, y) < 2] // PITCH)
            if len(rows_cut) >= 5:
                strokes[:, left:right] = 0


def column_edges(strokes: Array) -> list[int]:
    """Cut the sheet down each gutter that has a column of text on either side."""
    amount = _ink_by_column(strokes)

    def blocks(level: float, least_lines: int) -> list[tuple[int, int]]:
        return [
            (left, right)
            for left, right in _runs(amount > level).tolist()
            if right - left > 5 * PITCH and _count_rows(strokes[:, left:right]) >= least_lines
        ]

    # In a few lines, spaces can fall under one another by chance, so they need a wide gutter.
    columns = blocks(0.15, least_lines=5)
    for left, right in blocks(0.02, least_lines=2):
        if all(max(left - stop, start - right) > 2 * PITCH for start, stop in columns):
            columns.append((left, right))
    columns.sort()
    gutters = [
        start + int(np.argmin(amount[start:stop])) for (_, start), (stop, _) in pairwise(columns)
    ]
    return [0, *gutters, len(amount)]


def _count_rows(strokes: Array) -> int:
    written = smooth(strokes.mean(axis=1, keepdims=True), 0.1, PITCH / 6)[:, 0]
    return len(_runs(written * written.sum() > 0.5 * np.square(written).sum()))


def _runs(mask: Array) -> Array:
    """Return int[N, 2], the start and stop of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _ink_by_column(strokes: Array) -> Array:
    """Return float[W], the ink in each column as a share of that in a usual written one."""
    amount = smooth(strokes.sum(axis=0, keepdims=True), PITCH / 6, 0.1)[0]
    return amount * amount.sum() / max(np.square(amount).sum(), 1e-9)
