"""What every change of a page has in common. The changes themselves are in `operations`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from hwr.document.page import Author, Page
from hwr.document.results import now
from hwr.editing.text import is_unread
from hwr.editing.versions import ConflictError, page_version
from hwr.server.entries import Entry
from hwr.server.revisions import Deed
from hwr.server.schema import Body
from hwr.server.storing import Saved, Store

if TYPE_CHECKING:
    from hwr.server.recognizing import WorkbenchRecognizer

_MOST_LINES_READ_AT_ONCE, _MOST_POINTS_READ_AT_ONCE = 12, 5_000
"""More are left to the worker, so that the answer comes soon."""


@dataclass
class Desk:
    """What an operation may use beside its page."""

    store: Store
    entry: Entry
    person: str
    load_recognizer: Callable[[], "WorkbenchRecognizer"]
    notes: list[str] = field(default_factory=list)
    """What the user should know of the result."""
    unplaced: list[str] = field(default_factory=list)
    """The passages of a transcript that were not found on the page."""

    @property
    def author(self) -> Author:
        return Author("edited", self.person, now())

    @property
    def recognizer(self) -> "WorkbenchRecognizer":
        return self.load_recognizer()

    def read_afresh(self, bare: Page, degrees: int) -> Page:
        """Find the lines of a page that is upright after this turn, and read them."""
        bare = self.store.catalogue.among_neighbours(self.entry, bare)
        return self.recognizer.read_page(bare, degrees // 90).page


class Operation(Body):
    label: ClassVar[str]
    """How the page's history names it."""
    is_exact: ClassVar[bool] = False
    """Whether its result stands as it is. Otherwise, lines that it leaves empty are read."""

    def apply(self, page: Page, desk: Desk) -> Page:
        """It may be called again, and must change nothing but `desk`."""
        raise NotImplementedError

    def deed(self, desk: Desk) -> Deed:
        return Deed(self.label, desk.person)


def perform(operation: Operation, desk: Desk, version: str | None) -> Saved:
    """With a `version`, the page must still be the one that the person saw."""

    def change(page: Page) -> Page:
        if version is not None and page_version(page) != version:
            raise ConflictError("The page was changed elsewhere. Look at it, and try again.")
        desk.notes, desk.unplaced = [], []
        new, old = operation.apply(page, desk), set(map(id, page.lines))
        emptied = [x for x in new.lines if id(x) not in old and is_unread(x)]
        points = sum(len(x.baseline or ()) + len(x.polygon or ()) for x in emptied)
        is_quick = len(emptied) <= _MOST_LINES_READ_AT_ONCE and points <= _MOST_POINTS_READ_AT_ONCE
        if operation.is_exact or not emptied or not is_quick:
            return new
        return desk.recognizer.read_lines(new, [line.name for line in emptied])

    return desk.store.change(desk.entry, change, operation.deed(desk))
