"""One document is a `TEI`, and several are a `teiCorpus`."""

import json
import shutil
from collections.abc import Iterable, Iterator
from itertools import groupby
from tempfile import TemporaryFile
from typing import Any, BinaryIO
from urllib.parse import quote

from hwr.document.filing import Document
from hwr.document.names import Name
from hwr.document.page import Page
from hwr.document.shapes import bounds
from hwr.formats.options import ExportOptions
from hwr.formats.placing import image_path
from hwr.formats.tei.body import BodyWriter
from hwr.formats.tei.header import header, names_in_fields
from hwr.formats.xml.building import escaped

_PAGE = "\ue000page\ue001"
"""Stands for the page's id in attributes, until its number is known."""
_START = '<?xml version="1.0" encoding="UTF-8"?>\n<{} xmlns="http://www.tei-c.org/ns/1.0">\n'


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for `assemble`."""
    zones = {line.id: f"{_PAGE}_l{n}" for n, line in enumerate(page.lines, 1) if line.polygon}
    writer, filing = BodyWriter(page, zones), page.filing
    start = f'<div type="page">\n<pb n="{escaped(filing.page_name)}" facs="#{_PAGE}"/>'
    part = {
        "surface": "\n".join(_surface(page, zones, options)),
        "body": "\n".join([start, *writer.rows(options.paragraphs), "</div>\n"]),
        "collection": [filing.collection, filing.about],
        "document": [filing.document.id, filing.document.title, dict(filing.document.fields)],
        "names": list(map(vars, [*writer.names.values(), *names_in_fields(filing)])),
    }
    return json.dumps(part).encode()


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    """The outermost header lists the names that the text uses, so it is made last."""
    names: dict[str, Name] = {}
    documents: list[tuple[Document, int]] = []
    with TemporaryFile() as spool:
        pages, title, about = enumerate(map(json.loads, parts), 1), "", ""
        for stated, run in groupby(pages, lambda pair: pair[1]["document"]):
            start = spool.tell()
            title, about = _spool_document(run, spool, names)
            documents.append((Document(*stated), spool.tell() - start))
        is_one, root = len(documents) == 1, "TEI" if len(documents) == 1 else "teiCorpus"
        outermost = documents[0][0] if is_one else Document(title=title)
        head = header(outermost, names.values(), True, about)
        stream.write(f"{_START.format(root)}{head}\n".encode())
        spool.seek(0)
        for document, size in documents:
            own = f'<TEI n="{document.id}">\n{header(document, names.values(), False)}\n'
            stream.write(own.encode() * (not is_one))
            stream.write(spool.read(size) + b"</TEI>\n" * (not is_one))
        stream.write(f"</{root}>\n".encode())


def _spool_document(
    pages: Iterable[tuple[int, dict[str, Any]]], spool: BinaryIO, names: dict[str, Name]
) -> list[str]:
    """Write its facsimile and text, note its names, and return the collection's title and
    introduction."""
    spool.write(b"<facsimile>\n")
    with TemporaryFile() as text:
        for number, part in pages:
            spool.write(part["surface"].replace(_PAGE, f"p{number}").encode())
            text.write(part["body"].replace(f'facs="#{_PAGE}', f'facs="#p{number}').encode())
            names |= {name["id"]: Name(**name) for name in part["names"]}
        spool.write(b"</facsimile>\n<text>\n<body>\n")
        text.seek(0)
        shutil.copyfileobj(text, spool)
    spool.write(b"</body>\n</text>\n")
    return list(part["collection"])


def _surface(page: Page, zones: dict[str, str], options: ExportOptions) -> Iterator[str]:
    size = ' ulx="0" uly="0" lrx="{:.0f}" lry="{:.0f}"'.format(*page.size) if page.size else ""
    yield f'<surface xml:id="{_PAGE}"{size}>'
    if page.layout or len(page.images) == 1:
        url = quote(image_path(page, options), errors="surrogateescape")
        url += f"#page={page.image_index + 1}" if page.image_index else ""
        yield from [f'<graphic url="{url}"/>'] if url else []
    for line in (line for line in page.lines if line.polygon):
        box = 'ulx="{}" uly="{}" lrx="{}" lry="{}"'.format(*bounds(line.polygon or ()))
        corners = " ".join(f"{x:.0f},{y:.0f}" for x, y in line.polygon or ())
        points = f' points="{corners}"' if len(line.polygon or ()) > 2 else ""
        yield f'<zone xml:id="{zones[line.id]}" type="line" {box}{points}/>'
    yield "</surface>\n"
