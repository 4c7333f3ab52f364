"""Choosing the folder. These routes answer only if the server was started without one."""

import os
import string
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

import platformdirs
from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import Field

from hwr.formats.folders import is_clutter, is_image_suffix, natural_key
from hwr.server import schema
from hwr.server.opening import Opener
from hwr.server.recent import recent_folders, remember
from hwr.support.errors import InputError
from hwr.support.files import make_folder

router = APIRouter()

_MOST_FOLDERS = 2_000
_PATH = {"max_length": 4_000, "pattern": r"^[^\x00]*$"}


class Place(schema.Body):
    name: str
    path: str


class Listing(schema.Body):
    path: str
    parent: str | None
    folders: list[Place]
    scans: int
    """How many lie in the folder itself."""
    is_too_wide: bool
    """Whether it is the user's home or holds that, and so cannot be opened."""
    is_general: bool
    """Whether it is one such as Documents or Pictures, which holds much besides scans."""


class Places(schema.Body):
    recent: list[Place]
    usual: list[Place]
    """The user's own folders, and the drives."""


class Choice(schema.Body):
    path: Annotated[str, Field(**_PATH)]  # type: ignore[call-overload]
    new: schema.Name = ""
    """The name of a folder to make inside `path`, and to open in its place."""


def _opener(request: Request) -> Opener:
    opener: Opener = request.app.state.opener
    if not opener.may_choose:
        raise HTTPException(403, "hwr was started with a folder, and serves no other.")
    return opener


Choosing = Annotated[Opener, Depends(_opener)]


@router.get("/places")
def list_places(_: Choosing) -> Places:
    usual = dict.fromkeys([Path.home(), *_general_folders(), *_drives()])
    return Places(recent=_places(recent_folders()), usual=_places(list(usual)))


@router.get("/folders")
def list_folders(_: Choosing, path: Annotated[str, Query(**_PATH)] = "") -> Listing:  # type: ignore[arg-type]
    """Without a `path`, it is the user's home."""
    folder = _existing(path)
    with os.scandir(folder) as entries:
        shown = [entry for entry in entries if not _is_hidden(entry)]
    shown.sort(key=lambda entry: natural_key(entry.name))
    return Listing(
        path=str(folder),
        parent=None if folder.parent == folder else str(folder.parent),
        folders=_places([Path(entry) for entry in shown if os.path.isdir(entry)][:_MOST_FOLDERS]),  # noqa: PTH112
        scans=sum(is_image_suffix(Path(entry).suffix) for entry in shown),
        is_too_wide=_is_too_wide(folder),
        is_general=folder in _general_folders(),
    )


@router.put("/folder", status_code=204)
def open_folder(opener: Choosing, choice: Choice) -> None:
    """Serve this folder from now on."""
    folder = _existing(choice.path)
    if name := choice.new.strip():
        if name.startswith(".") or set(name) & set('\\/:*?"<>|'):
            raise InputError(f'{name}: a name may not begin with a dot, or hold \\ / : * ? " < > |')
        make_folder(folder := folder / name)
    if _is_too_wide(folder.resolve()):
        raise InputError(f"{folder}: holds all your files; choose the folder that has the scans")
    opener.open(folder)
    remember(folder)


def _existing(typed: str) -> Path:
    """Explorer's "Copy as path" adds quotation marks, and Linux's file managers give an address."""
    text = typed if os.path.isdir(typed) else typed.strip().strip("\"'")  # noqa: PTH112
    text = unquote(urlsplit(text).path) if text.startswith("file:///") else text
    folder = Path.home() / os.path.expanduser(text)  # noqa: PTH111 (Path's raises for `~scans`)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise InputError(f"{folder}: is no folder, or its drive is not connected")
    return folder.resolve()


def _is_too_wide(folder: Path) -> bool:
    """hwr would read every picture that the user has, and write a file beside each."""
    return Path.home().resolve().is_relative_to(folder)


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if is_clutter(Path(entry.name)):
        return True
    return os.name == "nt" and bool(
        getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0) & 2
    )


def _general_folders() -> list[Path]:
    kinds = ("desktop", "documents", "pictures", "downloads")
    return [getattr(platformdirs, f"user_{kind}_path")().resolve() for kind in kinds]


def _drives() -> list[Path]:
    if os.name == "nt":
        return [Path(f"{letter}:\\") for letter in string.ascii_uppercase]
    return [Path("/Volumes"), Path("/media"), Path("/run/media")]


def _places(folders: list[Path]) -> list[Place]:
    """A name that is no valid text cannot pass through JSON."""
    return [
        Place(name=folder.name or str(folder), path=str(folder))
        for folder in folders
        if os.path.isdir(folder) and str(folder).encode(errors="replace").decode() == str(folder)  # noqa: PTH112
    ]
