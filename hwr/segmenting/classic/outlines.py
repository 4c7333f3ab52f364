"""Drawing the polygon and the baseline of a traced line."""

from collections.abc import Sequence

import cv2
import numpy as np

from hwr.segmenting.classic.sheet import PITCH, smooth
from hwr.segmenting.classic.tracing import Trace
from hwr.support.arrays import Array
from hwr.support.jit import kernel

# Lengths are in pitches.
_NEAREST, _FARTHEST = 0.25, 1.1
"""How far from the middle of its line an outline may run."""
_USUAL = (0.45, 0.35)
"""How far above and below it runs on bare paper: far enough to take in accents and commas."""
_PULL = 0.15
"""The cost of straying from there, where crossing a pixel of ink costs up to 1."""
_END_MARGIN = PITCH // 4
_WALL = 10


def polygons(
    lines: Sequence[Trace], ink: Array, pitches: Sequence[float] = (), unit: float = 1
) -> list[Array]:
    """Return float[N, 2] for each line: the cheapest paths above and below it, round its ink.

    `unit` is the size of the ink's writing against a sheet's. `pitches` give each line its own.
    """
    lines = [_lengthen(line, ink.shape[1], round(unit * _END_MARGIN)) for line in lines]
    cost = smooth(ink, 2 * unit, 2 * unit)
    rows = [np.rint(line.y).astype(np.int64).clip(0, len(ink) - 1) for line in lines]
    for line, middle in zip(lines, rows, strict=True):
        # An outline may go round a long stroke, but never through the next line.
        cost[middle, line.x] = _WALL
    outlines = []
    for line, middle, pitch in zip(lines, rows, pitches or [PITCH] * len(lines), strict=True):
        distances, sides = np.arange(round(_NEAREST * pitch), round(_FARTHEST * pitch) + 1), []
        for sign, usual in zip((-1, 1), _USUAL, strict=True):
            pull = _PULL / pitch * np.abs(distances - usual * pitch)
            path = _cheapest_path(cost, int(line.x[0]), middle, sign * distances, pull)
            sides.append(simplify(np.column_stack([line.x, line.y + sign * distances[path]]), unit))
        outlines.append(np.vstack([sides[0], sides[1][::-1]]))
    return outlines


def baseline(line: Trace, ink: Array) -> Array:
    """Return float[N, 2]: the trace, lowered to where the ink thins out fastest."""
    profile = line.band(ink, PITCH // 2, PITCH // 2).mean(axis=1, keepdims=True)
    drop = np.argmin(np.diff(smooth(profile, 0.1, 1.5)[PITCH // 2 : -3, 0])) + 0.5
    line = _lengthen(line, ink.shape[1], _END_MARGIN)
    return simplify(np.column_stack([line.x, line.y + drop]))


def _lengthen(line: Trace, width: int, margin: int) -> Trace:
    x = np.arange(max(0, line.x[0] - margin), min(width, line.x[-1] + margin + 1))
    return Trace(x, np.interp(x, line.x, line.y))


@kernel
def _cheapest_path(cost: Array, left: int, middle: Array, offsets: Array, pull: Array) -> Array:
    """Return int[X] d that moves by at most 1 a step, and has the least sum of
    cost[middle[x] + offsets[d], left + x] + pull[d]. All beyond a wall costs as much as it does."""
    totals = np.full((len(middle), len(offsets) + 2), np.inf, np.float32)
    for x in range(len(middle)):
        is_beyond = False
        for d in range(len(offsets)):
            here = cost[min(max(middle[x] + offsets[d], 0), len(cost) - 1), left + x]
            is_beyond = is_beyond or here >= _WALL
            totals[x, d + 1] = (_WALL if is_beyond else here) + pull[d]
            if x:
                totals[x, d + 1] += min(
                    totals[x - 1, d], totals[x - 1, d + 1], totals[x - 1, d + 2]
                )
    path, at = np.empty(len(middle), np.int64), 1
    for d in range(2, len(offsets) + 1):
        at = d if totals[-1, d] < totals[-1, at] else at
    for x in range(len(middle) - 1, -1, -1):
        for other in (at - 1, at + 1):
            at = other if totals[x, other] < totals[x, at] else at
        path[x] = at - 1
    return path


def simplify(path: Array, tolerance: float = 1) -> Array:
    return cv2.approxPolyDP(path.astype(np.float32), float(tolerance), closed=False)[:, 0]
