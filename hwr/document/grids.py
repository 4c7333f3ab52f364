"""A table as a whole grid: the corners of its cells, and the lines that lie in each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from hwr.document import custom
from hwr.document.forms import Column, stated_columns, with_columns
from hwr.document.markup import Markup, UniqueNames
from hwr.document.page import Line, Page, Region, walk
from hwr.document.results import with_lines
from hwr.document.shapes import Points
from hwr.support.arrays import Array

MOST_ROWS, MOST_COLUMNS = 1_000, 100

Position = tuple[int, int]
"""A row and a column, from 0."""


class Cell(NamedTuple):
    lines: tuple[Line, ...] = ()
    rows: int = 1
    columns: int = 1
    """How many of each it covers."""
    source: Region | None = None
    """As its page had it."""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines if line.text)

    @property
    def text_by_line(self) -> str:
        """With a line break after each line but the last that has text."""
        return "\n".join(line.text or "" for line in self.lines).rstrip("\n")


@dataclass(frozen=True)
class Grid:
    table: Region
    corners: Array = field(repr=False)
    """float[rows + 1, columns + 1, 2] in the page's coordinates, in reading order."""
    cells: Mapping[Position, Cell]
    """A position that is missing is empty, or covered by a merged cell."""
    columns: tuple[Column, ...]
    headings: frozenset[int] = frozenset()
    """The rows that are no entries."""

    @property
    def name(self) -> str:
        return self.table.markup.name

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.corners) - 1, self.corners.shape[1] - 1

    @property
    def lines(self) -> list[Line]:
        return [line for position in sorted(self.cells) for line in self.cells[position].lines]

    def whole(self) -> dict[Position, Cell]:
        """Every cell row by row, the empty ones too. A merged cell never hides another's lines."""
        found, covered, (rows, columns) = {}, set[Position](), self.shape
        for row, column in product(range(rows), range(columns)):
            if (row, column) in covered:
                continue
            cell = self.cells.get((row, column), Cell())
            tall, wide = min(cell.rows, rows - row), min(cell.columns, columns - column)
            others = set(product(range(row, row + tall), range(column, column + wide)))
            others.remove((row, column))
            if any(p in covered or self.cells.get(p, Cell()).lines for p in others):
                tall, wide, others = 1, 1, set()
            found[row, column] = cell._replace(rows=tall, columns=wide)
            covered |= others
        return found

    def outline(self, position: Position, rows: int = 1, columns: int = 1) -> Points:
        (top, left), (bottom, right) = position, np.add(position, (rows, columns))
        corners = self.corners[[top, top, bottom, bottom], [left, right, right, left]]
        return tuple((x, y) for x, y in corners.round().clip(0).tolist())

    def position_at(self, point: Array) -> tuple[Position, bool]:
        """The nearest cell, and whether the point lies inside the table."""
        rows, columns = self.shape
        row = int(np.argmin(np.linalg.norm(self.corners - point, axis=2).min(axis=1)))
        for _ in range(2):
            above = min(row, rows - 1)
            column = _passed(self.corners[above], self.corners[above + 1], point) - 1
            left = int(np.clip(column, 0, columns - 1))
            row = _passed(self.corners[:, left], self.corners[:, left + 1], point) - 1
            is_inside, row = 0 <= row < rows and column == left, int(np.clip(row, 0, rows - 1))
        return (row, left), is_inside

    def with_lines_placed(self, lines: Iterable[Line]) -> "Grid":
        """Each of these lines goes to the cell that it lies in."""
        lines = list(lines)
        names = {line.name for line in lines}
        cells = {
            position: cell._replace(lines=tuple(x for x in cell.lines if x.name not in names))
            for position, cell in self.whole().items()
        }
        owners = {
            (row + down, column + across): (row, column)
            for (row, column), cell in cells.items()
            for down, across in product(range(cell.rows), range(cell.columns))
        }
        for line in lines:
            position = owners[self.position_at(middle_of(line))[0]]
            own = self.in_order([*cells[position].lines, line])
            cells[position] = cells[position]._replace(lines=own)
        return replace(self, cells=cells)

    def in_order(self, lines: Sequence[Line]) -> tuple[Line, ...]:
        """From the top, and along the row where lines stand side by side."""
        if len(lines) < 2:
            return tuple(lines)
        across = (self.corners[:, -1] - self.corners[:, 0]).mean(axis=0)
        down = (self.corners[-1] - self.corners[0]).mean(axis=0)
        axes = np.linalg.pinv(np.array([_unit(across), _unit(down)]))
        shapes = [np.array(x.polygon or x.baseline or [(0, 0)]) @ axes for x in lines]
        levels = [float((middle_of(line) @ axes)[1]) for line in lines]
        near = 0.35 * np.median([np.ptp(shape[:, 1]) for shape in shapes])
        order, keys, level = np.argsort(levels).tolist(), {}, -np.inf
        for index in order:
            level = levels[index] if levels[index] - level > near else level
            keys[index] = level, shapes[index][:, 0].mean()
        return tuple(lines[index] for index in sorted(order, key=keys.__getitem__))


