"""`PATCH /pages/{id}`, which came before operations: several changes at once, or a whole layout."""

from collections.abc import Sequence
from dataclasses import replace

from hwr.document.page import Author, Line, Page, Region, walk
from hwr.document.results import with_lines
from hwr.document.spans import Span
from hwr.editing import layout
from hwr.editing.text import written
from hwr.server import schema
from hwr.server.operation import Desk, Operation
from hwr.server.operations import PasteTranscript, TurnPage
from hwr.server.schema import whole
from hwr.support.errors import InputError
from hwr.support.text import normalize


class EditPage(Operation):
    edit: schema.PageEdit
    label = "Edited the page"

    def apply(self, page: Page, desk: Desk) -> Page:
        edit = self.edit
        if edit.turn is not None and edit.regions is None:
            page = TurnPage(op="turn", degrees=edit.turn).apply(page, desk)
        if edit.regions is not None:
            page = page if edit.turn is None else layout.turned(page, edit.turn)
            page = _with_layout(page, edit.regions, desk.author)
        if edit.transcript is not None:
            pasted = PasteTranscript(op="paste_transcript", text=edit.transcript).apply(page, desk)
            both = zip(page.lines, pasted.lines, strict=True)
            lines = [old if not old.author and page.is_checked(old) else new for old, new in both]
            page = with_lines(page, lines)
        return page if edit.done is None else replace(page, is_done=edit.done)


def _with_layout(page: Page, regions: Sequence[schema.PlacedRegion], author: Author) -> Page:
    old = {line.name: line for line in page.lines}
    known = {region.markup.name: region for region in walk(page.regions)}
    given = [x.id for region in regions for x in (region, *region.lines) if x.id]  # type: ignore[attr-defined]
    if len(set(given)) < len(given):
        raise InputError("Two lines or regions have the same id.")
    spacing, made, lines = layout.spacing_of(page), dict[str, Region](), list[Line]()
    for region in regions:
        zone = known.get(region.id) or layout.new_region("", None, region.id)
        name, polygon = zone.markup.name, whole(region.polygon or ()) or None
        made[name] = replace(layout.retyped(zone, region.type), polygon=polygon)
        lines += (
            replace(_line(old.get(x.id), x, spacing, author), region=name) for x in region.lines
        )
    ranks = {name: rank for rank, name in enumerate(made)}

    def rank(region: Region) -> int:
        return min(ranks.get(part.markup.name, len(ranks)) for part in walk([region]))

    def kept(siblings: Sequence[Region]) -> list[Region]:
        new = [replace(made.get(r.markup.name, r), regions=r.regions) for r in siblings]
        has_cause = (
            r
            for r in new
            if r.markup.name in made
            or r.regions
            or r.text
            or r.kind not in ("TextRegion", "TableRegion")
        )
        return sorted(has_cause, key=rank)

    added = (region for name, region in made.items() if name not in known)
    return layout.mended(page, layout.changed_regions([*page.regions, *added], kept), lines)


def _line(old: Line | None, new: schema.PlacedLine, spacing: float, author: Author) -> Line:
    baseline, polygon = (whole(points or ()) or None for points in (new.baseline, new.polygon))
    line = layout.moved_line(old or layout.new_line(new.id), baseline, polygon, spacing)
    writing = new.writing
    if not writing or (line.is_by_person and normalize(writing.text) == (line.text or "")):
        return line
    if (stated := writing.author) and stated.act != "read":
        author = Author(stated.act, stated.name, stated.time)
    return written(
        line, writing.text, [Span(m.kind, m.start, m.stop) for m in writing.marks], author
    )
