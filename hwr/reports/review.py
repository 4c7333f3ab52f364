"""The page on which recognised lines are corrected, and saved for training."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hwr.collection.naming import check_output
from hwr.document.page import Line, Page
from hwr.document.results import RecognizedPage, as_read
from hwr.document.transcription import Transcription, Word
from hwr.formats import corrections
from hwr.formats.options import ExportOptions
from hwr.recognition.cutting import CutLine, CutPage, Cutter
from hwr.reports.templating import Picture, fill
from hwr.support.files import PathLike, write_bytes

_DOUBTFUL, _VERY_DOUBTFUL = 0.8, 0.5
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
    id: str
    key: str
    """Names the line in the browser's storage, whichever model read it."""
    picture: Picture
    transcription: Transcription
    words: list[_ShownWord]


def write_review_page(pages: Iterable[RecognizedPage], path: PathLike) -> None:
    """Write the results of `Recognizer.decode_files` as a page on which they can be corrected.

    Words have alternatives if they were decoded with `nbest`.
    """
    pages = list(pages)
    check_output(path, [page.page for page in pages])
    content = join(
        render(as_read(page, None), ExportOptions(), None, page.problems) for page in pages
    )
    write_bytes(path, content)


def render(
    page: Page, _: ExportOptions, cut: CutPage | None, problems: Sequence[str] = ()
) -> bytes:
    if cut is None:
        is_whole = page.image and page.lines and page.lines[0].polygon is None
        cut = (
            Cutter("line").cut_page(replace(page, lines=()) if is_whole else page)
            if page.lines
            else CutPage(page)
        )
    pixels = {item.line.id: item for item in cut.lines}
    lines = [_shown(line, pixels[line.id]) for line in page.lines if line.id in pixels]
    return _fill(page.id, lines, [*problems, *cut.problems])


def join(rendered: Iterable[bytes]) -> bytes:
    frame = _fill("", [], ())
    parts = (page[page.index(_START) + len(_START) : page.rindex(_END)] for page in rendered)
    return b"".join([frame[: frame.index(_END)], *parts, frame[frame.index(_END) :]])


def _fill(page: str, lines: Sequence[_ShownLine], problems: Sequence[str]) -> bytes:
    return fill("review", page=page, lines=lines, problems=problems, corrections=corrections)


def _shown(line: Line, cut: CutLine) -> _ShownLine:
    id_, transcription = line.id, line.transcription
    picture = Picture.of(cut.pixels, cut.mask)
    key = hashlib.sha256(ascii((id_, picture.base64)).encode()).hexdigest()[:24]
    words = [_shown_word(word, cut) for word in transcription.words]
    return _ShownLine(id_, key, picture, transcription, words)


def _shown_word(word: Word, cut: CutLine) -> _ShownWord:
    chance = word.confidence
    doubt = "much" if chance < _VERY_DOUBTFUL else "some" if chance < _DOUBTFUL else ""
    corners = np.array(word.box, float).reshape(2, 2)
    if cut.frame is not None:
        corners = np.array([(x, y) for x in corners[:, 0] for y in corners[:, 1]])
        columns = (corners - cut.frame.origin) @ cut.frame.along
    else:
        columns = corners[:, 0]
    shares = (100 * columns / cut.pixels.shape[1]).clip(0, 100)
    alternatives = word.alternatives[:_MOST_ALTERNATIVES]
    return _ShownWord(word.text, chance, doubt, alternatives, (shares.min(), shares.max()))
