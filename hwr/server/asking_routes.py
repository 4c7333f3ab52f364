"""The routes that have a large model read pages. None of them takes or gives its key."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from platformdirs import user_config_path

from hwr.asking.address import Address
from hwr.document.transcription import DOUBTFUL_WORD
from hwr.editing.versions import ConflictError
from hwr.server import schema
from hwr.server.asking_job import Asking
from hwr.server.entries import Entry
from hwr.server.workspace import Served, Workspace
from hwr.support.errors import InputError
from hwr.support.files import make_folder, write_bytes

router = APIRouter()

_PAGES_TO_LEARN_FROM = 20


class Reader(schema.Body):
    url: str = ""
    model: schema.Name = ""


class Question(Reader):
    pages: Literal["one", "doubted", "all", "lesson"]
    """A lesson is some pages from all over the folder, from which a model is then taught."""
    page_id: str = ""


class Order(Question):
    agreed: int = 0
    """How many scans may leave the computer."""
    person: schema.Name = ""


class Shipment(schema.Body):
    pages: int
    scans: int
    """Those that would be sent. The others' answers are kept from before."""
    host: str
    is_at_home: bool
    is_encrypted: bool
    has_key: bool


@router.get("/reader")
def get_reader(_: Served) -> Reader:
    """The one that this user asked last. A folder, which may be anyone's, has no say in it."""
    with suppress(OSError, ValueError):
        return Reader.model_validate_json(_file().read_bytes())
    return Reader()


@router.post("/asking/shipment")
def get_shipment(workspace: Served, question: Question) -> Shipment:
    """What a question would send, and where. Nothing is sent."""
    return _shipment(_address(question), _entries(workspace, question))


@router.post("/asking")
def start_asking(workspace: Served, order: Order) -> Asking:
    """Each answer is checked against the ink, and replaces the text that no person has checked."""
    address, entries = _address(order), _entries(workspace, order)
    shipment = _shipment(address, entries)
    if not entries:
        raise InputError("There is no such page left to read.")
    if not address.is_at_home and shipment.scans > order.agreed:
        raise ConflictError(
            f"It is {shipment.scans} scans that would be sent. Agree to that first."
        )
    workspace.asking.start(address, entries, order.pages == "lesson", order.person)
    with suppress(InputError, OSError):  # It is a convenience.
        make_folder(_file().parent)
        write_bytes(_file(), json.dumps({"url": address.url, "model": address.model}).encode())
    return workspace.asking.status


@router.get("/asking")
def get_asking(workspace: Served) -> Asking:
    return workspace.asking.status


@router.delete("/asking")
def stop_asking(workspace: Served) -> Asking:
    workspace.asking.stop()
    return workspace.asking.status


def _address(reader: Reader) -> Address:
    try:
        return Address.parse(reader.url, reader.model)
    except InputError as error:
        raise InputError(f"{str(error)[0].upper()}{str(error)[1:]}.") from None


def _entries(workspace: Workspace, question: Question) -> list[Entry]:
    from hwr.training.frames import spread_over

    asked = [workspace.entry(question.page_id)] if question.pages == "one" else None
    entries = [
        entry
        for entry in asked or workspace.catalogue.ordered()
        if entry.summary.status != "done" and not 0 < entry.summary.lines == entry.summary.checked
    ]
    if question.pages == "doubted":
        return [e for e in entries if (e.summary.confidence or 1) < DOUBTFUL_WORD]
    if question.pages == "lesson":
        return [entries[at] for at in spread_over(len(entries), _PAGES_TO_LEARN_FROM)]
    return entries


def _shipment(address: Address, entries: list[Entry]) -> Shipment:
    from hwr.asking.answers import Answers

    answers = Answers(address)
    return Shipment(
        pages=len(entries),
        scans=sum(not answers.kept(entry.page) for entry in entries),
        host=address.host,
        is_at_home=address.is_at_home,
        is_encrypted=address.is_encrypted,
        has_key=bool(address.key()),
    )


def _file() -> Path:
    return user_config_path("hwr", False) / "reader.json"
