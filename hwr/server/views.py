"""Pages and lines as the API shows them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from hwr.document.page import Author, Line, Page, walk
from hwr.editing.tags import tags_of
from hwr.editing.text import import_name, marks_of
from hwr.editing.versions import line_version
from hwr.server import schema
from hwr.server.revisions import Revision

_PAUSE_SECONDS = 20
_LETTERS_QUOTED = 60


def line_view(page: Page, line: Line) -> schema.Line:
    is_guess, author = bool(line.text) and not line.is_by_person, line.author
    if line.text and not author:
        is_checked = page.is_checked(line)
        author = Author("edited") if is_checked else Author("read", import_name(page))
    return schema.Line.model_construct(
        id=line.name,
        version=line_version(line),
        text=line.text or "",
        marks=[_mark(*mark[:3]) for mark in marks_of(line)],
        tags=[schema.Tag(**tag._asdict()) for tag in tags_of(line)],
        author=_author(author),
        checked=page.is_checked(line),
        doubtful=line.doubtful,
        baseline=line.baseline and list(line.baseline),
        polygon=line.polygon and list(line.polygon),
        confidence=line.transcription.confidence if is_guess else None,
        words=list(_words(line)) if is_guess else [],
    )


def _mark(kind: str, start: int, stop: int) -> schema.Mark:
    return schema.Mark.model_validate({"kind": kind, "start": start, "stop": stop})


def _author(author: Author | None) -> schema.Author | None:
    return schema.Author.model_construct(**author._asdict()) if author else None


def _words(line: Line) -> Iterator[schema.Word]:
    at = 0
    for word in line.transcription.words:
        if (start := (line.text or "").find(word.text, at)) >= 0:
            at, others = start + len(word.text), list(word.alternatives)
            yield schema.Word(
                start=start, stop=at, confidence=word.confidence, alternatives=others, box=word.box
            )


def region_views(page: Page) -> list[schema.Region]:
    lines: dict[str, list[schema.Line]] = {}
    for line in page.lines:
        lines.setdefault(line.region, []).append(line_view(page, line))
    return [
        schema.Region(
            id=region.markup.name,
            type=region.type,
            polygon=list(region.polygon) if region.polygon else None,
            cell=(region.cell["rowIndex"], region.cell["columnIndex"]) if region.cell else None,
            lines=lines.get(region.markup.name, []),
        )
        for region in walk(page.regions)
        if region.kind == "TextRegion"
    ]


def history_view(rows: Sequence[Any], line: str) -> list[schema.Writing]:
    """Newest first. Of what was saved as one person typed on, only the last is shown."""
    shown: list[schema.Writing] = []
    later = None
    for _, text, fields, marks in (row for row in reversed(rows) if row[0] == line):
        author = Author(*fields) if fields else Author("edited")
        writing = schema.Writing.model_construct(
            text=text, marks=[_mark(*mark) for mark in marks], author=_author(author)
        )
        is_repeat = shown and (shown[-1].text, shown[-1].marks) == (text, writing.marks)
        is_one_go = later and author.name == later.name and _is_soon(author.time, later.time)
        shown += [] if is_repeat or is_one_go else [writing]
        later = author
    return shown


def revision_views(revisions: Sequence[Revision]) -> list[schema.Revision]:
    """Newest first. What one person typed into one line without a pause is one step."""
    shown: list[schema.Revision] = []
    for step in revisions:
        label, person, line = step.deed
        last = shown[-1] if shown else None
        if (
            last
            and line
            and (last.line, last.name) == (line, person)
            and _is_soon(last.time, step.time)
        ):
            last.last, last.time = step.number, step.time
            continue
        was = step.replaced[0][1][:_LETTERS_QUOTED] if step.replaced else ""
        shown.append(
            schema.Revision(
                first=step.number,
                last=step.number,
                label=label,
                name=person,
                time=step.time,
                line=line,
                replaced=was,
            )
        )
    return shown[::-1]


def _is_soon(earlier: str, later: str) -> bool:
    try:
        pause = datetime.fromisoformat(later) - datetime.fromisoformat(earlier)
    except (TypeError, ValueError):
        return False
    return pause.total_seconds() < _PAUSE_SECONDS
