"""What a writer needs to know besides the page."""

from dataclasses import dataclass
from pathlib import Path

PROGRAM = "hwr"


@dataclass(frozen=True)
class ExportOptions:
    model: str = ""
    """The model's name, for the record."""
    folder: Path = Path()
    """Where the output will lie, so that it can refer to its image."""
