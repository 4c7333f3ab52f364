"""From a page's survey to its tables."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from hwr.document.forms import Column
from hwr.document.grids import MOST_COLUMNS, MOST_ROWS, Cell, Grid, Position
from hwr.document.markup import Markup
from hwr.document.page import Line, Region
from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.columns import (
    SHOWING_THROUGH,
    column_edges,
    columns_of,
    inner_rules,
    parting_rules,
)
from hwr.segmenting.tables.facing import sides
from hwr.segmenting.tables.rows import find_rows
from hwr.segmenting.tables.survey import Survey
from hwr.segmenting.tables.tiers import Tiers, find_tiers
from hwr.support.arrays import Array

LEAST_LINES = 8
_WIDEST_BREAK = 8 * LINE_HEIGHT
_NARROW = 9 * LINE_HEIGHT


class Table(NamedTuple):
    """In the survey's pixels."""

    corners: Array
    """float[rows + 1, columns + 1, 2]."""
    cells: dict[Position, list[list[int]]]
    """The numbers of each cell's lines, tier by tier."""
    spans: dict[Position, int]
    """How many columns a merged cell covers."""
    headings: frozenset[int]

    @property
    def numbers(self) -> list[int]:
        return [number for cell in self.cells.values() for tier in cell for number in tier]

    def grid(self, markup: Markup, corners: Array, lines: Mapping[int, Line]) -> Grid:
        """`corners` are its own in the page's coordinates, and `lines` are by number."""
        cells = {
            position: Cell(
                tuple(lines[n] for tier in cell for n in tier), 1, self.spans.get(position, 1)
            )
            for position, cell in self.cells.items()
        }
        columns = (Column(),) * (corners.shape[1] - 1)
        return Grid(Region(markup, kind="TableRegion"), corners, cells, columns, self.headings)

    def mirrored(self, width: int) -> "Table":
        return self._replace(corners=self.corners * (-1, 1) + (width - 1, 0))


def may_hold_a_table(ends: Array, is_marked: Array) -> bool:
    """The quick test, which spares a letter the search for rules. `ends` are a `Survey`'s."""
    heights, is_short = ends[:, :, 1].mean(axis=1), np.ptp(ends[:, :, 0], axis=1) < _NARROW
    has_company = (np.abs(heights[is_short, None] - heights) < LINE_HEIGHT / 2).sum(axis=1) > 1
    return bool(is_marked.sum() >= LEAST_LINES or has_company.sum() >= max(5, 0.2 * len(ends)))


def find_tables(survey: Survey, is_marked: Array) -> list[Table]:
    """`is_marked` says for each of the page's lines whether it looks like part of a table."""
    tables = []
    for side in sides(survey):
        for body in _bodies(side, is_marked[side.numbers]):
            edges = column_edges(body)
            body = body.between(edges[0], edges[-1])
            if 2 < len(edges) <= MOST_COLUMNS and len(body) >= LEAST_LINES:
                table = divided(body, printed_edges(body, edges))
                if _is_table(table, body, float(is_marked[body.numbers].mean())):
                    tables.append(table)
    return tables


def printed_edges(survey: Survey, edges: Array) -> Array:
    """Without the gaps that a clerk left within a ruled column, as after each surname, since they
    come and go from page to page. A gap stays if a faint rule or two headings bear it out."""
    rules = parting_rules(survey)
    is_rule = np.isin(edges, [rule.place for rule in rules])
    is_kept = is_rule.copy()
    is_kept[[0, -1]] = True
    if is_kept.all() or not is_rule[1:-1].any():
        return edges
    least, ruled = SHOWING_THROUGH * np.median([r.strength for r in rules]), np.flatnonzero(is_kept)
    faint = np.array([rule.place for rule in survey.rules if rule.strength > least])
    table = divided(survey, edges[ruled])
    for index in np.flatnonzero(~is_kept):
        column = int(np.searchsorted(ruled, index)) - 1
        tiers = table.cells.get((0, column), []) if 0 in table.headings else []
        if heading := survey.only(np.isin(survey.numbers, [n for tier in tiers for n in tier])):
            is_kept[index] = heading.rights.min() < edges[index] < heading.lefts.max()
        else:
            is_kept[index] = not is_rule[ruled[column : column + 2]].all()
        is_kept[index] |= np.abs(faint - edges[index]).min() < LINE_HEIGHT / 2
    return edges[is_kept]


def within_rules(survey: Survey) -> Survey:
    """The lines beside the inner rules, without the titles above them and the totals below."""
    if not (rules := inner_rules(survey)):
        return survey
    places = np.array([rule.place for rule in rules])
    tops, bottoms = (np.array([r[end] for r in rules]) - survey.slope * places for end in (2, 3))
    levels = survey.heights - survey.slope * survey.anchors
    top, bottom = np.quantile(tops, 0.25), np.quantile(bottoms, 0.75)
    inside = (levels > top + 0.2 * LINE_HEIGHT) & (levels < bottom + LINE_HEIGHT)
    # A rule may fade, or be lost in a stain, where the columns go on.
    is_across = np.array([survey.only([n]).crossing(places).any() for n in range(len(survey))])
    for beyond in (levels <= top), (levels >= bottom):
        if beyond.sum() >= 2 * LEAST_LINES and is_across[beyond].mean() < 0.1:
            inside |= beyond
    return survey.only(inside) if inside.any() else survey


