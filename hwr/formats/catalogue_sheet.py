"""A spreadsheet that describes documents: a header, and a row for each."""

import csv
import io
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from hwr.document.filing import FIELDS, field_name
from hwr.support.errors import InputError
from hwr.support.files import read_bytes, read_text
from hwr.support.text import normalize

KEYS = (
    "document", "folder", "file", "filename", "file name", "first page", "scan", "image", "path",
    "id", "dossier", "fichier", "ordner", "datei", "dokument",
)  # fmt: skip
"""Headings of a column that only says which document a row is about."""

_MOST_BYTES, _MOST_TITLE_ROWS = 16 << 20, 10
_WORKBOOK_SIGNS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


class SheetRow(NamedTuple):
    number: int
    keys: list[str]
    fields: dict[str, str]
    """With the title. An empty cell gives no field."""


def read_sheet(path: Path, name: str) -> list[SheetRow]:
    """Read CSV, tab-separated text, or the first sheet of an Excel or OpenDocument workbook."""
    content = read_bytes(path, _MOST_BYTES)
    is_workbook = content.startswith(_WORKBOOK_SIGNS)
    tables = [_workbook(content, name)] if is_workbook else _delimited(path, name)
    headers = [
        (sum(map(_is_known, row)), -place, table)
        for table in tables
        for place, row in enumerate(table[:_MOST_TITLE_ROWS])
    ]
    known, place, table = max(headers, key=lambda header: header[:2], default=(0, 0, []))
    if not known:
        raise InputError(
            f"{name}: has no header; name the columns, as document, title, {', '.join(FIELDS)}"
        )
    headings, rows = list(map(field_name, table[-place])), []
    if twice := next((h for h in headings if h and headings.count(h) > 1), None):
        raise InputError(f"{name}: has two columns for {twice}; rename or remove one")
    for number, cells in enumerate(table[1 - place :], 2 - place):
        if any(cells[len(headings) :]):
            raise InputError(f"{name}: row {number} has more cells than the header has names")
        pairs = [pair for pair in zip(headings, cells, strict=False) if all(pair)]
        keys = [value for heading, value in pairs if heading.casefold() in KEYS]
        fields = {heading: value for heading, value in pairs if heading.casefold() not in KEYS}
        rows += [SheetRow(number, keys, fields)] if fields and cells != table[-place] else []
    return rows


def _is_known(heading: str) -> bool:
    return field_name(heading) in ("title", *FIELDS) or heading.casefold() in KEYS


def _delimited(path: Path, name: str) -> list[list[list[str]]]:
    """The table as each delimiter would have it."""
    text = read_text(path, _MOST_BYTES)
    try:
        readers = (
            csv.reader(io.StringIO(text), delimiter=d, skipinitialspace=True) for d in ",;\t|"
        )
        return [[list(map(normalize, row)) for row in reader] for reader in readers]
    except csv.Error as error:
        raise InputError(f"{name}: is damaged ({error})") from error


def _workbook(content: bytes, name: str) -> list[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0)
        return [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    except CalamineError as error:
        raise InputError(f"{name}: is no workbook that can be read; save it as CSV") from error


def _cell(value: object) -> str:
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    return normalize(str(int(value) if isinstance(value, float) and value.is_integer() else value))
