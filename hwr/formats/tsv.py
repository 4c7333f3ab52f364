"""Rows of `id<TAB>text`, without quoting."""

from hwr.document.page import Page
from hwr.formats.options import ExportOptions
from hwr.support.text import printable


def render(page: Page, options: ExportOptions) -> bytes:
    rows = (f"{printable(x.id)}\t{' '.join((x.text or '').split())}\n" for x in page.lines)
    return "".join(rows).encode(errors="replace")
