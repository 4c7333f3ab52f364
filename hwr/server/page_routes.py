"""The routes of one page and its lines."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from hwr.document.shapes import Box
from hwr.editing.versions import line_named
from hwr.server import schema
from hwr.server.operation import Operation, perform
from hwr.server.operations import OperationRequest, Write
from hwr.server.pictures import LARGEST_SIDE, picture
from hwr.server.released_edits import EditPage
from hwr.server.views import history_view, line_view, revision_views
from hwr.server.workspace import Served, Workspace

router = APIRouter(prefix="/pages/{page_id}")


@router.get("")
def get_page(workspace: Served, page_id: str) -> schema.Page:
    """A page that is still to be read goes to the head of the queue."""
    entry = workspace.entry(page_id)
    workspace.worker.prefer(entry)
    return workspace.page(*workspace.store.look_at(entry))


@router.post("/operations")
def apply_operation(workspace: Served, page_id: str, given: OperationRequest) -> schema.EditedPage:
    """Make one change. The answer comes once it is on the disk, and it can be undone."""
    return _edited(workspace, page_id, given.operation, given.version, given.name)


@router.patch("")
def edit_page(workspace: Served, page_id: str, edit: schema.PageEdit) -> schema.EditedPage:
    """Change the status, the way up or the layout, or align a transcript. New lines are read."""
    return _edited(workspace, page_id, EditPage(edit=edit), edit.version, edit.name)


def _edited(
    workspace: Workspace, page_id: str, operation: Operation, version: str | None, person: str
) -> schema.EditedPage:
    desk = workspace.desk(page_id, person)
    saved = perform(operation, desk, version)
    workspace.worker.note_change(saved.entry)
    page = dict(workspace.page(saved.entry, saved.page))
    return schema.EditedPage(
        **page, unplaced=desk.unplaced, notes=desk.notes, revision=saved.revision
    )


@router.get("/revisions")
def list_revisions(workspace: Served, page_id: str) -> list[schema.Revision]:
    """What was done to the page, newest first."""
    return revision_views(workspace.store.revisions(workspace.entry(page_id)).all.copy())


@router.get("/image", response_class=Response, responses={200: {"content": {"image/*": {}}}})
def get_image(
    workspace: Served,
    page_id: str,
    side: Annotated[int, Query(ge=16, le=LARGEST_SIDE)] = LARGEST_SIDE,
    box: Annotated[Box | None, Query()] = None,
    turn: Annotated[int, Query(ge=0, le=270, multiple_of=90)] = 0,
    scan: str = "",
) -> Response:
    """The scan, or the part in `box`, with no side longer than `side`. With the page's `scan`
    value, the browser may keep it."""
    content, kind = picture(workspace.entry(page_id).page, side, box, turn)
    return Response(
        content,
        media_type=kind,
        headers={"Cache-Control": "private, max-age=86400"} if scan else {},
    )


@router.put("/lines/{line_id}")
def edit_line(
    workspace: Served, page_id: str, line_id: str, edit: schema.LineEdit
) -> schema.EditedLine:
    """The operation `write`, with an answer that holds only the line."""
    desk = workspace.desk(page_id, edit.name)
    saved = perform(Write.model_construct(op="write", line=line_id, edit=edit), desk, None)
    workspace.worker.note_typing(saved.entry)
    line = line_view(saved.page, line_named(saved.page, line_id))
    return schema.EditedLine.model_construct(**dict(line), revision=saved.revision)


@router.get("/lines/{line_id}/history")
def get_history(workspace: Served, page_id: str, line_id: str) -> list[schema.Writing]:
    """What the line said before, newest first."""
    return history_view(workspace.store.earlier_writing(workspace.entry(page_id)), line_id)


@router.get("/lines/{line_id}/completion")
def get_completion(
    workspace: Served, page_id: str, line_id: str, start: Annotated[str, Query(max_length=2_000)]
) -> schema.Completion:
    """Read the rest of the line, given the words that it starts with."""
    page = workspace.store.load(workspace.entry(page_id))
    return schema.Completion(rest=workspace.worker.recognizer.complete(page, line_id, start))
