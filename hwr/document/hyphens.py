"""Words that are broken at a line's end, and whether their hyphen is their own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import regex

from hwr.document import custom
from hwr.document.custom import Group
from hwr.document.page import Line, Page, walk
from hwr.document.spans import spans_of, with_spans
from hwr.document.transcription import Transcription
from hwr.support.text import HYPHENS

WHOLE_WORD = "wholeWord"
"""A group in `custom`, whose `text` is the word that the line's end breaks."""

_LETTERS = r"\p{L}\p{M}\p{N}"
_LAST_PART = regex.compile(rf"(?r)[{_LETTERS}'’]+$")
_FIRST_PART = regex.compile(rf"[{_LETTERS}]+")
_BESIDE_THE_TEXT = regex.compile(
    "margin|runningtitle|numbering|quiremarks|stamp|seal|digitization|header|footer|footnote|"
    "page-number|catch-word|signature-mark",
    regex.IGNORECASE,
)


class Break(NamedTuple):
    """For `a mother-` and `in-law, who`, these are `a `, `mother`, `in` and `-law, who`."""

    before: str
    head: str
    tail: str
    after: str


def is_broken(text: str) -> bool:
    return len(text) > 1 and text[-1] in HYPHENS and text[-2] != " " and text[-2] not in HYPHENS


def without_repeated_hyphen(text: str) -> str:
    """Some writers begin the next line with the hyphen too."""
    return text[1:] if text[:1] in HYPHENS else text


def break_between(line: Line, following: Line) -> Break | None:
    text, rest = line.text or "", without_repeated_hyphen(following.text or "")
    if not is_broken(text) or not (tail := _FIRST_PART.match(rest)):
        return None
    head = found[0] if (found := _LAST_PART.search(text[:-1])) else ""
    return Break(text[: -1 - len(head)], head, tail[0], rest[tail.end() :])


def stated_hyphen(line: Line, parts: Break) -> bool | None:
    """Whether the word has a hyphen of its own, if the line or the word's form says."""
    whole = custom.values_of(line.markup.custom, WHOLE_WORD).get("text", "")
    for hyphen in ("-", ""):
        if f"{parts.head}{hyphen}{parts.tail}" in whole:
            return bool(hyphen)
    last, first = parts.head[-1:], parts.tail[0]
    # Saint-Denis and 1914-18 keep theirs.
    if last.isdigit() or first.isdigit() or (first.isupper() and not last.isupper()):
        return True
    return None


def streams(page: Page) -> dict[str, list[Line]]:
    """The lines with text, by the flow in which a word can run on. The main text is under ""."""
    flows: dict[str, str] = {}
    for region in walk(page.regions):
        if region.markup.name not in flows and (region.cell or is_beside_the_text(region.type)):
            flows |= {part.markup.name: region.markup.name for part in walk([region])}
    found: dict[str, list[Line]] = {"": []}
    for line in (line for line in page.lines if line.text):
        found.setdefault(flows.get(line.region, ""), []).append(line)
    return found


def is_beside_the_text(region_type: str) -> bool:
    return _BESIDE_THE_TEXT.match(region_type) is not None


def with_whole_words(page: Page, is_compound: Callable[[Line, Break], bool]) -> Page:
    """Each line that ends in a broken word says what the word is."""
    changed = {}
    for line, parts in _breaks(page):
        if stated_hyphen(line, parts) is None:
            whole = f"{parts.head}{'-' * is_compound(line, parts)}{parts.tail}"
            stated = custom.joined(Group(WHOLE_WORD, {"text": whole}), line.markup.custom)
            changed[line.id] = replace(line, markup=line.markup.with_custom(stated))
    return replace(page, lines=tuple(changed.get(line.id, line) for line in page.lines))


def with_word_brought_back(page: Page, following: Page) -> tuple[Page, Page]:
    """The rest of a word that the page's end breaks becomes a last line of that page."""
    lines, later = streams(page)[""], streams(following)[""]
    if not lines or not later or not break_between(lines[-1], later[0]):
        return page, following
    last, first = lines[-1], later[0]
    rest = (first.text or "").partition(" ")[0]
    # It has no place on this page's scan.
    tail = replace(_part_of(first, 0, len(rest)), id=f"{last.id}-rest", polygon=None, baseline=None)
    tail = replace(tail, region=last.region, markup=replace(tail.markup, name=""))
    remainder = _part_of(first, len(rest) + 1, len(first.text or ""))
    return (
        replace(page, lines=_replaced(page.lines, last, [last, tail])),
        replace(following, lines=_replaced(following.lines, first, [remainder])),
    )


def _breaks(page: Page) -> Iterator[tuple[Line, Break]]:
    for lines in streams(page).values():
        for line, following in pairwise(lines):
            if parts := break_between(line, following):
                yield line, parts


def _part_of(line: Line, start: int, stop: int) -> Line:
    text = (line.text or "")[start:stop]
    spans = (
        span._replace(start=max(span.start, start) - start, stop=min(span.stop, stop) - start)
        for span in spans_of(line)
        if max(span.start, start) < min(span.stop, stop) or start <= span.start == span.stop <= stop
    )
    read = line.transcription
    words = read.words[1:] if start else read.words[:1]
    part = Transcription(text, words, read.confidence, language=read.language)
    return replace(with_spans(line, spans), text=text or None, transcription=part)


def _replaced(lines: Sequence[Line], old: Line, new: list[Line]) -> tuple[Line, ...]:
    return tuple(kept for line in lines for kept in (new if line is old else [line]))
