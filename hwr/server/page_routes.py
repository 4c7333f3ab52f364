"""The routes of one page and its lines."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from hwr.document.page import Page
from hwr.document.shapes import Box
from hwr.server import editing, schema
from hwr.server.bench import Served, as_shown
from hwr.server.pictures import LARGEST_SIDE, picture
from hwr.server.views import history_view, line_view

router = APIRouter(prefix="/pages/{page_id}")


@router.get("")
def get_page(bench: Served, page_id: str) -> schema.Page:
    """A page that is still to be read goes to the head of the queue."""
    entry = bench.entry(page_id)
    bench.worker.prefer(entry)
    return bench.page(entry, bench.store.load(entry))


@router.patch("")
def edit_page(bench: Served, page_id: str, edit: schema.PageEdit) -> schema.EditedPage:
    """Change the status, the way up or the layout, or align a transcript. New lines are read."""
    entry, unplaced = bench.entry(page_id), list[str]()
    page = bench.store.load(entry)
    editing.check_version(page, edit.version)
    page = as_shown(page)
    if edit.turn is not None:
        page = editing.with_turn(page, edit.turn)
        if not any(line.is_by_person for line in page.lines) and edit.regions is None:
            page, engine = replace(page, lines=(), regions=()), bench.worker.engine
            page = engine.with_readings(page, engine.read(page, edit.turn // 90))
    if edit.regions is not None:
        old = [line.baseline for line in page.lines]
        page = editing.with_layout(page, edit.regions, edit.name)
        unread = [line.name for line in page.lines if not line.author and not line.text]
        page = bench.worker.engine.read_lines(page, unread) if unread else page
        if set(old) != {line.baseline for line in page.lines}:
            bench.folder.change(
                mended=list(dict.fromkeys([*bench.folder.settings.mended, entry.id]))
            )
    if edit.transcript is not None:
        aligned = bench.worker.engine.align(page, edit.transcript)
        page, unplaced = editing.with_transcript(page, aligned, edit.name), list(aligned.unplaced)
    page = page if edit.done is None else replace(page, is_done=edit.done)

    def change(now: Page) -> Page:
        editing.check_version(now, edit.version)
        return page

    saved = bench.store.change(entry, change)
    entry.problem = "" if edit.turn is not None else entry.problem
    return schema.EditedPage(**dict(bench.page(entry, saved)), unplaced=unplaced)


@router.get("/image", response_class=Response, responses={200: {"content": {"image/*": {}}}})
def get_image(
    bench: Served,
    page_id: str,
    side: Annotated[int, Query(ge=16, le=LARGEST_SIDE)] = LARGEST_SIDE,
    box: Annotated[Box | None, Query()] = None,
    turn: Annotated[int, Query(ge=0, le=270, multiple_of=90)] = 0,
    scan: str = "",
) -> Response:
    """The scan, or the part in `box`, with no side longer than `side`. With the page's `scan`
    value, the browser may keep it."""
    page = bench.entry(page_id).page
    if not page.image or not bench.folder.holds(page.image):
        raise HTTPException(404, "The scan is not in the folder.")
    content, kind = picture(page, side, box, turn)
    return Response(
        content,
        media_type=kind,
        headers={"Cache-Control": "private, max-age=86400"} if scan else {},
    )


@router.put("/lines/{line_id}")
def edit_line(bench: Served, page_id: str, line_id: str, edit: schema.LineEdit) -> schema.Line:
    """Save a person's text. The answer comes once it is on the disk."""
    entry = bench.entry(page_id)

    def change(page: Page) -> Page:
        page = editing.with_edit(page, line_id, edit)
        return (
            bench.worker.engine.read_lines(as_shown(page), [line_id]) if edit.text is None else page
        )

    page = as_shown(bench.store.change(entry, change))
    bench.worker.note_typing(entry)
    return next(line_view(line) for line in page.lines if line.name == line_id)


@router.get("/lines/{line_id}/history")
def get_history(bench: Served, page_id: str, line_id: str) -> list[schema.Writing]:
    """What the line said before, newest first."""
    return history_view(bench.store.history(bench.entry(page_id), line_id))


@router.get("/lines/{line_id}/completion")
def get_completion(
    bench: Served, page_id: str, line_id: str, start: Annotated[str, Query(max_length=2_000)]
) -> schema.Completion:
    """Read the rest of the line, given the words that it starts with."""
    page = as_shown(bench.store.load(bench.entry(page_id)))
    return schema.Completion(rest=bench.worker.engine.complete(page, line_id, start))
