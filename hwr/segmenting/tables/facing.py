"""Facing pages, which are two tables unless the rows run across the gutter."""

import numpy as np

from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.columns import column_edges, columns_of, inner_rules, parting_rules
from hwr.segmenting.tables.survey import Survey
from hwr.support.arrays import Array

_LEAST_LINES = 4
_LEAST_FOLD = 0.15
"""How much darker than the paper the shadow of a fold is, against the ink."""


def sides(survey: Survey) -> list[Survey]:
    """The page whole, or its two halves. A form that is printed twice on a page is two as well."""
    for place, is_fold in _gaps(survey):
        left, right = survey.between(-np.inf, place), survey.between(place, np.inf)
        if min(len(left), len(right)) < _LEAST_LINES:
            continue
        is_repeated = _are_ruled_alike(left, right) or _are_alike(left, right)
        if is_repeated or (is_fold and not _rows_run_across(left, right)):
            return [*sides(left), *sides(right)]
    return [survey]


def _gaps(survey: Survey) -> list[tuple[float, bool]]:
    """Places that no line crosses and where the table might end, the fold first."""
    height, width = survey.darkness.shape
    places = np.arange(np.quantile(survey.rights, 0.05), np.quantile(survey.lefts, 0.97), 2.0)
    free = places[survey.crossing(places) <= 0.01 * len(survey)]
    rules = np.array([rule.place for rule in survey.rules])
    gaps = []
    for run in np.split(free, np.flatnonzero(np.diff(free) > 2) + 1) if len(free) else ():
        shadow = _shadow(survey, run)
        middle = np.clip(width / 2, run[0], run[-1])
        is_spread = width > 1.1 * height and abs(middle / width - 0.5) < 0.04
        own = rules[(run[0] <= rules) & (rules <= run[-1])]
        if shadow.max() > _LEAST_FOLD:
            gaps.append((float(run[shadow.argmax()]), True))
        elif is_spread and np.ptp(run) > 2.5 * LINE_HEIGHT and _is_spread(survey, middle):
            gaps.append((float(own[[0, -1]].mean() if len(own) > 1 else middle), False))
        elif len(own) > 1:
            gaps.append((float(own[[0, -1]].mean()), False))
    return sorted(gaps, key=lambda gap: (not gap[1], abs(gap[0] - width / 2)))


def _is_spread(survey: Survey, middle: float) -> bool:
    """Evenly spaced columns on one wide sheet have no wider gap in its middle than elsewhere."""
    starts = np.sort(survey.lefts)
    reached = np.maximum.accumulate(survey.rights[np.argsort(survey.lefts)])
    gaps = starts[1:] - reached[:-1]
    return (
        bool(parting_rules(survey)) or starts[gaps.argmax() + 1] >= middle >= reached[gaps.argmax()]
    )


def _shadow(survey: Survey, places: Array) -> Array:
    """How much darker than the paper around it a broad band down each place is."""
    y = np.linspace(0.1, 0.9, 25)[:, None] * len(survey.darkness)
    reach = 4 * LINE_HEIGHT
    around = np.arange(places[0] - reach, places[-1] + reach + 1, 2.0)
    x = np.rint(survey.x_at(around, y)).astype(int).clip(0, survey.darkness.shape[1] - 1)
    shade = np.quantile(survey.darkness[y.astype(int), x], 0.3, axis=0)
    # A rule is narrower than five samples.
    broad = np.lib.stride_tricks.sliding_window_view(np.pad(shade, 2, "edge"), 5).min(axis=1)
    return np.asarray(np.interp(places, around, broad) - np.quantile(shade, 0.2))


def _are_ruled_alike(left: Survey, right: Survey) -> bool:
    """Whether the writing starts and stops alike around the same rules, however it is spaced."""
    ours, theirs = (np.array([rule.place for rule in inner_rules(side)]) for side in (left, right))
    if not 0 < len(ours) == len(theirs):
        return False
    starts, stops = np.transpose(
        [
            (own[0] - np.quantile(side.lefts, 0.1), np.quantile(side.rights, 0.9) - own[-1])
            for side, own in ((left, ours), (right, theirs))
        ]
    )
    return bool(
        np.allclose(np.diff(ours), np.diff(theirs), rtol=0.08, atol=LINE_HEIGHT / 4)
        and np.isclose(starts[0], starts[1], rtol=0.1, atol=LINE_HEIGHT)
        and np.isclose(stops[0], stops[1], rtol=0.3, atol=LINE_HEIGHT)
    )


def _are_alike(left: Survey, right: Survey) -> bool:
    """Whether the same columns are filled with lines of the same lengths, at the same distances."""
    ours, theirs = _profile(left), _profile(right)
    if min(len(ours), len(theirs)) < 2:
        return False
    ratios = np.abs(np.log(ours[:, None, 1] / theirs[:, 1]))
    apart, best = theirs[:, 0] - ours[:, None, 0], 0.0
    slack = 1.5 * LINE_HEIGHT + 0.08 * np.ptp(ours[:, 0])
    for shift in apart.ravel():
        fits = (np.abs(apart - shift) < slack) & (ratios < np.log(1.8))
        best = max(best, min(ours[fits.any(axis=1), 2].sum(), theirs[fits.any(axis=0), 2].sum()))
    return best > 0.7


def _profile(survey: Survey) -> Array:
    """For each filled column, where its lines start, their length, and their share of all."""
    columns = columns_of(survey, column_edges(survey))
    own = [columns == column for column in np.unique(columns)]
    own = [chosen for chosen in own if chosen.sum() >= max(2, 0.04 * len(survey))]
    total, lengths = sum(chosen.sum() for chosen in own), survey.lengths + LINE_HEIGHT
    return np.array(
        [(np.median(survey.lefts[c]), np.median(lengths[c]), c.sum() / total) for c in own]
    ).reshape(-1, 3)


def _rows_run_across(left: Survey, right: Survey) -> bool:
    """Whether nearly every line of the emptier page is level with one of the other's."""
    fold = (left.rights.max() + right.lefts.min()) / 2
    levels = [side.heights + side.slope * (fold - side.anchors) for side in (left, right)]
    few, many = sorted(levels, key=lambda own: len(np.unique(own // LINE_HEIGHT)))
    shifts = np.linspace(-0.6, 0.6, 13)[:, None, None] * LINE_HEIGHT
    met = (np.abs(few[:, None] - many + shifts).min(axis=2) < 0.3 * LINE_HEIGHT).mean(axis=1)
    is_prose = any(np.median(side.lengths) > 14 * LINE_HEIGHT for side in (left, right))
    return bool(met.max() > 0.85 and np.ptp(few) > 0.7 * np.ptp(many) and not is_prose)
