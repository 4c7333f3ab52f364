"""Renaming, moving and removing pages, getting them back, and layouts that have lost their scan."""

import posixpath
import shutil
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from hwr.document.results import now
from hwr.editing.versions import ConflictError
from hwr.server import schema
from hwr.server.catalogue import GoneError
from hwr.server.entries import Entry
from hwr.server.importing import Import, Repeats, take_layout
from hwr.server.storing import Store
from hwr.server.uploads import safe_name
from hwr.support.errors import InputError
from hwr.support.files import make_folder, write_bytes
from hwr.support.text import printable


class Filing:
    def __init__(self, store: Store) -> None:
        self._store, self._catalogue, self._folder = store, store.catalogue, store.folder
        self._lock = threading.RLock()
        self.removed: dict[str, schema.Removed] = {}
        for path in self._folder.own("removed").glob("*/removed.json"):
            with suppress(OSError, ValidationError):
                record = schema.Removed.model_validate_json(path.read_bytes())
                self.removed[path.parent.name] = record.model_copy(update={"id": path.parent.name})
        self._hide()

    def add(self, drop: Path, person: str, repeats: Repeats) -> schema.Added:
        with self._lock:
            try:
                # What the file manager did a moment ago counts too.
                self._catalogue.refresh(p.relative_to(drop) for p in drop.rglob("*") if p.is_file())
                return Import(self._store, drop, person, repeats).run()
            finally:
                shutil.rmtree(drop, ignore_errors=True)

    def move(self, entry: Entry, name: str) -> None:
        """The whole file moves, with the layouts of all its pages."""
        old, root = entry.page.images[0], self._folder.root
        has_suffix = name.lower().endswith(old.suffix.lower())
        stem = name[: len(name) - len(old.suffix)] if has_suffix else name
        wanted = f"{stem.strip()}.png".replace("\\", "/").removeprefix("/")
        if safe_name(wanted).as_posix() != wanted:
            raise InputError(f"{name[:200]}: is not a name that every computer can use")
        path = root / (wanted.removesuffix(".png") + old.suffix)
        with self._lock, self._catalogue.lock:
            if not self._catalogue.is_current(entry):
                raise ConflictError("The page was changed elsewhere. Try again.")
            if not self._folder.holds(path):
                raise InputError(f"{name}: a link leads outside the folder")
            # On Windows and macOS, a name that differs only in case is the file's own.
            is_own = (
                path.exists() and str(path).casefold() == str(old).casefold() and path.samefile(old)
            )
            if path.exists() and not is_own:
                raise ConflictError(f"{printable(self._folder.name_of(path))}: is there already")
            make_folder(path.parent)
            old.rename(path)
            self._catalogue.note(
                {entry.scan: None} | self._catalogue.examined([scan := self._folder.name_of(path)])
            )
        for moved in self._catalogue.on_scan(scan):
            with suppress(InputError):  # A damaged layout stays behind, and still is the scan's.
                self._store.settle(moved)
        self._prune(old.parent)

    def remove(self, entry: Entry, whole_file: bool) -> schema.Removed:
        """One page of a file that has several is only hidden, since scans are never rewritten."""
        with self._lock, self._catalogue.lock:
            entry = self._catalogue.entries.by_id.get(entry.id, entry)
            if not self._catalogue.is_current(entry):
                raise ConflictError("The page was changed elsewhere. Try again.")
            if len(self._catalogue.on_scan(entry.scan)) > 1 and not whole_file:
                return self._set_aside(
                    entry.name, [*filter(None, [entry.layout]), *entry.repeats], entry.id
                )
            layouts = list(self._catalogue.pairs.claims.get(entry.scan, ()))
            return self._set_aside(printable(entry.scan), [entry.scan, *layouts])

    def restore(self, id_: str, person: str) -> schema.Added:
        with self._lock:
            if (record := self.removed.get(id_)) is None:
                raise GoneError("That has been put back already.")
            self._catalogue.look()
            place = self._folder.own("removed", id_)
            self._catalogue.hide(self._catalogue.hidden - {record.hidden_page})
            make_folder(place / "files")
            added = Import(self._store, place / "files", person, "same place").run()
            shutil.rmtree(place)
            del self.removed[id_]
            self._hide()
        if record.hidden_page in self._catalogue.entries.by_id:
            added.pages.append(record.hidden_page or "")
        return added

    def strays(self) -> Iterator[schema.Stray]:
        """The caller holds the catalogue's lock. A mere reading is not worth a question."""
        pairs = self._catalogue.pairs
        for name, stray in pairs.strays.items() if self._catalogue.is_listed else ():
            if not (facts := pairs.layouts[name]).is_mere_reading:
                pages = self._catalogue.on_scan(stray.named)
                number = facts.number or 1
                page = next(
                    (e for e in pages if len(pages) == 1 or e.page.image_index + 1 == number), None
                )
                yield schema.Stray(
                    layout=printable(name),
                    problem=stray.problem,
                    page=page.id if page else None,
                    checked=facts.summary.checked,
                )

    def settle_stray(self, layout: str, entry: Entry | None, person: str) -> None:
        """Give its text to a page, or none. Either way, the file goes among the removed ones."""
        with self._lock:
            with self._catalogue.lock:
                name = next(
                    (n for n in self._catalogue.pairs.strays if printable(n) == layout), None
                )
            if name is None:
                raise ConflictError(f"{layout}: is no longer without a scan")
            if entry:
                take_layout(self._store, entry, self._folder.root / name, person)
            with self._catalogue.lock:
                if name in self._catalogue.pairs.strays:
                    self._set_aside(printable(name), [name])

    def _set_aside(
        self, title: str, names: Sequence[str], hidden: str | None = None
    ) -> schema.Removed:
        record = schema.Removed(
            id=uuid.uuid4().hex[:16], name=title, time=now(), hidden_page=hidden
        )
        write_bytes(
            self._folder.own("removed", record.id, "removed.json"),
            record.model_dump_json().encode(),
        )
        self.removed[record.id] = record
        try:
            for name in names:
                with suppress(FileNotFoundError):
                    (self._folder.root / name).rename(
                        self._folder.own("removed", record.id, "files", name)
                    )
        finally:
            self._catalogue.update(names)
            self._hide()
        for home in {posixpath.dirname(name) for name in names}:
            self._prune(self._folder.root / home)
        return record

    def _hide(self) -> None:
        self._catalogue.hide({r.hidden_page for r in self.removed.values() if r.hidden_page})

    def _prune(self, folder: Path) -> None:
        """A folder whose last page has left goes too."""
        with suppress(OSError):
            while folder != self._folder.root:
                folder.rmdir()
                folder = folder.parent
