"""What the two programs' zips share: upright scans, plain lines, and names that keep the order."""

import io
import json
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import BinaryIO, NamedTuple

from hwr.document.markup import Markup
from hwr.document.page import Line, Page, Region
from hwr.document.shapes import bounds
from hwr.document.transcription import Transcription
from hwr.document.turning import turning
from hwr.formats.folders import folded, is_image_suffix, natural_key
from hwr.formats.options import ExportOptions
from hwr.formats.placing import image_of, outline, placed
from hwr.formats.xml.building import escaped
from hwr.formats.xml.parsing import number
from hwr.imaging.loading import exif_orientation, load_scan, page_indexes
from hwr.support.text import printable

_NAME = "name-of-the-image"
_TAKEN_AS_THEY_ARE = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
_IN_PAGE_2013 = ("custom", "comments")


class Scan(NamedTuple):
    path: list[str]
    """The folders that it came from, and its name in the zip."""
    content: bytes


def prepared(page: Page, options: ExportOptions) -> tuple[Page, Scan]:
    """Neither program turns a page that says it lies on its side, so the scan itself is turned."""
    path, quarters = image_of(page), round(_turn(page.markup) / 90) % 4
    image, is_alone = load_scan(path, page.image_index), len(page_indexes(path)) == 1
    page = placed(page.scaled_to(image.size), options)
    if quarters:
        page = page.mapped(turning(quarters, image.size))
        image = image.rotate(-90 * quarters, expand=True)
    is_as_shown = is_alone and not quarters and exif_orientation(path) == 1
    if is_as_shown and path.suffix.lower() in _TAKEN_AS_THEY_ARE:
        name, content = path.name, path.read_bytes()
    else:
        stream = io.BytesIO()
        image.save(stream, "PNG" if image.mode == "1" else "JPEG", quality=92)
        name = path.stem if is_image_suffix(path.suffix) else path.name
        name += "" if is_alone else f"_page{page.image_index + 1:04}"
        # Under another name, its layout cannot be mistaken for that of the scan as it lies.
        name += "_upright" * bool(quarters) + (".png" if image.mode == "1" else ".jpg")
        content = stream.getvalue()
    page = replace(
        page,
        size=image.size,
        lines=tuple(map(_plain_line, page.lines)),
        regions=tuple(_plain_region(region, quarters) for region in page.regions),
        markup=Markup(_NAME).with_custom(page.markup.custom),
    )
    names = (*path.absolute().parent.parts[1:], name)
    return page, Scan([printable(name).removeprefix("./") for name in names], content)


def part(scan: Scan, layout: bytes) -> bytes:
    return b"\0".join([json.dumps(scan.path).encode(), layout, scan.content])


def assemble(parts: Iterable[bytes], stream: BinaryIO, images: str, layouts: str) -> None:
    """`images` and `layouts` are the folders in the zip."""
    with TemporaryFile() as spool, zipfile.ZipFile(stream, "w") as file:
        paths, sizes = [], []
        for whole in parts:
            path, _, rest = whole.partition(b"\0")
            paths.append(json.loads(path))
            sizes.append(spool.write(rest))
        spool.seek(0)
        for name, size in zip(_sorting_names(paths), sizes, strict=True):
            xml, _, content = spool.read(size).partition(b"\0")
            file.writestr(f"{images}{name}", content)
            xml = xml.replace(_NAME.encode(), escaped(name).encode(), 1)
            file.writestr(f"{layouts}{PurePosixPath(name).stem}.xml", xml, zipfile.ZIP_DEFLATED)


def _sorting_names(paths: Sequence[list[str]]) -> list[str]:
    """The scans' own names if these sort in the pages' order, or else with folders or numbers."""
    own, levels = [path[-1] for path in paths], zip(*(path[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    for names in (own, ["_".join(path[shared:]) for path in paths]):
        if all(_precedes(*pair) for pair in pairwise(names)):
            return names
    digits = max(len(str(len(own))), 4)
    return [f"{place:0{digits}}_{name}" for place, name in enumerate(own, 1)]


def _precedes(first: str, second: str) -> bool:
    """Whether it does in every way that programs sort, as a scan and as a layout."""
    layouts = [f"{PurePosixPath(name).stem}.xml" for name in (first, second)]
    return all(
        a < b and folded(a) < folded(b) and natural_key(a) < natural_key(b)
        for a, b in ((first, second), layouts)
    )


def _turn(markup: Markup) -> float:
    return number(markup.attributes.get("orientation")) or 0


def _plain(markup: Markup) -> Markup:
    kept = {name: value for name, value in markup.attributes.items() if name in _IN_PAGE_2013}
    return replace(markup, attributes=kept)


def _plain_region(region: Region, quarters: int) -> Region:
    """Its own turn is reckoned from the upright scan."""
    markup = _plain(region.markup)
    turn = _turn(region.markup) and 180 - (180 - _turn(region.markup) + 90 * quarters) % 360
    if turn and region.kind == "TextRegion":
        markup = replace(markup, attributes={**markup.attributes, "orientation": f"{turn:g}"})
    inside = tuple(_plain_region(child, quarters) for child in region.regions)
    return replace(region, markup=markup, regions=inside)


def _plain_line(line: Line) -> Line:
    """eScriptorium would join a line's words and other readings into its text. Neither program
    can show a line that has no baseline."""
    left, top, right, bottom = bounds(outline(line))
    level = bottom - (bottom - top) // 4
    read = line.transcription
    return replace(
        line,
        baseline=line.baseline or ((left, level), (right, level)),
        transcription=Transcription(read.text, (), read.confidence, language=read.language),
        markup=_plain(line.markup),
    )
