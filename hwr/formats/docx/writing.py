"""The pages, their headings and scans, and the zip that holds them."""

import io
import json
import shutil
import zipfile
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import BinaryIO

from hwr.document.blocks import blocks
from hwr.document.filing import Document, Filing
from hwr.document.page import Page
from hwr.document.turning import turn_of
from hwr.formats.docx.body import NUMBER, BodyWriter, paragraph_of, run
from hwr.formats.docx.styles import OFFICE, STYLES, WORD
from hwr.formats.options import ExportOptions
from hwr.imaging.loading import load_scan

_SCAN_PIXELS, _SCAN_ROOM = 1600, (5_700_000, 7_900_000)
"""The room is in Word's units, of which a centimetre has 360,000."""
_RELATION = f"{OFFICE}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_CONTENT_TYPES = f"""<Types xmlns="{OFFICE}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="jpg" ContentType="image/jpeg"/>
<Override PartName="/word/document.xml" ContentType="{_TYPE}.document.main+xml"/>
<Override PartName="/word/comments.xml" ContentType="{_TYPE}.comments+xml"/>
<Override PartName="/word/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>"""
_PICTURE = f"""<w:p><w:r><w:drawing>
<inline xmlns="{OFFICE}/drawingml/2006/wordprocessingDrawing" xmlns:r="{_RELATION}"
 xmlns:a="{OFFICE}/drawingml/2006/main" xmlns:p="{OFFICE}/drawingml/2006/picture">
<extent {{size}}/><docPr id="{NUMBER}" name="Scan {NUMBER}"/>
<a:graphic><a:graphicData uri="{OFFICE}/drawingml/2006/picture"><p:pic>
<p:nvPicPr><p:cNvPr id="0" name="Scan"/><p:cNvPicPr/></p:nvPicPr>
<p:blipFill><a:blip r:embed="scan{NUMBER}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>
<p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {{size}}/></a:xfrm><a:prstGeom prst="rect"/></p:spPr>
</p:pic></a:graphicData></a:graphic></inline></w:drawing></w:r></w:p>"""


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`: the page's XML, and then its scan."""
    writer, jpeg = BodyWriter(page, options.paragraphs), io.BytesIO()
    parts = [paragraph_of(run(page.heading), "Heading2")]
    if options.scans and len(page.images) == 1:
        scan = load_scan(page.images[0], page.image_index).convert("RGB")
        scan.thumbnail((_SCAN_PIXELS, _SCAN_PIXELS))
        scan = scan.rotate(-turn_of(page), expand=True)
        scan.save(jpeg, "JPEG", quality=80)
        scale = min(room / side for room, side in zip(_SCAN_ROOM, scan.size, strict=True))
        size = f'cx="{scan.width * scale:.0f}" cy="{scan.height * scale:.0f}"'
        parts.append(_PICTURE.format(size=size))
    parts += map(writer.block, blocks(page, options.paragraphs))
    document = page.filing.document
    headings = _introduction(page.filing), _heading(document)
    xml = [document.id, *headings, "".join(parts), "".join(writer.comments)]
    return b"%b\0%b" % (json.dumps(xml).encode(), jpeg.getvalue())


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    links = [(name, name, f"{name}.xml") for name in ("styles", "comments")]
    comments, previous = [], None
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as file, TemporaryFile() as body:
        file.writestr("[Content_Types].xml", _DECLARATION + _CONTENT_TYPES)
        file.writestr("_rels/.rels", _links([("main", "officeDocument", "word/document.xml")]))
        file.writestr("word/styles.xml", _DECLARATION + STYLES)
        for number, part in enumerate(parts, 1):
            xml, _, jpeg = part.partition(b"\0")
            id_, front, heading, text, notes = (
                x.replace(NUMBER, str(number)) for x in json.loads(xml)
            )
            body.write((front * (number == 1) + heading * (id_ != previous) + text).encode())
            comments.append(notes)
            previous = id_
            if jpeg:
                file.writestr(f"word/media/{number}.jpg", jpeg, zipfile.ZIP_STORED)
                links.append((f"scan{number}", "image", f"media/{number}.jpg"))
        file.writestr("word/_rels/document.xml.rels", _links(links))
        notes = f"{_DECLARATION}<w:comments {WORD}>{''.join(comments)}</w:comments>"
        file.writestr("word/comments.xml", notes)
        body.seek(0)
        with file.open("word/document.xml", "w") as document:
            document.write(f"{_DECLARATION}<w:document {WORD}><w:body>".encode())
            shutil.copyfileobj(body, document)
            document.write(b"</w:body></w:document>")


def _introduction(filing: Filing) -> str:
    rows = [paragraph_of(run(text)) for text in filing.about.splitlines() if text.strip()]
    return paragraph_of(run(filing.collection), "Title") + "".join(rows) if rows else ""


def _heading(document: Document) -> str:
    rows = [run(f"{label}: ", ("bold",)) + run(value) for label, value in document.described]
    description = paragraph_of("<w:r><w:br/></w:r>".join(rows), "Description") if rows else ""
    return paragraph_of(run(document.title), "Heading1") + description


def _links(links: Iterable[tuple[str, str, str]]) -> str:
    rows = "".join(
        f'<Relationship Id="{id_}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for id_, kind, target in links
    )
    namespace = f"{OFFICE}/package/2006/relationships"
    return f'{_DECLARATION}<Relationships xmlns="{namespace}">{rows}</Relationships>'
