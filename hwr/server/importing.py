"""Bringing files into the folder: those that were dropped on it, or removed from it.

They wait together in a folder of their own, where it is still plain which layout is whose. No file
is overwritten, and a scan that is there already is not added twice.
"""

import os
import posixpath
import re
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from hwr.collection.layouts import index_in
from hwr.collection.pairing import FoldersWithin, Pairing
from hwr.document.page import Author, Line, Page
from hwr.document.transcription import Transcription
from hwr.editing.text import with_known_authors
from hwr.editing.undoing import restored
from hwr.server import schema
from hwr.server.entries import Entry
from hwr.server.listing import LayoutFacts, OtherFacts, ScanFacts, examine, state_of
from hwr.server.pairs import stem_of
from hwr.server.revisions import Deed
from hwr.server.storing import Store, UnsavedError, as_shown
from hwr.support.errors import InputError
from hwr.support.files import make_folder
from hwr.support.text import counted, printable

_FOLDER_OF_LAYOUTS = re.compile(r"(page|alto|gt)?[-_ ]?(xml)?", re.IGNORECASE)
_MOST_NAMED = 3

Repeats = Literal["anywhere", "same name", "same place"]
"""Which copy of a scan keeps it from being added. The last is for what has been here before."""


class Import:
    def __init__(self, store: Store, source: Path, person: str, repeats: Repeats) -> None:
        self._store, self._catalogue, self._pairs = store, store.catalogue, store.catalogue.pairs
        self._folder, self._source = store.folder, source
        self._person, self._repeats, self._is_return = person, repeats, repeats == "same place"
        self._result = schema.Added(pages=[], problems=[])
        self._already: list[str] = []

    def run(self) -> schema.Added:
        folders, problems = FoldersWithin(self._source), self._result.problems
        paths = list(folders.walk(self._source, problems))
        found = {path.relative_to(self._source).as_posix(): examine(path) for path in paths}
        scans = {name: facts for name, facts in found.items() if isinstance(facts, ScanFacts)}
        layouts = {name: facts for name, facts in found.items() if isinstance(facts, LayoutFacts)}
        others = {name: facts for name, facts in found.items() if isinstance(facts, OtherFacts)}
        problems += [facts.problem for facts in others.values() if facts.problem]
        pairing = Pairing(folders, [self._source])
        owners = {name: self._owner(name, facts, pairing) for name, facts in layouts.items()}
        with self._catalogue.lock:
            homes = {name: self._copy_of(name, facts.digest) for name, facts in scans.items()}
            self._already += [_already(name, home) for name, home in homes.items() if home]
            placed = {name: self._place(name) for name, home in homes.items() if not home}
            for name in (name for name, place in placed.items() if place != name):
                self._pairs.note_namesake(name, scans[name].digest)
            names = list(placed.values())
            for name, facts in layouts.items():
                if (owner := owners[name]) in placed:
                    names.append(self._place_layout(name, facts, owner, scans[owner]))
            names += [self._place(n) for n, facts in others.items() if placed and not facts.problem]
            self._catalogue.update(names)
            new = [entry for scan in placed.values() for entry in self._catalogue.on_scan(scan)]
        self._result.pages += [entry.id for entry in new]
        for entry in (entry for entry in new if entry.is_misplaced):
            with suppress(InputError):  # The worker tries again, and names the cause.
                self._store.settle(entry)
        # Of a page that comes as both ALTO and PAGE, the latter has the finer outlines.
        for name, facts in sorted(layouts.items(), key=lambda item: item[1].format):
            if owners[name] not in placed:
                self._add_layout(name, facts, homes.get(owners[name]) or "")
        return self._finished()

    def _finished(self) -> schema.Added:
        result, already = self._result, list(dict.fromkeys(self._already))
        if len(already) > _MOST_NAMED:
            already = [f"{counted(len(already), 'file')} are in the folder already"]
        stated = (problem.replace(f"{self._source}{os.sep}", "") for problem in result.problems)
        problems = [*map(self._folder.without_root, stated), *already]
        return result.model_copy(
            update={"problems": problems, "updated": list(dict.fromkeys(result.updated))}
        )

    def _owner(self, name: str, facts: LayoutFacts, pairing: Pairing) -> str:
        """The scan that came with a layout, if any did."""
        seen = self._pairs.first_seen(name, facts.content) if self._is_return else None
        digest = facts.scan_digest or (seen[0] if seen else "")
        with suppress(InputError, ValueError):
            scan = pairing.scan_of(self._source / name, facts.image_name, facts.image_path, digest)
            return scan.relative_to(self._source).as_posix()
        return ""

    def _copy_of(self, name: str, digest: str) -> str:
        copies = self._pairs.by_digest.get(digest, set())
        others = [] if self._is_return else sorted(copies)
        if self._repeats == "same name":
            own = re.compile(rf"{re.escape(stem_of(name))}(-\d+)?")
            others = [copy for copy in others if own.fullmatch(stem_of(copy))]
        there = (copy for copy in [name] * (name in copies) + others if self._is_there(copy))
        return next(there, "")

    def _is_there(self, scan: str) -> bool:
        return state_of(self._folder.root / scan) == self._pairs.scans[scan].state

    def _place(self, name: str) -> str:
        first = self._folder.root / name
        if not self._folder.holds(first.parent):
            raise InputError(f"{printable(name)}: a link leads outside the folder")
        make_folder(first.parent)
        for attempt in count(1):
            path = first.with_stem(f"{first.stem}-{attempt}") if attempt > 1 else first
            if not path.exists() and not path.is_symlink():
                break
        (self._source / name).rename(path)
        return self._folder.name_of(path)

    def _place_layout(self, name: str, facts: LayoutFacts, scan: str, of_scan: ScanFacts) -> str:
        """It stays with its scan, even if one of the two must take another name."""
        placed = self._place(name)
        with suppress(InputError):  # It is listed as a stray.
            index = index_in(Path(scan), of_scan.indexes, Path(name), facts.number)
            self._pairs.remember(placed, facts.content, of_scan.digest, index)
        return placed

    def _add_layout(self, name: str, facts: LayoutFacts, scan: str) -> None:
        """It replaces the text of a page that is there. Without one, it waits for its scan."""
        try:
            scan = scan or self._scan_in_folder(name, facts)
            index = self._pairs.index_of(name, facts, scan) if scan else None
            pages = [e for e in self._catalogue.on_scan(scan) if e.page.image_index == index]
            if not pages:
                return self._wait_for_scan(name, facts)
            entry = next((page for page in pages if page.layout == name), pages[0])
            is_known = self._pairs.has_seen(facts.content, entry.digest) and not self._is_return
            is_needless = entry.summary.has_work and (is_known or facts.is_mere_reading)
            if facts.content == entry.revision or is_needless:
                return self._already.append(_already(name, name))
            take_layout(self._store, entry, self._source / name, self._person)
            self._pairs.remember(f".hwr/{name}", facts.content, entry.digest, index or 0)
            self._result.updated.append(entry.id)
        except UnsavedError:
            raise
        except InputError as error:
            self._result.problems.append(str(error))
            if self._is_return:
                self._wait_for_scan(name, facts)

    def _wait_for_scan(self, name: str, facts: LayoutFacts) -> None:
        with self._catalogue.lock:
            if (there := self._pairs.layouts.get(name)) and there.content == facts.content:
                return self._already.append(_already(name, name))
            seen = self._pairs.first_seen(name, facts.content)
            placed = self._place(name)
            if seen:
                self._pairs.remember(placed, facts.content, *seen)
            self._catalogue.update([placed])

    def _scan_in_folder(self, name: str, facts: LayoutFacts) -> str:
        """By its digest or else, if no other scan could be meant, by its name."""
        seen = self._pairs.first_seen(name, facts.content)
        named = self._pairs.by_name(name, facts, self._pairs.pairing())[0]
        with self._catalogue.lock:
            if digest := facts.scan_digest or (seen[0] if seen else ""):
                copies = self._pairs.by_digest.get(digest, set())
                return named if named in copies else min(copies, default="")
            alike = sorted(self._pairs.by_stem.get(stem_of(facts.image_name or name), ()))
            alike = self._pairs.with_namesakes(_likeliest(name, named, alike))
        if len(alike) > 1:
            raise InputError(
                f"{name}: could belong to {alike[0]} or to {alike[1]}; add it with its scan"
            )
        return alike[0] if alike else ""


