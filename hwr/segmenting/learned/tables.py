"""The rows and columns of a table, from where its lines lie."""

from collections.abc import Sequence

import numpy as np

from hwr.segmenting.learned.order import Place, rows
from hwr.support.arrays import Array

_STEPS_A_HEIGHT = 4
_DEEPEST_GUTTER = 0.35
"""Of the lines in the emptier of two columns, the share that may run on into the other."""

Cells = dict[tuple[int, int], list[Place]]


def cells(places: Sequence[Place]) -> Cells:
    """By row and column, in reading order. Empty if the lines do not make a table."""
    edges = _column_edges(places)
    lines = [[(int(np.searchsorted(edges, _anchor(p))), p) for p in row] for row in rows(places)]
    used = sorted({column for line in lines for column, _ in line})
    if len(used) < 2 or sum(len({column for column, _ in line}) > 1 for line in lines) < 3:
        return {}
    found: Cells = {}
    for row, line in zip(
        _row_numbers([{c for c, _ in line} for line in lines]), lines, strict=True
    ):
        for column, place in line:
            found.setdefault((row, used.index(column)), []).append(place)
    return dict(sorted(found.items()))


def _anchor(place: Place) -> float:
    """A line that overruns its cell belongs where it starts."""
    return min((place.left + place.right) / 2, place.left + 1.5)


def _column_edges(places: Sequence[Place]) -> Array:
    """The bottoms of the deep valleys in the count of lines that cover each x."""
    ends = np.array([(place.left, place.right) for place in places])
    x = np.arange(ends.min(), ends.max(), 1 / _STEPS_A_HEIGHT)
    inset = np.minimum(0.3, np.diff(ends) / 4)
    counts = ((ends[:, :1] + inset <= x) & (x <= ends[:, 1:] - inset)).sum(axis=0)
    edges, peak, low, low_at = [], 0, 0, 0
    for at, count in enumerate(counts.tolist()):
        if min(peak, count) >= 2 and low <= _DEEPEST_GUTTER * min(peak, count):
            edges.append(x[low_at])
            peak = 0
        if count >= peak:
            peak = low = count
        elif count <= low:
            low, low_at = count, at
    return np.array(edges)


def _row_numbers(filled: Sequence[set[int]]) -> list[int]:
    """Each line of writing is a row, unless entries run over several and one column shows where
    each begins: the first that has text on some lines only, which are also the fullest."""
    for column in sorted(set().union(*filled))[:2]:
        starts = np.array([column in columns for columns in filled])
        sizes = np.array([len(columns - {column}) for columns in filled])
        if 0.15 < starts.mean() < 0.75 and sizes[~starts].mean() < 0.75 * sizes[starts].mean():
            return list(map(int, np.cumsum(starts) - starts[0]))
    return list(range(len(filled)))
