"""The edges of a table's columns: its rules, and the gaps that run down its writing."""

from itertools import pairwise

import numpy as np

from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.rules import Rule
from hwr.segmenting.tables.survey import Survey
from hwr.support.arrays import Array

_STEP = LINE_HEIGHT / 4
_NARROWEST = 0.9 * LINE_HEIGHT
_DEEPEST_GUTTER = 0.35
"""Of the lines in the emptier of two columns, the share that may run on into the other."""
_FAINT, SHOWING_THROUGH = 0.55, 0.15
"""Against the table's other rules."""


def column_edges(survey: Survey) -> Array:
    """The places of all edges, with the outer two. An empty column between rules has its own."""
    rules = [rule.place for rule in parting_rules(survey)]
    is_ruled = bool(inner_rules(survey))
    gutters = [
        place
        for start, place, stop in _gutters(survey, is_ruled)
        if not any(start - LINE_HEIGHT < rule < stop + LINE_HEIGHT for rule in rules)
    ]
    outer = [survey.lefts.min() - LINE_HEIGHT / 2, survey.rights.max() + LINE_HEIGHT / 2]
    edges = np.array(sorted([*rules, *gutters]))
    counts = np.bincount(np.searchsorted(edges, survey.anchors), minlength=len(edges) + 1)
    # A few notes beyond the outer rule are in no column.
    least = np.full(len(counts), 1.0)
    least[[0, -1]] = (
        max(3, 0.2 * np.median(counts[counts > 2])) if is_ruled and counts.max() > 2 else 1
    )
    used = np.flatnonzero(counts >= least)
    if not len(used):
        return np.array(outer)
    edges = np.array([-np.inf, *edges, np.inf])[used[0] : used[-1] + 2]
    # What lies far beyond the writing is the edge of the page or of the book.
    if edges[0] < outer[0] - 12 * LINE_HEIGHT:
        edges[0] = outer[0]
    if edges[-1] > outer[1] + 12 * LINE_HEIGHT:
        edges[-1] = outer[1]
    return edges


def parting_rules(survey: Survey) -> list[Rule]:
    """The rules that part columns. A double rule counts once, and the faint one that parts pence
    from pounds not at all, nor do the squares of the paper or the rules on its back."""
    top, bottom = np.quantile(survey.heights, [0.1, 0.9])
    rules: list[Rule] = []
    for rule in survey.rules:
        if min(rule.stop, bottom) - max(rule.start, top) < 0.4 * (bottom - top):
            continue
        if rules and rule.place - rules[-1].place < _NARROWEST:
            rules[-1] = max(rules[-1], rule, key=lambda one: one.strength)
        else:
            rules.append(rule)
    places = np.array([rule.place for rule in rules])
    crossing, near = survey.crossing(places), places[:, None] + LINE_HEIGHT * np.arange(-4, 5)
    beside = survey.crossing(near, 0).max(axis=1, initial=1)
    clear = [r.strength for r, n, of in zip(rules, crossing, beside, strict=True) if n < 0.3 * of]
    if not clear:
        return []
    usual, fullest = np.median(clear), survey.crossing(_places(survey), 0).max()
    widths = np.diff(places, prepend=-np.inf, append=np.inf)
    kept = []
    for index, rule in enumerate(rules):
        is_narrow = widths[index : index + 2].sum() < 6 * LINE_HEIGHT
        is_crossed = crossing[index] > max(0.25 * beside[index], 1)
        is_within = rule.strength < _FAINT * usual and (is_crossed or is_narrow)
        is_own = rule.strength > SHOWING_THROUGH * usual
        if is_own and not is_within and crossing[index] <= max(0.4 * fullest, 1):
            kept.append(rule)
    return kept


def inner_rules(survey: Survey) -> list[Rule]:
    """The parting rules that have writing on both sides."""
    return [
        rule
        for rule in parting_rules(survey)
        if 3 <= (survey.anchors < rule.place).sum() <= len(survey) - 3
    ]


def _places(survey: Survey) -> Array:
    return np.arange(survey.lefts.min(), survey.rights.max() + _STEP, _STEP)


def _gutters(survey: Survey, is_ruled: bool) -> list[tuple[float, float, float]]:
    """The deep valleys in the count of lines over each place: where each starts, its bottom, and
    where it stops. In a ruled table, a gap must be plainer to count."""
    places = _places(survey)
    counts = survey.crossing(places, 0.3 * LINE_HEIGHT)
    depth, least = (0.08, 8) if is_ruled else (_DEEPEST_GUTTER, 2)
    bottoms, peak, low, low_at = [], 0, 0, 0
    for at, count in enumerate(counts.tolist()):
        if min(peak, count) >= least and low <= depth * min(peak, count):
            bottoms.append(low_at)
            peak = 0
        if count >= peak:
            peak = low = count
        elif count <= low:
            low, low_at = count, at
    gutters = []
    for (before, at), (_, after) in pairwise(pairwise([0, *bottoms, len(counts)])):
        full = 0.5 * min(counts[before : at + 1].max(), counts[at:after].max())
        start, stop = np.flatnonzero(counts[:at] >= full)[-1], at + np.argmax(counts[at:] >= full)
        flat = start + np.flatnonzero(counts[start:stop] <= counts[at])
        bottom = max(np.median(flat), at - 3)
        gutters.append((places[start], places[0] + _STEP * bottom, places[stop]))
    return gutters


def columns_of(survey: Survey, edges: Array) -> Array:
    """Each line's column: the one that holds most of it, and the first if it runs over several."""
    starts, stops = np.maximum(survey.lefts[:, None], edges[:-1]), edges[1:]
    held = np.minimum(survey.rights[:, None], stops) - starts
    return np.asarray(np.argmax(held * (1 - 0.15 * (survey.lefts[:, None] < edges[:-1] - 4)), 1))
