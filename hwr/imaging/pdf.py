"""Pages of a PDF as images."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from hwr.support.errors import InputError

POINTS_PER_INCH = 72
_DPI_WITHOUT_SCAN, _LOWEST_DPI = 300, 50
# PDFium may not be called from two threads at once, even on different documents.
LOCK = threading.Lock()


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
        scale = _pixels_per_point(page, area) * (1 - 1e-5)
        if not 1 <= area * scale**2 <= max_pixels:
            raise InputError(
                f"{path}: page {index + 1} is empty or exceeds the limit of {max_pixels:,} pixels"
            )
        bitmap = page.render(scale=scale)
        image: Image.Image = bitmap.to_pil().convert("RGB")
        bitmap.close()
        return image


def _pixels_per_point(page: pdfium.PdfPage, area: float) -> float:
    scales = []
    for picture in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        matrix, container = picture.get_matrix(), picture.container
        while container is not None:
            matrix, container = matrix.multiply(container.get_matrix()), container.container
        covered = abs(matrix.a * matrix.d - matrix.b * matrix.c)
        # Smaller pictures are logos and stamps.
        if covered > area / 10:
            width, height = picture.get_px_size()
            scales.append((width * height / covered) ** 0.5)
    # Anything coarser is a background, as under notes written on a tablet.
    scans = (scale for scale in scales if scale * POINTS_PER_INCH >= _LOWEST_DPI)
    return max(scans, default=_DPI_WITHOUT_SCAN / POINTS_PER_INCH)


@contextmanager
def _open(path: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        with LOCK, path.open("rb") as file, pdfium.PdfDocument(file) as document:
            yield document
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except pdfium.PdfiumError as error:
        raise InputError(f"{path}: the PDF is damaged or needs a password: {error}") from error
