"""How far each cell of a table can be trusted, and the names that people have typed in it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from hwr.document.forms import Column, Form
from hwr.document.grids import Cell, Grid, Position
from hwr.document.spans import is_unsure
from hwr.kinds.values import misfit, rank_of


class Verdict(NamedTuple):
    confidence: float | None
    """That of its least sure line. None if it is empty, or people wrote it all."""
    doubt: str


def verdicts(grid: Grid) -> dict[Position, Verdict]:
    """For the cells of its entries that have text, and for those that lack their entry's number."""
    found, whole = {}, grid.whole()
    entries = {row for (row, _), cell in whole.items() if cell.text} - grid.headings
    for index, column in enumerate(grid.columns):
        cells = {
            (row, own): cell
            for (row, own), cell in sorted(grid.cells.items())
            if own == index and row not in grid.headings and cell.text
        }
        strays = _out_of_order(cells, column)
        for position, cell in cells.items():
            read = [x.transcription.confidence for x in cell.lines if x.text and not x.is_by_person]
            doubt = _doubt(cell, column, read) or ("is out of order" if position in strays else "")
            found[position] = Verdict(min(read, default=None), doubt)
        for row in entries if column.order == "counting" else ():
            if (own := whole.get((row, index))) and not own.text:
                is_meant = any(line.is_by_person for line in own.lines)
                found[row, index] = Verdict(None, "" if is_meant else "is empty")
    return found


def _doubt(cell: Cell, column: Column, confidences: list[float]) -> str:
    if any(map(is_unsure, cell.lines)):
        return "is marked unclear"
    if column.kind == "list" and not column.entries and 0 in confidences:
        return "is not in the list"
    return misfit(cell.text, column)


def _out_of_order(cells: Mapping[Position, Cell], column: Column) -> set[Position]:
    """Those that do not lie between their neighbours, where these are in order. Registers sort
    names by their initials only."""
    ranks = {p: rank_of(cell.text, column) for p, cell in cells.items()} if column.order else {}
    known = [(p, r[0] if isinstance(r, str) else r) for p, r in ranks.items() if r is not None]
    return {
        position
        for (_, above), (position, own), (_, below) in zip(
            known, known[1:], known[2:], strict=False
        )
        if sorted([above, below]) == [above, below] and sorted([above, own, below])[1] != own
    }


def typed_names(grids: Iterable[Grid]) -> dict[str, list[str]]:
    """By the name of their column, the names that people wrote or confirmed."""
    names: dict[str, list[str]] = {}
    for grid in grids:
        for (row, index), cell in grid.cells.items():
            if (column := grid.columns[index]).kind == "name" and row not in grid.headings:
                typed = (line.text for line in cell.lines if line.is_typed and line.text)
                names.setdefault(column.name, []).extend(typed)
    return names


def with_names(form: Form, typed: Mapping[str, list[str]], listed: Iterable[str] = ()) -> Form:
    """The form, whose columns of names also know those `typed` in them and all those `listed`."""
    listed = tuple(listed)
    columns = (
        replace(c, entries=(*c.entries, *typed.get(c.name, ()), *listed)) if c.kind == "name" else c
        for c in form.columns
    )
    return replace(form, columns=tuple(columns))