def _unit(vector: Array) -> Array:
    return np.asarray(vector / max(np.hypot(*vector), 1e-9))


def _passed(starts: Array, stops: Array, point: Array) -> int:
    """How many of the edges from starts[i] to stops[i] lie before the point."""

    def side(points: Array) -> Array:
        along, to = stops - starts, points - starts
        return np.asarray(along[:, 0] * to[:, 1] - along[:, 1] * to[:, 0])

    return int((side(point) * side(starts + starts[-1] - starts[0]) > 0).sum())


def middle_of(line: Line) -> Array:
    """Halfway along the line, in the body of its letters."""
    outline = np.array(line.polygon or line.baseline or [(0, 0)], float)
    middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
    if line.baseline:
        middle = (middle + np.add(line.baseline[0], line.baseline[-1]) / 2) / 2
    return np.asarray(middle)


def tables_of(page: Page) -> list[Region]:
    return [region for region in walk(page.regions) if any(part.cell for part in region.regions)]


def grids_of(page: Page) -> list[Grid]:
    """Cells that a file leaves out count as empty, and its rows may be numbered from anywhere."""
    held, tables = dict[str, list[Line]](), tables_of(page)
    for line in page.lines if tables else ():
        held.setdefault(line.region, []).append(line)
    return [_grid(table, held) for table in tables]


def _grid(table: Region, held: Mapping[str, Sequence[Line]]) -> Grid:
    parts = [part for part in table.regions if part.cell]
    rows = {row: n for n, row in enumerate(sorted({part.cell["rowIndex"] for part in parts}))}
    cells: dict[Position, Cell] = {}
    for part in parts:
        row = min(rows[part.cell["rowIndex"]], MOST_ROWS - 1)
        column = min(max(part.cell["columnIndex"], 0), MOST_COLUMNS - 1)
        lines = [line for inner in walk([part]) for line in held.get(inner.markup.name, ())]
        cells[row, column] = Cell(
            (*cells.get((row, column), Cell()).lines, *lines),
            min(max(part.cell.get("rowSpan", 1), 1), MOST_ROWS - row),
            min(max(part.cell.get("colSpan", 1), 1), MOST_COLUMNS - column),
            part,
        )
    shape = np.max([np.add(p, (cell.rows, cell.columns)) for p, cell in cells.items()], axis=0)
    stated = stated_columns(table.markup)
    plain = {row for (row, _), c in cells.items() if not (c.source and c.source.cell.get("header"))}
    return Grid(
        table,
        _corners(cells, *shape.tolist()),
        cells,
        tuple(stated.get(index, Column()) for index in range(shape[1])),
        frozenset({row for row, _ in cells} - plain),
    )


def _corners(cells: Mapping[Position, Cell], rows: int, columns: int) -> Array:
    """Where the cells' outlines meet. A corner that no cell has continues its row and column."""
    outlines = {
        position: _four_corners(cell.source.polygon)
        for position, cell in cells.items()
        if cell.source and cell.source.polygon
    }
    sums, counts = np.zeros((rows + 1, columns + 1, 2)), np.zeros((rows + 1, columns + 1))
    across, down = _directions(outlines)
    starts = np.array(list(outlines), int).reshape(-1, 2)
    extents = np.array([cells[position][1:3] for position in outlines], int).reshape(-1, 2)
    boxes = np.reshape(list(outlines.values()), (-1, 4, 2))
    for lower, later in product((0, 1), repeat=2):
        outwards = (2 * later - 1) * across + (2 * lower - 1) * down
        at = tuple((starts + (lower, later) * extents).T)
        np.add.at(sums, at, boxes[np.arange(len(boxes)), (boxes @ outwards).argmax(axis=1)])
        np.add.at(counts, at, 1)
    known = counts > 0
    corners = sums / np.maximum(counts, 1)[..., None]
    if known.all() or not known.any():
        return corners
    # Each corner is taken as the sum of a shift for its row and one for its column.
    by_row, by_column = np.zeros((rows + 1, 1, 2)), np.zeros((1, columns + 1, 2))
    for _ in range(20):
        by_column = _mean_along(corners - by_row, known, 0)
        by_row = _mean_along(corners - by_column, known, 1)
    return np.where(known[..., None], corners, by_row + by_column)


