"""The served folder's documents and its list of names, kept in step with their files and pages."""

import threading
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hwr.collection.arranging import (
    METS_NAMES,
    Arrangement,
    Dossier,
    arrange,
    in_order_of_scans,
    names_in,
    newest_first,
)
from hwr.collection.describing import Describer
from hwr.document.dates import checked_dating
from hwr.document.names import Name
from hwr.editing.versions import ConflictError
from hwr.formats.edition_files import (
    DOCUMENTS_FILE,
    FETCHED_FILE,
    NAMES_FILE,
    DocumentsFile,
    documents_json,
    names_json,
    read_documents,
)
from hwr.server.catalogue import Catalogue, GoneError
from hwr.server.entries import Entry
from hwr.server.listing import state_of
from hwr.support.errors import InputError
from hwr.support.files import write_bytes

_LISTINGS = (DOCUMENTS_FILE, FETCHED_FILE, *METS_NAMES)
_QUICK_SECONDS, _MOST_SHARE_OF_TIME = 0.2, 0.1
_STEPS_KEPT = 200


class _Filed(NamedTuple):
    """Its pages have their entries' ids."""

    arrangement: Arrangement
    order: list[str]
    places: dict[str, tuple[int, Dossier]]
    made_from: tuple[int, dict[str, str]]
    good_until: float
    """Filing a large folder takes seconds, so it is not done again for each page that comes."""


