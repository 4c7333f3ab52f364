"""What recognition returns, and how it joins the page that was read."""

import re
from dataclasses import dataclass, replace

from hwr.document.page import Author, Line, Page, Region
from hwr.document.transcription import Transcription

# Transkribus marks up stretches of a line's text; they mean nothing once that is replaced.
_TEXT_SPAN = re.compile(r"\b[\w-]+ *\{[^{}]*\boffset:[^{}]*\} *")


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


def merged(result: RecognizedPage, author: Author | None, replace_text: bool) -> Page:
    """The page in its image's pixels, with the new text on each line that no person wrote.

    Without an `author`, as after alignment, the text is a person's.
    """
    page = result.page.scaled_to(result.size) if result.size else result.page
    read, lines = {item.line.id: item for item in result.lines}, []
    for line in page.lines or [item.line for item in result.lines]:
        if item := read.get(line.id):
            line = replace(line, polygon=line.polygon or item.line.polygon)
            if replace_text or not line.is_by_person:
                line = rewritten(line, item.transcription, author)
                # The doubt was about the text that the line came with.
                line = replace(line, doubtful=item.line.doubtful and item.line.text == line.text)
        lines.append(line)
    return with_lines(page, lines)


def as_read(result: RecognizedPage, author: Author | None) -> Page:
    """Only what was read, whatever text the lines had."""
    page = replace(result.page, lines=tuple(item.line for item in result.lines), size=result.size)
    return merged(replace(result, page=page), author, replace_text=True)


def rewritten(line: Line, transcription: Transcription, author: Author | None) -> Line:
    attributes = dict(line.markup.attributes)
    if "custom" in attributes and transcription.text != line.text:
        attributes["custom"] = _TEXT_SPAN.sub("", attributes["custom"]).strip()
    markup, text = replace(line.markup, attributes=attributes), transcription.text or None
    return replace(line, text=text, transcription=transcription, author=author, markup=markup)


def with_lines(page: Page, lines: list[Line]) -> Page:
    """A region's text repeats that of its lines, unless it is the only transcript."""
    new = replace(page, lines=tuple(lines))

    def renewed(region: Region) -> Region:
        before, after = ([line.text or "" for line in p.lines_of(region)] for p in (page, new))
        text = "\n".join(after) if region.text and before != after and any(before) else region.text
        return replace(region, text=text, regions=tuple(map(renewed, region.regions)))

    return replace(new, regions=tuple(map(renewed, page.regions)))
