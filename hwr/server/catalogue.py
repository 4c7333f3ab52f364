"""The list of a folder's pages, kept in step with the files as other programs change them."""

import hashlib
import json
import os
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from hwr.collection.inputs import read_collection
from hwr.document.page import Page
from hwr.formats.folders import is_image, natural_key
from hwr.server.folder import Folder
from hwr.server.summaries import Summary
from hwr.support.errors import InputError
from hwr.support.files import size_and_time, write_bytes
from hwr.support.text import printable
from hwr.support.version import VERSION

_FIRST_SCREEN = 60


@dataclass
class Entry:
    id: str
    name: str
    page: Page
    """Without its lines and regions."""
    summary: Summary = Summary()  # noqa: RUF009
    indexed: str = ""
    """What the search index was made from."""
    problem: str = ""
    failed: str = ""
    """The state of its files when reading them failed."""

    @property
    def state(self) -> str:
        return state_of(self.page)


def state_of(page: Page) -> str:
    return repr([size_and_time(path) for path in (page.layout, page.image) if path])


class Catalogue:
    def __init__(self, folder: Folder) -> None:
        self.folder, self._lock = folder, threading.RLock()
        self.entries: dict[str, Entry] = {}
        """By id, in the order of their names. Replaced whole, so it can be read at any time."""
        self.problems: list[str] = []
        self.is_listed, self.revision = False, 0
        self.may_lack_layouts = False
        """Whether a scan that seems bare may have a layout that is not yet listed."""
        self._files: dict[str, tuple[int, int] | None] = {}
        self._stored_revision = 0
        self._remembered: dict[str, list] = {}
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            self._remembered = dict(json.loads(folder.own("catalogue.json").read_bytes())[VERSION])

    def list_first(self) -> None:
        """Enough for the first screen of a folder that would take long to list."""
        images = (path for path in self._walk() if is_image(Path(path)))
        stems, most = {Path(path).stem for path in islice(images, _FIRST_SCREEN)}, 4 * _FIRST_SCREEN
        # Every box may number its scans alike.
        paths = list(islice(self._walk(stems), most))
        self.may_lack_layouts = len(paths) == most
        self._add(paths)

    def add(self, stems: Collection[str]) -> tuple[list[Entry], list[str]]:
        """List the files that have these names. Return their pages, and the problems."""
        return self._add(list(self._walk(stems)))

    def _add(self, names: list[str]) -> tuple[list[Entry], list[str]]:
        paths = [path for path in map(Path, names) if self.folder.holds(path)]
        layouts = [path for path in paths if path.suffix.lower() == ".xml"]
        found = read_collection(layouts + list(filter(is_image, paths)), with_content=False)
        first: dict[object, Page] = {}
        for page in found.pages:
            first.setdefault((page.image, page.image_index) if page.image else page.id, page)
        with self._lock:
            entries, problems = self._entries(list(first.values()))
            self._publish(self.entries | entries)
        return list(entries.values()), [*map(self.folder.without_root, found.problems), *problems]

    def list_all(self) -> bool:
        """Return whether any file has changed."""
        files = {path: size_and_time(Path(path)) for path in self._walk()}
        if self.is_listed and files == self._files:
            return False
        self._files, before, outside = files, set(self.entries), _Outside(self.folder)
        found = read_collection(self.folder.root, with_content=False, ignored=outside)
        with self._lock:
            entries, problems = self._entries(found.pages)
            added = {id_: entry for id_, entry in self.entries.items() if id_ not in before}
            unread = (
                p for p in found.problems if not p.startswith(f"{self.folder.root}: holds no")
            )
            self.problems = [*map(self.folder.without_root, unread), *problems, *outside.problems]
            self.is_listed = True
            self._publish(added | entries)
            self.may_lack_layouts = False
        return True

    def note(self, entry: Entry, summary: Summary, is_written: bool = False) -> None:
        with self._lock:
            if is_written and entry.page.layout:
                self._files[str(entry.page.layout)] = size_and_time(entry.page.layout)
            if summary != entry.summary:
                entry.summary = summary
                self.revision += 1

    def store(self) -> None:
        if self.is_listed and self._stored_revision != self.revision:
            self._stored_revision = self.revision
            rows = {id_: [entry.indexed, *entry.summary] for id_, entry in self.entries.items()}
            with suppress(InputError):  # It is only a cache.
                write_bytes(self.folder.own("catalogue.json"), json.dumps({VERSION: rows}).encode())

    def _walk(self, stems: Collection[str] | None = None) -> Iterator[str]:
        for top, folders, names in os.walk(self.folder.root):
            folders[:] = sorted((name for name in folders if name[0] != "."), key=natural_key)
            names = [
                n for n in names if n[0] != "." and (stems is None or n.rpartition(".")[0] in stems)
            ]
            yield from (f"{top}{os.sep}{name}" for name in sorted(names, key=natural_key))

    def _publish(self, entries: dict[str, Entry]) -> None:
        self.entries = dict(sorted(entries.items(), key=lambda item: natural_key(item[1].name)))
        self.revision += 1

    def _entries(self, pages: list[Page]) -> tuple[dict[str, Entry], list[str]]:
        """A page's id comes from its image, and so stays when it gains a layout."""
        entries: dict[str, Entry] = {}
        problems, folder, lines = [], self.folder, 0
        for page in pages:
            if page.image is None:
                lines += len(page.lines)
                continue
            name = folder.name_of(page.layout or page.image)
            if not folder.holds(page.image):
                problems.append(f"{printable(name)}: its scan lies outside the folder; copy it in")
                continue
            number = page.number_in_file or (page.image_index and page.image_index + 1)
            shown = printable(folder.name_of(page.image)).removeprefix("./")
            shown += f", page {number}" if number else ""
            id_ = _digest(f"{folder.name_of(page.image)}#{page.image_index}")
            if id_ in entries:
                id_, shown = _digest(name), f"{shown} ({printable(name)})"
            page = replace(page, id=name)
            entry = entries[id_] = self.entries.get(id_) or self._recalled(id_, shown, page)
            # The workbench may have given it a layout since it was listed.
            if page.layout or not (entry.page.layout and entry.page.layout.exists()):
                entry.page = page
            if not entry.page.layout:
                entry.summary = Summary()
        if lines:
            problems.append(f"Single lines with transcripts are not shown here: {lines:,}")
        return entries, problems

    def _recalled(self, id_: str, name: str, page: Page) -> Entry:
        with suppress(LookupError, TypeError, ValueError):
            indexed, *fields = self._remembered.pop(id_)
            summary = Summary(*fields)
            doubts = tuple((float(share), str(line)) for share, line in summary.doubts)
            return Entry(
                id_,
                name,
                page,
                summary._replace(models=tuple(summary.models), doubts=doubts),
                indexed,
            )
        return Entry(id_, name, page, Summary(is_unread=not page.layout))


class _Outside:
    """The files that links bring in from elsewhere."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self.problems = folder, list[str]()

    def __contains__(self, path: object) -> bool:
        assert isinstance(path, Path)
        if self._folder.holds(path):
            return path.suffix.lower() in (".tsv", ".csv", ".json")  # Exports, as a rule.
        if not self.problems:
            name = printable(self._folder.name_of(path))
            self.problems.append(f"{name}: a link leads outside the folder, and is not followed")
        return True


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