class Documents:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._folder = catalogue, catalogue.folder
        self._lock, self._filed = threading.RLock(), list[_Filed]()
        self._scans: dict[str, str] = {}
        self._moves = 0
        self._headed: tuple[int, dict[str, tuple[int, Dossier]]] = (-1, {})
        catalogue.entries.listeners.append(self._notice)

    @property
    def arrangement(self) -> Arrangement:
        return self._current().arrangement

    def dossier_of(self, page: str) -> Dossier:
        places = self._current().places
        places = places if page in places else self._current(is_exact=True).places
        if page not in places:
            raise GoneError("That page is not in the folder.")
        return places[page][1]

    def entries_of(self, dossiers: Iterable[Dossier]) -> list[Entry]:
        by_id = self._catalogue.entries.by_id
        return [entry for d in dossiers for page in d.pages if (entry := by_id.get(page.id))]

    def chosen(self, pages: Iterable[str] = (), dates: str = "") -> list[Entry]:
        """The pages of the documents that hold these pages, or of all, in order."""
        dossiers = self._current(is_exact=True).arrangement.dossiers
        if wanted := [self.dossier_of(page) for page in pages]:
            dossiers = [dossier for dossier in dossiers if dossier in wanted]
        if span := dates.strip() and checked_dating(dates):
            dossiers = [d for d in dossiers if (own := d.document.dating) and own.overlaps(span)]
        return self.entries_of(dossiers)

    def ordered(self) -> list[Entry]:
        """By name, until a file says otherwise."""
        entries = self._catalogue.ordered()
        if not self._states(_LISTINGS):
            return entries
        places = self._current().places
        return sorted(entries, key=lambda e: places[e.id][0] if e.id in places else len(places))

    def neighbours(self, entry: Entry) -> tuple[Entry | None, Entry | None]:
        if not self._states(_LISTINGS) or entry.id not in (filed := self._current()).places:
            return self._catalogue.neighbours(entry)
        place, by_id = filed.places[entry.id][0], self._catalogue.entries.by_id
        before, after = filed.order[max(place - 1, 0) : place], filed.order[place + 1 : place + 2]
        return by_id.get("".join(before)), by_id.get("".join(after))

    def heading(self, entry: Entry) -> str:
        """A list asks for each of its pages, so the files are looked at once a revision."""
        if self._headed[0] != (revision := self._catalogue.revision):
            self._headed = revision, self._current().places if self._states(_LISTINGS) else {}
        if entry.id not in (places := self._headed[1]):
            return ""
        place, dossier = places[entry.id]
        index = place - places[dossier.pages[0].id][0]
        filing = replace(dossier.pages[index].filing, number=index + 1)
        return f"{dossier.document.title}, {filing.heading}" if dossier.listing else ""

    def change(self, edit: Callable[[Describer], object], **about: str) -> str:
        """Save an edit, and any new `title` or `about` of the whole. Returns a step for `undo`."""
        with self._lock:
            path, arrangement = self._own(DOCUMENTS_FILE), self._arranged()
            earlier, describer = read_documents(path), Describer(arrangement, path)
            edit(describer)
            file = describer.file(earlier)._replace(**about)  # type: ignore[arg-type]
            return self._save(path, documents_json(file), documents_json(DocumentsFile([])))

    def names(self) -> dict[str, Name]:
        files = newest_first(self._folder.root / name for name in self._states([NAMES_FILE]))
        names = names_in(files, problems := list[str]())
        if problems:  # Saving the list would drop that file's entries.
            raise InputError(problems[0])
        return names

    def change_names(self, edit: Callable[[dict[str, Name]], object]) -> str:
        with self._lock:
            edit(names := self.names())
            return self._save(self._own(NAMES_FILE), names_json(names.values()), names_json([]))

    def undo(self, step: str) -> None:
        with self._lock:
            before, after = (
                self._folder.own("documents", f"{step}.{end}") for end in ("old", "new")
            )
            path = self._own(NAMES_FILE if step.startswith("names") else DOCUMENTS_FILE)
            if not (after.exists() and path.exists() and after.read_bytes() == path.read_bytes()):
                raise ConflictError("That cannot be undone, because more has been changed since.")
            self._write(path, before.read_bytes())

    def _save(self, path: Path, content: bytes, empty: bytes) -> str:
        step = f"{path.stem.removeprefix('hwr-')}-{uuid.uuid4().hex[:12]}"
        earlier = path.read_bytes() if path.exists() else empty
        write_bytes(kept := self._folder.own("documents", f"{step}.old"), earlier)
        write_bytes(kept.with_suffix(".new"), content)
        self._write(path, content)
        for old in newest_first(kept.parent.iterdir())[2 * _STEPS_KEPT :]:
            old.unlink(missing_ok=True)
        return step

    def _write(self, path: Path, content: bytes) -> None:
        write_bytes(path, content)
        self._catalogue.update([path.name])

    def _own(self, name: str) -> Path:
        if not self._folder.holds(path := self._folder.root / name):
            raise InputError(f"{name}: is a link that leads outside the folder; remove it")
        return path

    def _notice(self, id_: str, entry: Entry | None) -> None:
        if self._scans.get(id_, "") != (scan := entry.scan if entry else ""):
            self._scans[id_], self._moves = scan, self._moves + 1

    def _states(self, names: Iterable[str]) -> dict[str, str]:
        """Of the files of these names, in any subfolder."""
        files = {file for name in names for file in (name, *self._catalogue.files_called(name))}
        states = {name: state_of(self._folder.root / name) for name in files}
        return {n: s for n, s in states.items() if s and self._folder.holds(self._folder.root / n)}

    def _current(self, is_exact: bool = False) -> _Filed:
        with self._lock:
            made_from, began = (self._moves, self._states(_LISTINGS)), time.monotonic()
            for filed in self._filed:
                is_recent = filed.made_from[1] == made_from[1] and began < filed.good_until
                if filed.made_from == made_from or (is_recent and not is_exact):
                    return filed
            arrangement = self._arranged()
            pages = [
                (page.id, dossier) for dossier in arrangement.dossiers for page in dossier.pages
            ]
            places = {id_: (place, dossier) for place, (id_, dossier) in enumerate(pages)}
            took = time.monotonic() - began
            good_until = began + took / _MOST_SHARE_OF_TIME * (took > _QUICK_SECONDS)
            self._filed = [_Filed(arrangement, list(places), places, made_from, good_until)]
            return self._filed[0]

    def _arranged(self) -> Arrangement:
        entries, root = self._catalogue.ordered(), self._folder.root
        pages = [replace(entry.page, id=entry.id, scan_digest=entry.digest) for entry in entries]
        return arrange([pages[index] for index in in_order_of_scans(pages)], [root], within=root)


def labels_of(dossier: Dossier) -> Mapping[str, str]:
    return {page.id: page.filing.label for page in dossier.pages}
