"""The work of `hwr decode` and `hwr segment` on one page."""

from collections.abc import Sequence
from dataclasses import replace

from hwr.collection.recognizer import Recognizer
from hwr.document.blocks import without_types
from hwr.document.grids import grids_of
from hwr.document.page import Page
from hwr.document.results import as_read, merged
from hwr.drivers.driver import Rendered
from hwr.exporting.writers import Format
from hwr.formats.options import ExportOptions
from hwr.kinds.verdicts import typed_names, with_names
from hwr.language.wordlists import read_word_list
from hwr.recognition.cutting import Cutter
from hwr.support.files import PathLike


def use_form(
    recognizer: Recognizer,
    path: PathLike | None,
    format_: Format,
    pages: Sequence[Page],
    words: PathLike | None,
) -> None:
    """Columns of names also know the names that people typed on `pages`, and the listed `words`."""
    form = None
    if path:
        from hwr.formats.form_file import read_form  # pydantic loads slowly.

        typed = typed_names(grid for page in pages for grid in grids_of(page))
        form = with_names(read_form(path), typed, read_word_list(words) if words else ())
        recognizer.reader.entries = {column.name: column.entries for column in form.columns}.copy
    recognizer.cutter = recognizer.cutter.for_records(form, format_.suffix in (".csv", ".xlsx"))


def decode_page(
    recognizer: Recognizer,
    format_: Format,
    options: ExportOptions,
    nbest: int,
    replace_text: bool,
    without: Sequence[str],
    page: Page,
) -> Rendered:
    cut, author = recognizer.cutter.cut_page(page), recognizer.author
    result = recognizer.reader.read(cut, max(nbest, format_.least_nbest), format_.text_only)
    if result.problems and not result.lines:
        return Rendered(None, {}, result.problems)
    page = as_read(result, author) if format_.is_readout else merged(result, author, replace_text)
    codes = {item.transcription.language for item in result.lines} - {""}
    counts = {"lines": len(result.lines)} | {f"language {code}": 1 for code in codes}
    content = format_.render(without_types(page, without), options, cut)
    return Rendered(content, counts, result.problems, result.warnings)


def segment_page(cutter: Cutter, format_: Format, options: ExportOptions, page: Page) -> Rendered:
    """A page that has lines keeps them, since they may hold someone's text."""
    cut = cutter.cut_page(page)
    if cut.size is None and cut.problems:
        return Rendered(None, {}, cut.problems)
    page = cut.page.scaled_to(cut.size) if cut.size else cut.page
    page = page if page.lines else replace(page, lines=tuple(item.line for item in cut.lines))
    return Rendered(
        format_.render(page, options), {"lines": len(page.lines)}, cut.problems, cut.warnings
    )
