"""Reading order. Lengths are in heights of a line, on a page that is level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_LEAST_LINES, _LEAST_WIDTH = 3, 4.0
"""Of a column."""
_MOST_CROSSING = 0.12
_SAME_ROW = 0.45


class Place(NamedTuple):
    """Where a line's baseline lies, with `left` at the side where reading starts."""

    number: int
    left: float
    right: float
    level: float
    zone: str


def rows(places: Sequence[Place]) -> list[list[Place]]:
    """From the top, and each from the left."""
    found: list[list[Place]] = []
    for place in sorted(places, key=lambda place: place.level):
        row = found[-1] if found else []
        is_clear = all(min(place.right, p.right) - max(place.left, p.left) < 0.5 for p in row)
        if row and is_clear and place.level - sum(p.level for p in row) / len(row) < _SAME_ROW:
            row.append(place)
        else:
            found.append([place])
    return [sorted(row, key=lambda place: place.left) for row in found]


def in_rows(places: Sequence[Place]) -> list[Place]:
    return [place for row in rows(places) for place in row]


def columns(places: Sequence[Place]) -> list[list[Place]]:
    """Blocks that are each read row by row. A line across a gutter parts the columns above it
    from those below."""
    gutter = gutter_of(places)
    if gutter is None:
        return [in_rows(places)] if places else []
    blocks: list[list[Place]] = []
    band: list[Place] = []
    plain: list[Place] = []
    for place in [*in_rows(places), None]:
        if place and not place.left + 0.5 < gutter < place.right - 0.5:
            band.append(place)
            continue
        before = [p for p in band if p.left + p.right < 2 * gutter]
        after = [p for p in band if p.left + p.right >= 2 * gutter]
        if _are_columns(before, after):
            blocks += [plain, *columns(before), *columns(after)]
            plain, band = [], []
        plain += [*band, *filter(None, [place])]
        band = []
    return [block for block in [*blocks, plain] if block]


def gutter_of(places: Sequence[Place]) -> float | None:
    """Where few lines cross, and many lie on both sides."""
    if len(places) < 2 * _LEAST_LINES:
        return None
    lefts, rights = np.array([(place.left + 0.5, place.right - 0.5) for place in places]).T
    x = np.unique(rights)[:, None] + 1e-6
    lengths = np.maximum(rights - lefts, 0) + 1
    crossing = ((lefts < x) & (x < rights)).sum(axis=1)
    before, after = (rights <= x).sum(axis=1), (lefts >= x).sum(axis=1)
    weight = np.minimum((rights <= x) @ lengths, (lefts >= x) @ lengths)
    allowed = (np.minimum(before, after) >= np.maximum(_LEAST_LINES, 2 * crossing)) & (
        crossing <= _MOST_CROSSING * len(places)
    )
    merit = np.where(allowed, weight / (1 + crossing), -1)
    return float(x[merit.argmax(), 0]) if allowed.any() else None


def _are_columns(before: Sequence[Place], after: Sequence[Place]) -> bool:
    """Numbers down one side of a list are no column."""
    if min(len(before), len(after)) < _LEAST_LINES:
        return False
    widths = [np.quantile([p.right - p.left for p in side], 0.7) for side in (before, after)]
    tops, bottoms = ([f(p.level for p in side) for side in (before, after)] for f in (min, max))
    return bool(min(widths) >= _LEAST_WIDTH and max(tops) < min(bottoms))


def clusters(places: Sequence[Place], reach: float) -> list[list[Place]]:
    """Lines that stand under one another no further apart than `reach`, from the top."""
    found: list[list[Place]] = []
    for place in in_rows(places):
        for members in reversed(found):
            near = (p for p in members[-3:] if place.level - p.level < reach)
            if any(p.left - 1 < place.right and place.left < p.right + 1 for p in near):
                members.append(place)
                break
        else:
            found.append([place])
    return found
