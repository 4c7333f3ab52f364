"""The changes to a table that a request can name. A band is a row or a column, counted from 0."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from hwr.document.grids import MOST_ROWS, Grid, Position
from hwr.document.page import Page
from hwr.editing import tables
from hwr.editing.tables import Axis
from hwr.editing.versions import ConflictError
from hwr.server.forms import Forms, fitted
from hwr.server.operation import Desk, Operation
from hwr.server.revisions import Deed
from hwr.server.schema import Body, LineText, Name, Point
from hwr.support.errors import InputError

Index = Annotated[int, Field(ge=0, le=MOST_ROWS)]
Place = tuple[Index, Index]


class _OnTable(Operation):
    table: Name

    def change(self, grid: Grid, desk: Desk) -> Grid:
        raise NotImplementedError

    def apply(self, page: Page, desk: Desk) -> Page:
        return tables.with_changed_grid(page, self.table, partial(self.change, desk=desk))


class _OnAxis(_OnTable):
    axis: Axis

    def deed(self, desk: Desk) -> Deed:
        return Deed(self.label.format(self.axis), desk.person)


class CellText(Body):
    place: Place
    text: LineText
    """Its line breaks part the cell's lines."""
    was: LineText
    """What the person saw there."""


class WriteCells(_OnTable):
    """It needs no version of the page, since it says what the cells held."""

    op: Literal["write_cells"]
    cells: list[CellText] = Field(max_length=5_000, fail_fast=True)
    shape: Place
    """The numbers of rows and columns that the person saw."""
    are_copies: bool = False
    """Whether the texts are filled in from elsewhere, and so must not be taught."""

    def deed(self, desk: Desk) -> Deed:
        return Deed("Filled in cells" if self.are_copies else "Typed in a cell", desk.person)

    def change(self, grid: Grid, desk: Desk) -> Grid:
        whole = grid.whole()
        for given in self.cells:
            cell = whole.get(given.place)
            if cell is None or grid.shape != self.shape:
                raise ConflictError("The table was changed elsewhere. Look at it, and try again.")
            is_typed = any(line.is_by_person for line in cell.lines)
            seen = ("".join(text.split()) for text in (given.was, given.text))
            if is_typed and "".join(cell.text.split()) not in seen:
                raise ConflictError(f"The cell was changed elsewhere, to “{cell.text}”.")
        texts: list[tuple[Position, str]] = [(cell.place, cell.text) for cell in self.cells]
        return tables.with_texts(grid, texts, desk.author, self.are_copies)


class AddBand(_OnAxis):
    op: Literal["add_band"]
    at: Index
    label = "Added a {}"

    def change(self, grid: Grid, desk: Desk) -> Grid:
        return tables.with_added(grid, self.axis, self.at)


class JoinBands(_OnAxis):
    op: Literal["join_bands"]
    first: Index
    label = "Joined two {}s"

    def change(self, grid: Grid, desk: Desk) -> Grid:
        return tables.with_joined(grid, self.axis, self.first)


class SwapBands(_OnAxis):
    op: Literal["swap_bands"]
    first: Index
    label = "Moved a {}"

    def change(self, grid: Grid, desk: Desk) -> Grid:
        return tables.with_swapped(grid, self.axis, self.first)


class SplitBand(_OnAxis):
    op: Literal["split_band"]
    point: Point
    label = "Split a {}"

    def change(self, grid: Grid, desk: Desk) -> Grid:
        return tables.with_split(grid, self.axis, self.point)


class MoveEdge(_OnAxis):
    op: Literal["move_edge"]
    edge: Index
    point: Point
    label = "Moved the edge of a {}"

    def change(self, grid: Grid, desk: Desk) -> Grid:
        return tables.with_moved_edge(grid, self.axis, self.edge, self.point)


class MoveCell(_OnTable):
    op: Literal["move_cell"]
    source: Place
    target: Place
    label = "Moved what a cell held"

    def change(self, grid: Grid, desk: Desk) -> Grid:
        return tables.with_moved_cell(grid, self.source, self.target)


class MergeCells(_OnTable):
    """With `last` the same as `first`, it parts a merged cell."""

    op: Literal["merge_cells"]
    first: Place
    last: Place
    label = "Merged or parted cells"

    def change(self, grid: Grid, desk: Desk) -> Grid:
        return tables.with_merged_cells(grid, self.first, self.last)


class SetHeading(_OnTable):
    op: Literal["set_heading"]
    row: Index
    is_heading: bool
    label = "Said whether a row is a heading"

    def change(self, grid: Grid, desk: Desk) -> Grid:
        return tables.with_heading(grid, self.row, self.is_heading)


class FitForm(Operation):
    """The page's form takes the place of its tables, however they were mended."""

    op: Literal["fit_form"]
    label = "Fitted the form anew"

    def apply(self, page: Page, desk: Desk) -> Page:
        if not (stored := Forms(desk.store.folder).of(desk.entry)):
            raise InputError("This page has no form yet.")
        return fitted(page, stored, desk.recognizer, keep=False)


TableOperation = (
    WriteCells
    | AddBand
    | JoinBands
    | SwapBands
    | SplitBand
    | MoveEdge
    | MoveCell
    | MergeCells
    | SetHeading
    | FitForm
)