def _four_corners(outline: Points) -> Array:
    if len(outline) == 4:
        return np.array(outline, float)
    import cv2  # It loads slowly, and hwr's own cells have four corners.

    return np.asarray(cv2.boxPoints(cv2.minAreaRect(np.array(outline, np.float32))), float)


def _mean_along(points: Array, known: Array, axis: int) -> Array:
    counts = known.sum(axis=axis)
    means = (points * known[..., None]).sum(axis=axis)[counts > 0] / counts[counts > 0, None]
    filled = [np.interp(range(len(counts)), np.flatnonzero(counts), part) for part in means.T]
    return np.expand_dims(np.column_stack(filled), axis)


def _directions(outlines: Mapping[Position, Array]) -> tuple[Array, Array]:
    """In which the columns and the rows follow each other, also on a page that is turned."""
    places = np.array([(column, row) for row, column in outlines], float).reshape(-1, 2)
    middles = np.reshape(list(outlines.values()), (-1, 4, 2)).mean(axis=1)
    if len(places) < 2:
        return np.array([1.0, 0]), np.array([0, 1.0])
    steps = np.linalg.lstsq(places - places.mean(axis=0), middles - middles.mean(axis=0))[0]
    across, down = map(_unit, steps)
    across = across if np.ptp(places[:, 0]) else down[::-1] * (1, -1)
    return across, down if np.ptp(places[:, 1]) else across[::-1] * (-1, 1)


def as_region(grid: Grid, taken: Iterable[str] = ()) -> tuple[Region, list[Line]]:
    """The table with all its cells, and its lines in reading order. No cell gets a `taken` name."""
    names, cells, lines = UniqueNames(), [], list[Line]()
    for name in taken:
        names.claim(name)
    whole = grid.whole()
    kept = {p: names.claim(cell.source.markup.name) for p, cell in whole.items() if cell.source}
    for (row, column), cell in whole.items():
        name = kept.get((row, column)) or names.claim(f"{grid.name}_{row}_{column}")
        role = {"rowIndex": row, "columnIndex": column}
        role |= {key: n for key, n in (("rowSpan", cell.rows), ("colSpan", cell.columns)) if n > 1}
        role |= {"header": 1} if row in grid.headings else {}
        source = cell.source or Region(Markup())
        outline = grid.outline((row, column), cell.rows, cell.columns)
        markup = replace(_unordered(source.markup), name=name)
        cells.append(Region(markup, outline, text="" if cell.lines else source.text, cell=role))
        lines += [replace(x, region=name, markup=_unordered(x.markup)) for x in cell.lines]
    table = replace(
        grid.table,
        markup=with_columns(grid.table.markup, grid.columns),
        polygon=grid.outline((0, 0), *grid.shape),
        regions=(*cells, *(part for part in grid.table.regions if not part.cell)),
    )
    return table, lines


def _unordered(markup: Markup) -> Markup:
    """The grid's order counts now, and an index from before would overrule it."""
    stale = custom.named(markup.custom, "readingOrder")
    return markup.with_custom(custom.without(markup.custom, stale)) if stale else markup


def with_grid(page: Page, grid: Grid) -> Page:
    """The grid takes the place of the table of its name, or else follows the page's regions."""
    old = {r.markup.name for r in walk(part for part in grid.table.regions if part.cell)}
    names = {region.markup.name for region in walk(page.regions)}
    table, lines = as_region(grid, names - old)

    def renewed(regions: Sequence[Region]) -> Iterator[Region]:
        for region in regions:
            is_table = region.markup.name == grid.name
            yield table if is_table else replace(region, regions=tuple(renewed(region.regions)))

    regions = tuple(renewed(page.regions)) if grid.name in names else (*page.regions, table)
    own = {line.name for line in lines}
    is_gone = [line.name in own or line.region in old for line in page.lines]
    start = is_gone.index(True) if any(is_gone) else len(is_gone)
    rest = [line for line, gone in zip(page.lines, is_gone, strict=True) if not gone]
    return with_lines(replace(page, regions=regions), [*rest[:start], *lines, *rest[start:]])


def with_lines_in_cells(page: Page) -> Page:
    """A line that lies in a table and is in none of its cells joins the cell that it lies in."""
    for grid in grids_of(page):
        cells = {part.markup.name for table in tables_of(page) for part in walk(table.regions)}
        loose = [line for line in page.lines if line.region not in cells]
        if inside := [line for line in loose if grid.position_at(middle_of(line))[1]]:
            page = with_grid(page, grid.with_lines_placed(inside))
    return page
