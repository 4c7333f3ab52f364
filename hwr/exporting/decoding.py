"""The work of `hwr decode` on one page."""

from hwr.document.page import Author, Page
from hwr.document.results import as_read, merged
from hwr.exporting.batch import Rendered
from hwr.exporting.writers import Format
from hwr.formats.options import ExportOptions
from hwr.recognition.cutting import Cutter
from hwr.recognition.reader import Reader


def decode_page(
    reader: Reader,
    cutter: Cutter,
    format_: Format,
    options: ExportOptions,
    nbest: int,
    replace_text: bool,
    page: Page,
) -> Rendered:
    cut = cutter.cut_page(page)
    result = reader.read(cut, max(nbest, format_.least_nbest), format_.text_only)
    if result.problems and not result.lines:
        return Rendered(None, {}, result.problems)
    author = Author("read", options.model)
    page = merged(result, author, replace_text) if format_.one_image else as_read(result, author)
    codes = {item.transcription.language for item in result.lines} - {""}
    counts = {"lines": len(result.lines)} | {f"language {code}": 1 for code in codes}
    return Rendered(format_.render(page, options, cut), counts, result.problems)
