"""The text alone: a row for each line, or for each paragraph."""

from hwr.document.blocks import Table, blocks
from hwr.document.page import Page
from hwr.formats.options import ExportOptions


def render(page: Page, options: ExportOptions) -> bytes:
    return _headings(page).encode(errors="replace") * options.headings + _text(page, options)


def _headings(page: Page) -> str:
    """Each page names its document, so that one which is found or copied alone can be cited."""
    document = page.filing.document
    fields = [f"{label}: {value}\n" for label, value in document.described]
    heading = f"\n=== {document.title} | {page.heading} ===\n"
    return heading + "".join(fields) * (page.filing.number == 1) + "\n"


def _text(page: Page, options: ExportOptions) -> bytes:
    if not options.paragraphs:
        return "".join(f"{line.text or ''}\n" for line in page.lines).encode()
    texts = (
        "\n".join("\t".join(cell.text for cell in row) for row in block.rows)
        if isinstance(block, Table)
        else block.text
        for block in blocks(page, paragraphs=True)
    )
    return "".join(f"{text}\n\n" for text in texts).encode()
