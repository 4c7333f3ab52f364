"""A person's changes to a page. Nothing here reads or writes."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hwr.document import custom
from hwr.document.markup import Markup, Tag
from hwr.document.page import Act, Author, Line, Page, Region, walk
from hwr.document.results import RecognizedPage, now, typed, with_lines
from hwr.document.shapes import Points
from hwr.document.spans import Span, moved, spans_of, with_spans
from hwr.document.transcription import Transcription
from hwr.imaging.cropping import band_around, line_spacing
from hwr.server import schema
from hwr.server.views import kind_of, line_version, page_version
from hwr.support.errors import InputError
from hwr.support.text import normalize


class ConflictError(InputError):
    """What was edited has changed since it was fetched."""


def check_version(page: Page, version: str) -> None:
    if page_version(page) != version:
        raise ConflictError("The page was changed elsewhere. It is shown as it is now; try again.")


def with_edit(page: Page, name: str, edit: schema.LineEdit) -> Page:
    old = next((line for line in page.lines if line.name == name), None)
    if old is None:
        raise ConflictError("The line was removed elsewhere.")
    # A request whose answer was lost comes again, and finds its own text there.
    if line_version(old) != edit.version and (
        edit.text is None or normalize(edit.text) != (old.text or "")
    ):
        raise ConflictError("The line was changed elsewhere.")
    if edit.text is None:
        new = _unread(old)
    else:
        is_same = normalize(edit.text) == (old.text or "") and (
            not old.author or old.author.act != "edited"
        )
        act: Act = "confirmed" if is_same else "edited"
        new = _written(old, edit.text, edit.marks, Author(act, edit.name, now()))
    return with_lines(page, [new if line is old else line for line in page.lines])


def _written(line: Line, text: str, marks: Sequence[schema.Mark], author: Author) -> Line:
    line = typed(line, normalize(text), author)
    given = [
        Span("textStyle", m.start, m.stop, {"strikethrough": "true"})
        if m.kind == "struck"
        else Span(m.kind, m.start, m.stop)
        for m in marks
        if m.start <= m.stop
    ]
    others = [span for span in spans_of(line) if not kind_of(span)]
    return with_spans(line, [*others, *moved(given, text, line.text or "")])


def _unread(line: Line) -> Line:
    return replace(with_spans(line, []), text=None, author=None, transcription=Transcription())


def with_turn(page: Page, turn: int) -> Page:
    attributes = {**page.markup.attributes, "orientation": str(turn - 360 * (turn > 180))}
    return replace(page, markup=replace(page.markup, attributes=attributes))


def with_transcript(page: Page, aligned: RecognizedPage, name: str) -> Page:
    author = Author("edited", name, now())
    found = {item.line.id: item for item in aligned.lines if item.line.text}

    def filled(line: Line) -> Line:
        if line.is_by_person or line.id not in found:
            return line
        item = found[line.id]
        new = typed(line, item.line.text or "", author)
        # A poor fit is shown as a doubt, which also keeps the line from being taught.
        return (
            with_spans(new, [Span("unclear", 0, len(new.text or ""))])
            if item.line.doubtful
            else new
        )

    return with_lines(page, list(map(filled, page.lines)))


def with_layout(page: Page, regions: Sequence[schema.PlacedRegion], name: str) -> Page:
    """A line that has moved loses a model's text, and keeps a person's."""
    old = {line.name: line for line in page.lines}
    known = {region.markup.name: region for region in walk(page.regions)}
    given = [x.id for region in regions for x in (region, *region.lines) if x.id]  # type: ignore[attr-defined]
    if len(set(given)) < len(given):
        raise InputError("Two lines or regions have the same id.")
    spacing = _spacing(page)
    made, lines = {}, dict[str, list[Line]]()
    for region in regions:
        id_ = region.id or _new_name("region")
        made[id_] = _region(known.get(id_) or Region(Markup(id_)), region)
        lines[id_] = [_line(page, old.get(x.id), x, id_, spacing, name) for x in region.lines]
    ranks = {id_: rank for rank, id_ in enumerate(made)}

    def rank(region: Region) -> int:
        return min(ranks.get(part.markup.name, len(ranks)) for part in walk([region]))

    def kept(siblings: Sequence[Region]) -> tuple[Region, ...]:
        new = [replace(made.get(r.markup.name, r), regions=kept(r.regions)) for r in siblings]
        stay = (
            r
            for r in new
            if r.markup.name in made
            or r.regions
            or r.text
            or r.kind not in ("TextRegion", "TableRegion")
        )
        return tuple(sorted(stay, key=rank))

    tree = kept([*page.regions, *(region for id_, region in made.items() if id_ not in known)])
    ordered = [line for region in walk(tree) for line in lines.get(region.markup.name, [])]
    return with_lines(replace(page, regions=tree), ordered)


def _region(old: Region, new: schema.PlacedRegion) -> Region:
    markup = old.markup
    if new.type != old.type:
        stated = custom.without(markup.custom, custom.named(markup.custom, "structure"))
        attributes = {key: value for key, value in markup.attributes.items() if key != "type"}
        markup = Markup(markup.name, (Tag(new.type),) * bool(new.type), attributes).with_custom(
            stated
        )
    return replace(old, markup=markup, polygon=_points(new.polygon))


def _line(
    page: Page, old: Line | None, new: schema.PlacedLine, region: str, spacing: float, name: str
) -> Line:
    baseline, polygon = _points(new.baseline), _points(new.polygon)
    if polygon is None and baseline and len(set(baseline)) > 1:
        polygon = _points(band_around(np.array(baseline), spacing).tolist())
    if polygon is None:
        raise InputError("A line needs a baseline or an outline.")
    id_ = new.id or _new_name("line")
    line = old or Line(f"{page.id}#{id_}", markup=Markup(id_))
    if (line.baseline, line.polygon) != (baseline, polygon):
        words = replace(line.transcription, words=())
        line = replace(line, transcription=words) if line.is_by_person else _unread(line)
    # The file's order now counts, and an index from before would overrule it.
    markup = line.markup.with_custom(
        custom.without(line.markup.custom, custom.named(line.markup.custom, "readingOrder"))
    )
    line = replace(line, baseline=baseline, polygon=polygon, region=region, markup=markup)
    if (writing := new.writing) and (
        normalize(writing.text) != (line.text or "") or not line.is_by_person
    ):
        stated = writing.author if writing.author and writing.author.act != "read" else None
        author = (
            Author(stated.act, stated.name, stated.time)
            if stated
            else Author("edited", name, now())
        )
        line = _written(line, writing.text, writing.marks, author)
    return line


def _spacing(page: Page) -> float:
    """For a new line's outline: as high as the page's other lines are."""
    baselines = [
        np.array(line.baseline) for line in page.lines if line.baseline and len(line.baseline) > 1
    ]
    heights = [np.ptp(line.polygon, axis=0).min() for line in page.lines if line.polygon]
    if not heights:
        return max(page.size or (1000, 1000)) / 30
    return float(min(np.median(heights), line_spacing(baselines) if len(baselines) > 2 else np.inf))


def _points(points: Sequence[Sequence[float]] | None) -> Points | None:
    return tuple((float(round(x)), float(round(y))) for x, y in points) if points else None


def _new_name(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex[:8]}"
