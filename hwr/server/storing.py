"""Loading and saving pages. The files are the truth, so every change starts from the file."""

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from cachetools import LRUCache

from hwr.collection.checksum import digest, ends_in_checksum, with_checksum
from hwr.collection.layouts import checked_text, on_image, page_of
from hwr.document.page import Page
from hwr.editing.versions import ConflictError
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.formats.xml.parsing import MAX_XML_BYTES
from hwr.formats.xml.reading import read_layout
from hwr.imaging.loading import exif_orientation, scan_size
from hwr.server.catalogue import Catalogue, layout_beside
from hwr.server.entries import Entry
from hwr.server.ledger import read_rows
from hwr.server.listing import LayoutFacts, state_of
from hwr.server.patching import patched
from hwr.server.revisions import FOUND, Deed, Revisions, replaced_writing
from hwr.server.summaries import summarize
from hwr.support.errors import InputError
from hwr.support.files import file_digest, locked, read_bytes, relative_path, write_bytes

Change = Callable[[Page], Page]

_PAGES_KEPT, _MOST_ATTEMPTS = 6, 5


class UnsavedError(InputError):
    """The disk is full, or the folder cannot be written."""


class Saved(NamedTuple):
    entry: Entry
    page: Page
    revision: int | None
    """The number of the one that a person's change made."""


class _Loaded(NamedTuple):
    entry: Entry
    page: Page
    file: bytes
    content: bytes
    """The page as we write it. For a file of ours, that is the file."""


