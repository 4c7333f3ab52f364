"""The pages that a scan and its layouts make, and the list of all of them."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hwr.collection import duplicates
from hwr.document.page import Page
from hwr.formats.folders import natural_key
from hwr.server.listing import LayoutFacts
from hwr.server.pairs import Pairs
from hwr.server.summaries import Summary

_BARE = Summary()


@dataclass(frozen=True)
class Entry:
    """A page as it was last seen. `Catalogue.current` gives it as it is now."""

    id: str
    name: str
    """As it is shown."""
    scan: str
    layout: str
    """The names of its files. A bare scan has no layout."""
    digest: str
    scan_state: str
    page: Page
    """Without its lines and regions."""
    facts: LayoutFacts | None
    is_misplaced: bool = False
    """Whether its layout has yet to follow its scan to a new name."""
    repeats: tuple[str, ...] = ()
    """Layouts that give way to its own."""

    @property
    def summary(self) -> Summary:
        return self.facts.summary if self.facts else _BARE

    @property
    def is_unsettled(self) -> bool:
        """Whether a command could mistake its scan. Layouts of ours once had no digest."""
        return self.is_misplaced or bool(
            self.facts and self.facts.is_ours and not self.facts.scan_digest
        )

    @property
    def revision(self) -> str:
        return self.facts.content if self.facts else ""

    @property
    def box(self) -> str:
        """The topmost folder that holds it, or nothing."""
        return self.scan.partition("/")[0] if "/" in self.scan else ""


class Rivals(NamedTuple):
    """The layouts of one picture."""

    shown: list[str]
    """Several may describe the halves of a spread."""
    repeats: tuple[str, ...]


def rivals_on(pairs: Pairs, root: Path, scan: str, left_out: Container[str]) -> dict[int, Rivals]:
    """By the page's index. The commands choose among layouts by the same rules."""
    by_index: dict[int, list[str]] = defaultdict(list)
    for name, pair in pairs.claims.get(scan, {}).items():
        by_index[pair.page_index] += [name] * (name not in left_out)
    return {index: _chosen(pairs, root, scan, sorted(names)) for index, names in by_index.items()}


def _chosen(pairs: Pairs, root: Path, scan: str, names: list[str]) -> Rivals:
    if len(names) < 2:
        return Rivals(names, ())
    facts: dict[Path, Any] = {root / name: pairs.layouts[name] for name in names}
    pages = [Page("", image=root / scan, layout=p, scan_digest=facts[p].scan_digest) for p in facts]
    with duplicates.quietly():
        left_out = duplicates.repeated_layouts(pages, facts)
        left_out |= duplicates.superseded_layouts(
            [p for p in pages if p.layout not in left_out], facts
        )
    kept = [name for name in names if root / name not in left_out] or names
    kept = [name for name in kept if not pairs.layouts[name].is_mere_reading] or kept[:1]
    return Rivals(kept, tuple(name for name in names if name not in kept))


class Entries:
    """In the order of their names, with totals that cost nothing to ask for."""

    def __init__(self) -> None:
        self.by_id: dict[str, Entry] = {}
        self.totals: dict[str, Counter[Any]] = defaultdict(Counter)
        self.listeners: list[Callable[[str, Entry | None], None]] = []
        """Each is told of every page that comes, changes or goes."""
        self.in_order: list[Entry] = []
        self._keys: list[tuple[list[str | int], str]] = []

    def put(self, id_: str, entry: Entry | None) -> None:
        old = self.by_id.get(id_)
        if old and entry and old.name == entry.name:
            self.in_order[self.place_of(old)] = entry
        else:
            if old:
                place = self.place_of(old)
                del self._keys[place], self.in_order[place]
            if entry:
                self._keys.insert(place := self.place_of(entry), _key(entry))
                self.in_order.insert(place, entry)
        if entry:
            self.by_id[id_] = entry
        else:
            del self.by_id[id_]
        for counted, sign in (old, -1), (entry, 1):
            for kind, key, number in _tally(counted) if counted else ():
                self.totals[kind][key] += sign * number
                if not self.totals[kind][key]:
                    del self.totals[kind][key]
        for listener in self.listeners:
            listener(id_, entry)

    def place_of(self, entry: Entry) -> int:
        return bisect.bisect_left(self._keys, _key(entry))


def _key(entry: Entry) -> tuple[list[str | int], str]:
    return natural_key(entry.name), entry.id


def _tally(entry: Entry) -> Iterator[tuple[str, object, int]]:
    summary = entry.summary
    yield "statuses", summary.status, 1
    yield "lines", "checked", summary.checked
    yield "lines", "unchecked", summary.lines - summary.checked
    yield from (("letters", letter, 1) for letter in summary.letters.split())
    yield from (("words", word, 1) for word in summary.words.split())
    yield "lines", "tables", summary.has_tables
    yield from (("names", tuple(name), 1) for name in summary.names)
    if summary.program:
        yield "imports", (entry.box, summary.program, summary.is_by_people), 1
