"""A Word document, written a page at a time. python-docx would hold all pages in memory."""

import io
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import BinaryIO

from hwr.document.blocks import Paragraph, Piece, Table, blocks
from hwr.document.page import Page
from hwr.document.spans import spans_of
from hwr.document.transcription import DOUBTFUL_WORD
from hwr.formats.options import ExportOptions
from hwr.formats.xml.building import escaped
from hwr.imaging.loading import load_scan
from hwr.support.text import is_right_to_left, printable

_NUMBER, _DIVIDER = "\x01", b"\x02"
_SCAN_PIXELS, _SCAN_ROOM = 1600, (5_700_000, 7_900_000)
"""The room is in Word's units, of which a centimetre has 360,000."""
_OFFICE = "http://schemas.openxmlformats.org"
_RELATION = f"{_OFFICE}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_WORD = f'xmlns:w="{_OFFICE}/wordprocessingml/2006/main"'
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SIDES = ("top", "left", "bottom", "right", "insideH", "insideV")
_BORDERS = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="999999"/>' for side in _SIDES)
_CONTENT_TYPES = f"""<Types xmlns="{_OFFICE}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="jpg" ContentType="image/jpeg"/>
<Override PartName="/word/document.xml" ContentType="{_TYPE}.document.main+xml"/>
<Override PartName="/word/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>"""
_STYLES = f"""<w:styles {_WORD}>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/>
<w:pPr><w:spacing w:after="160"/></w:pPr><w:rPr><w:sz w:val="24"/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>
<w:basedOn w:val="Normal"/><w:qFormat/>
<w:pPr><w:keepNext/><w:spacing w:before="480"/><w:outlineLvl w:val="0"/></w:pPr>
<w:rPr><w:b/><w:sz w:val="30"/></w:rPr></w:style></w:styles>"""
_PICTURE = f"""<w:p><w:r><w:drawing>
<inline xmlns="{_OFFICE}/drawingml/2006/wordprocessingDrawing" xmlns:r="{_RELATION}"
 xmlns:a="{_OFFICE}/drawingml/2006/main" xmlns:p="{_OFFICE}/drawingml/2006/picture">
<extent {{size}}/><docPr id="{_NUMBER}" name="Scan {_NUMBER}"/>
<a:graphic><a:graphicData uri="{_OFFICE}/drawingml/2006/picture"><p:pic>
<p:nvPicPr><p:cNvPr id="0" name="Scan"/><p:cNvPicPr/></p:nvPicPr>
<p:blipFill><a:blip r:embed="scan{_NUMBER}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>
<p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {{size}}/></a:xfrm><a:prstGeom prst="rect"/></p:spPr>
</p:pic></a:graphicData></a:graphic></inline></w:drawing></w:r></w:p>"""


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`: the page's XML, and then its scan."""
    title = _run(printable(PurePath(page.id).name))
    parts = [f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{title}</w:p>']
    jpeg = io.BytesIO()
    if options.scans and len(page.images) == 1:
        scan = load_scan(page.images[0], page.image_index).convert("RGB")
        scan.thumbnail((_SCAN_PIXELS, _SCAN_PIXELS))
        scan.save(jpeg, "JPEG", quality=80)
        scale = min(room / side for room, side in zip(_SCAN_ROOM, scan.size, strict=True))
        size = f'cx="{scan.width * scale:.0f}" cy="{scan.height * scale:.0f}"'
        parts.append(_PICTURE.format(size=size))
    for block in blocks(page, options.paragraphs):
        parts.append(
            _table(block, options) if isinstance(block, Table) else _paragraph(block, options)
        )
    return "".join(parts).encode() + _DIVIDER + jpeg.getvalue()


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    links = [("styles", "styles", "styles.xml")]
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as file, TemporaryFile() as body:
        file.writestr("[Content_Types].xml", _DECLARATION + _CONTENT_TYPES)
        file.writestr("_rels/.rels", _links([("main", "officeDocument", "word/document.xml")]))
        file.writestr("word/styles.xml", _DECLARATION + _STYLES)
        for number, part in enumerate(parts, 1):
            text, _, jpeg = part.partition(_DIVIDER)
            body.write(text.replace(_NUMBER.encode(), b"%d" % number))
            if jpeg:
                file.writestr(f"word/media/{number}.jpg", jpeg, zipfile.ZIP_STORED)
                links.append((f"scan{number}", "image", f"media/{number}.jpg"))
        file.writestr("word/_rels/document.xml.rels", _links(links))
        body.seek(0)
        with file.open("word/document.xml", "w") as document:
            document.write(f"{_DECLARATION}<w:document {_WORD}><w:body>".encode())
            shutil.copyfileobj(body, document)
            document.write(b"</w:body></w:document>")


def _links(links: Iterable[tuple[str, str, str]]) -> str:
    rows = "".join(
        f'<Relationship Id="{id_}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for id_, kind, target in links
    )
    namespace = f"{_OFFICE}/package/2006/relationships"
    return f'{_DECLARATION}<Relationships xmlns="{namespace}">{rows}</Relationships>'


def _table(table: Table, options: ExportOptions) -> str:
    rows = ("".join(f"<w:tc>{_paragraph(c, options)}</w:tc>" for c in row) for row in table.rows)
    grid = "<w:gridCol/>" * len(table.rows[0])
    # Word joins two tables unless a paragraph stands between them.
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="5000" w:type="pct"/><w:tblBorders>{_BORDERS}</w:tblBorders>'
        f"</w:tblPr><w:tblGrid>{grid}</w:tblGrid><w:tr>{'</w:tr><w:tr>'.join(rows)}</w:tr></w:tbl><w:p/>"
    )


def _paragraph(paragraph: Paragraph, options: ExportOptions) -> str:
    runs = ["<w:pPr><w:bidi/></w:pPr>"] if is_right_to_left(paragraph.text) else []
    for piece in paragraph.pieces:
        runs += _runs(piece)
        if piece is not paragraph.pieces[-1] and not piece.runs_on:
            runs.append(_run(" ") if options.paragraphs else "<w:r><w:br/></w:r>")
    return f"<w:p>{''.join(runs)}</w:p>"


def _runs(piece: Piece) -> Iterator[str]:
    line, text = piece.line, piece.line.text or ""
    shaded, struck, at = set[int](), set[int](), 0
    for word in () if line.is_by_person else line.transcription.words:
        if (start := text.find(word.text, at)) >= 0:
            at = start + len(word.text)
            shaded.update(range(start, at) if word.confidence < DOUBTFUL_WORD else ())
    for name, start, stop, values in spans_of(line):
        places = range(start, min(stop, len(text)))
        shaded.update(places if name == "unclear" else ())
        struck.update(places if values.get("strikethrough") == "true" else ())
    letters = enumerate(piece.text, 0 if text.startswith(piece.text[:1]) else 1)
    for style, run in groupby(letters, lambda pair: (pair[0] in shaded, pair[0] in struck)):
        yield _run("".join(letter for _, letter in run), *style)


def _run(text: str, is_shaded: bool = False, is_struck: bool = False) -> str:
    style = "<w:strike/>" * is_struck + '<w:shd w:val="clear" w:fill="FDEEB5"/>' * is_shaded
    style += "<w:rtl/>" * is_right_to_left(text)
    style = style and f"<w:rPr>{style}</w:rPr>"
    return f'<w:r>{style}<w:t xml:space="preserve">{escaped(text)}</w:t></w:r>'
