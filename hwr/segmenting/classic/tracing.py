"""Following the middle of each line of writing across a sheet."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from hwr.segmenting.classic.columns import column_edges, erase_facing_page
from hwr.segmenting.classic.sheet import PITCH, Sheet, smooth
from hwr.support.arrays import Array

_STEP = 4
"""Ridges are sought in every fourth column."""
_CORE = PITCH // 5
"""Half the height of the band that holds the small letters."""
_WIDEST_SPACE = 4 * PITCH


class Trace(NamedTuple):
    """The middle of a line, at every column from its first ink to its last."""

    x: Array
    y: Array

    def band(self, image: Array, above: int, below: int) -> Array:
        """Return the rows around the trace, straightened: [above + 1 + below, len(x)]."""
        rows = np.rint(self.y).astype(int) + np.arange(-above, below + 1)[:, None]
        return image[np.clip(rows, 0, len(image) - 1), self.x]

    def core(self, ink: Array) -> Array:
        return self.band(ink, _CORE, _CORE)

    def part(self, start: int, stop: int) -> "Trace":
        return Trace(self.x[start:stop], self.y[start:stop])


def trace_lines(sheet: Sheet) -> list[Trace]:
    """Return the lines of a sheet in reading order: column by column, top to bottom."""
    strokes = _upright_strokes(sheet.ink)
    erase_facing_page(strokes, sheet)
    lines = []
    for left, right in pairwise(column_edges(strokes)):
        column = strokes[:, left:right]
        pieces = [piece for ridge in _ridges(column) for piece in _written_parts(ridge, column)]
        joined = [line for line in _join(pieces, column) if _is_writing(line, column)]
        lines += [Trace(line.x + left, line.y) for line in _reading_order(joined)]
    return _without_scraps(lines, sheet)


def _upright_strokes(ink: Array) -> Array:
    """Keep the ink that is a few pixels tall: not specks, underlining or crumbs of ruling."""
    widened = cv2.dilate(ink, np.ones((1, 2), np.uint8))
    return np.minimum(ink, cv2.morphologyEx(widened, cv2.MORPH_OPEN, np.ones((3, 1), np.uint8)))


def _ridges(strokes: Array) -> list[Trace]:
    """Smear the writing along its lines, and follow the crests."""
    height, width = strokes.shape
    narrow = cv2.resize(strokes, (max(1, width // _STEP), height), interpolation=cv2.INTER_AREA)
    density = smooth(narrow, 0.9 * PITCH / _STEP, 0.17 * PITCH)
    relief = density - smooth(density, 0.1, 0.3 * PITCH)
    crest = (relief > np.roll(relief, 1, axis=0)) & (relief >= np.roll(relief, -1, axis=0))
    crest &= relief > 0.003
    if not crest.any():
        return []
    heights = relief[crest]
    crest &= relief > 0.12 * np.square(heights).sum() / heights.sum()
    _, labels = cv2.connectedComponents(cv2.dilate(crest.view(np.uint8), np.ones((2, 1), np.uint8)))
    rows, columns = np.nonzero(crest)
    owners = labels[rows, columns]
    order = np.lexsort((-relief[rows, columns], columns, owners))
    ridges = []
    for points in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
        steps, highest = np.unique(columns[points], return_index=True)
        xs = (steps + 0.5) * width / narrow.shape[1]
        x = np.arange(int(xs[0]), int(xs[-1]))
        if len(x) >= PITCH / 2:
            ridges.append(Trace(x, np.interp(x, xs, rows[points][highest])))
    return ridges


def _written_parts(ridge: Trace, strokes: Array) -> list[Trace]:
    """Cut a ridge down to the stretches that have writing on them."""
    written = ridge.core(strokes).sum(axis=0)
    inked = np.flatnonzero(written > 1)
    groups = np.split(inked, np.flatnonzero(np.diff(inked) > 0.7 * PITCH) + 1)
    return [ridge.part(g[0], g[-1] + 1) for g in groups if written[g].sum() > 0.5 * PITCH]


def _join(pieces: list[Trace], strokes: Array) -> list[Trace]:
    """Grow lines from the heaviest pieces, dropping those that are a line's loops and accents."""
    pieces = sorted(pieces, key=lambda piece: -piece.core(strokes).sum())
    ends = np.array([_ends(piece) for piece in pieces]).reshape(-1, 4)
    # A small mark far from the line's end is a page number or a blot, not its next word.
    reach = np.minimum(_WIDEST_SPACE, 1.2 * PITCH + ends[:, 2] - ends[:, 0])
    free = np.ones(len(pieces), bool)
    taken = np.zeros(strokes.shape, np.uint8)
    lines = []

    def claim(index: int) -> bool:
        free[index] = False
        return pieces[index].band(taken, 0, 0).mean() < 0.5

    for seed, line in enumerate(pieces):
        if not (free[seed] and claim(seed)):
            continue
        while True:
            left, left_y, right, right_y = _ends(line)
            after = ends[:, 0] + ends[:, 2] > left + right
            gap = np.where(after, ends[:, 0] - right, left - ends[:, 2])
            step = np.abs(np.where(after, ends[:, 1] - right_y, ends[:, 3] - left_y))
            longer = np.where(after, ends[:, 2] > right, ends[:, 0] < left)
            near = free & longer & (gap > -PITCH) & (gap < reach) & (step < 0.45 * PITCH)
            if not near.any():
                break
            best = int(np.argmin(np.where(near, np.abs(gap) + 6 * step, np.inf)))
            if claim(best):
                line = _bridge(line, pieces[best])
        lines.append(_steady(line, strokes))
        path = np.column_stack(lines[-1])[::_STEP].astype(np.int32)
        cv2.polylines(taken, [path], False, 1, thickness=round(1.1 * PITCH))
    return lines


