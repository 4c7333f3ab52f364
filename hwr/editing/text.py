"""Changes to what lines say, and to who is known to have written them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hwr.document.page import MAX_LINE_LENGTH, UNKNOWN_PROGRAM, Author, Line, Page
from hwr.document.results import typed, with_lines
from hwr.document.spans import Span, spans_of, with_spans
from hwr.document.transcription import Transcription
from hwr.support.errors import InputError
from hwr.support.text import normalize

_LEAST_SHARE_UNCHANGED = 1 / 3
"""If fewer of our lines come back as they were, another recogniser may have read them anew."""
_SAME_PLACE = 3
"""In pixels."""


def mark_kind(span: Span) -> str | None:
    """Marks are the spans that are set while typing: "unclear", "gap" and "struck"."""
    if span.name in ("unclear", "gap"):
        return span.name
    return "struck" if span.values.get("strikethrough") == "true" else None


def marks_of(line: Line) -> list[Span]:
    """Each is named by its kind."""
    return [Span(kind, s.start, s.stop) for s in spans_of(line) if (kind := mark_kind(s))]


def with_line(page: Page, line: Line) -> Page:
    return with_lines(page, [line if other.name == line.name else other for other in page.lines])


def written(line: Line, text: str, marks: Sequence[Span], author: Author) -> Line:
    """The line with a person's text. `marks` are named by kind, and count in `text` as given."""
    if len(tidy := normalize(text)) > MAX_LINE_LENGTH:
        raise InputError(f"The text exceeds the limit of {MAX_LINE_LENGTH:,} characters a line.")
    line = typed(line, tidy, author)
    wanted = dict.fromkeys(_in_tidy_text(mark, text, tidy) for mark in marks)
    spans = []
    for span in spans_of(line):
        # An imported mark may say more, such as why it is unclear.
        place = mark_kind(span), span.start, span.stop
        if place[0] is None or place in wanted:
            spans.append(span)
            wanted.pop(place, None)  # type: ignore[arg-type]
    for kind, start, stop in wanted:
        if start < stop or (start == stop and kind == "gap"):
            is_struck = kind == "struck"
            values = {"strikethrough": "true"} if is_struck else {}
            spans.append(Span("textStyle" if is_struck else kind, start, stop, values))
    return with_spans(line, spans)


def _in_tidy_text(mark: Span, text: str, tidy: str) -> tuple[str, int, int]:
    if text == tidy:
        return mark.name, min(mark.start, len(text)), min(mark.stop, len(text))
    # A space counts only once something follows it.
    start = min(len(normalize(text[: mark.start] + "|")) - 1, len(tidy))
    return mark.name, start, start if mark.start == mark.stop else len(normalize(text[: mark.stop]))


def is_unread(line: Line) -> bool:
    return not line.text and not line.author


def unread(line: Line) -> Line:
    """The line without text, for the model to read."""
    bare = with_spans(line, [])
    return replace(bare, text=None, author=None, doubtful=False, transcription=Transcription())


def with_transcript(page: Page, aligned: Sequence[Line], person: str, replace_typed: bool) -> Page:
    """Put a pasted transcript's shares on their lines.

    Its author bears no time, as after `hwr align`, so that another paste may replace it. The
    doubtful lines of an earlier paste go back to the model if this one has nothing for them.
    """
    found = {line.name: line for line in aligned if line.text}

    def filled(line: Line) -> Line:
        if line.is_typed and not replace_typed:
            return line
        if (share := found.get(line.name)) is None:
            return unread(line) if line.doubtful and found and not line.is_typed else line
        new = written(line, share.text or "", [], Author("edited", person))
        return replace(new, doubtful=share.doubtful)

    return with_lines(page, list(map(filled, page.lines)))


def import_name(page: Page) -> str:
    """Stands as the author's name on text that came without one."""
    return page.origin or UNKNOWN_PROGRAM


def imported_lines(page: Page) -> list[Line]:
    """Those whose text came without an author, even if the user has since said whose it is."""
    name = import_name(page)
    return [x for x in page.lines if x.text and (not x.author or x.author[1:] == (name, ""))]


def attributed(page: Page, is_by_people: bool) -> Page:
    """The page once the user has said whose its imported text is."""
    author = Author("edited" if is_by_people else "read", import_name(page))
    names = {line.name for line in imported_lines(page)}
    lines = (replace(line, author=author) if line.name in names else line for line in page.lines)
    return replace(page, lines=tuple(lines), origin=import_name(page))


def with_known_authors(page: Page, earlier: Mapping[str, Sequence[Line]]) -> Page:
    """Give their authors back to our own lines, after a program has dropped them.

    `earlier` has the states of each line by its name, newest first. A line that comes back in its
    place with other text was corrected there.
    """
    states = {
        line.name: [x for x in earlier.get(line.name, ()) if x.author and _is_in_place(x, line)]
        for line in page.lines
        if line.text and not line.author
    }
    ours = [line for line in page.lines if states.get(line.name)]
    same = {x.name: next((s for s in states[x.name] if s.text == x.text), None) for x in ours}
    was_corrected = sum(map(bool, same.values())) >= _LEAST_SHARE_UNCHANGED * len(ours)

    def known(line: Line) -> Line:
        if old := same.get(line.name):
            line = line if spans_of(line) else with_spans(line, spans_of(old))
            return replace(
                line, author=old.author, doubtful=old.doubtful, transcription=old.transcription
            )
        return (
            replace(line, author=Author("edited")) if line.name in same and was_corrected else line
        )

    lines = tuple(map(known, page.lines))
    return page if lines == page.lines else replace(page, lines=lines)


def _is_in_place(line: Line, other: Line) -> bool:
    one, two = (x.baseline or x.polygon or ((0, 0),) for x in (line, other))
    return any(abs(x - one[0][0]) + abs(y - one[0][1]) <= _SAME_PLACE for x, y in (two[0], two[-1]))
