"""What the writers of editions are given, and the scans that they publish."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from hwr.collection.checksum import digest
from hwr.document.filing import Document, Filing
from hwr.document.names import Names
from hwr.document.page import Page
from hwr.document.turning import turn_of, turning
from hwr.editions.folder import EditionFolder, Part
from hwr.imaging.loading import load_scan
from hwr.support.digests import scan_digest

SCAN_SIDE, THUMBNAIL_SIDE = 4_000, 360
"""The longest sides in pixels. The first is A4 at 340 dpi, and still opens on a phone."""


class Published(NamedTuple):
    filing: Filing
    part: Part


class Edition(NamedTuple):
    title: str
    about: str
    base_url: str
    """Empty, or ending in a slash."""
    names: Names
    documents: Sequence[tuple[Document, Sequence[Published]]]


class EditionWriter(NamedTuple):
    prepare: Callable[[Page, EditionFolder], Part]
    """Writes a page's own files. It runs only for a page that has changed, on any thread."""
    publish: Callable[[Edition, EditionFolder], None]
    """Writes the files that several pages make."""
    needs_boxes: bool
    depends_on_filing: bool = False
    """Whether a page that moves to another place must be prepared again."""


def with_web_scan(page: Page, folder: EditionFolder) -> tuple[Page, Part]:
    """Publish the scan upright, without the camera's metadata, and put the page in its pixels."""
    if page.image is None:
        return page, {"files": []}
    quarters = turn_of(page) // 90
    stem = digest(f"{scan_digest(page.image)} {page.image_index} {quarters}".encode())[:16]
    names = [f"scans/{stem}.jpg", f"scans/{stem}-small.jpg"]
    if not folder.keep(*names):
        image = load_scan(page.image, page.image_index, SCAN_SIDE)
        image = image.convert("L" if image.mode in ("1", "L") else "RGB")
        image.thumbnail((SCAN_SIDE, SCAN_SIDE))
        folder.write(names[0], jpeg(image := image.rotate(-90 * quarters, expand=True), 85))
        image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        folder.write(names[1], jpeg(image, 75))
    (width, height), small = (_size(folder, name) for name in names)
    lying = (height, width) if quarters % 2 else (width, height)
    if page.size is None:  # Its coordinates are the original's pixels.
        page = replace(
            page, size=load_scan(page.image, page.image_index).size if page.lines else None
        )
    page = page.scaled_to(lying)
    page = (
        replace(page.mapped(turning(quarters, lying)), size=(width, height)) if quarters else page
    )
    scans = {"scan": names[0], "size": [width, height], "thumbnail": names[1], "small": small}
    return page, {"files": names, **scans}


def jpeg(image: Image.Image, quality: int) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=quality, comment=b"")
    return stream.getvalue()


def checking_of(page: Page) -> Part:
    """How many lines have text, were checked by a person, and were read by a model."""
    lines = [line for line in page.lines if line.text]
    read = sum(not line.is_by_person for line in lines)
    return {"lines": len(lines), "checked": sum(map(page.is_checked, lines)), "read": read}


def checking_in_words(parts: Sequence[Part]) -> str:
    lines, checked, read = (
        sum(part[key] for part in parts) for key in ("lines", "checked", "read")
    )
    if not lines:
        return "Not transcribed"
    if 0 < checked < lines:
        return f"{checked:,} of {lines:,} lines checked by a person" + "; a model read the rest" * (
            read == lines - checked
        )
    if checked:
        return "Checked by a person"
    return "Read by a model, and not checked" if read == lines else "Not checked by a person"


def _size(folder: EditionFolder, name: str) -> list[int]:
    with Image.open(folder.path / name) as image:
        return list(image.size)
