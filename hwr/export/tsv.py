"""Rows of `id<TAB>text`, without quoting."""

import re

from hwr.export.options import ExportOptions
from hwr.results import RecognizedPage

_SEPARATOR = re.compile(r"[\t\n\r]")


def render(page: RecognizedPage, options: ExportOptions) -> bytes:
    rows = (
        f"{_SEPARATOR.sub(' ', item.line.id)}\t{_SEPARATOR.sub(' ', item.transcription.text)}\n"
        for item in page.lines
    )
    # A file name that is not UTF-8 keeps its bytes, and so still names its file.
    return "".join(rows).encode(errors="surrogateescape")
