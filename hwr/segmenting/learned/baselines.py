"""From the network's maps to baselines."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from hwr.segmenting.classic.tracing import Trace
from hwr.segmenting.learned.network import LINE_STEP
from hwr.support.arrays import Array

# Lengths are in pixels of the maps, where a line is eight high.
_FAINT, _CLEAR, _CLEAR_IF_SHORT = 0.15, 0.55, 0.7
"""A ridge is followed above the first, and is a line if its mean reaches the second or third."""
_END = 0.5
_OPEN_ENDS, _ENDS_IN_PROSE = 0.6, 1.7
"""Two pieces are one line if the evidence of their facing ends adds up to less than these."""
_LEAST_COLUMNS, _STUB, _SHORT = 3, 12, 24
_WIDEST_GAP, _WIDEST_SPACE = 16, 12
_STEP, _NEIGHBOURHOOD = 3.0, 30


class _Piece(NamedTuple):
    x: Array
    y: Array
    chance: Array
    ends: tuple[float, float]
    """How likely it is that a line starts at its left, and stops at its right."""


def trace_baselines(lines: Array, ends: Array, tables: Array) -> list[Trace]:
    """The maps are float32[H, W]. The baselines run rightwards, in pixels of the page."""
    pieces = [piece for ridge in _ridges(lines) for piece in _split(*ridge, lines, ends)]
    traces = []
    for piece in _joined(pieces, tables):
        is_short = piece.x[-1] - piece.x[0] < _SHORT and _mean(tables, piece) < 0.5
        least = _CLEAR_IF_SHORT if is_short else _CLEAR
        if len(piece.x) >= _LEAST_COLUMNS and piece.chance.mean() >= least:
            # The maps draw a line a little longer than it is.
            x = np.arange(LINE_STEP * piece.x[0] + 1, LINE_STEP * piece.x[-1] + 1)
            y = cv2.blur(piece.y[None], (9, 1), borderType=cv2.BORDER_REPLICATE)[0]
            traces.append(Trace(x, LINE_STEP * (np.interp(x, LINE_STEP * piece.x, y) + 0.5) - 0.5))
    return traces


def _mean(values: Array, piece: _Piece) -> float:
    return float(values[piece.y.astype(int).clip(0, len(values) - 1), piece.x].mean())


def _ridges(lines: Array) -> Iterator[tuple[Array, Array]]:
    """Each one's columns, and its row in each."""
    smooth = np.pad(cv2.blur(lines, (3, 3)), ((1, 1), (0, 0)))
    above, here, below = smooth[:-2], smooth[1:-1], smooth[2:]
    crest = (here > above) & (here >= below) & (lines > _FAINT)
    _, labels = cv2.connectedComponents(cv2.dilate(crest.view(np.uint8), np.ones((2, 1), np.uint8)))
    rows, columns = np.nonzero(crest)
    peaks = [part[rows, columns] for part in (above, here, below)]
    exact = rows + (peaks[2] - peaks[0]) / (2 * (2 * peaks[1] - peaks[0] - peaks[2]) + 1e-6)
    owners = labels[rows, columns]
    order = np.lexsort((-peaks[1], columns, owners))
    for points in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
        if len(points) > 1:
            x, highest = np.unique(columns[points], return_index=True)
            yield x, exact[points][highest]


def _split(x: Array, y: Array, lines: Array, ends: Array) -> Iterator[_Piece]:
    """Cut a ridge wherever one line ends and the next begins."""
    rows = np.rint(y).astype(int).clip(0, len(lines) - 1)
    chance, ending = lines[rows, x], ends[rows, x]
    runs = np.flatnonzero(np.diff(ending > _END, prepend=False, append=False)).reshape(-1, 2)
    cuts = [(a + b) // 2 for a, b in runs if a >= 2 and b <= len(x) - 2]
    for start, stop in zip([0, *cuts], [*cuts, len(x)], strict=True):
        around = (ends[rows[at], max(x[at] - 2, 0) : x[at] + 3].max() for at in (start, stop - 1))
        yield _Piece(x[start:stop], y[start:stop], chance[start:stop], (next(around), next(around)))


def _joined(pieces: list[_Piece], tables: Array) -> Iterator[_Piece]:
    """Bridge a space that shows no sign of an end, or that the lines above and below run across."""
    pieces.sort(key=lambda piece: piece.x[0])
    facts = [(p.x[0], p.x[-1], p.y[:4].mean(), p.y.mean(), p.ends[0]) for p in pieces]
    lefts, rights, heights, levels, starts = np.array(facts).reshape(-1, 5).T
    free = np.ones(len(pieces), bool)

    def is_joined(piece: _Piece, index: int) -> bool:
        other = pieces[index]
        gap, middle = other.x[0] - piece.x[-1], (other.x[0] + piece.x[-1]) / 2
        evidence = piece.ends[1] + starts[index]
        if evidence < _OPEN_ENDS:
            return True
        if _mean(tables, piece) + _mean(tables, other) > 1 or gap > _WIDEST_SPACE:
            return gap <= 1 and min(len(piece.x), len(other.x)) < _LEAST_COLUMNS
        if gap <= 1 and min(len(piece.x), len(other.x)) < _STUB:
            return True
        apart = np.abs(levels - heights[index])
        near = (
            (apart > _STEP)
            & (apart < _NEIGHBOURHOOD)
            & (lefts < middle + 16)
            & (rights > middle - 16)
        )
        across = near & (lefts < middle - 4) & (rights > middle + 4)
        return bool(evidence < _ENDS_IN_PROSE and 3 * across.sum() >= near.sum())

    for number, piece in enumerate(pieces):
        if not free[number]:
            continue
        free[number] = False
        while True:
            gaps, steps = lefts - piece.x[-1], np.abs(heights - piece.y[-4:].mean())
            near = free & (gaps > -5) & (gaps < _WIDEST_GAP) & (steps < _STEP)
            best = int(np.argmin(np.where(near, gaps + 2 * steps, np.inf)))
            if not near[best] or not is_joined(piece, best):
                break
            free[best], other = False, pieces[best]
            new = other.x > piece.x[-1]
            x, y, chance = (np.append(a, b[new]) for a, b in zip(piece[:3], other[:3], strict=True))
            piece = _Piece(x, y, chance, (piece.ends[0], other.ends[1]))
        yield piece
