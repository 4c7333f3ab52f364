"""What recognition returns, and how it joins the page that was read."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from hwr.document.page import Author, Line, Page, Region, walk
from hwr.document.spans import moved, spans_of, with_spans
from hwr.document.transcription import Transcription
from hwr.support.text import normalize


@dataclass(frozen=True)
class RecognizedLine:
    line: Line
    """With its polygon and baseline in pixels of the page's image."""
    transcription: Transcription


@dataclass(frozen=True)
class RecognizedPage:
    page: Page
    lines: tuple[RecognizedLine, ...]
    size: tuple[int, int] | None = None
    """Width and height of the page's image in pixels; None when each line has its own image."""
    problems: tuple[str, ...] = ()
    """A message for each line, or the whole page, that could not be read."""
    warnings: tuple[str, ...] = field(default=(), kw_only=True)
    """What may be wrong with a page that was read, such as that it is barely legible."""


def merged(result: RecognizedPage, author: Author | None, replace_text: bool) -> Page:
    """The page in its image's pixels, with the new text on each line that no person wrote.

    Without an `author`, as after alignment, new text is a person's.
    """
    page = result.page.scaled_to(result.size) if result.size else result.page
    read, lines = {item.line.id: item for item in result.lines}, []
    for line in page.lines or [item.line for item in result.lines]:
        if item := read.get(line.id):
            line = replace(line, polygon=line.polygon or item.line.polygon)
            if replace_text or not line.is_by_person:
                line = _rewritten(line, item.transcription, author)
                # The doubt was about the text that the line came with.
                line = replace(line, doubtful=item.line.doubtful and item.line.text == line.text)
        lines.append(line)
    return with_lines(page, lines)


def as_read(result: RecognizedPage, author: Author | None) -> Page:
    """Only what was read, whatever text the lines had."""
    page = replace(result.page, lines=tuple(item.line for item in result.lines), size=result.size)
    page = replace(page, regions=_without_text(page.regions))
    return merged(replace(result, page=page), author, replace_text=True)


def _without_text(regions: tuple[Region, ...]) -> tuple[Region, ...]:
    return tuple(replace(r, text="", regions=_without_text(r.regions)) for r in regions)


def _rewritten(line: Line, transcription: Transcription, author: Author | None) -> Line:
    text = transcription.text or None
    if author is None and text:
        author = line.author if line.author and text == line.text else Author("edited")
    line = line if text == line.text else with_spans(line, [])
    return replace(line, text=text, transcription=transcription, author=author)


def typed(line: Line, text: str, author: Author) -> Line:
    """The line with a person's normalised text, which is certain."""
    words = line.transcription.words if text == line.text else ()
    sure = tuple(replace(word, confidence=1.0, alternatives=()) for word in words)
    if text != (line.text or ""):
        line = with_spans(line, moved(spans_of(line), line.text or "", text))
    written = Transcription(text, sure, language=line.transcription.language)
    return replace(line, text=text or None, transcription=written, author=author, doubtful=False)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def with_lines(page: Page, lines: list[Line]) -> Page:
    """A region's text repeats that of its lines, unless it is the only transcript."""
    new = replace(page, lines=tuple(lines))

    def renewed(region: Region) -> Region:
        text = region.text
        is_changed = text and _texts(page, region) != _texts(new, region)
        if is_changed and not has_own_text(page, region):
            text = "\n".join(_texts(new, region))
        return replace(region, text=text, regions=tuple(map(renewed, region.regions)))

    return replace(new, regions=tuple(map(renewed, page.regions)))


def has_own_text(page: Page, region: Region) -> bool:
    """Whether the region has a transcript that is more than its lines' text repeated."""
    inside = {part.markup.name for part in walk([region])} if region.text else set()
    lines = page.lines if inside and region.regions else page.lines_of(region)
    words = (w for line in lines if line.region in inside for w in (line.text or "").split())
    return "".join(words) != "".join(normalize(region.text).split())


def _texts(page: Page, region: Region) -> list[str]:
    return [line.text or "" for line in page.lines_of(region)]
