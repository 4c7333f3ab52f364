"""The recognised text alone, a row for each line."""

from hwr.document.results import RecognizedPage
from hwr.formats.options import ExportOptions


def render(page: RecognizedPage, options: ExportOptions) -> bytes:
    return "".join(f"{item.transcription.text}\n" for item in page.lines).encode()
