"""The routes of the collection's list of persons, places and organisations."""

from collections import Counter
from dataclasses import replace
from itertools import count, islice
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from hwr.document.names import Name, NameKind, is_web_address, name_id
from hwr.editing.tags import with_other_reference
from hwr.editing.versions import ConflictError
from hwr.indexing.terms import fold
from hwr.server import schema
from hwr.server.catalogue import GoneError
from hwr.server.occurrences import occurrences
from hwr.server.revisions import Deed
from hwr.server.schema import Body, LineText
from hwr.server.workspace import Served, Workspace
from hwr.support.errors import InputError
from hwr.support.text import counted, normalize

router = APIRouter(prefix="/names")

_MOST_MENTIONS = 200


class NameEdit(Body):
    """What is left out stays as it is."""

    name: schema.Name | None = None
    variants: list[schema.Name] | None = Field(None, max_length=200, fail_fast=True)
    link: LineText | None = None
    note: LineText | None = None


class NewName(Body):
    kind: NameKind
    name: schema.Name


class ListedName(Body):
    id: str
    kind: NameKind
    name: str
    variants: list[str]
    link: str
    note: str
    mentions: int


class Mention(Body):
    page: schema.PageSummary
    line: str


class Occurrence(Body):
    """The fields from `line` on are those of the operation `tag`."""

    page: schema.PageSummary
    box: schema.Box
    transcript: str
    probability: float
    line: str
    start: int
    stop: int
    last_line: str
    text: str
    reading: str


class Occurrences(Body):
    occurrences: list[Occurrence]
    more: bool
    unsearched: int
    """How many pages are not yet in the index with their ink."""


class Merge(Body):
    into: schema.Name
    name: schema.Name = ""
    """Of the person."""


@router.get("")
def list_names(workspace: Served) -> list[ListedName]:
    counts = _counts(workspace)
    names = sorted(workspace.documents.names().values(), key=lambda name: fold(name.name))
    return [ListedName(**vars(name), mentions=counts[name.id]) for name in names]


@router.post("")
def add_name(workspace: Served, given: NewName) -> ListedName:
    """Two people may have one name, so this always makes an entry."""
    text, added = _required(given.name), list[Name]()

    def add(names: dict[str, Name]) -> None:
        ids = (name_id(given.kind, text) + f"-{n}" * (n > 1) for n in count(1))
        added.append(Name(next(id_ for id_ in ids if id_ not in names), given.kind, text))
        names[added[0].id] = added[0]

    workspace.documents.change_names(add)
    return ListedName(**vars(added[0]), mentions=0)


@router.patch("/{id}")
def edit_name(workspace: Served, id: str, edit: NameEdit) -> str:
    """Returns a step for undoing it."""

    def change(names: dict[str, Name]) -> None:
        name = _find(names, id)
        name = name if edit.name is None else replace(name, name=_required(edit.name))
        name = name if edit.note is None else replace(name, note=normalize(edit.note))
        name = name if edit.link is None else replace(name, link=edit.link.strip())
        if name.link and not is_web_address(name.link):
            raise InputError(
                "An authority link is a web address, such as https://viaf.org/viaf/10088."
            )
        names[id] = name if edit.variants is None else _with_variants(name, edit.variants)

    return workspace.documents.change_names(change)


@router.delete("/{id}")
def remove_name(workspace: Served, id: str) -> str:
    """Only an entry that no tag points to can go. Returns a step for undoing it."""
    if mentions := _counts(workspace)[id]:
        tags = counted(mentions, "tag")
        raise ConflictError(f"It has {tags}. Remove those, or merge it into another entry.")
    return workspace.documents.change_names(lambda names: names.pop(id, None))


@router.post("/{id}/merge", status_code=204)
def merge_name(workspace: Served, id: str, merge: Merge) -> None:
    """Its tags and its spellings go to another entry of its kind."""
    old, new = (_find(workspace.documents.names(), each) for each in (id, merge.into))
    if old.kind != new.kind or old is new or old.id == new.id:
        raise InputError("A name can only be merged into another of its kind.")
    deed = Deed(f"Merged {old.name} into {new.name}", merge.name)
    for entry in workspace.catalogue.ordered():
        if any(mention[0] == id for mention in entry.summary.mentions):
            workspace.store.change(entry, lambda page: with_other_reference(page, id, new.id), deed)
    merged = replace(new, link=new.link or old.link, note=new.note or old.note)
    merged = _with_variants(merged, [*new.variants, old.name, *old.variants])
    workspace.documents.change_names(
        lambda names: (names.pop(id, None), names.update({new.id: merged}))
    )


@router.get("/{id}/mentions")
def list_mentions(workspace: Served, id: str) -> list[Mention]:
    """The first places that are tagged with it."""
    entries = workspace.documents.ordered()
    places = ((e, line) for e in entries for ref, line, *_ in e.summary.mentions if ref == id)
    return [
        Mention(page=workspace.summary(e), line=line) for e, line in islice(places, _MOST_MENTIONS)
    ]


@router.get("/{id}/occurrences")
def list_occurrences(
    workspace: Served, id: str, limit: Annotated[int, Query(ge=1, le=500)] = 20
) -> Occurrences:
    """Untagged places where it may stand, also where the model read something else."""
    name, search = _find(workspace.documents.names(), id), workspace.search
    found = list(islice(occurrences(name, search, workspace.store), limit + 1))
    views = [
        Occurrence(
            page=workspace.summary(entry),
            box=hit.parts[0].box,
            transcript=hit.parts[0].transcript,
            probability=hit.probability,
            text=text,
            reading=reading,
            **passage._asdict(),
        )
        for entry, hit, passage, text, reading in found[:limit]
    ]
    unsearched = search.count_due() + len(search.lacking_ink)
    return Occurrences(occurrences=views, more=len(found) > limit, unsearched=unsearched)


def _counts(workspace: Workspace) -> Counter[str]:
    mentions = (m for entry in workspace.catalogue.ordered() for m in entry.summary.mentions)
    return Counter(ref for ref, *_, is_rest in mentions if not is_rest)


def _find(names: dict[str, Name], id_: str) -> Name:
    if id_ not in names:
        raise GoneError("That name is no longer in the list.")
    return names[id_]


def _required(text: str) -> str:
    if not (text := normalize(text)):
        raise InputError("An entry needs a name.")
    return text


def _with_variants(name: Name, variants: list[str]) -> Name:
    texts = dict.fromkeys(map(normalize, variants))
    return replace(name, variants=tuple(text for text in texts if text and text != name.name))