def _bodies(survey: Survey, is_marked: Array) -> Iterator[Survey]:
    """The stretches of a page, from its top, that may each be a table."""
    if len(survey) < LEAST_LINES:
        return
    if inner_rules(survey):
        yield within_rules(survey)
        return
    levels = survey.heights - survey.slope * survey.anchors
    if is_marked.sum() < LEAST_LINES:
        is_marked = (np.abs(levels[:, None] - levels) < LINE_HEIGHT / 2).sum(axis=1) > 1
    marked = np.sort(levels[is_marked])
    for run in np.split(marked, np.flatnonzero(np.diff(marked) > _WIDEST_BREAK) + 1):
        if len(run) >= LEAST_LINES:
            yield survey.only(np.abs(levels - levels.clip(run[0], run[-1])) < LINE_HEIGHT / 2)


def _is_table(table: Table, body: Survey, marked: float) -> bool:
    """Prose in columns, or with notes in its margin, has rows and columns too."""
    rows, columns = np.transpose(list(table.cells))
    shared = np.bincount(rows) > 1
    if shared.sum() < 3 or len(shared) > MOST_ROWS:
        return False
    lengths = dict(zip(body.numbers.tolist(), body.lengths, strict=True))
    by_column: dict[int, list[float]] = {}
    for (_, column), cell in table.cells.items():
        by_column.setdefault(column, []).extend(lengths[n] for tier in cell for n in tier)
    full = [own for own in by_column.values() if len(own) >= 3]
    narrow = sum(len(own) for own in full if np.median(own) < _NARROW) / len(body)
    is_ruled = bool(inner_rules(body))
    if marked > 0.5:
        return narrow > 0 or is_ruled or marked > 0.8
    if _are_even(body.lengths):
        return False
    is_regular = (
        len(set(columns)) > 1 and shared.mean() > 0.75 and len(shared) > 3 + 2 * (not is_ruled)
    )
    return is_regular and narrow > (0.25 if is_ruled else 0.4)


def _are_even(lengths: Array) -> bool:
    """Whether the lines are of one length, as where prose fills columns of one width."""
    usual = np.median(lengths)
    return bool(usual > 4 * LINE_HEIGHT and (np.abs(lengths / usual - 1) < 0.12).mean() > 0.75)


def divided(survey: Survey, edges: Array) -> Table:
    """The table that these lines make between these edges."""
    columns = columns_of(survey, edges)
    tiers = find_tiers(survey, edges, columns)
    rows, headings = find_rows(survey, edges, columns, tiers)
    cells: dict[Position, dict[int, list[int]]] = {}
    spans = {}
    for line in np.lexsort((survey.lefts, tiers.of_line)).tolist():
        tier = int(tiers.of_line[line])
        cell = cells.setdefault((int(rows[tier]), int(columns[line])), {})
        cell.setdefault(tier, []).append(int(survey.numbers[line]))
    for line in np.flatnonzero(np.bincount(rows[tiers.of_line])[rows[tiers.of_line]] == 1):
        # A line that is alone in its row, and runs over several columns, has them all.
        held = np.diff(edges.clip(survey.lefts[line], survey.rights[line])) > 0.5 * np.diff(edges)
        if held.sum() > 1:
            row, first = int(rows[tiers.of_line[line]]), int(held.argmax())
            cells[row, first], spans[row, first] = cells.pop((row, columns[line])), int(held.sum())
    ordered = {position: list(cells[position].values()) for position in sorted(cells)}
    return Table(_corners(survey, edges, tiers, rows), ordered, spans, headings)


def _corners(survey: Survey, edges: Array, tiers: Tiers, rows: Array) -> Array:
    firsts = np.flatnonzero(np.diff(rows, prepend=-1))
    below, above = tiers.heights[firsts], tiers.heights[firsts[1:] - 1]
    tops = below - 1.1 * LINE_HEIGHT
    tops[1:] = np.maximum(tops[1:], above + 0.27 * (below[1:] - above))
    y = np.vstack([tops, tiers.heights[-1] + 0.5 * LINE_HEIGHT])
    y = np.maximum.accumulate(y - np.arange(len(y))[:, None]) + np.arange(len(y))[:, None]
    middles = (edges[:-1] + edges[1:]) / 2
    slopes = (y[:, -1:] - y[:, :1]) / max(np.ptp(middles), 1)
    y = np.array([np.interp(edges, middles, row) for row in y])
    y += slopes * (edges - edges.clip(middles[0], middles[-1]))
    corners = np.stack([survey.x_at(edges, y), y], axis=-1)
    return corners.clip(0, np.subtract(survey.darkness.shape[::-1], 1))