class Store:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.folder = catalogue, catalogue.folder
        self._lock = threading.Lock()
        self._pages: LRUCache[str, _Loaded] = LRUCache(_PAGES_KEPT)
        self._revisions: LRUCache[str, Revisions] = LRUCache(_PAGES_KEPT)

    def load(self, entry: Entry) -> Page:
        """The page as it is now, in pixels of its scan."""
        return self._load(entry.id).page

    def look_at(self, entry: Entry) -> tuple[Entry, Page]:
        """The page together with the entry that describes this very state of it."""
        return self._load(entry.id)[:2]

    def change(self, entry: Entry, change: Change, deed: Deed | None = None) -> Saved:
        """Apply `change` to the page as it is now. Once this returns, the result is on the disk.

        A person's `deed` makes a revision. `change` may be slow, so it runs without a lock, and
        runs again if somebody else was quicker.
        """
        for _ in range(_MOST_ATTEMPTS):
            old = self._load(entry.id)
            new, entry = change(old.page), old.entry
            if new == old.page and not entry.is_unsettled:
                return Saved(old.entry, old.page, None)
            if saved := self._save(old, new, deed if new != old.page else None):
                return saved
        raise ConflictError("The page is being changed elsewhere. Try again.")

    def settle(self, entry: Entry) -> Entry:
        """Make the layout say which scan is its own, and lie beside one that has moved."""
        return self.change(entry, lambda page: page).entry

    def settled_layout(self, entry: Entry) -> str:
        """The name of its layout, for a command. That finds the scan by what the layout says."""
        with suppress(InputError):  # The command names the cause.
            entry = self.settle(entry) if entry.is_misplaced else entry
        return entry.layout

    def revisions(self, entry: Entry) -> Revisions:
        with self.catalogue.lock:
            known = self._revisions.get(entry.id)
            if known is None or not known.is_current:
                path = self.folder.own("revisions", f"{entry.id}.jsonl")
                known = self._revisions[entry.id] = Revisions(path)
            return known

    def at_revision(self, entry: Entry, number: int) -> Page:
        return self.parse(entry, self.revisions(entry).content(number))

    def earlier_writing(self, entry: Entry) -> list[Any]:
        """Rows of a line's name, text, author and marks, oldest first."""
        # The release before revisions kept these rows alone, and without marks.
        rows = read_rows(self.folder.own("history", f"{entry.id}.jsonl"))
        older: list[Any] = [[*row, []] for row in rows if isinstance(row, list) and len(row) == 3]
        return older + [row for step in self.revisions(entry).all for row in step.replaced]

    def parse(self, entry: Entry, xml: bytes, path: Path | None = None) -> Page:
        """A layout's bytes as a page on this entry's scan. `path` is where they are from."""
        listed, problems = entry.page, list[str]()
        if not xml:
            return listed
        name, path = path.name if path else listed.id, path or listed.layout or Path(listed.id)
        if (layout := read_layout(path, xml=xml)) is None:
            raise InputError(f"{path}: is no longer PAGE or ALTO")
        page = page_of(layout, path, name, partial(checked_text, problems))
        if problems:  # Saving the page would drop that text.
            raise InputError(problems[0])
        return on_image(page, layout, listed.images[0], listed.image_index)

    def keep_original(self, path: Path) -> None:
        """Another program's file may hold more than hwr writes."""
        name = f"{path.stem[:60]}-{file_digest(path)[:8]}.xml"
        shutil.copy2(path, self.folder.own("originals", name))

    def _load(self, id_: str) -> _Loaded:
        entry = self.catalogue.current(id_)
        if not entry.layout and (beside := layout_beside(entry.page)).exists():
            self.catalogue.update([self.folder.name_of(beside)])  # A command has just written it.
            entry = self.catalogue.current(id_)
        with self.catalogue.lock:  # Otherwise a save might come between the entry and its file.
            entry = self.catalogue.entries.by_id.get(id_, entry)
            file = _bytes_of(entry)
        with self._lock:
            known = self._pages.get(id_)
        if known and known.entry == entry and known.file == file:
            return known
        stated, content = self.parse(entry, file), file
        page = as_shown(stated) if file else stated
        if file and not (ends_in_checksum(file) and page == stated):
            # Writing rounds and completes a layout. Done now, that changes no version later.
            content = self._render(entry, page, entry.page.layout or Path())
            page = self.parse(entry, content)
        return self._keep(_Loaded(entry, page, file, content))

    def _keep(self, loaded: _Loaded) -> _Loaded:
        with self._lock:
            self._pages[loaded.entry.id] = loaded
        return loaded

    def _render(self, entry: Entry, page: Page, path: Path) -> bytes:
        if entry.is_misplaced or not entry.layout:
            page = replace(page, markup=replace(page.markup, name=""))
        page = replace(page, image=entry.page.image, image_index=entry.page.image_index)
        writer = FORMATS[entry.facts.format if entry.facts else "page"]
        return with_checksum(writer.render(page, ExportOptions(path.parent)))

    def _save(self, old: _Loaded, new: Page, deed: Deed | None) -> Saved | None:
        """None if the page's files are no longer those of `old`."""
        entry, path = old.entry, self._place(old.entry)
        state, render, page = state_of(path), partial(self._render, entry, path=path), new
        if deed and deed.line and path == entry.page.layout and not entry.is_unsettled:
            # Typed text comes back from the file as it went in, so that need not be read again.
            content = patched(old.content, old.page, new, deed.line, render) or render(new)
        else:
            content = render(new)
            moved = replace(entry.page, id=self.folder.name_of(path), layout=path)
            page = self.parse(replace(entry, page=moved), content)
        summary = summarize(page, True)
        with self.catalogue.lock, locked(path):
            is_listed = self.catalogue.entries.by_id.get(entry.id) == entry
            if not (is_listed and self.catalogue.is_current(entry) and state_of(path) == state):
                return None
            if _bytes_of(entry) != old.file:
                return None
            revisions, steps = self.revisions(entry), list[tuple[Deed, bytes, list[Any]]]()
            if deed:
                steps += [] if revisions.holds_last(old.content) else [(FOUND, old.content, [])]
                steps += [(deed, content, replaced_writing(old.page, new))]
            try:
                if entry.page.layout and not ends_in_checksum(old.file):
                    self.keep_original(entry.page.layout)
                with revisions.adding(steps):
                    write_bytes(path, content)
                gone = self._leave(entry, path)
            except (InputError, OSError) as error:
                cause = f"{path}: cannot be saved: {getattr(error, 'strerror', '')}"
                raise UnsavedError(
                    str(error) if isinstance(error, InputError) else cause
                ) from error
            facts = LayoutFacts(
                state_of(path),
                digest(content),
                "",
                relative_path(entry.page.images[0], path.parent),
                entry.digest,
                entry.page.image_index + 1,
                entry.facts.format if entry.facts else "page",
                page.status in ("in progress", "done"),
                True,
                summary,
            )
            self.catalogue.note({**dict.fromkeys(gone), self.folder.name_of(path): facts})
            entry = self.catalogue.entries.by_id.get(entry.id, entry)
            self._keep(_Loaded(entry, page, content, content))
            return Saved(entry, page, len(revisions.all) if deed else None)

    def _leave(self, entry: Entry, path: Path) -> list[str]:
        """Remove the layouts that lay where the scan was, and return their names."""
        names = [entry.layout, *entry.repeats] if entry.is_misplaced else []
        gone = [name for name in names if self.folder.root / name != path]
        for name in gone:
            with suppress(FileNotFoundError):
                if name != entry.layout:
                    self.keep_original(self.folder.root / name)
                if not path.samefile(self.folder.root / name):  # Only its case has changed.
                    (self.folder.root / name).unlink()
        return gone

    def _place(self, entry: Entry) -> Path:
        """Where the layout lies, or is to lie. A mere reading of a lost scan makes way."""
        if entry.page.layout and not entry.is_misplaced:
            return entry.page.layout
        first, pairs = layout_beside(entry.page), self.catalogue.pairs
        for attempt in count(1):
            path = first.with_stem(f"{first.stem}-{attempt}") if attempt > 1 else first
            name = self.folder.name_of(path)
            facts = pairs.layouts.get(name) if name in pairs.strays else None
            is_spare = facts and facts.is_mere_reading and facts.state == state_of(path)
            if name == entry.layout or is_spare or not (path.exists() or path.is_symlink()):
                break
        return path


def _bytes_of(entry: Entry) -> bytes:
    path = entry.page.layout
    return (read_bytes(path, MAX_XML_BYTES) or b" ") if path else b""


def as_shown(page: Page) -> Page:
    """In pixels of the scan."""
    assert page.image is not None
    size, is_turned = _geometry(page.image, page.image_index, state_of(page.image))
    is_ours = page.scan_digest and page.size == size and not page.origin
    if page.layout and not is_ours and (is_turned or page.size not in (None, size)):
        from hwr.server.recognizing import in_pixels

        return in_pixels(page)
    return page.scaled_to(size)


@lru_cache(maxsize=1024)
def _geometry(path: Path, index: int, _state: object) -> tuple[tuple[int, int], bool]:
    return scan_size(path, index), exif_orientation(path, index) > 1
