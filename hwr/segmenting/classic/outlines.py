"""Drawing the polygon and the baseline of a traced line."""

from itertools import pairwise

import cv2
import numpy as np

from hwr.segmenting.classic.sheet import PITCH, smooth
from hwr.segmenting.classic.tracing import Trace
from hwr.support.arrays import Array

_NEAREST, _FARTHEST = PITCH // 4, round(1.1 * PITCH)
"""How far from the middle of its line an outline may run."""
_USUAL = (0.45 * PITCH, 0.35 * PITCH)
"""How far above and below it runs on bare paper: far enough to take in accents and commas."""
_PULL = 0.15 / PITCH
"""The cost of each pixel that it strays from there, where crossing ink costs up to 1."""
_END_MARGIN = PITCH // 4
_WALL = 10


def polygons(lines: list[Trace], ink: Array) -> list[Array]:
    """Return float[N, 2] for each line: the cheapest paths above and below it, round its ink."""
    lines = [_lengthen(line, ink.shape[1]) for line in lines]
    cost = smooth(ink, 2, 2)
    for line in lines:
        # An outline may go round a long stroke, but never through the next line.
        cost[np.rint(line.y).astype(int), line.x] = _WALL
    distances = np.arange(_NEAREST, _FARTHEST + 1)
    pull = _PULL * np.abs(distances - np.array(_USUAL)[:, None])
    costs = np.zeros((max(len(line.x) for line in lines), len(lines), 2, len(distances)), "f4")
    for index, line in enumerate(lines):
        band = line.band(cost, _FARTHEST, _FARTHEST).T
        sides = np.stack([band[:, _FARTHEST - distances], band[:, _FARTHEST + distances]], axis=1)
        beyond = np.logical_or.accumulate(sides >= _WALL, axis=2)
        costs[: len(line.x), index] = np.where(beyond, _WALL, sides) + pull
    paths = distances[_cheapest_paths(costs)]
    outlines = []
    for index, line in enumerate(lines):
        above, below = paths[: len(line.x), index].T
        top, bottom = (np.column_stack([line.x, y]) for y in (line.y - above, line.y + below))
        outlines.append(np.vstack([_simplify(top), _simplify(bottom)[::-1]]))
    return outlines


def baseline(line: Trace, ink: Array) -> Array:
    """Return float[N, 2]: the trace, lowered to where the ink thins out fastest."""
    profile = line.band(ink, PITCH // 2, PITCH // 2).mean(axis=1, keepdims=True)
    drop = np.argmin(np.diff(smooth(profile, 0.1, 1.5)[PITCH // 2 : -3, 0])) + 0.5
    line = _lengthen(line, ink.shape[1])
    return _simplify(np.column_stack([line.x, line.y + drop]))


def _lengthen(line: Trace, width: int) -> Trace:
    x = np.arange(max(0, line.x[0] - _END_MARGIN), min(width, line.x[-1] + _END_MARGIN + 1))
    return Trace(x, np.interp(x, line.x, line.y))


def _cheapest_paths(costs: Array) -> Array:
    """For costs[X, ..., D], return the int[X, ...] of least sum that move by at most 1 a step."""
    depth = costs.shape[-1]
    totals = np.pad(
        costs.reshape(len(costs), -1, depth), ((0, 0), (0, 0), (1, 1)), constant_values=np.inf
    )
    for before, here in pairwise(totals):
        here[:, 1:-1] += np.minimum(before[:, 1:-1], np.minimum(before[:, :-2], before[:, 2:]))
    paths = np.empty(totals.shape[:2], int)
    paths[-1] = totals[-1].argmin(axis=1)
    each, moves = np.arange(totals.shape[1])[:, None], np.array([0, -1, 1])
    for x in range(len(totals) - 2, -1, -1):
        choices = totals[x][each, paths[x + 1, :, None] + moves]
        paths[x] = paths[x + 1] + moves[choices.argmin(axis=1)]
    return paths.reshape(costs.shape[:-1]) - 1


def _simplify(path: Array) -> Array:
    return cv2.approxPolyDP(path.astype(np.float32), 1.0, closed=False)[:, 0]
