"""A page's id follows from its scan's content, so it stays when the scan is renamed or moved.

The exceptions are written down: a second page of the same content, and the pages of a folder from
the release whose ids came from names.
"""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress

from hwr.server.folder import Folder
from hwr.server.ledger import add_rows, read_rows


class PageIds:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._path = folder, folder.own("ids.jsonl")
        self._noted: dict[tuple[str, str], str] = {}
        """By the page's picture and its place. The first page of a picture has no place."""
        self._freed: dict[str, list[str]] = defaultdict(list)
        self._by_name: set[str] = set()
        """Ids of the earlier kind that have not yet met their pages."""
        rows = list(read_rows(self._path))
        for row in rows:
            with suppress(TypeError, ValueError):
                picture, place, id_ = row
                self._noted[picture, place] = str(int(id_, 16) and id_)
        if "settled" not in rows:
            with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
                catalogue = json.loads(folder.own("catalogue.json").read_bytes())
                self._by_name.update(*catalogue.values())
            self._by_name.update(path.stem for path in folder.own("history").glob("*.jsonl"))
            self._by_name.difference_update(self._noted.values())

    def claim(self, digest: str, index: int, scan: str, rival: str, taken: Container[str]) -> str:
        """`rival` names the layout of a page that is not the only one on its picture."""
        picture, place = f"{digest}#{index}", f"{scan}#{rival}"
        if (noted := self._noted.get((picture, place))) and noted not in taken:
            return noted
        first = self._noted.get((picture, "")) or _id(picture)
        if (former := _id(rival or f"{scan}#{index}")) in self._by_name:
            self._by_name.remove(former)
            return self._note(picture, place if first in taken else "", former)
        while self._freed[picture]:  # It has been renamed.
            if (freed := self._freed[picture].pop()) not in taken:
                return first if freed == first else self._note(picture, place, freed)
        id_ = first
        while id_ in taken:
            id_ = _id(f"{id_} {place}")
        return id_ if id_ == first else self._note(picture, place, id_)

    def free(self, digest: str, index: int, id_: str) -> None:
        self._freed[f"{digest}#{index}"].append(id_)

    def settle(self) -> None:
        """Say that all pages have been seen, so that no later scan inherits an id by its name."""
        self._by_name.clear()
        if "settled" not in read_rows(self._path):
            self._add("settled")

    def _note(self, picture: str, place: str, id_: str) -> str:
        self._noted[picture, place] = id_
        self._add([picture, place, id_])
        return id_

    def _add(self, row: object) -> None:
        with suppress(OSError):  # A full disk should not hide the pages.
            add_rows(self._path, [row])


def _id(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
