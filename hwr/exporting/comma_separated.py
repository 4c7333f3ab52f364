"""CSV: records if any page has a form, and otherwise a row for each line or row of a table."""

import json
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import BinaryIO

from hwr.document.page import Page
from hwr.exporting.records import Sheet, record_part, with_tables
from hwr.formats import spreadsheet
from hwr.formats.options import ExportOptions

_OTHER_TEXT = {"columns": [("other text",)], "titles": []}


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`, in both shapes."""
    page = with_tables(page)
    return json.dumps(record_part(page)).encode() + b"\t" + spreadsheet.render(page, options)


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    with TemporaryFile() as spool:
        has_form = False
        for part in parts:
            tables = json.loads(part.partition(b"\t")[0])["tables"]
            has_form |= any(name for table in tables for name, *_ in table["columns"])
            spool.write(part + b"\n")
        spool.seek(0)
        if not has_form:
            return spreadsheet.assemble(
                (part.partition(b"\t")[2].rstrip() for part in spool), stream
            )
        sheet = Sheet()
        for page in (json.loads(part.partition(b"\t")[0]) for part in spool):
            lines = [(n, [(*line, "")]) for n, line in enumerate(page["text"], 1)]
            for number, table in enumerate(page["tables"] or [_OTHER_TEXT | {"rows": lines}], 1):
                sheet.add(page["source"], number, table)
    rows = ([value.text for value in row] for row in sheet.rows())
    return spreadsheet.write_rows(sheet.headings, rows, stream)
