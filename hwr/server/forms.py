"""The forms of a served folder, and fitting them to its pages.

A form is a file `NAME.form.json` at the top of the folder, and the settings say which subfolders
use it. A page notes which state of a form was laid over it, so what is due follows from the files.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from hwr.collection.checksum import digest
from hwr.document.forms import Form, with_fit
from hwr.document.grids import grids_of
from hwr.document.page import Page
from hwr.editing.tables import with_columns_read_anew
from hwr.editing.text import is_unread
from hwr.formats.form_file import WrittenForm, read_written_form
from hwr.server.entries import Entry
from hwr.server.folder import Folder
from hwr.server.listing import state_of
from hwr.support.errors import InputError

if TYPE_CHECKING:
    from hwr.server.recognizing import WorkbenchRecognizer

SUFFIX = ".form.json"


class StoredForm(NamedTuple):
    written: WrittenForm
    form: Form
    stamp: str


class Forms:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._states = folder, dict[str, str]()
        self.by_name: dict[str, StoredForm] = {}
        self.problems: list[str] = []
        self.look()

    def look(self) -> bool:
        """Read the forms again if a file has changed, and return whether one has."""
        root = self._folder.root
        paths = [path for path in sorted(root.glob(f"*{SUFFIX}")) if self._folder.holds(path)]
        lists = [c.entries_file for own in self.by_name.values() for c in own.written.columns]
        states = {str(p): state_of(p) for p in (*paths, *(root / name for name in lists if name))}
        if states == self._states and not self.problems:
            return False
        found, problems = {}, []
        for path in paths:
            try:
                found[path.name.removesuffix(SUFFIX)] = self._stored(read_written_form(path))
            except InputError as error:
                problems.append(self._folder.without_root(str(error)))
        is_changed = (found, problems) != (self.by_name, self.problems)
        self.by_name, self.problems, self._states = found, problems, states
        return is_changed

    def _stored(self, written: WrittenForm) -> StoredForm:
        for column in written.columns:
            if not self._folder.holds(self._folder.root / column.entries_file):
                raise InputError(f"{column.entries_file}: lies outside the folder")
        form = written.as_form(self._folder.root)
        facts = ascii((form, [column.entries for column in form.columns]))
        return StoredForm(written, form, digest(facts.encode())[:12])

    def save(self, name: str, written: WrittenForm) -> None:
        self._stored(written)
        written.save(self._folder.root / f"{name}{SUFFIX}")
        self._states = {}
        self.look()

    def use_of(self, entry: Entry) -> tuple[str, str] | None:
        """The narrowest part of the folder that holds the page and has a say, and its form's name,
        which may be empty. A part is a subfolder's path and a slash, or a page's id."""
        uses = self._folder.settings.forms
        parts = [entry.id, *sorted(filter(entry.scan.startswith, uses), key=len, reverse=True)]
        return next(((part, uses[part]) for part in parts if part in uses), None)

    def of(self, entry: Entry) -> StoredForm | None:
        return self.by_name.get(use[1]) if (use := self.use_of(entry)) else None

    def is_due(self, entry: Entry) -> bool:
        stored, summary = self.of(entry), entry.summary
        return bool(stored and summary.lines and summary.form != stored.stamp)

    def entries(self, typed: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
        """By a column's name, its list, or the names that are listed for it or `typed` in it."""
        found: dict[str, list[str]] = {}
        for column in (column for own in self.by_name.values() for column in own.form.columns):
            found.setdefault(column.name, []).extend(column.entries)
        for name, text in sorted(typed):
            found.setdefault(name, []).append(text)
        return {name: tuple(texts) for name, texts in found.items()}


def fitted(page: Page, stored: StoredForm, recognizer: "WorkbenchRecognizer", keep: bool) -> Page:
    """With `keep`, a table that has the form's number of columns stays as it is drawn."""
    from hwr.segmenting.tables.pages import with_form
    from hwr.server.recognizing import grey_of

    width = len(stored.form.columns)
    if keep and page.is_done and all(grid.shape[1] != width for grid in grids_of(page)):
        return with_fit(page, stored.stamp, "it is done, and is left as it is")
    new, objection = with_form(page, grey_of(page), stored.form, keep)
    if not page.is_done:
        # A list's entries may have changed, so every column that has a kind is read again.
        new = with_columns_read_anew(replace(page, regions=()), new)
        new = recognizer.read_lines(new, {line.name for line in new.lines if is_unread(line)})
    return with_fit(new, stored.stamp, objection)
