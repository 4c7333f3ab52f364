"""The workbench's index, which follows the pages as they change.

A page goes in twice over. Its text goes in at once, which needs no model. What else its ink may say
comes with its reading or, for a page that was not read here, when the worker has time.
"""

import os
import sqlite3
import struct
import threading
import time
from collections import OrderedDict
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from cachetools import LRUCache

from hwr.collection.due import provenance
from hwr.document.page import Line, Page
from hwr.editing.versions import outline_version
from hwr.indexing import database
from hwr.indexing.expressions import parse
from hwr.indexing.hits import Hit
from hwr.indexing.querying import find
from hwr.indexing.records import SpottedLine
from hwr.server.entries import Entry
from hwr.server.storing import Store
from hwr.support.errors import InputError

_WITH_INK = " with ink"
_PAGES_OF_SPOTS_KEPT = 12
_SECONDS_TO_CATCH_UP = 0.5
_LEAST_PROBABILITY = 0.01


class DamagedIndexError(InputError):
    """The index has been given up, and is being made anew."""


class Search:
    def __init__(self, store: Store) -> None:
        self._store, self._catalogue = store, store.catalogue
        self._path, self._lock = store.folder.own("search.index"), threading.RLock()
        self.lacking_text: OrderedDict[str, None] = OrderedDict()
        self.lacking_ink: OrderedDict[str, None] = OrderedDict()
        """The ids of the pages that are due. The one that changed last is at the end."""
        self._gone: set[str] = set()
        self._provenance: dict[str, str] = {}
        self._spots: LRUCache[str, dict[object, SpottedLine | None]] = LRUCache(
            _PAGES_OF_SPOTS_KEPT
        )
        with suppress(DamagedIndexError), self._opened() as connection:
            rows = connection.execute("SELECT source, digest FROM pages")
            self._provenance = {os.fsdecode(key): str(stated) for key, stated in rows}
        self._gone.update(self._provenance)
        self._catalogue.entries.listeners.append(self._consider)

    def lines_without_spots(self, entry: Entry, page: Page) -> list[str]:
        with self._lock:
            known = self._spots.get(entry.id, {})
            return [line.name for line in page.lines if _key(page, line) not in known]

    def add_spots(self, entry: Entry, page: Page, spots: Mapping[str, SpottedLine | None]) -> None:
        """Take what the ink of these lines of `page` may say, and index the page as it is now."""
        found = {_key(page, line): spots[line.name] for line in page.lines if line.name in spots}
        with self._lock:
            self._spots[entry.id] = self._spots.get(entry.id, {}) | found
            self.index(entry.id)

    def index(self, id_: str) -> None:
        from hwr.indexing.standing import lines_to_index  # It loads the model's code.

        with self._lock:
            entry, page = self._catalogue.entries.by_id.get(id_), None
            with suppress(InputError):  # Such a page has no text to find, and says why itself.
                entry, page = self._store.look_at(entry) if entry else (None, None)
            if entry is None:
                return
            page, known = replace(page or entry.page, id=id_), self._spots.get(id_, {})
            lines = [(replace(x, id=x.name), known.get(_key(page, x))) for x in page.lines]
            made_from = _made_from(entry) + _WITH_INK * (not self.lines_without_spots(entry, page))
            spotted = lines_to_index(page, lines)
            with self._opened() as connection:
                database.store_page(connection, self._path.parent, id_, page, made_from, spotted)
            with self._catalogue.lock:
                self._provenance[id_] = made_from
                self._consider(id_, self._catalogue.entries.by_id.get(id_))

    def count_due(self) -> int:
        return len(self.lacking_text)

    def next_due(self, due: OrderedDict[str, None]) -> str | None:
        with self._catalogue.lock:
            return next(reversed(due), None)

    def find(
        self, query: str, limit: int, only: Container[str] | None = None
    ) -> list[tuple[Entry, Hit]]:
        """Pages that are not in the index as they stand give no hits, rather than old ones.

        `only` has the ids of the pages to search.
        """
        groups = parse(query, False, False, False)
        with self._lock:
            for is_last in False, True:
                with suppress(*() if is_last else (DamagedIndexError,)):
                    return self._find(groups, limit, only)
        raise AssertionError

    def _find(
        self, groups: list, limit: int, only: Container[str] | None
    ) -> list[tuple[Entry, Hit]]:
        with self._opened():  # If it is lost, all pages are due from here on.
            deadline = time.monotonic() + _SECONDS_TO_CATCH_UP
        while (id_ := self.next_due(self.lacking_text)) and time.monotonic() < deadline:
            self.index(id_)
        with self._catalogue.lock:
            outdated = (self._gone if self._catalogue.is_listed else set()) | set(self.lacking_text)
            outdated = {id_ for id_ in outdated if self._provenance.pop(id_, None)}
            self._gone -= outdated
        with self._opened() as connection:
            database.prepare(connection, list(outdated), [])

            def accepts(line: int) -> bool:
                sql = "SELECT source FROM lines JOIN pages ON pages.id = page WHERE lines.id = ?"
                return (
                    only is None
                    or os.fsdecode(connection.execute(sql, (line,)).fetchone()[0]) in only
                )

            place = connection, self._path.parent
            hits = find(*place, groups, limit, _LEAST_PROBABILITY, accepts) if groups else []
        entries = self._catalogue.entries.by_id
        return [(entry, hit) for hit in hits if (entry := entries.get(hit.page))]

    def _consider(self, id_: str, entry: Entry | None) -> None:
        self.lacking_text.pop(id_, None)
        self.lacking_ink.pop(id_, None)
        self._gone.discard(id_)
        stored = self._provenance.get(id_)
        if entry is None:
            self._gone.update([id_] if stored else [])
        elif stored == (made_from := _made_from(entry)):
            self.lacking_ink[id_] = None
        elif stored != made_from + _WITH_INK and (stored or entry.summary.lines):
            self.lacking_text[id_] = None

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Nothing is lost with the index, so one that is damaged is thrown away."""
        if not self._path.exists():
            self._forget()
        try:
            with database.opened(self._path, create=True, is_cache=True) as connection:
                yield connection
        except (AttributeError, TypeError, ValueError, struct.error) as error:
            with suppress(OSError):
                self._path.unlink()
            self._forget()
            raise DamagedIndexError(f"The index is being made anew. {error}") from error

    def _forget(self) -> None:
        with self._catalogue.lock:
            self._provenance.clear()
            for entry in reversed(self._catalogue.ordered()):
                self._consider(entry.id, entry)


def _made_from(entry: Entry) -> str:
    """No model is part of it, so that a change of model loses no word of a finished page."""
    return provenance([entry.digest], entry.revision, "")


def _key(page: Page, line: Line) -> object:
    """Spots hold while a line stays in its place and, if it is checked, keeps its text."""
    return line.name, outline_version(line), page.is_checked(line) and (line.text or "")
