"""The work that goes on by itself: listing, reading and indexing pages.

What is due follows from the files, so it resumes after any interruption.
"""

import gc
import logging
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from hwr.collection.due import provenance
from hwr.document.page import Line, Page
from hwr.editing.text import attributed
from hwr.server.catalogue import GoneError
from hwr.server.entries import Entry
from hwr.server.forms import Forms, fitted
from hwr.server.revisions import Deed
from hwr.server.searching import DamagedIndexError, Search
from hwr.server.storing import Store, UnsavedError
from hwr.server.summaries import is_our_reading
from hwr.support.errors import InputError
from hwr.support.threads import single_threaded_libraries

if TYPE_CHECKING:
    from hwr.server.recognizing import WorkbenchRecognizer

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_STORES = 2, 20
_IDLE_TO_BUSY = 20
"""After a look through the folder, or storing its list, the rest is this many times as long."""
_SECONDS_TO_SPREAD, _SECONDS_TO_INDEX = 1, 4
"""After the last keystroke, since both would slow down saving."""
_MOST_PREFERRED = 8


class Remark(NamedTuple):
    """What went wrong with a page, or seemed odd."""

    text: str
    failed_on: str = ""
    """The provenance of the attempt, which is not made again."""


class Worker:
    def __init__(self, store: Store, search: Search) -> None:
        self.store, self.search = store, search
        self.catalogue, self.folder = store.catalogue, store.folder
        self.trouble = ""
        """Why nothing can be read just now."""
        self.remarks: dict[str, Remark] = {}
        self.unread: OrderedDict[str, None] = OrderedDict()
        self.forms = Forms(self.folder)
        self.unfitted: OrderedDict[str, None] = OrderedDict()
        """Pages that have been read, and whose form is still to be laid over them."""
        self._unsettled: OrderedDict[str, None] = OrderedDict()
        """Pages whose layout must follow its scan, or take the user's word on its author."""
        self._recognizer: tuple[str, WorkbenchRecognizer] | None = None
        self._recognizer_lock = threading.Lock()
        self._wake, self._stop = threading.Event(), threading.Event()
        self._preferred: list[str] = []
        self._typed, self._typed_at, self._words = "", 0.0, 0
        self._threads = [threading.Thread(target=f, daemon=True) for f in (self._watch, self._work)]
        self.catalogue.entries.listeners.append(self._consider)

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._wake.set()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(10)
        self.catalogue.store()

    def prefer(self, entry: Entry) -> None:
        others = (id_ for id_ in self._preferred[:_MOST_PREFERRED] if id_ != entry.id)
        self._preferred = [entry.id, *others]
        self._wake.set()

    def note_change(self, entry: Entry) -> None:
        self._typed_at = time.monotonic()
        self.prefer(entry)

    def note_typing(self, entry: Entry) -> None:
        self._typed, self._typed_at = entry.id, time.monotonic()

    def change_settings(self, **changes: object) -> None:
        """Other settings make other pages due."""
        with self.catalogue.lock:
            self.folder.change(**changes)
            self.reconsider()

    def is_by_people(self, entry: Entry) -> bool | None:
        """What the user has said of its imported text, even if that is yet to be written there."""
        return self.folder.settings.answers.get(entry.id, entry.summary.is_by_people)

    def reconsider(self) -> None:
        with self.catalogue.lock:
            for entry in self.catalogue.ordered():
                self._consider(entry.id, entry)
            self.catalogue.revision += 1

    @property
    def recognizer(self) -> "WorkbenchRecognizer":
        from hwr.model.file import load_model
        from hwr.server.recognizing import WorkbenchRecognizer

        with self._recognizer_lock:
            settings, folder = self.folder.settings, self.folder
            if self._recognizer is None or self._recognizer[0] != settings.stamp:
                model = load_model(folder.model_file(settings.model)).in_language(settings.language)
                made = WorkbenchRecognizer(
                    model, settings.stamp, folder.finder_file(settings.model)
                )
                made.reader.entries = lambda: self.forms.entries(self.catalogue.total("names"))
                self._recognizer, self._words = (settings.stamp, made), 0
                # What is loaded by now lasts. Going through it again would halt a save for 0.1 s.
                gc.unfreeze()
                gc.collect()
                gc.freeze()
            return self._recognizer[1]

    def step(self, is_quiet: bool = False) -> bool:
        """Do the most urgent thing that is due, and return whether there was any.

        Some of it waits for a pause in typing, unless `is_quiet` says that there is one.
        """
        search, is_reading = self.search, not self.folder.settings.is_paused
        quiet = math.inf if is_quiet else time.monotonic() - self._typed_at
        is_listed = self.catalogue.is_listed
        with self.catalogue.lock:
            preferred = next((id_ for id_ in self._preferred if id_ in self.unread), None)
            # Until all files are listed, a scan that seems bare may have a layout elsewhere.
            due: list[tuple[object, str | None, Callable[[Entry], object]]] = [
                (is_reading, preferred, self._read),
                (
                    is_reading,
                    next((x for x in self._preferred if x in self.unfitted), None),
                    self._fit,
                ),
                (is_listed, next(iter(self._unsettled), None), self._settle),
                (is_reading and quiet > _SECONDS_TO_SPREAD, self._typed, self._spread_words),
                (quiet > _SECONDS_TO_INDEX, search.next_due(search.lacking_text), self._index_text),
                (is_reading and is_listed, next(iter(self.unfitted), None), self._fit),
                (is_reading and is_listed, next(iter(self.unread), None), self._read),
                (
                    is_reading and quiet > _SECONDS_TO_INDEX,
                    search.next_due(search.lacking_ink),
                    self._index_ink,
                ),
            ]
            id_, work = next(((id_, work) for may, id_, work in due if may and id_), ("", None))
            entry = self.catalogue.entries.by_id.get(id_)
            self._typed = "" if work == self._spread_words else self._typed
            if is_listed:
                self._close_accounts()
        if entry and work:
            self._attempt(entry, work)
        return work is not None

    def _close_accounts(self) -> None:
        settings = self.folder.settings
        if settings.is_rereading and not self.unread:
            self.folder.change(is_rereading=False)
        if settings.answers and not self._unsettled:
            self.folder.change(answers={})

    def _consider(self, id_: str, entry: Entry | None) -> None:
        settings, remark = self.folder.settings, self.remarks.get(id_)
        if remark and (not entry or remark.failed_on not in ("", self._provenance(entry))):
            del self.remarks[id_]
        is_unread = is_unsettled = is_unfitted = False
        if entry and not self.remarks.get(id_, Remark("")).failed_on:
            summary = entry.summary
            is_outdated = any(name != settings.stamp for name, _ in summary.models)
            is_unread = summary.is_unread or (settings.is_rereading and is_outdated)
            is_unfitted = not is_unread and self.forms.is_due(entry)
            is_unsettled = entry.is_unsettled or bool(
                summary.program and self.is_by_people(entry) != summary.is_by_people
            )
        queues = (self.unread, is_unread), (self._unsettled, is_unsettled)
        for queue, is_due in (*queues, (self.unfitted, is_unfitted)):
            if is_due:
                queue[id_] = None
            else:
                queue.pop(id_, None)
        self._wake.set()

    def _provenance(self, entry: Entry) -> str:
        return provenance([entry.digest, entry.scan], entry.revision, self.folder.settings.stamp)

    def _watch(self) -> None:
        pause, store_at = 0.0, 0.0
        while not self._stop.wait(pause):
            began = time.monotonic()
            try:
                is_changed = self.catalogue.look(self._stop.is_set)
                if self.forms.look():
                    self.reconsider()
                looked = time.monotonic()
                pause = max(
                    _SECONDS_BETWEEN_LOOKS, _IDLE_TO_BUSY * (looked - began) * (not is_changed)
                )
                if looked > store_at:
                    self.catalogue.store()
                    rest = _IDLE_TO_BUSY * (time.monotonic() - looked)
                    store_at = looked + max(_SECONDS_BETWEEN_STORES, rest)
            except Exception:  # The next look may succeed, and editing goes on meanwhile.
                log.exception("The folder could not be listed")
                pause = _SECONDS_BETWEEN_STORES
            self._wake.set()

    def _work(self) -> None:
        with single_threaded_libraries():
            while not self._stop.is_set():
                self._wake.clear()
                try:
                    self.recognizer  # noqa: B018 (it is loaded before anybody waits for it)
                    is_busy, self.trouble = self.step(), ""
                except Exception as error:
                    log.debug("Reading has stopped", exc_info=True)
                    self.trouble = self.folder.without_root(f"Reading has stopped: {error}")
                    is_busy = False
                    self._stop.wait(_SECONDS_TO_INDEX)
                if not is_busy:
                    self._wake.wait(0.5)

    def _attempt(self, entry: Entry, work: Callable[[Entry], object]) -> None:
        attempted = self._provenance(entry)
        try:
            work(entry)
        except (UnsavedError, DamagedIndexError):
            raise
        except GoneError:
            pass
        except Exception as error:  # One odd page must not stop the others.
            log.debug("%s: failed", entry.name, exc_info=True)
            cause = str(error) if isinstance(error, InputError) else f"A fault in hwr: {error!r}"
            with self.catalogue.lock:
                self.remarks[entry.id] = Remark(self.folder.without_root(cause), attempted)
                self._consider(entry.id, self.catalogue.entries.by_id.get(entry.id))
                self.search.lacking_text.pop(entry.id, None)
                self.search.lacking_ink.pop(entry.id, None)
                self.catalogue.revision += 1

    def _read(self, entry: Entry) -> None:
        """The page is scored once, for both its text and its index."""
        from hwr.server.recognizing import with_reading

        recognizer, (entry, page) = self.recognizer, self.store.look_at(entry)
        if entry.id not in self.unread:
            return
        reading = recognizer.read_page(self.catalogue.among_neighbours(entry, page))

        def is_outdated(old: Line, _: Line) -> bool:
            return self.folder.settings.is_rereading and is_our_reading(old)

        def change(now: Page) -> Page:
            if not page.lines:
                return reading.page if now == page else now
            return with_reading(now, reading.page, is_outdated)

        self.remarks.pop(entry.id, None)
        if reading.problems:
            self.remarks[entry.id] = Remark(self.folder.without_root("\n".join(reading.problems)))
        saved = self.store.change(entry, change)
        if saved.entry == entry and recognizer is self.recognizer and entry.id in self.unread:
            raise InputError(f"{entry.name}: some of its lines cannot be read again")
        # Saving rounds the outlines of lines that were found just now.
        found = [line.text for line in reading.page.lines] == [x.text for x in saved.page.lines]
        scored = saved.page if found and not page.lines else page
        self.search.add_spots(
            entry, scored, {x.name: reading.spots.get(x.name) for x in reading.page.lines}
        )
        if entry.id not in self._preferred:
            self._learn_words()

    def _fit(self, entry: Entry) -> None:
        from hwr.recognition.registers import has_settled_tables

        if stored := self.forms.of(entry):
            recognizer = self.recognizer
            saved = self.store.change(
                entry,
                lambda page: fitted(page, stored, recognizer, has_settled_tables(page)),
                Deed("Fitted the form"),
            )
            if saved.entry.summary.form != stored.stamp:
                raise InputError(f"{entry.name}: its form cannot be noted in its layout")

    def _settle(self, entry: Entry) -> None:
        answer, summary = self.folder.settings.answers.get(entry.id), entry.summary
        if answer is None or answer == summary.is_by_people or not summary.program:
            saved = self.store.settle(entry)
        else:
            deed = Deed(f"Took the imported text for {'people’s' if answer else 'a machine’s'}")
            saved = self.store.change(entry, lambda page: attributed(page, answer), deed).entry
        if saved == entry:
            raise InputError(f"{entry.name}: its layout cannot be brought up to date")

    def _index_text(self, entry: Entry) -> None:
        self.search.index(entry.id)

    def _index_ink(self, entry: Entry) -> None:
        page = self.store.load(entry)
        names = self.search.lines_without_spots(entry, page)
        spots = self.recognizer.spot_lines(page, names)
        self.search.add_spots(entry, page, {name: spots.get(name) for name in names})

    def _learn_words(self, is_urgent: bool = False) -> set[str]:
        """Between pages, this is worth its time only if there are more words than before."""
        recognizer, count = self.recognizer, len(self.catalogue.entries.totals["words"])
        if count == self._words and not is_urgent:
            return set()
        self._words = count
        return recognizer.learn_words(self.catalogue.total("words"))

    def _spread_words(self, entry: Entry) -> None:
        """Read the page's other lines again, and keep each reading that has a word just typed."""
        from hwr.server.recognizing import with_reading

        recognizer, page = self.recognizer, self.store.load(entry)
        recognizer.language_of(page, [])
        if not any(map(is_our_reading, page.lines)) or page.is_done:
            return
        if not (new := self._learn_words(is_urgent=True)):
            return
        reading = recognizer.read_page(self.catalogue.among_neighbours(entry, page))

        def gains(old: Line, read: Line) -> bool:
            gained = (w in (read.text or "") and w not in (old.text or "") for w in new)
            return is_our_reading(old) and any(gained)

        self.store.change(entry, lambda now: with_reading(now, reading.page, gains))
        self.search.add_spots(entry, page, reading.spots)
