"""Zips of scans and PAGE files that eScriptorium and Transkribus take as they are.

Both get PAGE 2013 with every text region at the top level, and without words or other readings.
eScriptorium reads a zip in order, and pairs by the image's exact name. Transkribus pairs
`page/NAME.xml` with `NAME.jpg`, `.png` or `.tif`.
"""

import io
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import BinaryIO

from hwr.document.markup import Markup
from hwr.document.page import Line, Page, Region, walk
from hwr.document.shapes import bounds
from hwr.document.transcription import Transcription
from hwr.formats.folders import folded
from hwr.formats.options import ExportOptions
from hwr.formats.page_xml import writing
from hwr.formats.placing import image_of, outline, placed
from hwr.formats.xml.building import escaped
from hwr.imaging.loading import exif_orientation, load_scan, page_indexes
from hwr.support.text import printable

_NAME = "name-of-the-image"
_TAKEN_AS_THEY_ARE = (".jpg", ".jpeg", ".png", ".tif", ".tiff")


def render(page: Page, options: ExportOptions) -> bytes:
    """A part for the functions that assemble: the image's name, the XML and the image."""
    path = image_of(page)
    scan = load_scan(path, page.image_index)
    is_alone = len(page_indexes(path)) == 1
    if is_alone and path.suffix.lower() in _TAKEN_AS_THEY_ARE and exif_orientation(path) == 1:
        name, content = path.name, path.read_bytes()
    else:
        suffix, stream = ".png" if scan.mode == "1" else ".jpg", io.BytesIO()
        scan.save(stream, "PNG" if scan.mode == "1" else "JPEG", quality=92)
        number = "" if is_alone else f"_page{page.image_index + 1:04}"
        name, content = path.stem + number + suffix, stream.getvalue()
    page = placed(page.scaled_to(scan.size), options)
    regions = (region for region in walk(page.regions) if region.kind == "TextRegion")
    page = replace(
        page,
        lines=tuple(map(_plain_line, page.lines)),
        regions=tuple(Region(_plain(r.markup), r.polygon, text=r.text) for r in regions),
        markup=Markup(_NAME),
    )
    name = PurePath(printable(name)).name
    return b"\0".join([name.encode(), writing.render(page, options, year=2013), content])


def assemble_for_escriptorium(parts: Iterable[bytes], stream: BinaryIO) -> None:
    _assemble(parts, stream, "", "")


def assemble_for_transkribus(parts: Iterable[bytes], stream: BinaryIO) -> None:
    _assemble(parts, stream, "document/", "document/page/")


def _assemble(parts: Iterable[bytes], stream: BinaryIO, images: str, layouts: str) -> None:
    taken = set()
    with zipfile.ZipFile(stream, "w") as file:
        for part in parts:
            wanted, xml, content = part.split(b"\0", 2)
            name, attempt = Path(wanted.decode()), 1
            while folded(name.stem) in taken:
                attempt += 1
                name = name.with_stem(f"{Path(wanted.decode()).stem}-{attempt}")
            taken.add(folded(name.stem))
            file.writestr(f"{images}{name}", content)
            xml = xml.replace(_NAME.encode(), escaped(name.name).encode(), 1)
            file.writestr(f"{layouts}{name.stem}.xml", xml, zipfile.ZIP_DEFLATED)


def _plain(markup: Markup) -> Markup:
    kept = {name: v for name, v in markup.attributes.items() if name in ("custom", "comments")}
    return replace(markup, attributes=kept)


def _plain_line(line: Line) -> Line:
    """Neither program can show a line that has no baseline."""
    left, top, right, bottom = bounds(outline(line))
    level = bottom - (bottom - top) // 4
    read = line.transcription
    return replace(
        line,
        baseline=line.baseline or ((left, level), (right, level)),
        transcription=Transcription(read.text, (), read.confidence, language=read.language),
        markup=_plain(line.markup),
    )
