"""From the network's maps to baselines."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from hwr.segmenting.classic.tracing import Trace
from hwr.segmenting.learned.network import LINE_HEIGHT, LINE_STEP
from hwr.support.arrays import Array

_FAINT, _CLEAR = 0.25, 0.5
"""A ridge is followed while it is above the first, and is a line if its mean reaches the second."""
_END, _NO_END = 0.5, 0.3
_LEAST_COLUMNS = 3
_WIDEST_GAP = 2.0 * LINE_HEIGHT / LINE_STEP


class _Piece(NamedTuple):
    x: Array
    y: Array
    chance: Array
    ends: tuple[float, float]
    """How likely it is that a line starts at its left, and stops at its right."""


def trace_baselines(lines: Array, ends: Array) -> list[Trace]:
    """Both maps are float32[H, W]. The baselines run rightwards, in pixels of the page."""
    pieces = [piece for ridge in _ridges(lines) for piece in _split(*ridge, lines, ends)]
    traces = []
    for piece in _joined(pieces):
        if len(piece.x) >= _LEAST_COLUMNS and piece.chance.mean() >= _CLEAR:
            # The maps draw a line a little longer than it is.
            x = np.arange(LINE_STEP * piece.x[0] + 1, LINE_STEP * piece.x[-1] + 1)
            y = cv2.blur(piece.y[None], (9, 1), borderType=cv2.BORDER_REPLICATE)[0]
            traces.append(Trace(x, LINE_STEP * (np.interp(x, LINE_STEP * piece.x, y) + 0.5) - 0.5))
    return traces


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


def _joined(pieces: list[_Piece]) -> Iterator[_Piece]:
    """Bridge the spaces at which a ridge fades with no sign of an end."""
    pieces.sort(key=lambda piece: piece.x[0])
    starts = np.array([(p.x[0], p.y[:4].mean(), p.ends[0]) for p in pieces]).reshape(-1, 3)
    free = np.ones(len(pieces), bool)
    for index, piece in enumerate(pieces):
        if not free[index]:
            continue
        free[index] = False
        while piece.ends[1] < 2 * _NO_END:
            gap, step = starts[:, 0] - piece.x[-1], np.abs(starts[:, 1] - piece.y[-4:].mean())
            is_open = starts[:, 2] + piece.ends[1] < 2 * _NO_END
            near = free & is_open & (gap > -4) & (gap < _WIDEST_GAP) & (step < 2.5)
            if not near.any():
                break
            best = int(np.argmin(np.where(near, gap + 3 * step, np.inf)))
            free[best], other = False, pieces[best]
            new = other.x > piece.x[-1]
            x, y, chance = (np.append(a, b[new]) for a, b in zip(piece[:3], other[:3], strict=True))
            piece = _Piece(x, y, chance, (piece.ends[0], other.ends[1]))
        yield piece
