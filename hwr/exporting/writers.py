"""The table of output formats."""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from hwr.document.blocks import with_region_text
from hwr.document.page import Page
from hwr.formats.options import ExportOptions
from hwr.support.digests import scan_digest
from hwr.support.errors import InputError

if TYPE_CHECKING:
    from hwr.recognition.line_images import CutPage


@dataclass(frozen=True)
class Format:
    suffix: str
    module: str
    """Within `hwr`. It is imported on first use, since XML and PDF libraries load slowly."""
    one_image: bool = False
    """Whether a page must be a single image; `naming.split_by_image` sees to that."""
    joinable: bool = True
    """Whether several pages can share a file."""
    assembler: str = ""
    """The module's function that makes a file of pages. Without one, they follow each other."""
    least_nbest: int = 0
    """How many readings of each line it needs, for the words' alternatives."""
    text_only: bool = False
    """Whether it has no use for words' boxes and confidences."""
    needs_boxes: bool = False
    """Whether it must say where each word of a person's text lies."""
    is_readout: bool = False
    """Whether `hwr decode` gives the model's text in it even where a person's is known."""

    def render(self, page: Page, options: ExportOptions, cut: "CutPage | None" = None) -> bytes:
        """The review page takes its lines' pixels from `cut`, if that is at hand."""
        options = options.of(page)
        if self.suffix == ".html":
            return self._function("render")(page, options, cut)
        if self.suffix != ".xml":  # An exchange zip may hold the scan in another form.
            page = replace(page, scan_digest="")
        elif page.image and page.image.exists():
            page = replace(page, scan_digest=scan_digest(page.image))
        is_plain = not self.one_image and not self.needs_boxes
        page = with_region_text(page) if is_plain else page
        if is_plain and options.paragraphs:
            from hwr.exporting.paragraphs import with_hyphens_judged  # Models load slowly.

            page = with_hyphens_judged(page)
        return self._function("render")(page, options)

    def assemble(self, rendered: Iterable[bytes], stream: BinaryIO) -> None:
        if self.assembler:
            self._function(self.assembler)(rendered, stream)
        for part in () if self.assembler else rendered:
            stream.write(part)
            stream.flush()

    def _function(self, name: str) -> Callable[..., Any]:
        return getattr(importlib.import_module(f"hwr.{self.module}"), name)


FORMATS = {
    "tsv": Format(".tsv", "formats.tsv", text_only=True, is_readout=True),
    "text": Format(".txt", "formats.plain_text", text_only=True, is_readout=True),
    "json": Format(".jsonl", "formats.json_lines", needs_boxes=True, is_readout=True),
    "csv": Format(".csv", "exporting.comma_separated", assembler="assemble"),
    "xlsx": Format(".xlsx", "exporting.workbook", assembler="assemble"),
    "docx": Format(".docx", "formats.docx.writing", assembler="assemble"),
    "tei": Format(".tei.xml", "formats.tei.writing", assembler="assemble"),
    "page": Format(".xml", "formats.page_xml.writing", True, joinable=False),
    "alto": Format(".xml", "formats.alto.writing", True, joinable=False, needs_boxes=True),
    "hocr": Format(".hocr", "formats.hocr", True, joinable=False, needs_boxes=True),
    "pdf": Format(".pdf", "formats.pdf.writing", True, assembler="assemble", needs_boxes=True),
    "html": Format(".html", "reports.review", assembler="assemble", least_nbest=20),
}
PROGRAMS = {
    name: Format(".zip", f"formats.exchange.{name}", True, assembler="assemble")
    for name in ("escriptorium", "transkribus")
}
EDITIONS = ("site", "iiif", "mets")
"""These make a whole folder, each by its module in `hwr.editions`."""

_BY_SUFFIX = {format_.suffix: name for name, format_ in FORMATS.items()}
_BY_SUFFIX |= {".json": "json", ".tei": "tei", ".htm": "html"}
_NOT_WRITTEN = {
    ".xml": "say which XML, with --format page, alto or tei",
    ".zip": "say which program it is for, with `hwr export --for escriptorium` or `transkribus`",
    **dict.fromkeys([".doc", ".odt", ".rtf"], "that format is not written; name it .docx"),
    **dict.fromkeys([".xls", ".ods"], "that format is not written; name it .xlsx"),
}


def implied_format(file: Path | None, default: str) -> str:
    """What an output's name asks for."""
    suffix = (
        ".tei" if file and file.name.lower().endswith(".tei.xml") else file and file.suffix.lower()
    )
    if suffix in _NOT_WRITTEN:
        raise InputError(f"{file}: {_NOT_WRITTEN[suffix]}")
    return default if suffix == ".txt" else _BY_SUFFIX.get(suffix or "", default)
