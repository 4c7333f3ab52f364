"""What a writer needs to know besides the page."""

from dataclasses import dataclass, replace
from pathlib import Path

from hwr.document.page import Page

PROGRAM = "hwr"


@dataclass(frozen=True)
class ExportOptions:
    folder: Path = Path()
    """Where the output will lie, so that it can refer to its image."""
    paragraphs: bool = False
    """Whether to join lines into paragraphs, and mend broken words."""
    scans: bool = False
    """Whether a Word document shows each page's scan."""
    headings: bool = False
    """Whether plain text, CSV, PAGE and ALTO name each document and page."""

    def of(self, page: Page) -> "ExportOptions":
        """With the very folder in which this page's result will lie."""
        return replace(self, folder=self.folder / page.filing.subfolder)
