"""Tables for a page whose lines are known, as from its XML, with a form or without."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from hwr.document.forms import Form
from hwr.document.grids import Grid, as_region, grids_of, tables_of, with_grid, with_lines_in_cells
from hwr.document.markup import Markup, Tag, UniqueNames
from hwr.document.page import Line, Page, Region, walk
from hwr.document.results import has_own_text, with_lines
from hwr.document.shapes import bounds, rectangle
from hwr.document.turning import quarters_to_level, turning
from hwr.segmenting.learned.network import LINE_HEIGHT, darkness_levels
from hwr.segmenting.learned.regions import MAIN, TABLE
from hwr.segmenting.tables.finding import LEAST_LINES, Table, find_tables, may_hold_a_table
from hwr.segmenting.tables.fitting import fit_form
from hwr.segmenting.tables.survey import Survey
from hwr.support.arrays import Array
from hwr.support.text import is_right_to_left

_MOST_PIXELS, _MOST_LINES = 6_000_000, 3_000


class _View:
    """A page upright and at the survey's scale. Without its pixels, it has no rules."""

    def __init__(self, page: Page, grey: Array | None) -> None:
        placed = [line for line in page.lines if line.polygon or line.baseline][:_MOST_LINES]
        self.quarters, self.grey = quarters_to_level(page), grey
        reach = np.max([bounds(x.polygon or x.baseline or ())[2:] for x in placed] or [(1, 1)], 0)
        size = page.size or reach + 1 if grey is None else grey.shape[::-1]
        upright = Page("", tuple(placed)).mapped(turning(self.quarters, size)).lines
        self.size = np.maximum(size, 1)[:: -1 if self.quarters % 2 else 1]
        ends = np.reshape([_ends(line) for line in upright], (-1, 2, 2))
        run, fall = (ends[:, 1] - ends[:, 0]).T
        level = np.flatnonzero(run > np.abs(fall))
        heights = [
            cv2.contourArea(np.array(upright[n].polygon, np.float32)) / run[n]
            for n in level
            if upright[n].polygon and run[n] >= np.median(run[level])
        ]
        height = max(np.median(heights) if heights else self.size.max() / 50, 4)
        self.scale = min(LINE_HEIGHT / height, np.sqrt(_MOST_PIXELS / self.size.prod()))
        self.lines, self.ends = [placed[n] for n in level], ends[level] * self.scale
        self.is_mirrored = is_right_to_left(" ".join(line.text or "" for line in placed))

    def survey(self) -> Survey:
        size = np.maximum(np.rint(self.size * self.scale), 1).astype(int)
        if self.grey is None:
            return Survey.of(np.zeros(size[::-1], np.float32), self.ends, self.is_mirrored)
        grey = self.grey
        while min(grey.shape) > 2 * size.min():  # Halving is far quicker than any other factor.
            even = grey[: len(grey) & ~1, : grey.shape[1] & ~1]
            grey = cv2.resize(even, None, None, 0.5, 0.5, cv2.INTER_AREA)
        small = cv2.resize(np.rot90(grey, -self.quarters), size.tolist())
        return Survey.of(darkness_levels(small)[small], self.ends, self.is_mirrored)

    def grid(self, table: Table, name: str) -> Grid:
        table = table.mirrored(round(self.size[0] * self.scale)) if self.is_mirrored else table
        points = tuple(map(tuple, table.corners.reshape(-1, 2) / self.scale))
        corners = np.reshape(
            turning(-self.quarters, self.size.tolist())(points), table.corners.shape
        )
        return table.grid(Markup(name, (Tag(TABLE),)), corners, dict(enumerate(self.lines)))


def _ends(line: Line) -> Array:
    if line.baseline and len(line.baseline) > 1:
        return np.array(sorted([line.baseline[0], line.baseline[-1]]))
    left, top, right, bottom = bounds(line.polygon or line.baseline or ())
    return np.array([(x, bottom - 0.3 * (bottom - top)) for x in (left, right)])


def may_lack_a_table(page: Page) -> bool:
    """The quick test, which needs no pixels."""
    if len(page.lines) < LEAST_LINES or tables_of(page):
        return False
    view = _View(page, None)
    return len(view.lines) >= LEAST_LINES and may_hold_a_table(view.ends, _marked(page, view))


def _marked(page: Page, view: _View) -> Array:
    kinds = {r.markup.name: f"{r.kind} {r.type}".lower() for r in walk(page.regions)}
    return np.array(["table" in kinds.get(line.region, "") for line in view.lines], bool)


def with_found_tables(page: Page, grey: Array | None) -> Page:
    """A page that has tables keeps them. `grey` is its image, in whose pixels it must be."""
    if not may_lack_a_table(page):
        return with_lines_in_cells(page)
    view = _View(page, grey)
    return _with_grids(page, _named(view, find_tables(view.survey(), _marked(page, view)), page))


def with_form(page: Page, grey: Array | None, form: Form, keep: bool) -> tuple[Page, str]:
    """The page with the form's tables in place of its own, and why the form does not fit, if so.

    With `keep`, tables that have the form's number of columns only get their names and kinds.
    """
    grids = grids_of(page)
    if keep and (fitting := [grid for grid in grids if grid.shape[1] == len(form.columns)]):
        for grid in fitting:
            page = with_grid(page, replace(grid, columns=form.columns))
        return with_lines_in_cells(page), ""
    view = _View(page, grey)
    if not view.lines:
        return page, "it has no lines"
    tables, objection = fit_form(view.survey(), form)
    fitted = [replace(grid, columns=form.columns) for grid in _named(view, tables, page)]
    return _with_grids(page, fitted), objection


def _named(view: _View, tables: Sequence[Table], page: Page) -> list[Grid]:
    names = UniqueNames()
    for region in walk(page.regions):
        names.claim(region.markup.name)
    return [view.grid(table, names.claim(f"table{n}")) for n, table in enumerate(tables, 1)]


def _with_grids(page: Page, grids: Sequence[Grid]) -> Page:
    """The grids stand where the first of their lines stood. Regions that they empty go, and so do
    the tables from which they take lines, whose other lines become plain text."""
    if not grids:
        return page
    taken = {line.name for grid in grids for line in grid.lines}
    robbed = {line.region for line in page.lines if line.name in taken}
    rest = [line for line in page.lines if line.name not in taken]
    names = [region.markup.name for region in walk(page.regions)]
    made = [as_region(grid, names) for grid in grids]
    waiting = [table for table, _ in made]

    def renewed(regions: Sequence[Region]) -> Iterator[Region]:
        for region in regions:
            parts = {part.markup.name for part in walk([region])}
            own = [n for n, line in enumerate(rest) if line.region in parts]
            if robbed.isdisjoint(parts) or (region.text and has_own_text(page, region)):
                yield region
                continue
            if own and region.regions:
                points = [p for n in own for p in rest[n].polygon or rest[n].baseline or ()]
                outline = rectangle(*bounds(points)) if points else region.polygon
                region = Region(Markup(region.markup.name, (Tag(MAIN),)), outline)
                for n in own:
                    rest[n] = replace(rest[n], region=region.markup.name)
            yield from [region] * bool(own)
            yield from waiting
            waiting.clear()

    regions = (*renewed(page.regions), *waiting)
    order = {region.markup.name: place for place, region in enumerate(walk(regions))}
    lines = [*rest, *(line for _, own in made for line in own)]
    lines.sort(key=lambda line: order.get(line.region, -1))
    return with_lines(replace(page, regions=regions), lines)
