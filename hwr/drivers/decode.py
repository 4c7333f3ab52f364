"""The work of `hwr decode` and `hwr segment` on one page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hwr.document.blocks import without_types
from hwr.document.page import Author, Page
from hwr.document.results import as_read, merged
from hwr.drivers.driver import Rendered
from hwr.exporting.writers import Format
from hwr.formats.options import ExportOptions
from hwr.recognition.cutting import Cutter
from hwr.recognition.reader import Reader


@dataclass(frozen=True)
class Decoding:
    reader: Reader
    cutter: Cutter
    model_name: str
    format: Format
    options: ExportOptions
    nbest: int = 0
    replace_text: bool = False
    without: Sequence[str] = ()

    def __call__(self, page: Page) -> Rendered:
        cut, format_ = self.cutter.cut_page(page), self.format
        result = self.reader.read(cut, max(self.nbest, format_.least_nbest), format_.text_only)
        if result.problems and not result.lines:
            return Rendered(None, {}, result.problems)
        author = Author("read", self.model_name)
        page = (
            as_read(result, author)
            if format_.is_readout
            else merged(result, author, self.replace_text)
        )
        codes = {item.transcription.language for item in result.lines} - {""}
        counts = {"lines": len(result.lines)} | {f"language {code}": 1 for code in codes}
        content = format_.render(without_types(page, self.without), self.options, cut)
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
