"""The recognised text alone, a row for each line."""

from hwr.document.page import Page
from hwr.formats.options import ExportOptions


def render(page: Page, options: ExportOptions) -> bytes:
    return "".join(f"{line.text or ''}\n" for line in page.lines).encode()
