"""What a writer needs to know besides the page."""

from dataclasses import dataclass
from pathlib import Path

PROGRAM = "hwr"


@dataclass(frozen=True)
class ExportOptions:
    folder: Path = Path()
    """Where the output will lie, so that it can refer to its image."""
    paragraphs: bool = False
    """Whether to join lines into paragraphs, and mend broken words."""
    scans: bool = False
    """Whether a Word document shows each page's scan."""
