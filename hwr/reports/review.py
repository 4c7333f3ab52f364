"""The page on which recognised lines are corrected, and saved for training."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np

from hwr.collection.naming import check_output
from hwr.document.page import Author, Line, Page
from hwr.document.results import RecognizedPage, merged
from hwr.document.shapes import share_inside
from hwr.document.transcription import DOUBTFUL_WORD, VERY_DOUBTFUL_WORD, Word
from hwr.formats import corrections
from hwr.formats.options import ExportOptions
from hwr.imaging.pictures import pack_picture
from hwr.recognition.cutting import Cutter
from hwr.recognition.line_images import CutLine, CutPage
from hwr.reports.templating import Picture, fill
from hwr.support.files import PathLike, atomic_write

_MOST_ALTERNATIVES = 3
# Text is escaped, so it cannot imitate these.
_START, _END = b"<!-- lines -->", b"<!-- end of lines -->"


@dataclass(frozen=True)
class _ShownWord:
    text: str
    confidence: float
    doubt: str
    """Empty, "some" or "much"."""
    alternatives: tuple[str, ...]
    span: tuple[float, float]
    """Where its ink starts and ends, in percent of the picture's width."""


@dataclass(frozen=True)
class _ShownLine:
    line: Line
    keys: list[str]
    """Its name in the browser's storage, and then the one that the first release gave it."""
    picture: Picture
    words: list[_ShownWord]


def write_review_page(pages: Iterable[RecognizedPage], path: PathLike) -> None:
    """Write the results of `Recognizer.decode_files` as a page on which they can be corrected.

    Words have alternatives if they were decoded with `nbest`.
    """
    pages = list(pages)
    check_output(path, [page.page for page in pages])
    with atomic_write(path) as stream:
        shown = (
            (merged(page, Author("read"), replace_text=False), page.problems) for page in pages
        )
        assemble(
            (render(page, ExportOptions(), None, problems) for page, problems in shown), stream
        )


def render(
    page: Page, _: ExportOptions, cut: CutPage | None, problems: Sequence[str] = ()
) -> bytes:
    if cut is None:
        is_whole = page.image and not page.layout and page.lines and page.lines[0].polygon is None
        bare = replace(page, lines=()) if is_whole else page
        cut = Cutter("line", exact=True).cut_page(bare) if page.lines else CutPage(page)
    pixels, former = {item.line.id: item for item in cut.lines}, _former_lines(page)
    lines = [_shown(line, pixels[line.id], former) for line in page.lines if line.id in pixels]
    heading = f"{page.filing.document.title}, {page.filing.heading}" if page.image else ""
    return _fill(page.id, lines, list(dict.fromkeys([*problems, *cut.problems])), heading)


def assemble(rendered: Iterable[bytes], stream: BinaryIO) -> None:
    frame = _fill("", [], ())
    stream.write(frame[: frame.index(_END)])
    for page in rendered:
        stream.write(page[page.index(_START) + len(_START) : page.rindex(_END)])
    stream.write(frame[frame.index(_END) :])


def _former_lines(page: Page) -> list[CutLine]:
    """The browser may hold edits to a bare scan's lines as the classic finder cut them."""
    if page.layout or not page.image or not any(line.polygon for line in page.lines):
        return []
    return Cutter("page", "classic", exact=True).cut_page(replace(page, lines=(), regions=())).lines


def _fill(
    page: str, lines: Sequence[_ShownLine], problems: Sequence[str], heading: str = ""
) -> bytes:
    return fill(
        "review",
        page=page,
        heading=heading,
        lines=lines,
        problems=problems,
        corrections=corrections,
    )


def _shown(line: Line, cut: CutLine, former: Sequence[CutLine]) -> _ShownLine:
    picture = Picture.of(cut.pixels, cut.mask)
    keys = [corrections.line_key(line.id, base64.b64decode(picture.base64))]
    for other in former:
        one, two = cut.line.polygon or (), other.line.polygon or ()
        if min(share_inside(one, two), share_inside(two, one)) > 0.55:
            keys.append(corrections.line_key(other.line.id, pack_picture(other.pixels, other.mask)))
    words = line.transcription.words
    is_guess = not line.is_by_person and " ".join(word.text for word in words) == line.text
    shown = [_shown_word(word, cut) for word in words] if is_guess else []
    line = replace(line, polygon=cut.line.polygon, baseline=cut.line.baseline)
    return _ShownLine(line, keys, picture, shown)


def _shown_word(word: Word, cut: CutLine) -> _ShownWord:
    chance = word.confidence
    doubt = "much" if chance < VERY_DOUBTFUL_WORD else "some" if chance < DOUBTFUL_WORD else ""
    corners = np.array(word.box, float).reshape(2, 2)
    if cut.frame is not None:
        corners = np.array([(x, y) for x in corners[:, 0] for y in corners[:, 1]])
        columns = (corners - cut.frame.origin) @ cut.frame.along
    else:
        columns = corners[:, 0]
    shares = (100 * columns / cut.pixels.shape[1]).clip(0, 100)
    alternatives = word.alternatives[:_MOST_ALTERNATIVES]
    return _ShownWord(word.text, chance, doubt, alternatives, (shares.min(), shares.max()))
