"""Scans as a browser can show them: whole, small, or in part."""

import io
import math
import threading
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageOps

from hwr.document.page import Page
from hwr.document.shapes import Box
from hwr.imaging.loading import exif_orientation, load_scan, scan_size
from hwr.support.files import size_and_time

LARGEST_SIDE = 5120

_AS_THEY_ARE = {b"\xff\xd8": "image/jpeg", b"\x89P": "image/png"}
_MOST_BYTES_AS_IT_IS = 12 << 20

_decoding = threading.Lock()
"""A browser asks for six thumbnails at once, and a large scan takes 200 MB to decode."""


def picture(page: Page, side: int, box: Box | None, turn: int) -> tuple[bytes, str]:
    """Return the picture and its media type. `box` is in pixels of the scan."""
    assert page.image is not None
    path, index = page.image, page.image_index
    state = size_and_time(path)
    if box is None and not turn and state and state[0] < _MOST_BYTES_AS_IT_IS and not index:
        with path.open("rb") as file:
            kind = _AS_THEY_ARE.get(file.read(2))
        if kind and max(scan_size(path, 0)) <= side and exif_orientation(path) == 1:
            return path.read_bytes(), kind
    with _decoding:
        return _as_jpeg(path, index, side, box, turn), "image/jpeg"


def _as_jpeg(path: Path, index: int, side: int, box: Box | None, turn: int) -> bytes:
    if box is None:
        image = load_scan(path, index, least_side=min(side, LARGEST_SIDE // 2))
    else:
        image = _scan(path, index, size_and_time(path))
        left, top = min(max(box[0], 0), image.width - 1), min(max(box[1], 0), image.height - 1)
        right, bottom = (
            min(max(box[2], left + 1), image.width),
            min(max(box[3], top + 1), image.height),
        )
        image = image.crop((left, top, right, bottom))
    image = image.convert("L") if image.mode == "1" else image
    if side == LARGEST_SIDE:  # A whole factor is many times quicker.
        image = image.reduce(math.ceil(max(image.size) / side))
    image.thumbnail((side, side))
    image = ImageOps.autocontrast(image, 0.1, preserve_tone=True) if box else image
    image.rotate(-turn, expand=True).save(stream := io.BytesIO(), "JPEG", quality=86)
    return stream.getvalue()


@lru_cache(maxsize=2)
def _scan(path: Path, index: int, _state: object) -> Image.Image:
    return load_scan(path, index).convert("L")
