"""The scan as a PDF, with invisible text that can be searched and copied.

The text is never drawn, so one blank glyph serves every alphabet: the font's table of Unicode
values alone says what each character is.
"""

import ctypes
import io
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import pypdfium2 as pdfium
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import ExifTags, Image
from pypdfium2 import raw

from hwr.document.page import Page
from hwr.document.shapes import bounds
from hwr.formats.options import ExportOptions
from hwr.formats.placing import image_of, outline, placed, words_of
from hwr.imaging.loading import load_scan, size_in_inches
from hwr.imaging.pdf import LOCK, POINTS_PER_INCH
from hwr.support.text import graphemes, is_right_to_left, normalize, visual_order

_ASSUMED_DPI = 300
_JPEG_QUALITY, _JPEG_MAX_SIDE = 85, 65_500
# The glyph's measures, in thousandths of the font's size.
_EM, _ADVANCE, _DESCENT = 1000, 500, 200

Run = tuple[str, tuple[float, float, float, float]]
"""Characters from left to right, and their box in pixels."""


def render(page: Page, options: ExportOptions) -> bytes:
    runs = list(_runs(placed(page, options)))
    path, index = image_of(page), page.image_index
    scan = load_scan(path, index)
    inches = size_in_inches(path, index) or (scan.width / _ASSUMED_DPI, scan.height / _ASSUMED_DPI)
    width, height = (side * POINTS_PER_INCH for side in inches)
    jpeg = _jpeg(path, scan)
    to_points = pdfium.PdfMatrix(width / scan.width, 0, 0, -height / scan.height, 0, height)
    with LOCK, pdfium.PdfDocument.new() as document:
        sheet = document.new_page(width, height)
        _add_text(document, sheet, runs, to_points)
        picture = pdfium.PdfImage.new(document)
        if jpeg:
            picture.load_jpeg(io.BytesIO(jpeg), inline=True)
        else:
            picture.set_bitmap(pdfium.PdfBitmap.from_pil(scan.convert("L")))
        picture.set_matrix(pdfium.PdfMatrix().scale(width, height))
        sheet.insert_obj(picture)
        sheet.gen_content()
        return _saved(document)


def join(rendered: Sequence[bytes]) -> bytes:
    with LOCK, pdfium.PdfDocument.new() as document:
        for content in rendered:
            with pdfium.PdfDocument(content) as part:
                document.import_pages(part)
        return _saved(document)


def _saved(document: pdfium.PdfDocument) -> bytes:
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _jpeg(path: Path, scan: Image.Image) -> bytes | None:
    """Return the scan as a JPEG, its own file if that will do; None if JPEG does not suit it."""
    if scan.format == "JPEG":
        with Image.open(path) as stored:
            if stored.getexif().get(ExifTags.Base.Orientation, 1) == 1:
                return path.read_bytes()
    if scan.mode == "1" or max(scan.size) > _JPEG_MAX_SIDE:
        return None
    stream = io.BytesIO()
    scan.save(stream, "JPEG", quality=_JPEG_QUALITY)
    return stream.getvalue()


def _runs(page: Page) -> Iterator[Run]:
    """Yield the words, and the spaces between them, as a PDF holds them: from left to right."""
    for line in page.lines:
        words = [(normalize(w.text), bounds(outline(w))) for w in words_of(line)]
        if is_right_to_left(line.transcription.text):
            words.reverse()
        for number, (text, box) in enumerate(words):
            if number:
                gap_start = words[number - 1][1][2]
                yield " ", (min(gap_start, box[0] - 1), box[1], box[0], box[3])
            # Viewers turn right-to-left text round by code point, combining marks included.
            units = graphemes(visual_order(text))
            if drawn := "".join(unit[::-1] if is_right_to_left(unit) else unit for unit in units):
                yield drawn, box


def _add_text(
    document: pdfium.PdfDocument,
    sheet: pdfium.PdfPage,
    runs: list[Run],
    to_points: pdfium.PdfMatrix,
) -> None:
    alphabet = sorted({character for text, _ in runs for character in text})
    if not alphabet:
        return
    codes = {character: code for code, character in enumerate(alphabet, 1)}
    glyph_of_code = b"\0\0" + b"\0\1" * len(codes)
    font = raw.FPDFText_LoadCidType2Font(
        document, *_buffer(_blank_font()), _unicode_table(codes), *_buffer(glyph_of_code)
    )
    for text, (left, top, right, bottom) in runs:
        run = raw.FPDFPageObj_CreateTextObj(document, font, 1)
        numbers = (ctypes.c_uint32 * len(text))(*(codes[character] for character in text))
        raw.FPDFText_SetCharcodes(run, numbers, len(text))
        raw.FPDFTextObj_SetTextRenderMode(run, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        across, down = max(1, right - left) * _EM / _ADVANCE / len(text), max(1, bottom - top)
        place = pdfium.PdfMatrix(across, 0, 0, -down, left, bottom - down * _DESCENT / _EM)
        raw.FPDFPageObj_Transform(run, *place.multiply(to_points).get())
        raw.FPDFPage_InsertObject(sheet, run)
    raw.FPDFFont_Close(font)


def _buffer(data: bytes) -> tuple[object, int]:
    return (ctypes.c_uint8 * len(data)).from_buffer_copy(data), len(data)


def _unicode_table(codes: dict[str, int]) -> bytes:
    """Return a ToUnicode CMap, whose blocks may hold 100 entries each."""
    entries = [f"<{code:04x}> <{text.encode('utf-16-be').hex()}>" for text, code in codes.items()]
    blocks = (entries[start : start + 100] for start in range(0, len(entries), 100))
    rows = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange <0000> <ffff> endcodespacerange",
        *(row for block in blocks for row in (f"{len(block)} beginbfchar", *block, "endbfchar")),
        "endcmap CMapName currentdict /CMap defineresource pop end end",
    ]
    return "\n".join(rows).encode()


@cache
def _blank_font() -> bytes:
    """Return a TrueType font whose one glyph is a box, from which viewers take the selection."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, -_DESCENT))
    for corner in ((0, _EM - _DESCENT), (_ADVANCE, _EM - _DESCENT), (_ADVANCE, -_DESCENT)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "box": pen.glyph()}
    builder = FontBuilder(_EM, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(" "): "box"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (_ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=_EM - _DESCENT, descent=-_DESCENT)
    builder.setupNameTable({"familyName": "Invisible", "psName": "Invisible"})
    builder.setupPost()
    stream = io.BytesIO()
    builder.save(stream)
    return stream.getvalue()
