"""The routes that add, move and remove pages, and settle whose an import is."""

import uuid
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from hwr.server import schema, uploads
from hwr.server.importing import Repeats
from hwr.server.workspace import Served, Workspace
from hwr.support.files import make_folder
from hwr.support.text import printable

router = APIRouter()

_DROP = r"^[0-9a-f-]{8,36}$"


@router.post("/files", openapi_extra=schema.TAKES_A_FILE, response_model_exclude_defaults=True)
async def add_file(
    workspace: Served,
    request: Request,
    name: Annotated[str, Query(max_length=4_000)],
    drop: Annotated[str | None, Query(pattern=_DROP)] = None,
) -> schema.Added:
    """Put an image, a PDF, a layout or a zip into the folder. The body is the file, and its `name`
    may begin with folders. Files with the same `drop` wait until it is finished."""
    safe, id_ = uploads.safe_name(name), drop or uuid.uuid4().hex
    with uploads.incoming(workspace.folder, safe) as path:
        await uploads.receive(request.stream(), path)
        await run_in_threadpool(uploads.stage, path, safe, path.with_name(f"drop-{id_}"))
    if drop:
        return schema.Added(pages=[], problems=[])
    return await run_in_threadpool(_finish, workspace, id_, "", "same name")


@router.post("/drops/{drop}")
def finish_drop(
    workspace: Served, drop: Annotated[str, Path(pattern=_DROP)], name: schema.Name = ""
) -> schema.Added:
    """Take in the files that came together, each layout with its scan. `name` is the person's."""
    return _finish(workspace, drop, name, "anywhere")


def _finish(workspace: Workspace, drop: str, person: str, repeats: Repeats) -> schema.Added:
    make_folder(place := workspace.folder.own("incoming", f"drop-{drop}"))
    added = workspace.filing.add(place, person, repeats)
    for id_ in added.pages[:1]:
        workspace.worker.prefer(workspace.entry(id_))
    return added


@router.put("/pages/{page_id}/file")
def move_page(workspace: Served, page_id: str, move: schema.Move) -> schema.PageSummary:
    """Rename the page's scan, or move it to another subfolder. The page keeps its id."""
    workspace.filing.move(workspace.entry(page_id), move.name)
    return workspace.summary(workspace.entry(page_id))


@router.delete("/pages/{page_id}")
def remove_page(workspace: Served, page_id: str, whole_file: bool = False) -> schema.Removed:
    """It can be put back. `whole_file` takes the other pages of its PDF or TIFF along."""
    return workspace.filing.remove(workspace.entry(page_id), whole_file)


@router.get("/removed")
def list_removed(workspace: Served) -> list[schema.Removed]:
    """Newest first."""
    return sorted(workspace.filing.removed.copy().values(), key=lambda record: record.time)[::-1]


@router.post("/removed/{removed_id}/return")
def restore_removed(workspace: Served, removed_id: str, name: schema.Name = "") -> schema.Added:
    return workspace.filing.restore(removed_id, name)


@router.post("/strays")
def settle_stray(workspace: Served, choice: schema.StrayChoice) -> schema.Collection:
    """Say what becomes of a layout that has lost its scan."""
    entry = workspace.entry(choice.page) if choice.page else None
    workspace.filing.settle_stray(choice.layout, entry, choice.name)
    return workspace.collection()


@router.put("/imports")
def attribute_import(workspace: Served, answer: schema.ImportAnswer) -> schema.Collection:
    """Say whose the text is that came from a program without authors. The pages follow soon."""
    answers = {
        entry.id: answer.is_by_people
        for entry in workspace.catalogue.ordered()
        if (printable(entry.box), entry.summary.program) == (answer.folder, answer.program)
        and workspace.worker.is_by_people(entry) == answer.was
    }
    workspace.worker.change_settings(answers=workspace.folder.settings.answers | answers)
    return workspace.collection()
