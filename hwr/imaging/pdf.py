"""Pages of a PDF as images."""

import io
import logging
import math
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
from PIL import Image

from hwr.support.errors import InputError

POINTS_PER_INCH = 72
_DPI_WITHOUT_SCAN, _LOWEST_DPI = 300, 50
# PDFium may not be called from two threads at once, even on different documents.
LOCK = threading.Lock()

# pypdf remarks on each flaw that it mends.
logging.getLogger("pypdf").setLevel(logging.ERROR)


def count_pages(path: Path) -> int:
    with _open(path) as document:
        return len(document)


def size_in_inches(path: Path, index: int) -> tuple[float, float]:
    with _open(path) as document:
        width, height = document.get_page_size(index)
    return width / POINTS_PER_INCH, height / POINTS_PER_INCH


def render_page(path: Path, index: int, max_pixels: int) -> Image.Image:
    """Draw a page at the resolution of the scan in it."""
    with _open(path) as document:
        page = document[index]
        area = page.get_width() * page.get_height()
        # PDFium rounds the size up, and one pixel too many would blur the whole scan.
        scale = _pixels_per_point(page, area, _mask_gains(document, index)) * (1 - 1e-5)
        if not 1 <= area * scale**2 <= max_pixels:
            raise InputError(
                f"{path}: page {index + 1} is empty or exceeds the limit of {max_pixels:,} pixels"
            )
        bitmap = page.render(scale=scale)
        image: Image.Image = bitmap.to_pil().convert("RGB")
        bitmap.close()
        return image


def _pixels_per_point(
    page: pdfium.PdfPage, area: float, gains: dict[tuple[int, int], float]
) -> float:
    """The finest scale among the scan's parts, which may be strips, tiles or layers."""
    shares, scales = Counter[int](), dict[int, float]()
    for picture in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        matrix, container = picture.get_matrix(), picture.container
        while container is not None:
            matrix, container = matrix.multiply(container.get_matrix()), container.container
        covered, size = abs(matrix.a * matrix.d - matrix.b * matrix.c), picture.get_px_size()
        if covered and all(size):
            # A fax's pixels are not square.
            sides = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
            scale = max(size[0] / sides[0], size[1] / sides[1]) * gains.get(size, 1)
            kind = round(20 * math.log(scale))
            is_ink_alone = picture.get_metadata().bits_per_pixel == 1
            shares[kind] += covered / area * (10 if is_ink_alone else 1)
            scales.setdefault(kind, scale)
    # Smaller pictures are logos and stamps.
    large = (scales[kind] for kind, share in shares.items() if share > 0.1)
    # Anything coarser is a background, as under notes written on a tablet.
    scans = (scale for scale in large if scale * POINTS_PER_INCH >= _LOWEST_DPI)
    return max(scans, default=_DPI_WITHOUT_SCAN / POINTS_PER_INCH)


def _mask_gains(document: pdfium.PdfDocument, index: int) -> dict[tuple[int, int], float]:
    """By a picture's size, how much finer its mask is. Libraries keep the ink there, in a layer
    that PDFium draws but does not describe."""
    with pdfium.PdfDocument.new() as alone:
        alone.import_pages(document, [index])
        content = saved(alone)
    if b"/Mask" not in content and b"/SMask" not in content:
        return {}
    import pypdf  # It loads slowly.

    gains = {}
    with suppress(pypdf.errors.PyPdfError, LookupError, ArithmeticError, TypeError, ValueError):
        file = pypdf.PdfReader(io.BytesIO(content))
        for number in file.xref[0]:
            picture: Any = file.get_object(number)
            if isinstance(picture, dict) and picture.get("/Subtype") == "/Image":
                for mask in (picture[key] for key in ("/Mask", "/SMask") if key in picture):
                    if isinstance(mask, dict):
                        size = int(picture["/Width"]), int(picture["/Height"])
                        gains[size] = max(int(mask["/Width"]) / size[0], 1)
    return gains


def saved(document: pdfium.PdfDocument) -> bytes:
    document.save(stream := io.BytesIO())
    return stream.getvalue()


@contextmanager
def _open(path: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        with LOCK, path.open("rb") as file, pdfium.PdfDocument(file) as document:
            yield document
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except pdfium.PdfiumError as error:
        raise InputError(f"{path}: the PDF is damaged or needs a password: {error}") from error
