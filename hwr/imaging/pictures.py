"""Small WebP pictures of lines, good enough both to read in a browser and to train on.

What lies outside a line's polygon is kept, but half transparent: a reader sees it faded, and
training gets the mask back.
"""

import io

import numpy as np
from PIL import Image

from hwr.support.arrays import Array
from hwr.support.errors import InputError

LINE_PIXELS = 400_000
"""A full line at 300 dpi is about 2,400 by 160."""

_MAX_SIDE = 16_000  # WebP allows 16,383.
_QUALITY = 80
_OUTSIDE_OPACITY = 90


def pack_picture(grey: Array, mask: Array | None = None, most_pixels: int = LINE_PIXELS) -> bytes:
    """Encode uint8[h, w] with its bool[h, w] mask, shrunk if it is larger than `most_pixels`."""
    scale = min(1, (most_pixels / grey.size) ** 0.5, _MAX_SIDE / max(grey.shape))
    size = max(1, int(scale * grey.shape[1])), max(1, int(scale * grey.shape[0]))
    image = Image.fromarray(grey).resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
    if mask is not None:
        opacity = np.where(mask, 255, _OUTSIDE_OPACITY).astype(np.uint8)
        image.putalpha(Image.fromarray(opacity).resize(size, Image.Resampling.NEAREST))
    stream = io.BytesIO()
    image.save(stream, "WEBP", quality=_QUALITY, method=1)
    return stream.getvalue()


def unpack_picture(picture: bytes, name: str) -> tuple[Array, Array | None]:
    """Return the grey pixels and the mask of a line that `pack_picture` encoded."""
    try:
        with Image.open(io.BytesIO(picture), formats=["WEBP"]) as image:
            if image.width * image.height > 10 * LINE_PIXELS:
                raise ValueError("too large")
            mask = np.asarray(image.getchannel("A")) == 255 if image.mode == "RGBA" else None
            return np.array(image.convert("L")), mask
    except (OSError, ValueError, EOFError, Image.DecompressionBombError) as error:
        raise InputError(f"{name}: its picture is damaged; save the corrections again") from error
