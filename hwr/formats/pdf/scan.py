"""A scan as a PDF of one page, with its bytes unchanged wherever PDF can hold them."""

import io
import struct
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject, StreamObject

from hwr.imaging.loading import exif_orientation, load_scan, page_indexes, size_in_inches
from hwr.imaging.pdf import LOCK, POINTS_PER_INCH, saved

_ASSUMED_DPI = 300
_JPEG_QUALITY, _JPEG_MAX_SIDE = 85, 65_500
# By EXIF orientation, from the unit square of the stored picture to that of the upright one.
_TURNS = {
    **{1: (1, 0, 0, 1, 0, 0), 2: (-1, 0, 0, 1, 1, 0), 3: (-1, 0, 0, -1, 1, 1)},
    **{4: (1, 0, 0, -1, 0, 1), 5: (0, -1, -1, 0, 1, 1), 6: (0, -1, 1, 0, 0, 1)},
    **{7: (0, 1, 1, 0, 0, 0), 8: (0, 1, -1, 0, 1, 0)},
}
_SPACES = {"L": "/DeviceGray", "RGB": "/DeviceRGB"}


def scan_as_pdf(path: Path, index: int) -> bytes:
    """`path` is an image, and no PDF."""
    scan, orientation = load_scan(path, index), exif_orientation(path, index)
    inches = size_in_inches(path, index) or (scan.width / _ASSUMED_DPI, scan.height / _ASSUMED_DPI)
    width, height = (side * POINTS_PER_INCH for side in inches)
    if scan.format in ("JPEG", "MPO"):
        return _of_jpeg(path.read_bytes(), orientation, width, height)
    stream, pixels = io.BytesIO(), Image.frombytes(scan.mode, scan.size, scan.tobytes())
    if scan.mode == "1":  # Pillow packs it as a fax.
        pixels.save(stream, "PDF", dpi=(scan.width / inches[0], scan.height / inches[1]))
        return stream.getvalue()
    is_as_stored = orientation == 1 and len(page_indexes(path)) == 1
    if scan.format == "JPEG2000" and is_as_stored:
        return _of_packed(scan, path.read_bytes(), "/Filter /JPXDecode", width, height)
    if scan.format == "PNG" and is_as_stored and not scan.info.get("interlace"):
        return _of_png(scan, path.read_bytes(), width, height)
    if scan.format == "PNG" or max(scan.size) > _JPEG_MAX_SIDE:
        pixels.save(stream, "PNG")
        return _of_png(scan, stream.getvalue(), width, height)
    pixels.save(stream, "JPEG", quality=_JPEG_QUALITY)
    return _of_jpeg(stream.getvalue(), 1, width, height)


def _of_png(scan: Image.Image, png: bytes, width: float, height: float) -> bytes:
    """PDF takes the rows as a PNG's chunks of data hold them."""
    place, chunks = 8, []
    while place + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, place)
        chunks += [png[place + 8 : place + 8 + length]] if kind == b"IDAT" else []
        place += length + 12
    bits = f"/BitsPerComponent {png[24]}"
    rows = f"/Predictor 15 /Colors {len(scan.mode)} /Columns {scan.width} {bits}"
    packing = f"{bits} /Filter /FlateDecode /DecodeParms << {rows} >>"
    return _of_packed(scan, b"".join(chunks), packing, width, height)


def _of_packed(scan: Image.Image, data: bytes, packing: str, width: float, height: float) -> bytes:
    """`packing` is what the picture's dictionary says of `data`, in PDF's syntax."""
    size = f"/Width {scan.width} /Height {scan.height} /ColorSpace {_SPACES[scan.mode]}"
    entries = io.BytesIO(f"<< /Subtype /Image {size} {packing} >> ".encode())
    writer, picture, stream = PdfWriter(), StreamObject(), io.BytesIO()
    picture.update(DictionaryObject.read_from_stream(entries, None))
    picture.set_data(data)
    sheet, content = writer.add_blank_page(width, height), ContentStream(None, writer)
    pictures = DictionaryObject({NameObject("/Scan"): writer._add_object(picture)})
    sheet[NameObject("/Resources")] = DictionaryObject({NameObject("/XObject"): pictures})
    content.set_data(f"q {width:f} 0 0 {height:f} 0 0 cm /Scan Do Q".encode())
    sheet.replace_contents(content)
    writer.write(stream)
    return stream.getvalue()


def _of_jpeg(jpeg: bytes, orientation: int, width: float, height: float) -> bytes:
    with LOCK, pdfium.PdfDocument.new() as document:
        sheet, picture = document.new_page(width, height), pdfium.PdfImage.new(document)
        picture.load_jpeg(io.BytesIO(jpeg), inline=True)
        picture.set_matrix(pdfium.PdfMatrix(*_TURNS[orientation]).scale(width, height))
        sheet.insert_obj(picture)
        sheet.gen_content()
        return saved(document)
