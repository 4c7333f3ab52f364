"""The table of output formats."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hwr.document.page import Page
from hwr.formats.options import ExportOptions

if TYPE_CHECKING:
    from hwr.recognition.cutting import CutPage


@dataclass(frozen=True)
class Format:
    suffix: str
    module: str
    """Within `hwr`. It is imported on first use, since XML and PDF libraries load slowly."""
    one_image: bool = False
    """Whether a page must be a single image; `naming.split_by_image` sees to that."""
    joinable: bool = False
    """Whether several pages can share a file."""
    concatenates: bool = False
    """Whether that file is simply one page after another."""
    least_nbest: int = 0
    """How many readings of each line it needs, for the words' alternatives."""
    text_only: bool = False
    """Whether it has no use for words' boxes and confidences."""

    def render(self, page: Page, options: ExportOptions, cut: "CutPage | None" = None) -> bytes:
        """The review page takes its lines' pixels from `cut`, if that is at hand."""
        return self._function("render")(page, options, *[cut] * (self.suffix == ".html"))

    def join(self, rendered: Sequence[bytes]) -> bytes:
        """Return one file of several pages."""
        if not self.concatenates and len(rendered) > 1:
            return self._function("join")(rendered)
        return b"".join(rendered)

    def _function(self, name: str) -> Callable[..., bytes]:
        return getattr(importlib.import_module(f"hwr.{self.module}"), name)


FORMATS = {
    "tsv": Format(".tsv", "formats.tsv", joinable=True, concatenates=True, text_only=True),
    "text": Format(".txt", "formats.plain_text", joinable=True, concatenates=True, text_only=True),
    "json": Format(".jsonl", "formats.json_lines", joinable=True, concatenates=True),
    "page": Format(".xml", "formats.page_xml.writing", one_image=True),
    "alto": Format(".xml", "formats.alto.writing", one_image=True),
    "hocr": Format(".hocr", "formats.hocr", one_image=True),
    "pdf": Format(".pdf", "formats.pdf", one_image=True, joinable=True),
    "html": Format(".html", "reports.review", joinable=True, least_nbest=20),
}
