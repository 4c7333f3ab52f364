"""Changes to a table's rows, columns and cells. A line that changes its column is read again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from hwr.document.forms import Column
from hwr.document.grids import (
    MOST_COLUMNS,
    MOST_ROWS,
    Cell,
    Grid,
    Position,
    grids_of,
    middle_of,
    with_grid,
)
from hwr.document.page import Author, Line, Page
from hwr.document.spans import SUPPLIED, Span, is_supplied, spans_of, with_spans
from hwr.editing.geometry import Point
from hwr.editing.layout import new_line
from hwr.editing.text import unread, written
from hwr.editing.versions import ConflictError
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.text import normalize

Axis = Literal["row", "column"]

_SLIVER = 0.15
"""The share of its neighbour that a new row or column takes."""


def with_changed_grid(page: Page, name: str, change: Callable[[Grid], Grid]) -> Page:
    if (old := next((grid for grid in grids_of(page) if grid.name == name), None)) is None:
        raise ConflictError("That table is no longer on the page.")
    new = change(old)
    if new.shape[0] > MOST_ROWS or new.shape[1] > MOST_COLUMNS:
        raise InputError(f"A table has at most {MOST_ROWS:,} rows and {MOST_COLUMNS} columns.")
    return replace(with_columns_read_anew(page, with_grid(page, new)), is_mended=True)


def with_columns_read_anew(old: Page, new: Page) -> Page:
    """A model's text goes from each line whose column's kind has changed, unless it is tagged."""
    before, after = _kinds(old), _kinds(new)
    stale = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    lines = (
        unread(x) if x.name in stale and not x.is_by_person and not spans_of(x) else x
        for x in new.lines
    )
    return replace(new, lines=tuple(lines))


def _kinds(page: Page) -> dict[str, Column]:
    return {
        line.name: replace(grid.columns[column], name="")
        for grid in grids_of(page)
        for (row, column), cell in grid.cells.items()
        if row not in grid.headings and grid.columns[column].kind != "text"
        for line in cell.lines
    }


def _edges(grid: Grid, axis: Axis) -> Array:
    """A copy of the corners, float[edges along the axis, corners on each, 2]."""
    return np.array(grid.corners if axis == "row" else grid.corners.swapaxes(0, 1))


def _check(grid: Grid, axis: Axis, *indices: int) -> None:
    if not all(0 <= index < grid.shape[axis == "column"] for index in indices):
        raise InputError(f"There is no {axis} there.")


def _renumbered(grid: Grid, axis: Axis, edges: Array, places: Sequence[int]) -> Grid:
    """Row or column n becomes places[n]. Cells that meet are joined, and a new place is empty."""
    side, cells = int(axis == "column"), dict[Position, Cell]()
    for position, cell in grid.whole().items():
        own = places[position[side] : position[side] + (cell.rows, cell.columns)[side]]
        extent = max(own[-1] - own[0] + 1, 1)
        cell = cell._replace(columns=extent) if side else cell._replace(rows=extent)
        moved = (position[0], own[0]) if side else (own[0], position[1])
        if other := cells.get(moved):
            cell = other._replace(lines=grid.in_order([*other.lines, *cell.lines]))
        cells[moved] = cell
    if not side:
        entries = {places[row] for row in range(len(places)) if row not in grid.headings}
        return replace(grid, corners=edges, cells=cells, headings=frozenset(places) - entries)
    named = {
        places[n]: column for n, column in reversed(list(enumerate(grid.columns))) if column.name
    }
    columns = tuple(named.get(n, Column()) for n in range(len(edges) - 1))
    return replace(grid, corners=edges.swapaxes(0, 1), cells=cells, columns=columns)


def with_added(grid: Grid, axis: Axis, at: int) -> Grid:
    """An empty row or column that gets the number `at`. At the table's end, the table grows."""
    edges, count = _edges(grid, axis), grid.shape[axis == "column"]
    _check(grid, axis, at - (at == count))
    if at in (0, count):
        step = np.median(np.diff(edges, axis=0), axis=0)
        edges = np.insert(edges, at + bool(at), edges[at] + (step if at else -step), axis=0)
    else:
        edges = np.insert(edges, at, edges[at] + _SLIVER * (edges[at - 1] - edges[at]), axis=0)
    return _renumbered(grid, axis, edges, [n + (n >= at) for n in range(count)])


def with_joined(grid: Grid, axis: Axis, first: int) -> Grid:
    """It and the next become one. That is also how an empty one is removed."""
    _check(grid, axis, first, first + 1)
    edges = np.delete(_edges(grid, axis), first + 1, axis=0)
    return _renumbered(grid, axis, edges, [n - (n > first) for n in range(len(edges))])


def with_swapped(grid: Grid, axis: Axis, first: int) -> Grid:
    """It and the next exchange what they hold. The columns' names stay where they are."""
    _check(grid, axis, first, first + 1)
    places = list(range(grid.shape[axis == "column"]))
    places[first], places[first + 1] = first + 1, first
    return replace(_renumbered(grid, axis, _edges(grid, axis), places), columns=grid.columns)


def with_split(grid: Grid, axis: Axis, point: Point) -> Grid:
    """A new edge runs through the point, and each line goes to its side of that."""
    position, is_inside = grid.position_at(np.array(point, float))
    if not is_inside:
        raise InputError("Click inside the table.")
    edges, index = _edges(grid, axis), position[axis == "column"]
    share = np.clip(_share(edges[index], edges[index + 1], point), 0.02, 0.98)
    edges = np.insert(edges, index + 1, edges[index] + share * (edges[index + 1] - edges[index]), 0)
    new = _renumbered(grid, axis, edges, [n + (n > index) for n in range(len(edges) - 2)])
    return _divided_anew(new, axis, index)


