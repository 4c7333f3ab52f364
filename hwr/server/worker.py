"""The work that goes on by itself: listing, reading and indexing pages.

What is left to do follows from the files, so it resumes after any interruption.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from hwr.document.page import Page
from hwr.document.results import with_lines
from hwr.server.catalogue import Entry
from hwr.server.storing import Store, UnsavedError
from hwr.support.errors import InputError
from hwr.support.files import size_and_time
from hwr.support.threads import single_threaded_libraries

if TYPE_CHECKING:
    from hwr.server.recognizing import Engine

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_STORES = 2, 20
_QUIET_SECONDS = 4
"""Indexing waits for this pause in typing and in dropping scans, which it would slow down."""


class Worker:
    def __init__(self, store: Store) -> None:
        self.store, self.catalogue, self.folder = store, store.catalogue, store.folder
        self.index_path = self.folder.own("search.index")
        self.trouble = ""
        """Why nothing can be read just now."""
        self._engine: tuple[tuple[str, str], Engine] | None = None
        self._engine_lock, self._index_lock = threading.Lock(), threading.Lock()
        self._wake, self._stop = threading.Event(), threading.Event()
        self._first: list[str] = []
        self._typed: list[Entry] = []
        self._quiet_from = 0.0
        self._threads = [threading.Thread(target=f, daemon=True) for f in (self._list, self._work)]

    def start(self) -> None:
        self.catalogue.list_first()
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._wake.set()
        for thread in self._threads:
            thread.join(10)
        self.catalogue.store()

    def prefer(self, entry: Entry) -> None:
        self._first = [entry.id, *(id_ for id_ in self._first[:8] if id_ != entry.id)]
        self._wake.set()

    def note_typing(self, entry: Entry) -> None:
        self._typed, self._quiet_from = [entry], time.monotonic() + _QUIET_SECONDS
        self._wake.set()

    @property
    def engine(self) -> "Engine":
        from hwr.server.recognizing import Engine

        with self._engine_lock:
            settings, folder = self.folder.settings, self.folder
            chosen = settings.model, settings.language
            if self._engine is None or self._engine[0] != chosen:
                files = folder.model_file(settings.model), folder.finder_file(settings.model)
                self._engine = chosen, Engine(files[0], settings.language, files[1], settings.stamp)
            return self._engine[1]

    def is_waiting(self, entry: Entry) -> bool:
        settings, summary = self.folder.settings, entry.summary
        is_outdated = settings.is_rereading and any(
            name != settings.stamp for name in summary.models
        )
        return (summary.is_unread or is_outdated) and not entry.failed

    def unindexed(self) -> list[Entry]:
        stamp, entries = self.folder.settings.stamp, self.catalogue.entries.values()
        return [e for e in entries if e.indexed != stamp + e.summary.state and not e.failed]

    def index(self, entries: list[Entry]) -> None:
        from hwr.indexing.spotting import Spotter
        from hwr.indexing.updating import add_pages

        with self._index_lock:
            engine, pages, states = self.engine, [], []
            for entry in entries:
                with suppress(InputError):
                    page = self.store.load(entry)
                    pages += [page] if page.lines else []
                states.append(self.folder.settings.stamp + entry.summary.state)
            try:
                if pages:
                    spotter = Spotter(engine)  # type: ignore[arg-type]
                    add_pages(self.index_path, pages, spotter, engine.author.name, jobs=1)
            except InputError:  # It is damaged, or the disk is full. Nothing is lost with it.
                self.index_path.unlink(missing_ok=True)
                self._forget_index()
                raise
            for entry, state in zip(entries, states, strict=True):
                entry.indexed = state
            self.catalogue.revision += 1

    def _forget_index(self) -> None:
        for entry in self.catalogue.entries.values():
            entry.indexed = ""

    def _list(self) -> None:
        pause, stored = 0.0, time.monotonic()
        while not self._stop.wait(pause):
            began = time.monotonic()
            try:
                is_changed = self.catalogue.list_all()
                pause = max(
                    _SECONDS_BETWEEN_LOOKS, 0 if is_changed else 20 * (time.monotonic() - began)
                )
                for entry in self.catalogue.entries.values() if is_changed else ():
                    if entry.failed not in ("", state := entry.state):
                        entry.failed = entry.problem = ""
                    if (
                        entry.page.layout
                        and entry.summary.state != state
                        and not self._stop.is_set()
                    ):
                        self._attempt(entry, self.store.load)
                if is_changed and not self.index_path.exists():
                    self._forget_index()
                if time.monotonic() - stored > _SECONDS_BETWEEN_STORES:
                    stored = time.monotonic()
                    self.catalogue.store()
            except Exception:  # The next look may succeed, and editing goes on meanwhile.
                log.exception("The folder could not be listed")
                pause = _SECONDS_BETWEEN_STORES
            self._wake.set()

    def _work(self) -> None:
        with single_threaded_libraries():
            while not self._stop.is_set():
                self._wake.clear()
                try:
                    is_busy, self.trouble = self._step(), ""
                except Exception as error:
                    log.debug("Reading has paused", exc_info=True)
                    self.trouble = self.folder.without_root(f"Reading has paused: {error}")
                    is_busy = False
                    self._stop.wait(_QUIET_SECONDS)
                if not is_busy:
                    self._wake.wait(1)

    def _step(self) -> bool:
        """Do the most urgent thing, and return whether there was any."""
        engine, entries = self.engine, self.catalogue.entries
        if self.catalogue.may_lack_layouts:
            return False
        preferred = [entries[id_] for id_ in self._first if id_ in entries]
        if entry := next(filter(self.is_waiting, preferred), None):
            self._attempt(entry, self._read)
            self._quiet_from = time.monotonic() + _QUIET_SECONDS
            return True
        if self._typed and _is_quiet(self._typed[0], 1):
            return self._attempt(self._typed.pop(), self._spread_words)
        if entry := next(filter(self.is_waiting, entries.values()), None):
            return self._attempt(entry, self._read)
        is_surveyed = self.catalogue.is_listed and all(
            e.summary.state or e.failed for e in entries.values()
        )
        if is_surveyed and self.folder.settings.is_rereading and engine is self.engine:
            self.folder.change(is_rereading=False)
        if time.monotonic() < self._quiet_from:
            return False
        # One page at a time, so that a scan that is dropped meanwhile does not wait long.
        if entry := next((e for e in self.unindexed() if _is_quiet(e, _QUIET_SECONDS)), None):
            self.index([entry])
        return entry is not None

    def _attempt(self, entry: Entry, work: Callable[[Entry], object]) -> bool:
        try:
            work(entry)
        except UnsavedError:
            raise
        except Exception as error:  # One odd page must not stop the others.
            log.debug("%s: failed", entry.name, exc_info=True)
            cause = str(error) if isinstance(error, InputError) else f"A fault in hwr: {error!r}"
            entry.problem, entry.failed = self.folder.without_root(cause), entry.state
            self.catalogue.revision += 1
        return True

    def _read(self, entry: Entry) -> None:
        engine, page = self.engine, self.store.load(entry)
        if self.is_waiting(entry):
            result = engine.read(page)
            entry.problem = self.folder.without_root(
                "\n".join([*result.warnings, *result.problems[:3]])
            )
            self.store.change(entry, lambda now: engine.with_readings(now, result))
            if entry.id not in self._first:
                self._learn_words()

    def _learn_words(self) -> set[str]:
        summaries = (entry.summary.words for entry in self.catalogue.entries.values())
        return self.engine.learn_words(
            word for words in filter(None, summaries) for word in words.split()
        )

    def _spread_words(self, entry: Entry) -> None:
        """Read the page's other lines again, and keep each reading that has a word just typed."""
        engine, page = self.engine, self.store.load(entry)
        engine.read_lines(page, [])  # So that the page's language is among those in use.
        if page.is_done or not (new := self._learn_words()):
            return
        result = engine.read(page)

        def improved(now: Page) -> Page:
            read = engine.with_readings(now, result)
            gained = [
                any(w in (b.text or "") and w not in (a.text or "") for w in new)
                for a, b in zip(now.lines, read.lines, strict=True)
            ]
            if not any(gained) or read.size != now.size:
                return now
            return with_lines(
                now,
                [
                    b if is_gain else a
                    for a, b, is_gain in zip(now.lines, read.lines, gained, strict=True)
                ],
            )

        self.store.change(entry, improved)


def _is_quiet(entry: Entry, seconds: float) -> bool:
    state = entry.page.layout and size_and_time(entry.page.layout)
    return bool(state and not 0 <= time.time() - state[1] / 1e9 < seconds)
