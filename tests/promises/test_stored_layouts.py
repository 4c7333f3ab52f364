"""PAGE and ALTO files as a release wrote them, with raw colons in `custom`."""

from pathlib import Path

import pytest

from hwr.collection.inputs import read_collection
from hwr.document.page import Author
from hwr.document.spans import spans_of

STORED = Path(__file__).parents[1] / "stored"
TIME = "2026-01-31T09:30:00+00:00"


@pytest.mark.parametrize("name", ["page", "alto"])
def test_a_layout_keeps_its_authors_types_tags_and_cells(name):
    [page] = read_collection(STORED / f"authorship-v1.{name}.xml", need_images=False).pages
    assert [(line.text, line.author) for line in page.lines] == [
        ("Dear Mr Hale,", Author("edited", "Ada: the elder", TIME)),
        ("il pleut", Author("read", "general")),
        ("kept as it was", Author("confirmed", "Ada", TIME)),
        ("a cell", None),
    ]
    edited, read, confirmed, _ = page.lines
    assert [(span.name, span.start) for span in spans_of(edited)] == [("person", 5)]
    assert edited.markup.tags[0].label == "HeadingLine:title"
    assert (read.transcription.language, read.transcription.confidence) == ("fr", 0.75)
    assert confirmed.doubtful and page.is_done
    text, table = page.regions
    assert text.type == "MainZone:column#1"
    assert table.regions[0].cell == {"rowIndex": 0, "columnIndex": 1, "colSpan": 2}