def with_moved_edge(grid: Grid, axis: Axis, edge: int, point: Point) -> Grid:
    """The edge before row or column `edge` goes to the point, but not past its neighbours."""
    edges = _edges(grid, axis)
    _check(grid, axis, edge - (edge == len(edges) - 1))
    inner = edge - 1 if edge else 1
    if 0 < edge < len(edges) - 1 and _share(edges[edge], edges[edge + 1], point) > 0:
        inner = edge + 1
    share = min(_share(edges[edge], edges[inner], point), 0.95)
    edges[edge] += share * (edges[inner] - edges[edge])
    new = replace(grid, corners=edges if axis == "row" else edges.swapaxes(0, 1))
    return _divided_anew(new, axis, edge - 1) if 0 < edge < len(edges) - 1 else new


def _share(start: Array, stop: Array, point: Point | Array) -> float:
    """How far the point is on the way from one edge to another, where these pass it."""
    middles = (start[:-1] + start[1:]) / 2
    at = int(np.linalg.norm(middles - point, axis=1).argmin())
    along = start[at + 1] - start[at]
    normal = np.array([-along[1], along[0]])
    width = ((stop[at] + stop[at + 1]) / 2 - middles[at]) @ normal
    return float((np.asarray(point) - middles[at]) @ normal / width) if width else 0.0


def _divided_anew(grid: Grid, axis: Axis, first: int) -> Grid:
    """The lines of two neighbouring rows or columns go to their side of the edge between them."""
    side, edges, cells = int(axis == "column"), _edges(grid, axis), grid.whole()
    for position in [position for position in cells if position[side] == first]:
        other = (position[0] + 1 - side, position[1] + side)
        if other in cells:
            lines = grid.in_order([*cells[position].lines, *cells[other].lines])
            later = [_share(edges[first + 1], edges[first + 2], middle_of(x)) > 0 for x in lines]
            for own, wanted in (position, False), (other, True):
                kept = (x for x, is_later in zip(lines, later, strict=True) if is_later == wanted)
                cells[own] = cells[own]._replace(lines=tuple(kept))
    return replace(grid, cells=cells)


def _cell(grid: Grid, position: Position) -> Cell:
    if (cell := grid.whole().get(position)) is None:
        raise InputError("There is no cell there.")
    return cell


def with_moved_cell(grid: Grid, source: Position, target: Position) -> Grid:
    """What one cell holds joins what another holds."""
    moved, other = _cell(grid, source), _cell(grid, target)
    joined = other._replace(lines=grid.in_order([*other.lines, *moved.lines * (source != target)]))
    return replace(grid, cells={**grid.cells, source: moved._replace(lines=()), target: joined})


def with_merged_cells(grid: Grid, first: Position, last: Position) -> Grid:
    """The cells from one corner to the other become one. A merged cell alone is parted again."""
    cell, cells = _cell(grid, first), grid.whole()
    _check(grid, "row", last[0], last[0] - first[0])
    _check(grid, "column", last[1], last[1] - first[1])
    inside = [p for p in cells if first[0] <= p[0] <= last[0] and first[1] <= p[1] <= last[1]]
    lines = tuple(line for position in inside for line in cells.pop(position).lines)
    rows, columns = (np.subtract(last, first) + 1).tolist()
    new = replace(grid, cells={**cells, first: Cell(lines, rows, columns, cell.source)})
    return new.with_lines_placed(lines) if first == last else new


def with_heading(grid: Grid, row: int, is_heading: bool) -> Grid:
    _check(grid, "row", row)
    return replace(grid, headings=grid.headings | {row} if is_heading else grid.headings - {row})


def with_texts(
    grid: Grid, texts: Sequence[tuple[Position, str]], author: Author, are_copies: bool
) -> Grid:
    """Each row of a text goes to a line of its cell, and an empty cell gets a line.

    Copies, as from filling down, are not what the ink says. They are marked as supplied.
    """
    cells = grid.whole()
    for position, text in texts:
        if position not in cells:
            raise InputError("There is no cell there.")
        cell = cells[position]
        lines = cell.lines or (_line_in(grid, position),) * bool(normalize(text))
        rows = text.split("\n") + [""] * len(lines)
        rows[len(lines) - 1 :] = [" ".join(rows[len(lines) - 1 :])]
        lacks_ink = are_copies or not cell.lines
        typed = (_typed(x, row, author, lacks_ink) for x, row in zip(lines, rows, strict=False))
        cells[position] = cell._replace(lines=tuple(typed))
    return replace(grid, cells=cells)


def _typed(line: Line, text: str, author: Author, lacks_ink: bool) -> Line:
    is_same = normalize(text) == (line.text or "")
    if is_same and line.is_typed:
        return line
    lacks_ink = (lacks_ink and not is_same) or is_supplied(line)
    line = written(line, text, [], author._replace(act="confirmed" if is_same else "edited"))
    if not lacks_ink:
        return line
    spans = [span for span in spans_of(line) if span.name != SUPPLIED]
    return with_spans(line, [*spans, Span(SUPPLIED, 0, len(line.text or ""))])


def _line_in(grid: Grid, position: Position) -> Line:
    outline = grid.outline(position)
    top, bottom = np.array(outline[:2]), np.array(outline[:1:-1])
    baseline = tuple((x, y) for x, y in (top + 0.75 * (bottom - top)).round().tolist())
    return replace(new_line(), polygon=outline, baseline=baseline)
