"""The routes of forms, and of the cells that are most likely wrong."""

import heapq
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Path, Query

from hwr.document.forms import Column, Kind, Order
from hwr.document.grids import Grid, grids_of
from hwr.document.shapes import bounds
from hwr.formats.form_file import WrittenForm
from hwr.kinds.guessing import guessed_column
from hwr.server import schema
from hwr.server.schema import Body
from hwr.server.table_views import table_views
from hwr.server.workspace import Served
from hwr.support.errors import InputError

router = APIRouter()

_CELLS_AT_ONCE, _MOST_MISFITS = 20, 200
FormName = Annotated[str, Path(pattern=r"^[^\x00-\x1f/\\:*?\"<>|.][^\x00-\x1f/\\:*?\"<>|]{0,80}$")]


class Misfit(Body):
    page: schema.PageSummary
    reason: str


class GuessedColumn(Body):
    """Unlike a form's column, it may lack a name, and a list has no entries yet."""

    name: str
    kind: Kind
    order: Order


class PageForm(Body):
    name: str
    """Of the form that the page uses, if it uses one."""
    part: str
    """The page's id, or the subfolder with its slash, for which that was chosen."""
    forms: dict[str, WrittenForm]
    """All that the folder has."""
    guess: list[GuessedColumn]
    """The columns that the page's first table seems to have."""
    misfits: list[Misfit]
    """The pages that use the same form, and that it does not fit."""


class FormUse(Body):
    part: str
    """A page's id, a subfolder with its slash, or nothing for the whole folder."""
    name: str
    """Of a form, or nothing for none."""
    page: str = ""
    """The id of a page in that part. A narrower choice that held for it is dropped."""


class DoubtfulCell(Body):
    page: schema.PageSummary
    table: str
    number: int
    """Of the table on its page, from 0."""
    shape: tuple[int, int]
    name: str
    """Of its column."""
    box: schema.Box
    cell: schema.Cell


@router.get("/pages/{page_id}/form")
def get_form(workspace: Served, page_id: str) -> PageForm:
    entry, forms = workspace.entry(page_id), workspace.worker.forms
    part, name = forms.use_of(entry) or ("", "")
    grids, stored = grids_of(workspace.store.load(entry)), forms.of(entry)
    misfits = [
        Misfit(page=workspace.summary(other), reason=other.summary.misfit)
        for other in workspace.catalogue.ordered()
        if stored and other.summary.misfit and other.summary.form == stored.stamp
    ]
    return PageForm(
        name=name if stored else "",
        part=part,
        forms={name: own.written for name, own in forms.by_name.items()},
        guess=_guessed(grids[0]) if grids else [],
        misfits=misfits[:_MOST_MISFITS],
    )


def _guessed(grid: Grid) -> list[GuessedColumn]:
    columns, language = [], next((line.transcription.language for line in grid.lines), "")
    for index, stated in enumerate(grid.columns):
        texts = {row: c.text for (row, n), c in sorted(grid.cells.items()) if n == index}
        entries = [text for row, text in texts.items() if row not in grid.headings]
        column: Column = stated if stated.name else guessed_column(entries, language)
        name = stated.name or (texts.get(0, "") if 0 in grid.headings else "")
        columns.append(GuessedColumn(name=name[:40].strip(), kind=column.kind, order=column.order))
    return columns


@router.put("/forms/{name}", status_code=204)
def save_form(workspace: Served, name: FormName, form: WrittenForm) -> None:
    """The pages that use it are fitted again."""
    workspace.worker.forms.save(name, form)
    workspace.worker.reconsider()


@router.put("/form-uses", status_code=204)
def use_form(workspace: Served, use: FormUse) -> None:
    """From now on, this part of the folder uses the form, and so do pages that are added to it."""
    if use.name and use.name not in workspace.worker.forms.by_name:
        raise InputError(f"There is no form named {use.name}.")
    uses = dict(workspace.folder.settings.forms)
    if use.page:
        scan = workspace.entry(use.page).scan
        for part in [part for part in uses if part == use.page or scan.startswith(part)]:
            if part == use.page or (use.part != use.page and len(part) > len(use.part)):
                del uses[part]
    workspace.worker.change_settings(forms=uses | {use.part: use.name})


@router.get("/cells")
def list_doubtful_cells(
    workspace: Served, offset: Annotated[int, Query(ge=0, le=100_000)] = 0
) -> list[DoubtfulCell]:
    """The unchecked cells of all tables, worst first."""
    entries = workspace.catalogue.ordered()
    places = ((own[0], n, *own[1:]) for n, e in enumerate(entries) for own in e.summary.cells)
    found, views = [], dict[int, list[schema.Table]]()
    for _, number, index, row, column in heapq.nsmallest(offset + _CELLS_AT_ONCE, places)[offset:]:
        with suppress(InputError, LookupError):  # The page has changed meanwhile.
            entry = entries[number]
            views[number] = views.get(number) or table_views(workspace.store.load(entry))
            table = views[number][index]
            cell = {(own.row, own.column): own for own in table.cells}[row, column]
            rows, columns = (row, row + cell.rows), (column, column + cell.columns)
            found.append(
                DoubtfulCell(
                    page=workspace.summary(entry),
                    table=table.id,
                    number=index,
                    shape=(len(table.corners) - 1, len(table.names)),
                    name=table.names[column],
                    box=bounds(table.corners[r][c] for r in rows for c in columns),
                    cell=cell,
                )
            )
    return found
