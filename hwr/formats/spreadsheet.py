"""CSV as Excel expects it: a row for each line, or for each row of a table."""

import codecs
import csv
import json
from collections.abc import Iterable, Sequence
from itertools import chain
from tempfile import TemporaryFile
from typing import BinaryIO

from hwr.document.blocks import Table, blocks
from hwr.document.page import Line, Page
from hwr.formats.options import ExportOptions
from hwr.support.text import printable

_HEADINGS = ("page", "line", "region", "written by", "confidence", "text")
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`: the headings, and the rows."""
    rows = []
    for block in blocks(page, paragraphs=False):
        if isinstance(block, Table):
            for cells in block.rows:
                lines = [piece.line for cell in cells for piece in cell.pieces]
                rows.append(_row(page, lines, cells[0].type) + [cell.text for cell in cells])
        else:
            rows += [[*_row(page, [line], block.type), text] for line, text, _ in block.pieces]
    filing = {"document": page.filing.document.title, "label": page.filing.page_name}
    filing = filing if options.headings else {}
    return json.dumps([[*filing, *_HEADINGS], *([*filing.values(), *row] for row in rows)]).encode()


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    with TemporaryFile() as spool:
        width, headings = 0, _HEADINGS
        for part in parts:
            headings = (rows := json.loads(part))[0]
            width = max([width, *map(len, rows)])
            spool.write(part + b"\n")
        spool.seek(0)
        further = (f"column {n}" for n in range(2, width - len(headings) + 2))
        body = (row for part in spool for row in json.loads(part)[1:])
        write_rows([*headings, *further], body, stream)


def write_rows(headings: Sequence[str], rows: Iterable[Sequence[str]], stream: BinaryIO) -> None:
    """Short rows are filled up, and no cell is a formula."""
    # Without the byte order mark, Excel takes UTF-8 for the system's old encoding.
    table = csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace"))
    for row in chain([headings], rows):
        cells = (f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell for cell in row)
        table.writerow([*cells, *[""] * (len(headings) - len(row))])


def _row(page: Page, lines: Sequence[Line], kind: str) -> list[str]:
    guesses = [line.transcription.confidence for line in lines if not line.is_by_person]
    authors = dict.fromkeys((x.author and x.author.name) or _kind_of_author(x) for x in lines)
    name = lines[0].id.removeprefix(page.id).lstrip("#-") or lines[0].id
    # A whole percentage is a number whichever decimal sign the computer has.
    confidence = f"{100 * min(guesses):.0f}%" if guesses else ""
    return [printable(page.id), printable(name), kind, ", ".join(authors), confidence]


def _kind_of_author(line: Line) -> str:
    return "a person" if line.is_by_person else "a model"
