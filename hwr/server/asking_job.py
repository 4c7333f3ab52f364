"""Asking a large model about some pages, while people go on working."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from hwr.asking.address import Address
from hwr.document.page import Author, Line, Page
from hwr.document.results import with_lines
from hwr.document.spans import spans_of
from hwr.editing.versions import ConflictError
from hwr.formats.placing import with_names
from hwr.server.catalogue import GoneError
from hwr.server.entries import Entry
from hwr.server.finetuning_job import FinetuningJob
from hwr.server.revisions import Deed
from hwr.server.schema import Body
from hwr.server.worker import Worker
from hwr.support.errors import InputError

if TYPE_CHECKING:
    from hwr.aligning.aligner import AlignedPage
    from hwr.drivers.check import Asked

log = logging.getLogger(__name__)


class PageChange(Body):
    page: str
    revision: int
    """By this it can be undone."""


class Asking(Body):
    state: Literal["idle", "running", "finished", "stopped"] = "idle"
    model: str = ""
    pages: int = 0
    done: int = 0
    checked: int = 0
    """How many pages have its text now."""
    remarks: tuple[str, ...] = ()
    last_change: PageChange | None = None
    is_teaching: bool = False
    """Whether teaching has begun from its text."""


class AskingJob:
    """It does not resume with the server, since the user agreed to one run."""

    def __init__(self, worker: Worker, finetuning: FinetuningJob) -> None:
        self._worker, self._finetuning, self._lock = worker, finetuning, threading.Lock()
        self.status = Asking()

    def start(self, address: Address, entries: Sequence[Entry], teach: bool, person: str) -> None:
        with self._lock:
            if self.status.state == "running":
                raise ConflictError(f"{self.status.model} is being asked already.")
            if teach and self._finetuning.status.state == "running":
                raise ConflictError("Teaching has begun already.")
            self.status = Asking(state="running", model=address.model, pages=len(entries))
            work = self.status, address, entries, teach, person
            threading.Thread(target=self._run, args=work, daemon=True).start()

    def stop(self) -> None:
        """An answer that is on its way is kept for another time, and changes no page."""
        if self.status.state == "running":
            self.status.state = "stopped"

    def _run(
        self, status: Asking, address: Address, entries: Sequence[Entry], teach: bool, person: str
    ) -> None:
        from hwr.asking.answers import Answers
        from hwr.drivers.check import Asked

        source, checked = Asked(Answers(address)), set[str]()
        for entry in entries:
            if status.state != "running":
                return
            if source.answers.chat.has_given_up:
                status.remarks += ("The other pages were not sent.",)
                break
            try:
                checked |= {entry.id} if self._check(status, source, entry, person) else set()
            except GoneError:
                pass
            except Exception as error:  # One odd page must not stop the others.
                log.debug("%s: failed", entry.name, exc_info=True)
                cause = error if isinstance(error, InputError) else f"A fault in hwr: {error!r}"
                status.remarks += (self._worker.folder.without_root(f"{entry.name}: {cause}"),)
            status.done, status.checked = status.done + 1, len(checked)
        if status.state == "running" and teach and checked:
            try:
                self._finetuning.start_from(address.model, checked)
                status.is_teaching = True
            except (InputError, OSError) as error:
                status.remarks += (self._worker.folder.without_root(str(error)),)
        status.state = "finished" if status.state == "running" else status.state

    def _check(self, status: Asking, source: "Asked", entry: Entry, person: str) -> bool:
        from hwr.aligning.checking import Checker
        from hwr.drivers.check import check_page

        remarks: list[str] = []

        def change(page: Page) -> Page:
            # Only a page that is asked about alone is checked anew, as after mending its lines.
            if page.is_done or (status.pages > 1 and has_text_of(source.name, page.lines)):
                return page
            named = replace(page, id=entry.name)
            result = check_page(Checker(self._worker.recognizer), source, named, "is as it was")
            remarks[:] = *result.problems, *result.warnings
            if status.state != "running" or not has_text_of(
                source.name, [x.line for x in result.lines]
            ):
                return page
            return replace(with_checked_text(page, result), id=page.id)

        saved = self._worker.store.change(entry, change, Deed(f"Asked {source.name}", person))
        status.remarks += tuple(map(self._worker.folder.without_root, remarks))
        if saved.revision:
            status.last_change = PageChange(page=entry.id, revision=saved.revision)
        return has_text_of(source.name, saved.page.lines)


def has_text_of(model: str, lines: Sequence[Line]) -> bool:
    return any(line.text and line.author == Author("read", model) for line in lines)


def with_checked_text(page: Page, result: "AlignedPage") -> Page:
    """People's text stays, and so does a model's text that they have tagged."""
    from hwr.aligning.checking import checked_page

    tagged = {line.name: line for line in page.lines if spans_of(line)}
    checked = with_names(checked_page(result))
    return with_lines(checked, [tagged.get(line.name, line) for line in checked.lines])
