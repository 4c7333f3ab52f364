"""The changes that a request can name. Points are in pixels of the scan."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from hwr.document.page import Page
from hwr.document.results import with_lines
from hwr.document.spans import Span
from hwr.document.turning import turn_of
from hwr.editing import layout, text
from hwr.editing.undoing import restored, undone, with_earlier_writing
from hwr.editing.versions import ConflictError, is_version_of, line_named
from hwr.formats.placing import with_names
from hwr.server import schema
from hwr.server.asking_job import has_text_of, with_checked_text
from hwr.server.operation import Desk, Operation
from hwr.server.revisions import Deed
from hwr.server.schema import Body, Name, Point, Points, Turn, whole
from hwr.server.table_operations import TableOperation
from hwr.server.tagging import AddTag, RemoveTag
from hwr.support.errors import InputError
from hwr.support.text import counted, normalize

Step = Annotated[int, Field(ge=1)]


class Write(Operation):
    """It needs no version of the page, since it has the line's."""

    op: Literal["write"]
    line: Name
    edit: schema.LineEdit
    label = "Typed"

    def deed(self, desk: Desk) -> Deed:
        return Deed(self.label, desk.person, self.line * (self.edit.text is not None))

    def apply(self, page: Page, desk: Desk) -> Page:
        edit, old = self.edit, line_named(page, self.line)
        if edit.before is not None:
            earlier = desk.store.at_revision(desk.entry, edit.before - 1)
            new = with_earlier_writing(old, line_named(earlier, self.line))
        elif edit.text is None:
            new = text.unread(old)
        else:
            marks = [Span(mark.kind, mark.start, mark.stop) for mark in edit.marks]
            new = text.written(old, edit.text, marks, desk.author)
            is_same = normalize(edit.text) == (old.text or "")
            if is_same and not (old.is_typed and old.author and old.author.act == "edited"):
                new = replace(new, author=desk.author._replace(act="confirmed"))
        if is_version_of(old, edit.version):
            return text.with_line(page, new)
        # A request whose answer was lost comes again, and finds its own text there.
        if old.is_by_person and (old.text, text.marks_of(old)) == (new.text, text.marks_of(new)):
            return page
        raise ConflictError("The line was changed elsewhere.")


class DrawLine(Operation):
    op: Literal["draw_line"]
    baseline: Points
    label = "Drew a line"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.with_drawn_line(page, whole(self.baseline))


class MoveEnd(Operation):
    op: Literal["move_end"]
    line: Name
    is_start: bool
    point: Point
    label = "Moved the end of a line"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.with_moved_end(page, self.line, self.is_start, whole([self.point])[0])


class SplitLine(Operation):
    op: Literal["split_line"]
    line: Name
    point: Point
    label = "Split a line"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.with_split_line(page, self.line, self.point, desk.author)


class JoinLines(Operation):
    op: Literal["join_lines"]
    line: Name
    other: Name
    label = "Joined two lines"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.with_joined_lines(page, self.line, self.other, desk.author)


class ReorderLine(Operation):
    op: Literal["reorder_line"]
    line: Name
    step: Literal[-1, 1]
    label = "Changed the reading order"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.with_reordered_line(page, self.line, self.step)


class DeleteLine(Operation):
    op: Literal["delete_line"]
    line: Name
    label = "Deleted a line"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.without_line(page, self.line)


class DrawRegion(Operation):
    op: Literal["draw_region"]
    polygon: Points
    label = "Drew a region"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.with_drawn_region(page, whole(self.polygon))


class RetypeRegion(Operation):
    op: Literal["retype_region"]
    region: Name
    type: Name
    label = "Changed a region’s type"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.with_region_type(page, self.region, self.type)


class DeleteRegion(Operation):
    op: Literal["delete_region"]
    region: Name
    label = "Deleted a region"

    def apply(self, page: Page, desk: Desk) -> Page:
        return layout.without_region(page, self.region)


class TurnPage(Operation):
    """Lines are found anew, unless they came from a person or another program."""

    op: Literal["turn"]
    degrees: Turn
    label = "Turned the page"

    def apply(self, page: Page, desk: Desk) -> Page:
        page = layout.turned(page, self.degrees)
        if page.lines and not layout.is_the_finder_s(page):
            return page
        bare = replace(page, lines=(), regions=page.regions if page.is_mended else ())
        return desk.read_afresh(bare, self.degrees)


class FindLines(Operation):
    """All lines go, with their text, and the page is read afresh."""

    op: Literal["find_lines"]
    label = "Found the lines anew"

    def apply(self, page: Page, desk: Desk) -> Page:
        bare = replace(page, lines=(), regions=(), is_mended=False, origin="", is_done=False)
        return desk.read_afresh(bare, turn_of(page))


