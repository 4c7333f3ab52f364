"""The list of a folder's pages, kept in step with the files as other programs change them."""

import json
import posixpath
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pydantic import TypeAdapter

from hwr.collection import duplicates
from hwr.collection.pairing import Pairing
from hwr.collection.running import with_neighbours
from hwr.document.page import Page
from hwr.server.entries import Entries, Entry, Rivals, rivals_on
from hwr.server.folder import OWN_FILES, Folder
from hwr.server.listing import Facts, LayoutFacts, OtherFacts, ScanFacts, Walk, examine, state_of
from hwr.server.page_ids import PageIds
from hwr.server.pairs import Pairs
from hwr.server.summaries import Summary
from hwr.support.errors import InputError
from hwr.support.files import remove_partial_files, write_bytes
from hwr.support.text import printable
from hwr.support.version import VERSION

_FILES_AT_ONCE, _FILES_OF_A_SMALL_FOLDER = 40, 200
_CACHE = TypeAdapter(tuple[dict[str, ScanFacts], dict[str, LayoutFacts]])
_CACHE_VERSION = " ".join([VERSION, *LayoutFacts._fields, *Summary._fields])


class GoneError(InputError):
    """The page is not in the folder."""


class Catalogue:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.pairs, self.entries = folder, Pairs(folder), Entries()
        self.lock = threading.RLock()
        """Is held while the list changes, and while a page's files are written or moved."""
        self.is_listed, self.revision = False, 0
        self.hidden: set[str] = set()
        """The ids of the pages that were removed from a file of several."""
        self._ids, self._looking = PageIds(folder), threading.Lock()
        self._facts: dict[str, Facts] = {}
        self._others: dict[str, set[str]] = {}
        self._of_scan: dict[str, list[Entry]] = {}
        self._taken: set[str] = set()
        self._problems: dict[str, str] = {}
        self._walk_problems: list[str] = []
        self._left_out: set[str] = set()
        self._cached: dict[str, Facts] = {}
        self._stored_revision = 0
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            stored = json.loads(folder.own("files.json").read_bytes())[_CACHE_VERSION]
            for facts in _CACHE.validate_python(stored):
                self._cached.update(facts)

    def ordered(self) -> list[Entry]:
        return self.entries.in_order.copy()

    def neighbours(self, entry: Entry) -> tuple[Entry | None, Entry | None]:
        with self.lock:
            place, entries = self.entries.place_of(entry), self.entries.in_order
            return entries[place - 1] if place else None, next(
                iter(entries[place + 1 : place + 2]), None
            )

    def among_neighbours(self, entry: Entry, page: Page) -> Page:
        """For reading it. They go by the names under which they are first read themselves."""
        before, after = (
            [replace(other.page, id=other.name, layout=None)] if other else []
            for other in self.neighbours(entry)
        )
        return with_neighbours([*before, page, *after])[len(before)]

    def on_scan(self, scan: str) -> list[Entry]:
        return [entry for entry in self._of_scan.get(scan, ()) if entry.id not in self.hidden]

    def files_called(self, base_name: str) -> list[str]:
        """In any subfolder. Scans and layouts are not among them."""
        with self.lock:
            return list(self._others.get(base_name, ()))

    def total(self, kind: str) -> dict:
        with self.lock:
            return dict(self.entries.totals[kind])

    @property
    def problems(self) -> list[str]:
        with self.lock:
            return [*self._walk_problems, *self._problems.values()]

    def current(self, id_: str) -> Entry:
        """The page as its files are now, wherever they have gone."""
        entry = self.entries.by_id.get(id_)
        if entry and self.is_current(entry):
            return entry
        if entry:
            self.update(filter(None, [entry.scan, entry.layout]))
        now = self.entries.by_id.get(id_)
        if self.is_listed and not (entry and now and now.layout == entry.layout):
            self.look()
        with self.lock:
            if (now := self.entries.by_id.get(id_)) is None:
                raise GoneError("That page is not in the folder.")
            return now

    def is_current(self, entry: Entry) -> bool:
        page = entry.page
        return state_of(page.images[0]) == entry.scan_state and (
            not (entry.facts and page.layout) or state_of(page.layout) == entry.facts.state
        )

    def look(self, is_stopped: Callable[[], bool] = lambda: False) -> bool:
        """Go through the whole folder. Return whether any file has changed."""
        with self._looking:
            walk, known, pairing = Walk(self.folder), set(self._facts), self.pairs.pairing()
            files = walk.files()
            if self.is_listed:
                states = dict(files)
                changed = [name for name, state in states.items() if self._state(name) != state]
                # A renamed scan must leave before it comes again, to keep its id.
                gone = [*(known - states.keys()), *(name for name in changed if name in known)]
                batches: Iterable[list[str]] = _batches(iter(changed), gone)
                if not changed and not gone and walk.problems == self._walk_problems:
                    return False
            else:
                batches = _batches((name for name, _ in files), [])
            for batch in batches:
                if is_stopped():
                    return True
                self.update(batch, pairing)
            with self.lock:
                self._rebuild(self.pairs.apply({}, self.pairs.pairing(), True) | self._stages())
                if not self.is_listed:
                    self._ids.settle()
                    self._sweep(walk.partial)
                self._walk_problems, self._cached, self.is_listed = walk.problems, {}, True
                self.revision += 1
            return True

    def update(self, names: Iterable[str], pairing: Pairing | None = None) -> None:
        """Look at these files alone."""
        found = self.examined(names)
        with self.lock:
            # One that has changed again meanwhile waits for the next look.
            root = self.folder.root
            self.note(
                {n: f for n, f in found.items() if not f or f.state == state_of(root / n)}, pairing
            )

    def refresh(self, paths: Iterable[Path]) -> None:
        """Look at these places, and at the whole folder if it is small or one has changed."""
        names = [path.as_posix() for path in paths]
        is_changed = any(self._state(n) != state_of(self.folder.root / n) for n in names)
        if self.is_listed and (is_changed or len(self._facts) < _FILES_OF_A_SMALL_FOLDER):
            self.look()
        else:
            self.update(names)

    def examined(self, names: Iterable[str]) -> dict[str, Facts | None]:
        return {name: self._examine(name) for name in names}

    def note(self, found: Mapping[str, Facts | None], pairing: Pairing | None = None) -> None:
        with self.lock:
            changed = {
                name: facts for name, facts in found.items() if facts != self._facts.get(name)
            }
            for name, facts in changed.items():
                self._facts.pop(name, None)
                self._problems.pop(name, None)
                self._others.get(base_name := posixpath.basename(name), set()).discard(name)
                if facts:
                    self._facts[name] = facts
                if isinstance(facts, OtherFacts):
                    self._others.setdefault(base_name, set()).add(name)
                if isinstance(facts, OtherFacts) and facts.problem:
                    self._problems[name] = self.folder.without_root(facts.problem)
            if changed:
                self._rebuild(self.pairs.apply(changed, pairing or self.pairs.pairing()))
                self.revision += 1

    def hide(self, ids: set[str]) -> None:
        with self.lock:
            changed, self.hidden = ids ^ self.hidden, ids
            self._rebuild(s for s, pages in self._of_scan.items() for e in pages if e.id in changed)
            self.revision += 1

    def store(self) -> None:
        with self.lock:
            if not self.is_listed or self._stored_revision == self.revision:
                return
            self._stored_revision = self.revision
            layouts = {name: facts for name, facts in self.pairs.layouts.items() if facts.content}
            rows = dict(self.pairs.scans), layouts
        with suppress(InputError):  # It is only a cache.
            write_bytes(self.folder.own("files.json"), json.dumps({_CACHE_VERSION: rows}).encode())

    def _state(self, name: str) -> str:
        return facts.state if (facts := self._facts.get(name)) else ""

    def _examine(self, name: str) -> Facts | None:
        path, known = self.folder.root / name, self._facts.get(name) or self._cached.get(name)
        if known and known.state == state_of(path):
            return known
        return examine(path) if self.folder.holds(path) else None

    def _rebuild(self, scans: Iterable[str]) -> None:
        """Make the entries of these scans anew. Pages that go give up their ids first."""
        plans = {scan: self._plan(scan) for scan in sorted(scans)}
        old = {entry.id for scan in plans for entry in self._of_scan.get(scan, ())}
        for scan, plan in plans.items():
            for entry in self._of_scan.pop(scan, ()):
                if entry.id not in (id_ for *_, id_ in plan):
                    self._taken.discard(entry.id)
                    self._ids.free(entry.digest, entry.page.image_index, entry.id)
        new = {}
        for scan, plan in plans.items():
            for index, layout, rivals, id_ in plan:
                entry = self._entry(scan, index, layout, rivals, id_)
                self._of_scan.setdefault(scan, []).append(entry)
                self._taken.add(entry.id)
                new[entry.id] = entry
        for id_ in (*new, *(old - new.keys())):
            shown = None if id_ in self.hidden else new.get(id_)
            if shown != self.entries.by_id.get(id_):
                self.entries.put(id_, shown)

    def _plan(self, scan: str) -> list[tuple[int, str, Rivals, str]]:
        """Each page's index, layout and rivals, and the id that it keeps, if any."""
        if (facts := self.pairs.scans.get(scan)) is None:
            return []
        by_index, plan = rivals_on(self.pairs, self.folder.root, scan, self._left_out), []
        earlier: dict[int, dict[str, str]] = {}
        for entry in self._of_scan.get(scan, ()):
            if entry.digest == facts.digest:
                earlier.setdefault(entry.page.image_index, {})[entry.layout] = entry.id
        for index in facts.indexes:
            rivals, ids = by_index.get(index, Rivals([], ())), earlier.get(index, {})
            spare = [id_ for layout, id_ in ids.items() if layout not in rivals.shown]
            for layout in rivals.shown or [""] * (scan not in self._left_out):
                kept = ids[layout] if layout and layout in ids else spare.pop(0) if spare else ""
                plan.append((index, layout, rivals, kept))
        return sorted(plan, key=lambda page: (page[0], not page[3]))

    def _entry(self, scan: str, index: int, layout: str, rivals: Rivals, id_: str) -> Entry:
        facts, root = self.pairs.scans[scan], self.folder.root
        number = facts.indexes.index(index) + 1 if len(facts.indexes) > 1 else None
        others = (e for e in self._of_scan.get(scan, [])[-1:] if e.page.image_index == index)
        rival = layout if any(others) else ""
        name = printable(scan).removeprefix("./") + (f", page {number}" if number else "")
        page = Page(
            layout or name,
            image=root / scan,
            image_index=index,
            layout=root / layout if layout else None,
            number_in_file=number,
        )
        return Entry(
            id_ or self._ids.claim(facts.digest, index, scan, rival, self._taken),
            f"{name} ({printable(rival)})" if rival else name,
            scan,
            layout,
            facts.digest,
            facts.state,
            page,
            self.pairs.layouts.get(layout),
            bool(layout) and self.pairs.of_layout[layout].is_misplaced,
            rivals.repeats,
        )

    def _stages(self) -> set[str]:
        """Leave out OCR-D's earlier stages of a page. Return the scans that this changes."""
        root, pairs, left_out = self.folder.root, self.pairs, set[str]()
        for name in (name for name in self._facts if name[-8:].lower() == "mets.xml"):
            home = posixpath.dirname(name)
            files = (n for n in (*pairs.scans, *pairs.of_layout) if n.startswith(home))
            with suppress(InputError), duplicates.quietly():
                pages = [Page("", image=root / file) for file in files]
                left_out.update(
                    map(self.folder.name_of, duplicates.earlier_stages(root / name, pages))
                )
        changed, self._left_out = left_out ^ self._left_out, left_out
        return {pairs.of_layout[name].scan if name in pairs.of_layout else name for name in changed}

    def _sweep(self, partial: list[Path]) -> None:
        """Remove the halves of our files that a killed run left. Others may be a command's."""
        layouts = [e.page.layout or layout_beside(e.page) for e in self.ordered() if partial]
        for home in {path.parent for path in partial}:
            names = (path.name for path in layouts if path.parent == home)
            remove_partial_files(home, [*names, *OWN_FILES])


def layout_beside(page: Page) -> Path:
    number = f"_page{page.number_in_file:04}" if page.number_in_file else ""
    return page.images[0].with_name(f"{page.images[0].stem}{number}.xml")


def _batches(names: Iterator[str], first: list[str]) -> Iterable[list[str]]:
    batch = [*first, *islice(names, _FILES_AT_ONCE)]
    while batch:
        yield batch
        batch = list(islice(names, _FILES_AT_ONCE))
