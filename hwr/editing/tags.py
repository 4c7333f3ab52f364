"""Changes to what is tagged: names, dates, abbreviations, additions, styles and notes.

A tag says nothing of who wrote a line, so tagging neither checks a line nor changes its author.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from hwr.document.dates import checked_dating
from hwr.document.page import Line, Page
from hwr.document.results import with_lines
from hwr.document.spans import Span, moved, spans_of, with_spans
from hwr.document.tags import CONTINUED, STYLES
from hwr.editing.text import mark_kind, with_line
from hwr.editing.versions import ConflictError, line_named
from hwr.support.errors import InputError
from hwr.support.text import normalize

_DATE_PARTS = ("year", "month", "day")


class Passage(NamedTuple):
    """From `start` in one line to `stop` in that or a later one."""

    line: str
    start: int
    stop: int
    last_line: str


def tags_of(line: Line) -> list[Span]:
    """All spans but the marks. Each style is a tag of its own name."""
    return [span for span in _one_style_each(spans_of(line)) if not mark_kind(_stored(span))]


def with_tag(page: Page, passage: Passage, name: str, values: Mapping[str, str]) -> Page:
    """It takes the place of any tag of its name that it overlaps, and keeps what else that said."""
    parts, stated = _parts(page, passage), dict[str, str]()
    for line, start, stop in parts:
        for old in tags_of(line):
            is_overlap = old.start < stop and start < old.stop
            if old.name == name and (is_overlap or (old.start, old.stop) == (start, stop)):
                stated |= old.values
                page = without_tag(page, line.name, name, old.start)
    stated |= {key: normalize(value) for key, value in values.items()}
    stated |= _date_values(stated.get("when", "")) if name == "date" and "when" in values else {}
    stated[CONTINUED] = "true" * (len(parts) > 1)
    for line, start, stop in parts:
        now, tag = line_named(page, line.name), Span(name, start, stop, stated)
        page = with_line(page, with_spans(now, [*spans_of(now), _stored(tag)]))
    return page


def without_tag(page: Page, line_name: str, name: str, start: int) -> Page:
    """All its parts go, also those on other lines."""
    lines = [line for line in page.lines if line.text or line.name == line_name]
    index = lines.index(line_named(page, line_name))
    tag = next((t for t in tags_of(lines[index]) if (t.name, t.start) == (name, start)), None)
    if tag is None:
        return page
    parts = {line_name: tag}
    for step in (-1, 1):
        at, part = index, tag
        while found := _continuation(lines, at, part, step):
            at, part = at + step, found
            parts[lines[at].name] = part

    def cleared(line: Line) -> Line:
        kept = [span for span in _one_style_each(spans_of(line)) if span != parts[line.name]]
        return with_spans(line, map(_stored, kept))

    return with_lines(page, [cleared(line) if line.name in parts else line for line in page.lines])


def with_other_reading(page: Page, passage: Passage, reading: str) -> tuple[Page, Passage]:
    """Put another of the model's readings in place of its first, on a line that no person wrote."""
    line, (_, start, stop, _) = line_named(page, passage.line), passage
    if line.is_by_person or passage.last_line != passage.line:
        raise ConflictError("That line has a person’s text by now.")
    old = line.text or ""
    text, words = normalize(old[:start] + reading + old[stop:]), line.transcription.words
    is_aligned = len(words) == len(text.split()) == len(old.split())
    words = tuple(
        replace(w, text=t) for w, t in zip(words, text.split(), strict=False) if is_aligned
    )
    read = replace(line.transcription, text=text, words=words, nbest=())
    line = replace(
        with_spans(line, moved(spans_of(line), old, text)), text=text, transcription=read
    )
    return with_line(page, line), passage._replace(stop=start + len(reading))


def with_other_reference(page: Page, old: str, new: str) -> Page:
    """Point the tags of one entry in the list of names to another."""

    def changed(line: Line) -> Line:
        spans = spans_of(line)
        renamed = [
            s._replace(values={**s.values, "ref": new}) if s.values.get("ref") == old else s
            for s in spans
        ]
        return line if renamed == spans else with_spans(line, renamed)

    return with_lines(page, list(map(changed, page.lines)))


def _parts(page: Page, passage: Passage) -> list[tuple[Line, int, int]]:
    first, last = (page.lines.index(line_named(page, n)) for n in (passage.line, passage.last_line))
    parts = []
    for index, line in enumerate(page.lines[first : last + 1], first):
        length = len(line.text or "")
        start, stop = passage.start * (index == first), passage.stop if index == last else length
        parts += [(line, start, min(stop, length))] * (start < min(stop, length))
    if not parts:
        raise InputError("Select some words to tag.")
    return parts


def _continuation(lines: Sequence[Line], index: int, tag: Span, step: int) -> Span | None:
    """The tag's part on the line before or after."""

    def touches(span: Span, line: Line, side: int) -> bool:
        return span.stop >= len(line.text or "") if side > 0 else span.start == 0

    if tag.values.get(CONTINUED) != "true" or not touches(tag, lines[index], step):
        return None
    for other in lines[max(index + step, 0) : index + step + 1]:
        for span in tags_of(other):
            if (span.name, span.values) == (tag.name, tag.values) and touches(span, other, -step):
                return span
    return None


def _one_style_each(spans: Sequence[Span]) -> list[Span]:
    """What else a `textStyle` says, such as a font, stays a span of that name."""
    found = []
    for span in spans:
        styles = [s for s in STYLES if span.name == "textStyle" and span.values.get(s) == "true"]
        shared = {key: value for key, value in span.values.items() if key == CONTINUED}
        rest = {key: value for key, value in span.values.items() if key not in styles}
        found += [Span(style, span.start, span.stop, shared) for style in styles]
        found += [span._replace(values=rest)] * (not styles or rest != shared)
    return found


def _stored(span: Span) -> Span:
    if span.name not in STYLES:
        return span
    return Span("textStyle", span.start, span.stop, {span.name: "true", **span.values})


def _date_values(written: str) -> dict[str, str]:
    """Transkribus knows a year, month and day. `when` also holds a range or a doubt."""
    if not written:
        return dict.fromkeys(_DATE_PARTS, "")
    start, end, is_uncertain = checked_dating(written)
    when = start if start == end else f"{start or '..'}/{end or '..'}"
    parts = [part.lstrip("0") for part in start.split("-")] if start == end else []
    return dict(
        zip(_DATE_PARTS, [*parts, "", "", ""], strict=False), when=when + "?" * is_uncertain
    )
