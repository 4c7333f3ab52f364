import re
from dataclasses import replace

import pytest

from hwr.collection.checksum import ends_in_checksum, with_checksum
from hwr.document.page import Author
from hwr.document.spans import Span
from hwr.document.transcription import Transcription, Word
from hwr.editing.text import unread, with_line, written
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.server.patching import patched
from tests.letters import ADA, page_in
from tests.server.office import layout, scan

EDITS = [
    (2, "idem", []),
    (3, "two <words> & more", [Span("struck", 0, 3)]),
    (3, "idem", [Span("unclear", 0, 4)]),
    (0, "", []),
    (1, "idem", []),
    (0, "שלום עולם", []),
    (4, "the last of the model's", []),
]


def timeless(xml):
    return re.sub(rb"\d{4}-\d\d-\d\dT[\d:+]+<|<!--.*", b"", xml)


@pytest.mark.parametrize("format_", ["page", "alto"])
@pytest.mark.parametrize("has_region_text", [False, True])
def test_a_patched_file_is_the_one_that_writing_the_page_gives(tmp_path, format_, has_region_text):
    def render(page):
        return with_checksum(FORMATS[format_].render(page, ExportOptions(tmp_path)))

    (tmp_path / "a.png").write_bytes(scan(1))
    (path := tmp_path / "a.xml").write_bytes(layout("a.png", *["idem"] * 5))
    page, read = (
        page_in(path),
        Transcription("idem", (Word("idem", (0, 0), (9, 9, 40, 30), 0.5),), 0.5),
    )
    lines = (
        replace(unread(x), text="idem", transcription=read, author=Author("read", "m"))
        for x in page.lines
    )
    regions = tuple(
        replace(r, text="\n".join(["idem"] * 5) * has_region_text) for r in page.regions
    )
    path.write_bytes(render(replace(page, lines=tuple(lines), regions=regions)))
    path.write_bytes(xml := render(page := page_in(path)))
    for number, text, marks in EDITS:
        new = with_line(page, written(page.lines[number], text, marks, ADA))
        xml = patched(xml, page, new, page.lines[number].name, render)
        assert xml and ends_in_checksum(xml) and timeless(xml) == timeless(render(new))
        page = new
