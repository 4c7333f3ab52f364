"""The recognised text alone, a row for each line."""

from hwr.export.options import ExportOptions
from hwr.results import RecognizedPage


def render(page: RecognizedPage, options: ExportOptions) -> bytes:
    return "".join(f"{item.transcription.text}\n" for item in page.lines).encode()
