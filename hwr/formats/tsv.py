"""Rows of `id<TAB>text`, without quoting."""

import re

from hwr.document.page import Page
from hwr.formats.options import ExportOptions

_SEPARATOR = re.compile(r"[\t\n\r]")


def render(page: Page, options: ExportOptions) -> bytes:
    rows = (
        f"{_SEPARATOR.sub(' ', line.id)}\t{_SEPARATOR.sub(' ', line.text or '')}\n"
        for line in page.lines
    )
    # A file name that is not UTF-8 keeps its bytes, and so still names its file.
    return "".join(rows).encode(errors="surrogateescape")
