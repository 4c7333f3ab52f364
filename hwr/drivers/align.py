"""The work of `hwr align` on one page."""

import textwrap
from dataclasses import replace

from hwr.aligning.aligner import Aligner
from hwr.document.page import Page
from hwr.document.results import as_read, merged, with_lines
from hwr.drivers.driver import Rendered
from hwr.exporting.writers import Format
from hwr.formats.options import ExportOptions


def align_page(
    aligner: Aligner,
    format_: Format,
    options: ExportOptions,
    keep_doubtful: bool,
    to_folder: bool,
    page: Page,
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
    is_in_place = (
        to_folder
        and page.layout
        and page.layout.parent.resolve() == options.of(page).folder.resolve()
    )
    page = merged(result, None, replace_text=True) if format_.one_image else as_read(result, None)
    if is_in_place and format_.one_image and result.size:
        page = _with_earlier_text(page, result.page.scaled_to(result.size), notes)
    if keep_doubtful:
        page = replace(page, lines=tuple(replace(line, doubtful=False) for line in page.lines))
    return Rendered(
        format_.render(page, options), counts, result.problems, [*result.warnings, *notes]
    )


def _with_earlier_text(aligned: Page, earlier: Page, notes: list[str]) -> Page:
    """A result that replaces its own input keeps typed lines, and those that it has no text for."""
    lines, old = [], {line.id: line for line in earlier.lines}
    for line in aligned.lines:
        before = old.get(line.id, line)
        is_typed = before.is_typed and before.text != line.text
        if is_typed and line.text:
            notes.append(f"{line.id}: keeps the text that a person typed")
        lines.append(before if is_typed or not line.text else line)
    return with_lines(aligned, lines)