def take_layout(store: Store, entry: Entry, path: Path, person: str) -> None:
    """Give a page the lines and text of another file. That is a revision like any other."""
    given = as_shown(store.parse(entry, path.read_bytes(), path))
    rows = store.earlier_writing(entry)

    def change(page: Page) -> Page:
        earlier: dict[str, list[Line]] = {line.name: [line] for line in page.lines}
        for name, text, author, _ in reversed(rows):
            if author and name in earlier:
                writing = {"author": Author(*author), "transcription": Transcription(text)}
                earlier[name].append(replace(earlier[name][0], text=text, **writing))  # type: ignore[arg-type]
        return restored(page, with_known_authors(given, earlier))

    store.keep_original(path)
    store.change(entry, change, Deed(f"Took the text of {printable(path.name)}", person))


def _likeliest(layout: str, named: str, alike: list[str]) -> list[str]:
    """Among the scans of its scan's name, those that a layout's own folders leave possible."""
    homes = [part for part in layout.split("/")[:-1] if not _FOLDER_OF_LAYOUTS.fullmatch(part)]
    if homes and named in alike and posixpath.dirname(named):
        return [named]
    box = _shape(homes[-1]) if homes else None
    boxes = {scan: posixpath.basename(posixpath.dirname(scan)) for scan in alike}
    # Boxes number their scans alike, so one box never borrows from the next.
    return [s for s in alike if boxes[s] in homes] or [s for s in alike if _shape(boxes[s]) != box]


def _shape(folder: str) -> str:
    return re.sub(r"\d+", "", folder).casefold()


def _already(name: str, home: str) -> str:
    return f"{printable(name)}: is in the folder already" + f", as {printable(home)}" * (
        home != name
    )
