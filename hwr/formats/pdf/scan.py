"""A scan as a PDF of one page, with its bytes unchanged wherever PDF can hold them."""

import io
import logging
from contextlib import suppress
from pathlib import Path

import img2pdf
import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from hwr.imaging.loading import exif_orientation, is_pdf, load_scan, page_indexes, size_in_inches
from hwr.imaging.pdf import LOCK, POINTS_PER_INCH

_ASSUMED_DPI = 300
_JPEG_QUALITY, _JPEG_MAX_SIDE = 85, 65_500
# By EXIF orientation, from the unit square of the stored picture to that of the upright one.
_TURNS = {
    **{1: (1, 0, 0, 1, 0, 0), 2: (-1, 0, 0, 1, 1, 0), 3: (-1, 0, 0, -1, 1, 1)},
    **{4: (1, 0, 0, -1, 0, 1), 5: (0, -1, -1, 0, 1, 1), 6: (0, -1, 1, 0, 0, 1)},
    **{7: (0, 1, 1, 0, 0, 0), 8: (0, 1, -1, 0, 1, 0)},
}

logging.getLogger("img2pdf").setLevel(logging.ERROR)


def scan_as_pdf(path: Path, index: int) -> bytes:
    if is_pdf(path):
        with LOCK, pdfium.PdfDocument(path) as source, pdfium.PdfDocument.new() as document:
            document.import_pages(source, [index])
            return saved(document)
    scan, orientation = load_scan(path, index), exif_orientation(path, index)
    inches = size_in_inches(path, index) or (scan.width / _ASSUMED_DPI, scan.height / _ASSUMED_DPI)
    width, height = (side * POINTS_PER_INCH for side in inches)
    if scan.format in ("JPEG", "MPO"):
        return _of_jpeg(path.read_bytes(), orientation, width, height)
    options = {"layout_fun": lambda *_: (width, height, width, height), "nodate": True}
    is_packed = scan.format in ("PNG", "JPEG2000") or (scan.format == "TIFF" and scan.mode == "1")
    if is_packed and orientation == 1 and len(page_indexes(path)) == 1:
        with suppress(Exception):  # img2pdf's refusals have no common class.
            return bytes(img2pdf.convert(path.read_bytes(), first_frame_only=True, **options))
    stream, pixels = io.BytesIO(), Image.frombytes(scan.mode, scan.size, scan.tobytes())
    if scan.mode == "1" or max(scan.size) > _JPEG_MAX_SIDE:
        pixels.save(stream, "PNG")
        return bytes(img2pdf.convert(stream.getvalue(), **options))
    pixels.save(stream, "JPEG", quality=_JPEG_QUALITY)
    return _of_jpeg(stream.getvalue(), 1, width, height)


def remove_hidden_text(sheet: pdfium.PdfPage) -> None:
    """An earlier recogniser's text would be found beside ours."""
    for text in list(sheet.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT])):
        if raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            sheet.remove_obj(text)
            text.close()


def saved(document: pdfium.PdfDocument) -> bytes:
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _of_jpeg(jpeg: bytes, orientation: int, width: float, height: float) -> bytes:
    with LOCK, pdfium.PdfDocument.new() as document:
        sheet, picture = document.new_page(width, height), pdfium.PdfImage.new(document)
        picture.load_jpeg(io.BytesIO(jpeg), inline=True)
        picture.set_matrix(pdfium.PdfMatrix(*_TURNS[orientation]).scale(width, height))
        sheet.insert_obj(picture)
        sheet.gen_content()
        return saved(document)
