"""Laying a page's text over its scan.

Viewers guess lines and their order from where the letters lie. So the words of a line share one
baseline and one size, and the gaps between them are no wider than spaces.
"""

import ctypes
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from hwr.document.page import Line, Page
from hwr.document.turning import quarters_to_level
from hwr.formats.options import ExportOptions
from hwr.formats.pdf.binding import Leaf, bound
from hwr.formats.pdf.font import ADVANCE, DESCENT, EM, load_font
from hwr.formats.pdf.scan import scan_as_pdf
from hwr.formats.placing import image_of, outline, placed, words_of
from hwr.imaging.loading import is_pdf
from hwr.imaging.pdf import LOCK, saved
from hwr.support.arrays import Array
from hwr.support.text import graphemes, is_right_to_left, normalize, visual_order

_SHARE_OF_HEIGHT = 0.7
"""Outlines overlap, and lines that overlap are put in the wrong order."""
_SPACE = 0.3
_MOST_DRIFT = 1.5
"""A line that climbs by fewer of its heights is laid level, which viewers handle best."""


class _Run(NamedTuple):
    text: str
    """From left to right."""
    to_pixels: pdfium.PdfMatrix


def render(page: Page, options: ExportOptions) -> bytes:
    document = page.filing.document.id, page.filing.document.title
    leaf = _leaf(placed(page, options))
    return leaf._replace(label=page.filing.label, document=document).packed()


def _leaf(page: Page) -> Leaf:
    runs, image = [run for line in page.lines for run in _runs(line)], image_of(page)
    assert page.size is not None
    # Viewers put lines in order only if they run level on the screen.
    quarters = quarters_to_level(page)
    if is_pdf(image):
        text = _text_alone(image, page.image_index, runs, page.size) if runs else b""
        return Leaf(text, str(image.absolute()), page.image_index, quarters)
    scan = scan_as_pdf(image, page.image_index)
    if not runs:
        return Leaf(scan)
    with LOCK, pdfium.PdfDocument(scan) as document:
        sheet = document[0]
        _write(document, sheet, runs, _to_points(sheet, *page.size))
        sheet.set_rotation(90 * quarters % 360)
        return Leaf(saved(document))


def assemble(parts: Iterable[bytes], stream: BinaryIO) -> None:
    bound(map(Leaf.unpacked, parts)).write(content := io.BytesIO())  # A pipe cannot tell its place.
    stream.write(content.getbuffer())


def _text_alone(source: Path, index: int, runs: list[_Run], size: tuple[float, float]) -> bytes:
    """A PDF of the text, in the coordinates of the source's page."""
    with LOCK, pdfium.PdfDocument(source) as scans, pdfium.PdfDocument.new() as document:
        to_points = _to_points(scans[index], *size)
        _write(document, document.new_page(*scans.get_page_size(index)), runs, to_points)
        return saved(document)


def _write(
    document: pdfium.PdfDocument,
    sheet: pdfium.PdfPage,
    runs: list[_Run],
    to_points: pdfium.PdfMatrix,
) -> None:
    codes = {c: code for code, c in enumerate(sorted({c for run in runs for c in run.text}), 1)}
    font = load_font(document, codes)
    for text, to_pixels in runs:
        run = raw.FPDFPageObj_CreateTextObj(document, font, 1)
        numbers = (ctypes.c_uint32 * len(text))(*(codes[character] for character in text))
        raw.FPDFText_SetCharcodes(run, numbers, len(text))
        raw.FPDFTextObj_SetTextRenderMode(run, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        raw.FPDFPageObj_Transform(run, *to_pixels.multiply(to_points).get())
        raw.FPDFPage_InsertObject(sheet, run)
    raw.FPDFFont_Close(font)
    sheet.gen_content()


def _to_points(sheet: pdfium.PdfPage, width: float, height: float) -> pdfium.PdfMatrix:
    """From pixels of the page as it is shown, cropped and turned."""
    left, bottom, right, top = sheet.get_bbox()
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    origin, across, _, down = np.roll(corners, sheet.get_rotation() // 90, axis=0)
    return pdfium.PdfMatrix(*(across - origin) / width, *(down - origin) / height, *origin)


def _runs(line: Line) -> Iterator[_Run]:
    """Yield the words, each with the space that follows it on the page."""
    words = [(normalize(word.text), np.array(outline(word))) for word in words_of(line)]
    words = words[:: -1 if is_right_to_left(line.transcription.text) else 1]
    if not (words := [word for word in words if word[0]]):
        return
    along, height = _direction(line, [points for _, points in words])
    down, size = np.array([-along[1], along[0]]), max(_SHARE_OF_HEIGHT * height, 1)
    middle = np.mean([_middle(points) for _, points in words], axis=0) @ down
    level = middle + size * (0.5 - DESCENT / EM)
    spans = np.array([((points @ along).min(), (points @ along).max()) for _, points in words])
    partings = (spans[:-1, 1] + spans[1:, 0]) / 2
    start, space = spans[0, 0], _SPACE * size

    def run(text: str, start: float, stop: float) -> _Run:
        across = (stop - start) * EM / ADVANCE / len(text)
        origin = start * along + level * down
        return _Run(text, pdfium.PdfMatrix(*across * along, *-size * down, *origin))

    for number, (text, _) in enumerate(words):
        stop = partings[number] - space / 2 if number < len(partings) else spans[-1, 1]
        stop = max(stop, start + 0.15 * size * len(text))
        # Viewers turn right-to-left text round by code point, combining marks included.
        units = graphemes(visual_order(text))
        yield run("".join(u[::-1] if is_right_to_left(u) else u for u in units), start, stop)
        if number < len(partings):
            yield run(" ", stop, start := stop + space)


def _middle(points: Array) -> Array:
    return np.asarray((points.min(axis=0) + points.max(axis=0)) / 2)


def _direction(line: Line, words: list[Array]) -> tuple[Array, float]:
    """The unit vector from the line's left end to its right, and the line's height."""
    first, last = _middle(words[0]), _middle(words[-1])
    chord = np.subtract(line.baseline[-1], line.baseline[0]) if line.baseline else last - first
    if not chord.any():
        chord = np.array([1, 0])
    elif len(words) > 1 and chord @ (last - first) < 0:
        chord = -chord
    along, axis = chord / np.hypot(*chord), np.abs(chord).argmax()
    height = float(np.ptp(np.array(outline(line)) @ (-along[1], along[0])))
    is_level = abs(chord[1 - axis]) < _MOST_DRIFT * height
    return (np.eye(2)[axis] * np.sign(chord[axis]) if is_level else along), height
