"""Records: one entry of a register a row, for the writers of spreadsheets."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hwr.document.forms import Column
from hwr.document.grids import Grid, grids_of
from hwr.document.page import Page
from hwr.kinds.dates import date_of
from hwr.kinds.dittos import filled_in
from hwr.kinds.guessing import guessed_column
from hwr.kinds.verdicts import Verdict, verdicts
from hwr.support.errors import InputError
from hwr.support.text import printable

SOURCE = ("document", "page", "file")


class Value(NamedTuple):
    text: str
    kind: str = "text"
    """A column's kind, or `share` for a confidence."""
    confidence: float = 1


def with_tables(page: Page) -> Page:
    """Lines that came without a table get one if they plainly make one."""
    from hwr.imaging.loading import load_image
    from hwr.recognition.fitting import upright
    from hwr.segmenting.tables.pages import may_lack_a_table, with_found_tables

    if page.image and may_lack_a_table(page):
        with suppress(InputError):  # The lines alone will do.
            grey = load_image(page.image, page.image_index)
            return with_found_tables(upright(page, grey).scaled_to(grey.shape[::-1]), grey)
    return with_found_tables(page, None)


def record_part(page: Page) -> dict[str, Any]:
    """A page's tables and its other text, as plain data."""
    grids = grids_of(page)
    held = {line.id for grid in grids for line in grid.lines}
    text = [
        (line.text, None if line.is_by_person else line.transcription.confidence)
        for line in page.lines
        if line.text and line.id not in held
    ]
    source = [printable(page.filing.document.title), page.filing.page_name, printable(page.id)]
    return {"source": source, "tables": list(map(_table, grids)), "text": text}


def _table(grid: Grid) -> dict[str, Any]:
    judged, (rows, width) = verdicts(grid), grid.shape
    texts = [[""] * width for _ in range(rows)]
    for (row, column), cell in grid.cells.items():
        texts[row][column] = cell.text
    language = next((line.transcription.language for line in grid.lines), "")
    entries = [row for row in range(rows) if row not in grid.headings]
    columns = [
        column if column.name else guessed_column([texts[r][n] for r in entries], language)
        for n, column in enumerate(grid.columns)
    ]
    nothing = Verdict(None, "")
    return {
        "columns": [(c.name, c.kind, c.first, c.last, c.order, c.language) for c in columns],
        "titles": texts[0] if 0 in grid.headings else [],
        "headings": [" ".join(filter(None, texts[row])) for row in sorted(grid.headings)],
        "rows": [
            (number, [(text, *judged.get((row, n), nothing)) for n, text in enumerate(texts[row])])
            for number, row in enumerate(entries, 1)
            if any(texts[row])
        ],
    }


@dataclass
class _Field:
    """A column of the records, over all pages."""

    titles: Counter[str] = field(default_factory=Counter)
    has_dittos: bool = False
    has_dates: bool = False


class Sheet:
    """The records of some tables. Columns of one name are one, and so are unnamed ones of one
    number. A ditto mark at the top of a page looks back to the page before."""

    def __init__(self) -> None:
        self._tables: list[tuple[list[str], int, str]] = []
        self._fields: dict[str, _Field] = {}

    def add(self, source: list[str], number: int, table: dict[str, Any]) -> None:
        self._tables.append((source, number, json.dumps(table)))
        for index, (key, column) in enumerate(_keyed(table)):
            own = self._fields.setdefault(key, _Field())
            own.titles.update(filter(None, table["titles"][index : index + (not column.name)]))
            own.has_dates |= column.kind == "date"
            texts = (cells[index][0] for _, cells in table["rows"])
            own.has_dittos |= any(filled_in(text, "a b c d e") != text for text in texts)

    @property
    def headings(self) -> list[str]:
        names = []
        for key, own in self._fields.items():
            name = f"{key}: {own.titles.most_common(1)[0][0]}" if own.titles else key
            names += [name, *[f"{key} (filled in)"] * own.has_dittos]
            names += [f"{key} (ISO)"] * own.has_dates
        return [*names, *SOURCE, "table", "row", "confidence", "doubts"]

    def rows(self) -> Iterator[list[Value]]:
        above: dict[tuple[str, str], str] = {}
        for source, number, stored in self._tables:
            table = json.loads(stored)
            columns = _keyed(table)
            for row, cells in table["rows"]:
                values = {}
                for (key, column), (text, confidence, doubt) in zip(columns, cells, strict=True):
                    whole = filled_in(text, above.get((source[0], key), ""))
                    above |= {(source[0], key): whole} if whole else {}
                    found = date_of(whole, column) if column.kind == "date" else None
                    trust = 0 if doubt else 1 if confidence is None else confidence
                    texts = (text, column.kind), (whole, column.kind), (found and found.iso, "text")
                    values[key] = [Value(own or "", kind, trust) for own, kind in texts]
                read = [confidence for _, confidence, _ in cells if confidence is not None]
                doubts = (
                    f"{c[0]} {cell[2]}" for c, cell in zip(columns, cells, strict=True) if cell[2]
                )
                yield [
                    *self._in_order(values),
                    *map(Value, source),
                    *(Value(str(n), "number") for n in (number, row)),
                    share(min(read, default=None)),
                    Value("; ".join(doubts)),
                ]

    def _in_order(self, values: dict[str, list[Value]]) -> Iterator[Value]:
        for key, own in self._fields.items():
            written, whole, iso = values.get(key, [Value("")] * 3)
            yield from [written, *[whole] * own.has_dittos, *[iso] * own.has_dates]


def share(confidence: float | None) -> Value:
    """A whole percentage is a number whichever decimal sign the computer has."""
    return Value("" if confidence is None else f"{100 * confidence:.0f}%", "share")


def _keyed(table: dict[str, Any]) -> Sequence[tuple[str, Column]]:
    columns = [Column(*facts) for facts in table["columns"]]
    names = [column.name for column in columns]
    return [
        (
            column.name if column.name and names.index(column.name) == n else f"column {n + 1}",
            column,
        )
        for n, column in enumerate(columns)
    ]
