"""The routes of the whole collection."""

import heapq
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from hwr.document.page import Page, Status
from hwr.server import schema
from hwr.server.bench import Served, as_shown
from hwr.server.views import line_view, turn_of
from hwr.support.errors import InputError

router = APIRouter()

Limit = Annotated[int, Query(ge=1, le=1_000)]
_PAGES_INDEXED_FOR_A_SEARCH = 3


@router.get("/collection")
def get_collection(bench: Served) -> schema.Collection:
    return bench.collection()


@router.patch("/collection")
def edit_settings(bench: Served, edit: schema.SettingsEdit) -> schema.Collection:
    """With another model or language, the lines that no person has checked are read again."""
    changes, settings = edit.model_dump(exclude_none=True), bench.folder.settings
    name = edit.model or settings.model
    if (model := next((m for m in bench.folder.models() if m.name == name), None)) is None:
        raise InputError(f"{name}: is not one of this folder's models")
    if (language := edit.language or settings.language) not in ("auto", *model.languages):
        if edit.language:
            raise InputError(f"{name}: has only the languages {', '.join(model.languages)}")
        language = "auto"
    if (name, language) != (settings.model, settings.language):
        changes |= {"model": name, "language": language, "is_rereading": True}
    bench.folder.change(**changes)
    return bench.collection()


@router.get("/pages")
def list_pages(
    bench: Served,
    status: Status | None = None,
    name: str = "",
    order: Literal["name", "confidence"] = "name",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Limit = 60,
) -> schema.Pages:
    """`name` is any part of a page's name. By confidence, the least sure come first."""
    entries = [
        entry
        for entry in bench.catalogue.entries.values()
        if status in (None, entry.summary.status) and name.casefold() in entry.name.casefold()
    ]
    if order == "confidence":
        entries.sort(key=lambda e: 2 if e.summary.confidence is None else e.summary.confidence)
    return schema.Pages(
        total=len(entries), pages=list(map(bench.summary, entries[offset : offset + limit]))
    )


@router.get("/lines")
def list_doubtful_lines(bench: Served, limit: Limit = 20) -> list[schema.DoubtfulLine]:
    """The unchecked lines that are most likely wrong, across the collection."""
    entries = bench.catalogue.entries
    doubts = ((doubt, id_) for id_, entry in entries.items() for doubt in entry.summary.doubts)
    found, pages = [], dict[str, Page]()
    for (_, name), id_ in heapq.nlargest(limit, doubts):
        with suppress(InputError, StopIteration):
            page = pages[id_] = pages.get(id_) or as_shown(bench.store.load(entries[id_]))
            line = next(x for x in page.lines if x.name == name and not x.is_by_person)
            found.append(
                schema.DoubtfulLine(
                    page=bench.summary(entries[id_]), turn=turn_of(page), line=line_view(line)
                )
            )
    return found


@router.get("/hits")
def search(
    bench: Served, query: Annotated[str, Query(max_length=1_000)], limit: Limit = 40
) -> schema.Hits:
    """The query is as for `hwr search`."""
    from hwr.indexing.index import Index

    worker, found = bench.worker, []
    stale = [entry for entry in worker.unindexed() if entry.summary.lines]
    worker.index(
        sorted(stale, key=lambda entry: not entry.summary.checked)[:_PAGES_INDEXED_FOR_A_SEARCH]
    )
    entries = {entry.page.id: entry for entry in bench.catalogue.entries.values()}
    is_ready = worker.index_path.exists() and any(
        e.indexed and e.summary.lines for e in entries.values()
    )
    hits = (
        Index(worker.index_path).search(query, limit=limit + 1, min_probability=0.01)
        if is_ready
        else []
    )
    for hit in hits[:limit]:
        if entry := entries.get(hit.page):
            part, facts = hit.parts[0], {"text": hit.text, "probability": hit.probability}
            place = {
                "line": part.line.removeprefix(f"{hit.page}#"),
                "box": part.box,
                "turn": turn_of(entry.page),
            }
            found.append(
                schema.Hit.model_validate(
                    {"page": bench.summary(entry), "transcript": part.transcript, **facts, **place}
                )
            )
    return schema.Hits(hits=found, more=len(hits) > limit, unsearched=len(worker.unindexed()))


@router.post("/teaching")
def start_teaching(bench: Served) -> schema.Teaching:
    """Adapt the model to the checked lines. The collection shows the progress."""
    bench.teacher.start()
    return bench.teacher.status


@router.delete("/teaching")
def cancel_teaching(bench: Served) -> schema.Teaching:
    bench.teacher.stop(forget=True)
    return bench.teacher.status
