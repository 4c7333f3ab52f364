"""The routes of documents. A document is named by the id of any of its pages."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi import Path as InPath
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from hwr.collection.arranging import Dossier
from hwr.collection.describing import Describer
from hwr.document.dates import checked_dating
from hwr.formats.catalogue_sheet import read_sheet
from hwr.server import schema, uploads
from hwr.server.documents import labels_of
from hwr.server.schema import Body, LineText, Name, Transcript
from hwr.server.workspace import Served, Workspace
from hwr.support.text import counted

router = APIRouter()

_MOST_PROBLEMS = 20


class Document(Body):
    id: str
    """That of its first page."""
    title: str
    folder: str
    fields: dict[str, str]
    dating: str
    """How its date is understood. Empty if it is not."""
    page_count: int


class Documents(Body):
    title: str
    about: str
    documents: list[Document]
    problems: list[str]


class FiledPage(schema.PageSummary):
    label: str


class WholeDocument(Document):
    pages: list[FiledPage]


class Describe(Body):
    op: Literal["describe"]
    page: Name
    fields: dict[Name, LineText] = Field(max_length=200)
    """Those that change, which may include `title`. An empty one is removed."""


class StartDocument(Body):
    op: Literal["start"]
    page: Name


class JoinDocuments(Body):
    op: Literal["join"]
    page: Name
    earlier: Name


class MovePage(Body):
    op: Literal["move"]
    page: Name
    beside: Name
    is_after: bool


class LabelPage(Body):
    op: Literal["label"]
    page: Name
    label: Name


class Introduce(Body):
    op: Literal["introduce"]
    title: Name | None = None
    about: Transcript | None = None
    """What is left out stays as it is."""


class DocumentChange(Body):
    change: Describe | StartDocument | JoinDocuments | MovePage | LabelPage | Introduce = Field(
        discriminator="op"
    )


class Changed(Body):
    step: str
    """For undoing it."""
    notes: list[str] = Field(default=[])


@router.get("/documents")
def list_documents(workspace: Served) -> Documents:
    arrangement = workspace.documents.arrangement
    return Documents(
        title=arrangement.title,
        about=arrangement.about,
        documents=list(map(_view, arrangement.dossiers)),
        problems=list(map(workspace.folder.without_root, arrangement.problems)),
    )


@router.get("/documents/{page_id}")
def get_document(workspace: Served, page_id: str) -> WholeDocument:
    dossier = workspace.documents.dossier_of(page_id)
    entries, labels = workspace.documents.entries_of([dossier]), labels_of(dossier)
    pages = [FiledPage(**dict(workspace.summary(e)), label=labels[e.id]) for e in entries]
    return WholeDocument(**dict(_view(dossier)), pages=pages)


@router.get("/dating")
def understand_date(date: Annotated[LineText, Query()]) -> str:
    """How a date is understood. One that is not, or that has two meanings, is refused."""
    return str(checked_dating(date))


@router.post("/documents/changes")
def change_documents(workspace: Served, given: DocumentChange) -> Changed:
    notes: list[str] = []

    def edit(describer: Describer) -> None:
        match change := given.change:
            case Describe():
                describer.describe(change.page, change.fields)
            case StartDocument():
                describer.start_at(change.page)
            case JoinDocuments():
                if lost := "; ".join(describer.join(change.page, change.earlier)):
                    notes.append(f"Not kept of the later document: {lost}. Undo brings it back.")
            case MovePage():
                describer.move(change.page, change.beside, change.is_after)
            case LabelPage():
                describer.label(change.page, change.label)

    about = given.change.model_dump(include={"title", "about"}, exclude_none=True)
    return Changed(step=workspace.documents.change(edit, **about), notes=notes)


@router.delete("/documents/changes/{step}", status_code=204)
def undo_change(
    workspace: Served, step: Annotated[str, InPath(pattern=r"^(documents|names)-[0-9a-f]{12}$")]
) -> None:
    """Take back the last change to the documents, or to the list of names."""
    workspace.documents.undo(step)


@router.post("/documents/sheet", openapi_extra=schema.TAKES_A_FILE)
async def fill_documents(
    workspace: Served, request: Request, name: Annotated[Name, Query()]
) -> Changed:
    """Describe documents by the spreadsheet in the body."""
    with uploads.incoming(workspace.folder, Path("sheet")) as path:
        await uploads.receive(request.stream(), path)
        return await run_in_threadpool(_fill, workspace, path, name)


def _fill(workspace: Workspace, path: Path, name: str) -> Changed:
    rows, notes = read_sheet(path, name), list[str]()

    def edit(describer: Describer) -> None:
        count, problems = describer.fill(rows, name)
        notes.extend([f"Described {counted(count, 'document')}.", *problems[:_MOST_PROBLEMS]])
        if len(problems) > _MOST_PROBLEMS:
            notes.append(f"{len(problems) - _MOST_PROBLEMS:,} more rows could not be used.")

    return Changed(step=workspace.documents.change(edit), notes=notes)


def _view(dossier: Dossier) -> Document:
    document = dossier.document
    return Document(
        id=dossier.pages[0].id,
        title=document.title,
        folder=document.folder,
        fields=dict(document.fields),
        dating=str(document.dating or ""),
        page_count=len(dossier.pages),
    )
