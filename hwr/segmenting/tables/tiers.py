"""Tiers: the lines that stand level with each other across a table's columns."""

from typing import NamedTuple

import numpy as np

from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.rules import Rule, find_rules
from hwr.segmenting.tables.survey import Survey
from hwr.support.arrays import Array

_SAME_LEVEL = 0.45 * LINE_HEIGHT
_NEIGHBOURS = 7


class Tiers(NamedTuple):
    of_line: Array
    """int[lines], from the top."""
    heights: Array
    """float[tiers, columns]: the y of each tier's baseline in the middle of each column."""
    rules: Array
    """float[rules, columns], likewise for the rules that run across the table."""
    strengths: Array


def find_tiers(survey: Survey, edges: Array, columns: Array) -> Tiers:
    """The fullest column sets the tiers. The others join them one by one, going outwards, so that
    the tiers may bend with the page."""
    middles = (edges[:-1] + edges[1:]) / 2
    rules = _level_rules(survey, edges)
    slopes = _slopes(survey, rules)
    start = int(np.bincount(columns, np.minimum(survey.lengths, 6 * LINE_HEIGHT)).argmax())
    # Each end's y, carried along the slope to the middle of the fullest column.
    runs = np.column_stack([survey.lefts, survey.rights]) - middles[start]
    levels = survey.ends[..., 1] - np.interp(survey.heights, *slopes)[:, None] * runs
    of_line = np.full(len(survey), -1)
    tiers = _grouped(survey, np.flatnonzero(columns == start), levels.mean(axis=1), of_line)
    pitch = np.clip(np.median(np.diff(tiers)) if len(tiers) > 2 else 0, *_PITCHES)
    drifts = {start: (np.zeros(1), np.zeros(1))}
    for end, side in (0, range(start - 1, -1, -1)), (1, range(start + 1, len(middles))):
        drift, facing = drifts[start], dict(enumerate(tiers))
        for line in np.flatnonzero(columns == start):
            # A long line that rises or falls meets its neighbours at its end.
            facing[of_line[line]] = (levels[line, end] + levels[line].mean()) / 2
        for column in side:
            own = np.flatnonzero(columns == column)
            near = (levels[own, 1 - end] + levels[own].mean(axis=1)) / 2
            known = np.array([facing.get(n, level) for n, level in enumerate(tiers)])
            drift = drifts[column] = _drift(near, known, drift, pitch)
            near = near - np.interp(near, *drift)
            for line, level in sorted(zip(own, near, strict=True), key=lambda pair: pair[1]):
                apart = np.abs([facing.get(n, other) - level for n, other in enumerate(tiers)])
                of_line[line] = apart.argmin() if apart.min() < 0.55 * pitch else len(tiers)
                tiers += [level] * int(of_line[line] == len(tiers))
    order = np.argsort(tiers)
    level, across = np.sort(tiers)[:, None], middles - middles[start]
    bends = np.column_stack([np.interp(level[:, 0], *drifts[c]) for c in range(len(middles))])
    ruled = [
        rule.place + rule.slope * (survey.x_at(middles, rule.place) - _half(survey))
        for rule in rules
    ]
    return Tiers(
        np.argsort(order)[of_line],
        level + np.interp(level, *slopes) * across + bends,
        np.reshape(ruled, (-1, len(middles))),
        np.array([rule.strength for rule in rules]),
    )


_PITCHES = LINE_HEIGHT * np.array([0.9, 1.8])


def _half(survey: Survey) -> float:
    return float(survey.darkness.shape[1] / 2)


def _level_rules(survey: Survey, edges: Array) -> list[Rule]:
    """Those that run over most of the table. Their places are at half the page's width."""
    left, right = np.clip(edges[[0, -1]], 0, survey.darkness.shape[1]).astype(int)
    turned = np.ascontiguousarray(survey.darkness[:, left:right].T)
    rules = find_rules(turned, 0.55 * (right - left), survey.slope)
    shift = _half(survey) - (left + right) / 2
    moved = (rule._replace(place=rule.place + rule.slope * shift) for rule in rules)
    return [rule for rule in moved if _is_drawn(survey, rule, np.arange(left, right, 3))]


def _is_drawn(survey: Survey, rule: Rule, x: Array) -> bool:
    """A line of small letters looks like a rule too, but only a rule goes on beside the lines."""
    y = rule.place + rule.slope * (x - _half(survey))
    starts, stops = survey.ends[:, :, 0].T
    below = survey.heights - rule.place - rule.slope * ((starts + stops) / 2 - _half(survey))
    near = (below > -0.3 * LINE_HEIGHT) & (below < 0.7 * LINE_HEIGHT)
    is_bare = ~((starts[near, None] < x) & (x < stops[near, None])).any(axis=0)
    rows = (np.rint(y).astype(int) + np.arange(-4, 5)[:, None]).clip(0, len(survey.darkness) - 1)
    band = survey.darkness[rows, x][:, is_bare]
    ridges = band[2:-2].max(axis=0) - np.maximum(band[0], band[-1])
    return bool(is_bare.sum() > 5 and (ridges > 0.4 * rule.strength).mean() > 0.45)


def _slopes(survey: Survey, rules: list[Rule]) -> tuple[Array, Array]:
    """Heights and the rows' slope at each. Hands rise and fall, so rules are trusted first."""
    if rules:
        return np.array([r.place for r in rules]), np.array([r.slope for r in rules])
    square = -float(survey.lean(np.median(survey.anchors, keepdims=True))[0])
    is_sure = (survey.lengths > 10 * LINE_HEIGHT).sum() > 4
    return np.zeros(1), np.array([survey.slope if is_sure else square])


def _grouped(survey: Survey, lines: Array, levels: Array, of_line: Array) -> list[float]:
    """The levels of one column's tiers. It fills in `of_line`."""
    groups: list[list[int]] = []
    for line in lines[np.argsort(levels[lines])]:
        last = groups[-1] if groups else []
        shared = np.minimum(survey.rights[last], survey.rights[line])
        shared -= np.maximum(survey.lefts[last], survey.lefts[line])
        if last and levels[line] - levels[last].mean() < _SAME_LEVEL and shared.max() < LINE_HEIGHT:
            last.append(line)
        else:
            groups.append([line])
        of_line[line] = len(groups) - 1
    return [float(np.average(levels[g], weights=survey.lengths[g].clip(1))) for g in groups]


def _drift(
    levels: Array, tiers: Array, before: tuple[Array, Array], pitch: float
) -> tuple[Array, Array]:
    """Levels, and how far below its tier a column's line lies at each. It starts from the drift of
    the column `before`."""
    levels = np.sort(levels)
    expected = np.interp(levels, *before)
    apart = (levels - expected)[:, None] - tiers
    errors = apart[np.arange(len(levels)), np.abs(apart).argmin(axis=1)]
    met = np.abs(errors) < 0.5 * pitch
    if met.sum() < 3:
        return before
    nearest = np.argsort(np.abs(levels[:, None] - levels[met]), axis=1)[:, :_NEIGHBOURS]
    return levels, expected + np.median(errors[met][nearest], axis=1)