def _ends(trace: Trace) -> tuple[float, float, float, float]:
    return trace.x[0], trace.y[:PITCH].mean(), trace.x[-1], trace.y[-PITCH:].mean()


def _bridge(line: Trace, piece: Trace) -> Trace:
    known, first = np.unique(np.concatenate([line.x, piece.x]), return_index=True)
    x = np.arange(known[0], known[-1] + 1)
    return Trace(x, np.interp(x, known, np.concatenate([line.y, piece.y])[first]))


def _steady(line: Trace, strokes: Array) -> Trace:
    """Smooth a trace, trusting it most where there is ink."""
    weight = line.core(strokes).sum(axis=0) + 0.01
    total, weights = smooth(np.array([weight * line.y, weight], np.float32), PITCH, 0.1)
    return Trace(line.x, total / weights)


def _is_writing(line: Trace, strokes: Array) -> bool:
    core = line.core(strokes)
    if len(line.x) > 5 * PITCH and _is_small_print(line, strokes):
        return False
    return len(line.x) > 0.2 * PITCH and core.sum() > 0.7 * PITCH and core.mean() > 0.03


def _is_small_print(line: Trace, strokes: Array) -> bool:
    """Tell whether two rows of something small share the room of one line, as on a form."""
    band = line.band(strokes, 2 * _CORE, 2 * _CORE)
    profiles = [part.mean(axis=1) for part in np.array_split(band, len(line.x) // (3 * PITCH), 1)]
    parted = [valley_depths(rows)[_CORE:-_CORE].max() > 0.6 * rows.max() for rows in profiles]
    return bool(np.mean(parted) > 0.5)


def valley_depths(profile: Array) -> Array:
    """Return how deep water would stand at each place if it were poured on the profile."""
    rims = np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])[::-1]
    return np.minimum(*rims) - profile


def _without_scraps(lines: list[Trace], sheet: Sheet) -> list[Trace]:
    """Drop what the image's edge has cut from the binding or the facing page."""
    if not lines:
        return []
    longest = max(len(line.x) for line in lines)
    body = [line for line in lines if len(line.x) > longest / 3]
    left, right = np.median([(line.x[0], line.x[-1]) for line in body], axis=0)

    def is_scrap(line: Trace) -> bool:
        room = sheet.edge_distance(line.x, line.y)
        aside = line.x[-1] < left or line.x[0] > right
        cut = room.min() < 0.5 * PITCH if aside else room.max() < 0.2 * PITCH
        return cut and len(line.x) < min(5 * PITCH, longest / 3)

    return [line for line in lines if not is_scrap(line)]


def _reading_order(lines: list[Trace]) -> list[Trace]:
    """Sort into rows from the top, and each row from the left."""
    rows: list[list[Trace]] = []
    for line in sorted(lines, key=lambda line: line.y.mean()):
        if rows and all(_side_by_side(line, other) for other in rows[-1]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [line for row in rows for line in sorted(row, key=lambda line: line.x[0])]


def _side_by_side(one: Trace, other: Trace) -> bool:
    first, second = sorted((one, other), key=lambda line: line.x[0])
    return first.x[-1] < second.x[0] + PITCH and abs(first.y[-1] - second.y[0]) < PITCH / 2
