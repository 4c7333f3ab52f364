"""TEI P5, with a facsimile whose zones the page and line breaks point to."""

import shutil
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import BinaryIO
from urllib.parse import quote

from hwr.document.blocks import Paragraph, Piece, Table, blocks
from hwr.document.page import Page
from hwr.document.shapes import bounds
from hwr.document.spans import spans_of
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.placing import image_path
from hwr.formats.xml.building import escaped
from hwr.support.text import printable
from hwr.support.version import VERSION

# No XML holds these. One stands for the page's id until its number is known.
_PAGE, _DIVIDER = "\x01", "\x02"
_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader>
<fileDesc>
<titleStmt><title>Transcription</title>
<respStmt xml:id="model"><resp>read, and not checked</resp><name>a model</name></respStmt>
<respStmt xml:id="person"><resp>typed or confirmed</resp><name>a person</name></respStmt>
</titleStmt>
<publicationStmt><p>Unpublished.</p></publicationStmt>
<sourceDesc><p>The scans in the facsimile.</p></sourceDesc>
</fileDesc>
<encodingDesc><appInfo>
<application ident="{PROGRAM}" version="{VERSION}"><label>{PROGRAM}</label></application>
</appInfo></encodingDesc>
</teiHeader>
<facsimile>
"""
_ELEMENTS = {"MarginTextZone": "note", "RunningTitleZone": "fw", "NumberingZone": "fw"}
_MARKS = {"unclear": "unclear", "person": "persName", "place": "placeName", "sic": "sic"}


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`."""
    zones = {line.id: f"{_PAGE}_l{n}" for n, line in enumerate(page.lines, 1) if line.polygon}
    size = ' ulx="0" uly="0" lrx="{:.0f}" lry="{:.0f}"'.format(*page.size) if page.size else ""
    rows = [f'<surface xml:id="{_PAGE}"{size}>']
    if page.layout or len(page.images) == 1:
        url = quote(image_path(page, options), errors="surrogateescape")
        url += f"#page={page.image_index + 1}" if page.image_index else ""
        rows += [f'<graphic url="{url}"/>'] if url else []
    for line in (line for line in page.lines if line.polygon):
        box = 'ulx="{}" uly="{}" lrx="{}" lry="{}"'.format(*bounds(line.polygon or ()))
        corners = " ".join(f"{x:.0f},{y:.0f}" for x, y in line.polygon or ())
        points = f' points="{corners}"' if len(line.polygon or ()) > 2 else ""
        rows.append(f'<zone xml:id="{zones[line.id]}" type="line" {box}{points}/>')
    rows.append(f'</surface>\n{_DIVIDER}<div type="page">')
    rows.append(f'<pb n="{escaped(printable(page.id))}" facs="#{_PAGE}"/>')
    for block in blocks(page, options.paragraphs):
        if isinstance(block, Table):
            cells = ("".join(f"<cell>{_text(c, zones)}</cell>" for c in row) for row in block.rows)
            rows += ["<table>", *(f"<row>{row}</row>" for row in cells), "</table>"]
        else:
            element = _ELEMENTS.get(block.type.split(":")[0], "p" if options.paragraphs else "ab")
            kind = escaped("_".join(block.type.split())) if element != "p" else ""
            attribute = f' type="{kind}"' if kind else ""
            rows.append(f"<{element}{attribute}>{_text(block, zones)}</{element}>")
    return "\n".join([*rows, "</div>\n"]).encode()


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    stream.write(_HEAD.encode())
    with TemporaryFile() as text:
        for number, part in enumerate(parts, 1):
            surface, division = part.replace(_PAGE.encode(), b"p%d" % number).split(
                _DIVIDER.encode()
            )
            stream.write(surface)
            text.write(division)
        stream.write(b"</facsimile>\n<text>\n<body>\n")
        text.seek(0)
        shutil.copyfileobj(text, stream)
    stream.write(b"</body>\n</text>\n</TEI>\n")


def _text(paragraph: Paragraph, zones: dict[str, str]) -> str:
    parts, is_in_word = [], False
    for piece in paragraph.pieces:
        line = piece.line
        start = '<lb break="no"' if is_in_word else "\n<lb"
        start += f' facs="#{zones[line.id]}"' if line.id in zones else ""
        sure = min(line.transcription.confidence, 1)
        start += ' resp="#person"' if line.is_by_person else f' resp="#model" cert="{sure:.2f}"'
        parts.append(f"{start}/>{_marked(piece)}")
        is_in_word = piece.runs_on
    return "".join(parts)


def _marked(piece: Piece) -> str:
    """Of marks that overlap, the first is kept."""
    shift = 0 if (piece.line.text or "").startswith(piece.text[:1]) else 1
    parts, done = [], 0
    for name, start, stop, values in sorted(spans_of(piece.line), key=lambda span: span.start):
        start, stop = max(start - shift, 0), max(stop - shift, 0)
        element = "del" if values.get("strikethrough") == "true" else _MARKS.get(name)
        if start >= done and (element or name == "gap"):
            inside = escaped(piece.text[start:stop])
            marked = f"<{element}>{inside}</{element}>" if element else f"<gap/>{inside}"
            parts += [escaped(piece.text[done:start]), marked]
            done = stop
    return "".join(parts) + escaped(piece.text[done:])
