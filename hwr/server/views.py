"""Pages and lines as the API shows them."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from typing import cast

from hwr.document.page import Author, Line, Page, walk
from hwr.document.spans import Span, spans_of
from hwr.server import schema

_PAUSE_SECONDS = 20


def line_version(line: Line) -> str:
    return _digest((line.text, line.author, spans_of(line))) if line.is_by_person else ""


def page_version(page: Page) -> str:
    lines = [(x.name, x.region, x.baseline, line_version(x)) for x in page.lines]
    return _digest((lines, [(r.markup.name, r.type) for r in walk(page.regions)], page.is_done))


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def kind_of(span: Span) -> str | None:
    if span.name in ("unclear", "gap"):
        return span.name
    return "struck" if span.values.get("strikethrough") == "true" else None


def turn_of(page: Page) -> schema.Turn:
    try:
        return cast(
            schema.Turn, round(float(page.markup.attributes.get("orientation", 0)) / 90) % 4 * 90
        )
    except (ValueError, OverflowError):
        return 0


def line_view(line: Line) -> schema.Line:
    marks = [
        schema.Mark.model_validate({"kind": kind, "start": span.start, "stop": span.stop})
        for span in spans_of(line)
        if (kind := kind_of(span))
    ]
    is_guess = bool(line.text) and not line.is_by_person
    return schema.Line.model_construct(
        id=line.name,
        version=line_version(line),
        text=line.text or "",
        marks=marks,
        author=_author(line.author or (Author("edited") if line.text else None)),
        baseline=line.baseline and list(line.baseline),
        polygon=line.polygon and list(line.polygon),
        confidence=line.transcription.confidence if is_guess else None,
        words=list(_words(line)) if is_guess else [],
    )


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
        lines.setdefault(line.region, []).append(line_view(line))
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


def history_view(rows: list[tuple[str, list[str] | None]]) -> list[schema.Writing]:
    """Newest first. Of what was saved as one person typed on, only the last is shown."""
    shown: list[schema.Writing] = []
    later = None
    for text, fields in reversed(rows):
        author = Author(*fields) if fields else Author("edited")  # type: ignore[arg-type]
        if not (later and _is_one_go(author, later)) and not (shown and shown[-1].text == text):
            shown.append(
                schema.Writing.model_construct(text=text, marks=[], author=_author(author))
            )
        later = author
    return shown


def _is_one_go(earlier: Author, later: Author) -> bool:
    try:
        pause = datetime.fromisoformat(later.time) - datetime.fromisoformat(earlier.time)
    except (TypeError, ValueError):
        return False
    return earlier.name == later.name and pause.total_seconds() < _PAUSE_SECONDS
