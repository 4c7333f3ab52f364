"""A font for text that is never drawn.

One blank glyph serves every alphabet: the font's table of Unicode values alone says what each
character is.
"""

import ctypes
import io
from functools import cache

import pypdfium2 as pdfium
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pypdfium2 import raw

# The glyph's measures, in thousandths of the font's size.
EM, ADVANCE, DESCENT = 1000, 500, 200


def load_font(document: pdfium.PdfDocument, codes: dict[str, int]) -> object:
    """`codes` number the characters from 1."""
    glyph_of_code = b"\0\0" + b"\0\1" * len(codes)
    return raw.FPDFText_LoadCidType2Font(
        document, *_buffer(_blank_font()), _unicode_table(codes), *_buffer(glyph_of_code)
    )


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
    pen.moveTo((0, -DESCENT))
    for corner in ((0, EM - DESCENT), (ADVANCE, EM - DESCENT), (ADVANCE, -DESCENT)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "box": pen.glyph()}
    builder = FontBuilder(EM, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(" "): "box"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=EM - DESCENT, descent=-DESCENT)
    builder.setupNameTable({"familyName": "Invisible", "psName": "Invisible"})
    builder.setupPost()
    stream = io.BytesIO()
    builder.save(stream)
    return stream.getvalue()
