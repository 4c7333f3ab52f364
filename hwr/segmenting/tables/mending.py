"""Baselines as a table shows that they must be: one to a cell and tier, and none on a rule."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

import numpy as np

from hwr.segmenting.classic.tracing import Trace
from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.finding import Table, find_tables, may_hold_a_table
from hwr.segmenting.tables.survey import Survey
from hwr.support.arrays import Array

_OVERRUN = 0.45 * LINE_HEIGHT
"""A baseline that passes a rule by less has taken the rule for a letter."""
_CLEARANCE = 4
_WIDEST_SPACE = 6 * LINE_HEIGHT


def ends_of(traces: Sequence[Trace]) -> Array:
    """float[traces, 2, 2]."""
    return np.reshape([(t.x[0], t.y[0], t.x[-1], t.y[-1]) for t in traces], (-1, 2, 2))


def with_tables(
    traces: list[Trace],
    darkness: Array,
    ink: Array,
    is_marked: Callable[[Array], bool],
    right_to_left: bool,
) -> tuple[list[Trace], list[Table]]:
    """The page's tables, and its baselines mended by them. `is_marked` takes a baseline's ends."""

    def marks(ends: Array) -> Array:
        return np.array([is_marked(own) for own in ends], bool)

    ends = ends_of(traces)
    if not may_hold_a_table(ends, marked := marks(ends)):
        return traces, []
    survey = Survey.of(darkness, ends, right_to_left)
    if right_to_left:
        return traces, [t.mirrored(darkness.shape[1]) for t in find_tables(survey, marked)]
    kept = _off_rules(traces, survey, ink)
    traces, marked = list(kept.values()), marked[list(kept)]
    tables = find_tables(survey.with_lines(ends_of(traces)), marked)
    for table in tables:
        _part(traces, table)
        _join(traces, table)
    used = [n for n, trace in enumerate(traces) if len(trace.x)]
    for tier in (tier for table in tables for cell in table.cells.values() for tier in cell):
        tier[:] = (bisect_left(used, number) for number in tier)
    return [traces[n] for n in used], tables


def _off_rules(traces: Sequence[Trace], survey: Survey, ink: Array) -> dict[int, Trace]:
    """By number, the traces that hold more ink than a rule's, with ends that stop short of one."""
    kept = {}
    places, _, starts, stops, _ = np.reshape(survey.rules, (-1, 5)).T
    for number, trace in enumerate(traces):
        y = trace.y.mean()
        rules = survey.x_at(places[(starts < y) & (y < stops + LINE_HEIGHT)], y)
        rules = rules[(trace.x[0] - _CLEARANCE < rules) & (rules < trace.x[-1] + _CLEARANCE)]
        if len(rules):
            band = trace.band(ink, LINE_HEIGHT // 2, 1).max(axis=0)
            clear = np.abs(trace.x[:, None] - rules).min(axis=1) > _CLEARANCE - 1
            if len(trace.x) < 2 * LINE_HEIGHT and (band[clear] > 0.12).sum() < 2:
                continue
            first = max([trace.x[0], *rules[rules < trace.x[0] + _OVERRUN] + _CLEARANCE])
            last = min([trace.x[-1], *rules[rules > trace.x[-1] - _OVERRUN] - _CLEARANCE])
            if last - first > LINE_HEIGHT / 2:
                trace = trace.part(round(first - trace.x[0]), round(last - trace.x[0]) + 1)
        kept[number] = trace
    return kept


def _part(traces: list[Trace], table: Table) -> None:
    """Cut, in place, each line that also fills an empty cell of a column that is seldom empty."""
    entries = [p for p in table.cells if p[0] not in table.headings and p not in table.spans]
    all_edges = (table.corners[:-1, :, 0] + table.corners[1:, :, 0]) / 2
    is_filled, fills = np.zeros(np.subtract(table.corners.shape[:2], 1), bool), {}
    for row, column in entries:
        enough = np.minimum(0.55 * np.diff(all_edges[row]), 3 * LINE_HEIGHT)
        for number in (n for tier in table.cells[row, column] for n in tier):
            fills[number] = np.diff(all_edges[row].clip(*traces[number].x[[0, -1]])) > enough
            is_filled[row] |= fills[number]
        is_filled[row, column] = True
    is_usual = is_filled.sum(axis=0) > 0.6 * is_filled.any(axis=1).sum()
    for row, column in entries:
        edges = all_edges[row]
        for number in (n for tier in table.cells[row, column] for n in tier):
            others = np.flatnonzero(is_usual & fills.get(number, False)).tolist()
            for other in sorted(others, key=lambda other: -abs(other - column)):
                trace = traces[number]
                cut = round(edges[other + (other < column)] - trace.x[0])
                is_narrow = np.diff(edges)[column] < 4 * LINE_HEIGHT and other > column
                if (is_narrow or (row, other) not in table.cells) and 6 < cut < len(trace.x) - 6:
                    pieces = [trace.part(0, cut - 2), trace.part(cut + 2, len(trace.x))]
                    traces[number], piece = pieces if other > column else pieces[::-1]
                    table.cells.setdefault((row, other), [[]])[0].insert(0, len(traces))
                    traces.append(piece)


def _join(traces: list[Trace], table: Table) -> None:
    """Join, in place, the pieces that stand side by side in a cell. The later ones become empty."""
    for (row, _), cell in table.cells.items():
        for tier in cell if row not in table.headings else ():
            first = tier[0]
            for number in tier[1:]:
                whole, piece = traces[first], traces[number]
                is_level = abs(piece.y[0] - whole.y[-1]) < 0.4 * LINE_HEIGHT
                if is_level and 0 < piece.x[0] - whole.x[-1] < _WIDEST_SPACE:
                    x = np.arange(whole.x[0], piece.x[-1] + 1)
                    traces[first] = Trace(x, np.interp(x, *np.hstack([whole, piece])))
                    traces[number] = piece.part(0, 0)
                    tier.remove(number)
                else:
                    first = number
