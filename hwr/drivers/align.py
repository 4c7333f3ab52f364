"""The work of `hwr align` on one page."""

import textwrap
from dataclasses import replace

from hwr.aligning.aligner import Aligner
from hwr.document.page import Page
from hwr.document.results import as_read, merged
from hwr.drivers.driver import Rendered
from hwr.exporting.writers import Format
from hwr.formats.options import ExportOptions


def align_page(
    aligner: Aligner, format_: Format, options: ExportOptions, keep_doubtful: bool, page: Page
) -> Rendered:
    result = aligner.align_page(page)
    if result.problems and not result.lines:
        return Rendered(None, {}, result.problems)
    counts = {
        "lines": sum(bool(item.line.text) for item in result.lines),
        "doubtful": sum(item.line.doubtful for item in result.lines),
        "empty": sum(not item.line.text for item in result.lines),
        "unplaced": sum(len(passage.split()) for passage in result.unplaced),
    }
    notes = [
        f"{page.id}: not found on the page: {textwrap.shorten(p, 70)}" for p in result.unplaced
    ]
    page = merged(result, None, replace_text=True) if format_.one_image else as_read(result, None)
    if keep_doubtful:
        page = replace(page, lines=tuple(replace(line, doubtful=False) for line in page.lines))
    return Rendered(
        format_.render(page, options), counts, result.problems, [*result.warnings, *notes]
    )
