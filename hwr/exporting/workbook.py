"""Records as an Excel workbook: a sheet for each form, and one for all other text."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
from typing import Any, BinaryIO

from xlsxwriter import Workbook

from hwr.document.page import Page
from hwr.document.transcription import DOUBTFUL_WORD, VERY_DOUBTFUL_WORD
from hwr.exporting.records import SOURCE, Sheet, Value, record_part, share, with_tables
from hwr.formats.options import ExportOptions

_MOST_ROWS = 1_048_575
_SHADES: tuple[dict[str, str], ...] = ({}, {"bg_color": "#FFF2CC"}, {"bg_color": "#F8CBAD"})
_ROWS_TO_MEASURE, _WIDEST = 200, 60


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`."""
    return json.dumps(record_part(with_tables(page))).encode()


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    sheets, others = dict[tuple[str, ...], Sheet](), []
    for part in map(json.loads, parts):
        for number, table in enumerate(part["tables"], 1):
            names = tuple(name for name, *_ in table["columns"] if name)
            sheets.setdefault(names, Sheet()).add(part["source"], number, table)
            part["text"] += [(text, None) for text in table["headings"] if text]
        others += [(text, confidence, *part["source"]) for text, confidence in part["text"]]
    with Workbook(stream, {"constant_memory": True}) as book:
        writer = _Writer(book)
        for number, names in enumerate(sorted(sheets, key=lambda names: not names), 1):
            title = "Other tables" if number > 1 and not names else f"Records {number}"
            writer.write(title.removesuffix(" 1"), sheets[names].headings, sheets[names].rows())
        if others or not sheets:
            rows = (
                [Value(text, "text", 1 if sure is None else sure), *map(Value, source), share(sure)]
                for text, sure, *source in others
            )
            headings = ["text", *SOURCE, "confidence"]
            writer.write("Other text" if sheets else "Text", headings, rows)


class _Writer:
    def __init__(self, book: Workbook) -> None:
        self._book, self._bold = book, book.add_format({"bold": True, "bottom": 1})
        self._styles = {
            (number_format, level): book.add_format({"num_format": number_format, **shade})
            for number_format in ("@", "0", "0.00", "0%")
            for level, shade in enumerate(_SHADES)
        }

    def write(self, title: str, headings: Sequence[str], rows: Iterable[list[Value]]) -> None:
        """What does not fit on one sheet goes on to another."""
        rows = iter(rows)
        for number in count(1):
            first = list(islice(rows, _ROWS_TO_MEASURE))
            if number > 1 and not first:
                return
            sheet = self._book.add_worksheet(title if number == 1 else f"{title} ({number})")
            for column, heading in enumerate(headings):
                longest = max([len(heading) + 2, *(len(row[column].text) for row in first)])
                sheet.set_column(column, column, min(longest + 2, _WIDEST))
                sheet.write_string(0, column, heading, self._bold)
            last = 0
            for last, row in enumerate(islice(chain(first, rows), _MOST_ROWS), 1):
                for column, value in enumerate(row):
                    self._write_cell(sheet, last, column, value)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, last, len(headings) - 1)
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def _write_cell(self, sheet: Any, row: int, column: int, value: Value) -> None:
        """Text is written as a string, and so is never taken for a formula, a link or a date."""
        text, kind, confidence = value
        level = (confidence < DOUBTFUL_WORD) + (confidence < VERY_DOUBTFUL_WORD)
        if kind == "share" and text:
            sheet.write_number(row, column, int(text[:-1]) / 100, self._styles["0%", level])
        elif kind == "number" and (match := re.fullmatch(r"(0|[1-9]\d{0,8})([.,]\d\d)?", text)):
            style = self._styles["0.00" if match[2] else "0", level]
            sheet.write_number(row, column, float(text.replace(",", ".")), style)
        elif text:
            sheet.write_string(row, column, text, self._styles["@", level])
        elif level:
            sheet.write_blank(row, column, None, self._styles["@", level])
