"""The routes of the whole collection."""

import heapq
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from hwr.document.page import Status
from hwr.formats.folders import folded
from hwr.server import schema
from hwr.server.folder import Settings
from hwr.server.pytorch_routes import Installing
from hwr.server.summaries import doubts_of
from hwr.server.views import line_view
from hwr.server.workspace import Served, Workspace
from hwr.support.errors import InputError

router = APIRouter()

Limit = Annotated[int, Query(ge=1, le=1_000)]
Offset = Annotated[int, Query(ge=0)]


@router.get("/collection")
def get_collection(workspace: Served) -> schema.Collection:
    return workspace.collection()


@router.patch("/collection")
def edit_settings(workspace: Served, edit: schema.SettingsEdit) -> schema.Collection:
    """With another model or language, the lines that no person has checked are read again."""
    changes = edit.model_dump(exclude_none=True, exclude={"reread"})
    if (
        chosen := _chosen(workspace, edit.model, edit.language)
    ).stamp != workspace.folder.settings.stamp:
        changes |= {"model": chosen.model, "language": chosen.language, "is_rereading": edit.reread}
    workspace.worker.change_settings(**changes)
    return workspace.collection()


@router.get("/rereading")
def count_rereading(workspace: Served, model: str = "", language: str = "") -> schema.Rereading:
    """What a change to this model or language would read again."""
    stamp = _chosen(workspace, model, language).stamp
    models = (entry.summary.models for entry in workspace.catalogue.ordered())
    counts = [sum(lines for name, lines in own if name != stamp) for own in models]
    return schema.Rereading(pages=sum(map(bool, counts)), lines=sum(counts))


def _chosen(workspace: Workspace, name: str | None, language: str | None) -> Settings:
    settings = workspace.folder.settings
    name = name or settings.model
    if (model := next((m for m in workspace.folder.models() if m.name == name), None)) is None:
        raise InputError(f"{name}: is not one of this folder's models")
    if (code := language or settings.language) not in ("auto", *model.languages):
        if language:
            raise InputError(f"{name}: has only the languages {', '.join(model.languages)}")
        code = "auto"
    return settings.model_copy(update={"model": name, "language": code})


@router.get("/pages")
def list_pages(
    workspace: Served,
    status: Status | None = None,
    name: str = "",
    order: Literal["name", "confidence"] = "name",
    offset: Offset = 0,
    limit: Limit = 60,
) -> schema.Pages:
    """`name` is any part of a page's name or heading. By confidence, the least sure come first."""
    entries = workspace.documents.ordered()
    if status:
        entries = [entry for entry in entries if entry.summary.status == status]
    if name:
        heading = workspace.documents.heading
        entries = [e for e in entries if folded(name) in folded(f"{e.name}\n{heading(e)}")]
    if order == "confidence":
        entries.sort(key=lambda e: 2 if e.summary.confidence is None else e.summary.confidence)
    return schema.Pages(
        total=len(entries), pages=list(map(workspace.summary, entries[offset : offset + limit]))
    )


@router.get("/lines")
def list_doubtful_lines(
    workspace: Served, limit: Limit = 20, offset: Offset = 0
) -> list[schema.DoubtfulLine]:
    """The unchecked lines that are most likely wrong, across the collection. `offset` passes over
    the worst, such as those that were left for later."""
    entries, wanted = workspace.catalogue.ordered(), offset + limit
    pages = heapq.nlargest(
        wanted, ((e.summary.doubts[0], e.id) for e in entries if e.summary.doubts)
    )
    by_id, doubts = {entry.id: entry for entry in entries}, []
    for _, id_ in pages:
        doubts += [(doubt, id_) for doubt in by_id[id_].summary.doubts]
    # A summary has only its page's worst lines. If all of those are among the worst, more may be.
    worst = set(heapq.nlargest(wanted, doubts))
    for _, id_ in pages:
        entry = by_id[id_]
        known, is_cut = entry.summary.doubts, entry.summary.lines > len(entry.summary.doubts)
        with suppress(InputError):
            if is_cut and (known[-1], id_) in worst:
                doubts += [(x, id_) for x in doubts_of(workspace.store.load(entry))[len(known) :]]
    found = []
    for (_, name), id_ in heapq.nlargest(wanted, doubts)[offset:]:
        with suppress(InputError, StopIteration):
            entry, page = workspace.store.look_at(by_id[id_])
            line = next(x for x in page.lines if x.name == name and not page.is_checked(x))
            summary = workspace.summary(entry)
            found.append(
                schema.DoubtfulLine(page=summary, turn=summary.turn, line=line_view(page, line))
            )
    return found


@router.get("/hits")
def search(
    workspace: Served,
    query: Annotated[str, Query(max_length=1_000)],
    limit: Limit = 40,
    offset: Annotated[int, Query(ge=0, le=20_000)] = 0,
    document: schema.Chosen = (),
    dates: schema.LineText = "",
) -> schema.Hits:
    """The query and the dates are as for `hwr search`."""
    is_limited = document or dates.strip()
    only = {e.id for e in workspace.documents.chosen(document, dates)} if is_limited else None
    found, hits = workspace.search.find(query, offset + limit + 1, only), []
    for entry, hit in found[offset : offset + limit]:
        part, page = hit.parts[0], workspace.summary(entry)
        hits.append(
            schema.Hit(
                page=page,
                turn=page.turn,
                line=part.line,
                box=part.box,
                text=hit.text,
                transcript=part.transcript,
                span=part.span and schema.Span(start=part.span[0], stop=part.span[1]),
                probability=hit.probability,
            )
        )
    more = len(found) > offset + limit
    return schema.Hits(hits=hits, more=more, unsearched=workspace.search.count_due())


@router.post("/teaching")
def start_teaching(
    workspace: Served, installer: Installing, self_train: bool = False, document: schema.Chosen = ()
) -> schema.Teaching:
    """Adapt the model to the checked lines or, with `self_train`, also to its own surest readings.
    The collection shows the progress."""
    if installer.status.state == "running":
        raise InputError("PyTorch is being installed. Teach when that is done.")
    only = {entry.id for entry in workspace.documents.chosen(document)} if document else None
    workspace.finetuning.start(self_train, only)
    return workspace.finetuning.status


@router.delete("/teaching")
def cancel_teaching(workspace: Served) -> schema.Teaching:
    workspace.finetuning.stop(forget=True)
    return workspace.finetuning.status
