"""Rows of `id<TAB>text`, without quoting."""

import re

from hwr.document.results import RecognizedPage
from hwr.formats.options import ExportOptions

_SEPARATOR = re.compile(r"[\t\n\r]")


def render(page: RecognizedPage, options: ExportOptions) -> bytes:
    rows = (
        f"{_SEPARATOR.sub(' ', item.line.id)}\t{_SEPARATOR.sub(' ', item.transcription.text)}\n"
        for item in page.lines
    )
    # A file name that is not UTF-8 keeps its bytes, and so still names its file.
    return "".join(rows).encode(errors="surrogateescape")
