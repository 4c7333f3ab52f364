"""Which of the folder's layouts belongs to which of its scans, kept up to date file by file."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from hwr.collection.layouts import index_in
from hwr.collection.pairing import FoldersWithin, Pairing
from hwr.formats.folders import folded
from hwr.server.folder import Folder
from hwr.server.ledger import add_rows, read_rows
from hwr.server.listing import Facts, LayoutFacts, OtherFacts, ScanFacts
from hwr.support.errors import InputError
from hwr.support.text import printable

_MOST_FORMER_NAMES = 8


class Pair(NamedTuple):
    scan: str
    page_index: int
    is_misplaced: bool
    """Whether the layout's own words no longer lead to the scan."""


class Stray(NamedTuple):
    """A layout without its scan."""

    problem: str
    digest: str
    named: str
    """The scan that has its scan's name today, if any does."""


class Pairs:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.scans: dict[str, ScanFacts] = {}
        self.layouts: dict[str, LayoutFacts] = {}
        self.of_layout: dict[str, Pair] = {}
        self.strays: dict[str, Stray] = {}
        self.claims: dict[str, dict[str, Pair]] = defaultdict(dict)
        """By scan, and then by layout."""
        self.by_digest: dict[str, set[str]] = defaultdict(set)
        self.by_stem: dict[str, set[str]] = defaultdict(set)
        self._first_seen: dict[str, dict[str, tuple[str, int]]] = defaultdict(dict)
        """By a layout's content and then its name: the digest and page that it came with."""
        for row in read_rows(folder.own("pairs.jsonl")):
            with suppress(TypeError, ValueError):
                content, name, digest, index = row
                self._first_seen[content][name] = str(digest), int(index)
        self._displaced: dict[str, set[str]] = defaultdict(set)
        """By a name that was taken: the digests of the scans that came under it all the same."""
        for row in read_rows(folder.own("namesakes.jsonl")):
            with suppress(TypeError, ValueError):
                name, digest = row
                self._displaced[name].add(digest)

    def pairing(self) -> Pairing:
        return Pairing(FoldersWithin(self._folder.root))

    def remember(self, name: str, content: str, digest: str, index: int) -> None:
        """Bind a layout to its scan. Another program's file states no digest, and is left as is."""
        if self._first_seen[content].get(name) != (digest, index):
            self._first_seen[content][name] = digest, index
            with suppress(OSError):  # Its name pairs it again.
                add_rows(self._folder.own("pairs.jsonl"), [[content, name, digest, index]])

    def note_namesake(self, name: str, digest: str) -> None:
        """A scan had to take another name, so a layout that comes later may mean either."""
        self._displaced[name].add(digest)
        with suppress(OSError):
            add_rows(self._folder.own("namesakes.jsonl"), [[name, digest]])

    def with_namesakes(self, scans: list[str]) -> list[str]:
        digests = (digest for scan in scans for digest in self._displaced.get(scan, ()))
        return sorted({*scans, *(s for digest in digests for s in self.by_digest.get(digest, ()))})

    def has_seen(self, content: str, digest: str) -> bool:
        return any(seen == digest for seen, _ in self._first_seen.get(content, {}).values())

    def first_seen(self, name: str, content: str) -> tuple[str, int] | None:
        """Under this name, or under one that it no longer has."""
        seen = self._first_seen.get(content, {})
        former = islice(reversed(seen), _MOST_FORMER_NAMES)
        moved = (seen[old] for old in former if not (self._folder.root / old).exists())
        return seen.get(name) or next(moved, None)

    def apply(
        self, changed: Mapping[str, Facts | None], pairing: Pairing, with_strays: bool = False
    ) -> set[str]:
        """Take note of changed files. Return the scans whose pages may have changed."""
        scans, layouts = set[str](), set(self.strays) if with_strays else set[str]()
        for name, facts in changed.items():
            if name in self.scans or isinstance(facts, ScanFacts):
                self._note_scan(name, facts)
                scans.add(name)
                layouts.update(self.claims.get(name, ()))
            elif isinstance(facts, LayoutFacts):
                self.layouts[name] = facts
                layouts.add(name)
            elif isinstance(facts, OtherFacts) and facts.problem and name in self.of_layout:
                # A page whose file is damaged says so, rather than starting afresh.
                old = self.layouts[name]
                self.layouts[name] = old._replace(state=facts.state, content="", is_ours=False)
                scans.add(self.of_layout[name].scan)
            elif self.layouts.pop(name, None):
                layouts.add(name)
        layouts.update(self._strays_of([name for name in scans if name in self.scans]))
        for name in layouts:
            self.strays.pop(name, None)
            if old_pair := self.of_layout.pop(name, None):
                del self.claims[old_pair.scan][name]
                scans.add(old_pair.scan)
        for name in sorted(layouts & self.layouts.keys()):
            found = self._pair(name, self.layouts[name], pairing)
            if isinstance(found, Stray):
                self.strays[name] = found
            else:
                self.of_layout[name] = self.claims[found.scan][name] = found
                scans.add(found.scan)
        return scans

    def _note_scan(self, name: str, facts: Facts | None) -> None:
        if old := self.scans.pop(name, None):
            self.by_digest[old.digest].discard(name)
            self.by_stem[stem_of(name)].discard(name)
        if isinstance(facts, ScanFacts):
            self.scans[name] = facts
            self.by_digest[facts.digest].add(name)
            self.by_stem[stem_of(name)].add(name)

    def _strays_of(self, scans: list[str]) -> Iterator[str]:
        """Those that one of these scans may be for."""
        digests, stems = {self.scans[name].digest for name in scans}, set(map(stem_of, scans))
        for name, stray in self.strays.items() if scans else ():
            stated = self.layouts[name].image_name if name in self.layouts else ""
            if stray.digest in digests or stems & {stem_of(name), stem_of(stated)}:
                yield name

    def _pair(self, name: str, facts: LayoutFacts, pairing: Pairing) -> Pair | Stray:
        seen = None if facts.scan_digest else self.first_seen(name, facts.content)
        digest, home = seen[0] if seen else facts.scan_digest, posixpath.dirname(name)
        named, problem = posixpath.normpath(posixpath.join(home, facts.image_path)), ""
        if named not in self.scans:
            named, problem = self.by_name(name, facts, pairing)
        try:
            if not digest and named in self.scans:
                index = self.index_of(name, facts, named)
                self.remember(name, facts.content, self.scans[named].digest, index)
                return Pair(named, index, False)
            for scan in self._with_digest(name, named, digest):
                index = seen[1] if seen else self.index_of(name, facts, scan)
                rivals = (n for n, pair in self.claims[scan].items() if pair.page_index == index)
                # A copy of its scan that has a text of its own is another page.
                is_free = scan == named or all(self.layouts[n].is_mere_reading for n in rivals)
                if is_free and index in self.scans[scan].indexes:
                    return Pair(scan, index, scan != named)
        except InputError as error:
            return Stray(self._folder.without_root(str(error)), digest, "")
        if named in self.scans:
            problem = f"{printable(name)}: was written for another scan than today’s {named}"
        elif digest or not problem:
            problem = f"{printable(name)}: its scan is no longer in the folder"
        return Stray(self._folder.without_root(problem), digest, named * (named in self.scans))

    def by_name(self, name: str, facts: LayoutFacts, pairing: Pairing) -> tuple[str, str]:
        """The scan that a layout's words lead to, or why there is none."""
        try:
            found = pairing.by_name(self._folder.root / name, facts.image_name, facts.image_path)
        except InputError as error:
            stated = posixpath.join(posixpath.dirname(name), facts.image_path or facts.image_name)
            if posixpath.normpath(stated).startswith(("../", "/")):
                return "", f"{printable(name)}: its scan lies outside the folder; copy it in"
            return "", str(error)
        return self._folder.name_of(found), ""

    def index_of(self, name: str, facts: LayoutFacts, scan: str) -> int:
        root = self._folder.root
        return index_in(root / scan, self.scans[scan].indexes, root / name, facts.number)

    def _with_digest(self, layout: str, named: str, digest: str) -> Iterator[str]:
        """The likeliest first. A layout that was copied with its scan still names the original."""
        copies = self.by_digest.get(digest, set())
        beside = posixpath.splitext(layout)[0] + posixpath.splitext(named)[1]
        yield from (scan for scan in (beside, named) if scan in copies)
        home = posixpath.dirname(layout)
        for scan in sorted(copies, key=lambda scan: (posixpath.dirname(scan) != home, scan)):
            own = str(PurePosixPath(scan).with_suffix(".xml"))
            is_awaited = own != layout and own not in self.layouts and len(copies) > 1
            if not (is_awaited and (self._folder.root / own).exists()):
                yield scan


def stem_of(name: str) -> str:
    return folded(PureWindowsPath(name).stem)
