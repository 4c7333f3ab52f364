"""Loading and saving pages. The files are the truth, so every change starts from the file."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from hwr.collection.checksum import has_checksum, with_checksum
from hwr.collection.inputs import read_collection
from hwr.collection.layouts import with_content
from hwr.document.markup import Markup
from hwr.document.page import Line, Page
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.formats.xml.parsing import parse
from hwr.server.catalogue import Catalogue, Entry, state_of
from hwr.server.summaries import summarize
from hwr.support.errors import InputError
from hwr.support.files import file_digest, locked, write_bytes

Change = Callable[[Page], Page]


class UnsavedError(InputError):
    """The disk is full, or the folder cannot be written."""


class Store:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.folder = catalogue, catalogue.folder
        self._last: tuple[Page, str, Page] | None = None

    def load(self, entry: Entry) -> Page:
        self._find_layout(entry)
        listed = entry.page
        if not all(map(self.folder.holds, filter(None, [listed.layout, listed.image]))):
            raise InputError(f"{entry.name}: a link leads outside the folder")
        state = state_of(listed)
        page = self._content(listed)
        if page.layout and state != entry.summary.state:
            self.catalogue.note(entry, summarize(page, state, has_checksum(page.layout)))
        return page

    def change(self, entry: Entry, change: Change) -> Page:
        """Apply `change` to the page as it is now. Once this returns, the result is on the disk."""
        with locked(path := self._find_layout(entry)):
            old = self.load(entry)
            if (new := change(old)) is old:
                return old
            name = "alto" if old.layout and _is_alto(path) else "page"
            new = (
                new if old.layout else replace(new, markup=Markup(attributes=new.markup.attributes))
            )
            content = with_checksum(FORMATS[name].render(new, ExportOptions(path.parent)))
            try:
                if old.layout and not has_checksum(path):
                    self._keep_original(path)
                self._record(entry, old, new)
                write_bytes(path, content)
            except (InputError, OSError) as error:
                raise UnsavedError(str(error)) from error
            entry.page = replace(entry.page, id=self.folder.name_of(path), layout=path)
            page = self.load(entry)
            self.catalogue.note(entry, entry.summary, is_written=True)
            return page

    def history(self, entry: Entry, line: str) -> list[tuple[str, list[str] | None]]:
        """The line's earlier texts with their authors, oldest first."""
        rows = []
        with suppress(OSError), self.folder.own("history", f"{entry.id}.jsonl").open("rb") as file:
            for row in file:
                with suppress(ValueError, TypeError, RecursionError):
                    name, text, author = json.loads(row)
                    rows += [(text, author)] if name == line else []
        return rows

    def _content(self, listed: Page) -> Page:
        """Parsing is a third of saving an edit, so the last page is kept while its bytes stay."""
        if listed.layout is None:
            return listed
        last, digest, problems = self._last, "", list[str]()
        with suppress(OSError):  # Parsing names the cause.
            digest = file_digest(listed.layout)
        if last and digest and last[0] is listed and last[1] == digest:
            return last[2]
        page = with_content(listed, problems)
        if problems:  # Saving the page would drop that text.
            raise InputError(problems[0])
        self._last = listed, digest, page
        return page

    def _find_layout(self, entry: Entry) -> Path:
        """Where the layout lies, or is to lie. A command may have put one there just now."""
        page = entry.page
        if page.layout:
            return page.layout
        assert page.image is not None
        stem = page.image.stem + (f"_page{page.number_in_file:04}" if page.number_in_file else "")
        for attempt in count(1):
            path = page.image.with_name(f"{stem}.xml" if attempt == 1 else f"{stem}-{attempt}.xml")
            if not path.exists() and not path.is_symlink():
                break
            found = (
                read_collection(path, with_content=False).pages if self.folder.holds(path) else []
            )
            if found and (found[0].image, found[0].image_index) == (page.image, page.image_index):
                entry.page = replace(found[0], id=self.folder.name_of(path))
                break
        return path

    def _keep_original(self, path: Path) -> None:
        """Another program's file may hold more than hwr writes."""
        shutil.copy2(
            path, self.folder.own("originals", f"{path.stem[:60]}-{file_digest(path)[:8]}.xml")
        )

    def _record(self, entry: Entry, old: Page, new: Page) -> None:
        now = {line.name: line for line in new.lines}

        def is_replaced(line: Line) -> bool:
            other = now.get(line.name)
            is_changed = other is None or (other.text, other.author) != (line.text, line.author)
            return is_changed and (line.is_by_person or bool(other and other.is_by_person))

        rows = [[x.name, x.text or "", x.author] for x in old.lines if x.text and is_replaced(x)]
        if rows:
            with self.folder.own("history", f"{entry.id}.jsonl").open("a") as file:
                file.writelines(f"\n{json.dumps(row)}" for row in rows)


def _is_alto(path: Path) -> bool:
    return bool(parse(path, with_content=False).tag.lower() == "alto")