class ReadAgain(Operation):
    """The model reads each line that nobody has checked, whoever wrote its text."""

    op: Literal["read_again"]
    label = "Had the unchecked lines read again"

    def apply(self, page: Page, desk: Desk) -> Page:
        names = {line.name for line in page.lines if not page.is_checked(line)}
        bare = with_lines(page, [text.unread(x) if x.name in names else x for x in page.lines])
        return desk.recognizer.read_lines(bare, names)


class SetDone(Operation):
    op: Literal["set_done"]
    done: bool
    label = "Marked the page as done"

    def deed(self, desk: Desk) -> Deed:
        return Deed(self.label if self.done else "Opened the page again", desk.person)

    def apply(self, page: Page, desk: Desk) -> Page:
        return replace(page, is_done=self.done)


class PasteTranscript(Operation):
    """It is divided among the lines, and replaces an earlier paste."""

    op: Literal["paste_transcript"]
    text: schema.Transcript
    replace_typed: bool = False
    """Whether it also replaces the lines that people have typed or confirmed here."""
    label = "Pasted a transcript"

    def apply(self, page: Page, desk: Desk) -> Page:
        aligned = desk.recognizer.align(page, self.text)
        shares = [item.line for item in aligned.lines if item.line.text]
        new = text.with_transcript(aligned.page, shares, desk.person, self.replace_typed)
        desk.unplaced, stands = list(aligned.unplaced), {x.name: x.text for x in new.lines}
        if kept := sum(stands[share.name] != share.text for share in shares):
            desk.notes.append(f"Kept as they were typed: {counted(kept, 'line')}.")
        if new == page:
            desk.notes.append("Nothing was changed.")
        elif 2 * sum(share.doubtful for share in shares) > len(shares):
            desk.notes.append("Most of it fits badly. If it is another page’s text, undo it.")
        return with_names(new)


class CheckTranscript(Operation):
    """A large model's text is checked against the ink, and recorded as that model's."""

    op: Literal["check_transcript"]
    text: schema.Transcript
    by: schema.Name
    label, is_exact = "Pasted a model’s transcript", True

    def apply(self, page: Page, desk: Desk) -> Page:
        from hwr.aligning.checking import Checker

        checker, by = Checker(desk.recognizer), self.by.strip() or "a large model"
        result = checker.check(checker.read(page), self.text, by)
        if not has_text_of(by, [item.line for item in result.lines]):
            raise InputError("None of this text was found on the page.")
        desk.unplaced = list(result.unplaced)
        if kept := sum(line.is_by_person for line in page.lines):
            desk.notes.append(f"Kept as people wrote them: {counted(kept, 'line')}.")
        return with_checked_text(page, result)


class Undo(Operation):
    """Takes back some revisions in a row, and keeps the later ones. Undoing an undo redoes."""

    op: Literal["undo"]
    first: Step
    last: Step
    label, is_exact = "Undid a change", True

    def deed(self, desk: Desk) -> Deed:
        steps = desk.store.revisions(desk.entry).all[self.last - 1 : self.last]
        label = steps[0].deed.label if steps else ""
        verb = "Redid" if label.startswith("Undid: ") else "Undid"
        return Deed(f"{verb}: {label.removeprefix('Undid: ').removeprefix('Redid: ')}", desk.person)

    def apply(self, page: Page, desk: Desk) -> Page:
        before, after = (desk.store.at_revision(desk.entry, n) for n in (self.first - 1, self.last))
        return undone(page, before, after)


class Restore(Operation):
    """Puts the whole page back as it was after a revision."""

    op: Literal["restore"]
    revision: Step
    label, is_exact = "Went back to an earlier state", True

    def apply(self, page: Page, desk: Desk) -> Page:
        return restored(page, desk.store.at_revision(desk.entry, self.revision))


AnyOperation = (
    Write
    | DrawLine
    | MoveEnd
    | SplitLine
    | JoinLines
    | ReorderLine
    | DeleteLine
    | DrawRegion
    | RetypeRegion
    | DeleteRegion
    | TurnPage
    | FindLines
    | ReadAgain
    | SetDone
    | PasteTranscript
    | CheckTranscript
    | AddTag
    | RemoveTag
    | Undo
    | Restore
    | TableOperation
)


class OperationRequest(Body):
    version: str | None
    """Of the page that the person saw. If it has changed since, the answer is 409. None suits
    `write`, `tag` and `undo`, which check for themselves."""
    name: Name = ""
    """Of the person."""
    operation: AnyOperation = Field(discriminator="op")
