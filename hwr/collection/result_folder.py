"""A folder with a result for each page, which a later run completes."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import count
from pathlib import Path

from hwr.collection.checksum import digest, has_checksum, with_checksum
from hwr.collection.due import provenance, scans_of
from hwr.collection.identity import Identities
from hwr.collection.journal import NAME, Journal, JournalRow
from hwr.collection.naming import Inputs, output_paths
from hwr.document.page import Page
from hwr.formats.folders import folded
from hwr.support.errors import InputError
from hwr.support.files import (
    atomic_write,
    check_writable,
    locked,
    make_folder,
    remove_partial_files,
    size_and_time,
)

_NAMING_DOCUMENTS = (".docx", ".tei.xml")


class ChangedMeanwhileError(InputError):
    """Someone saved a result between its being planned and written."""


class ResultFolder:
    """Replaces only a file that hwr wrote for the same page, and that nobody has changed since."""

    def __init__(
        self, folder: Path, suffix: str, fingerprint: str, began: int | None = None
    ) -> None:
        """`fingerprint` differs whenever the model or an option does. Without one, all is due.

        With `began`, the time in nanoseconds before the inputs were read, an unchanged layout of
        ours in this folder is brought up to date where it lies.
        """
        make_folder(folder)
        check_writable(folder / NAME)
        self.folder, self._suffix, self._fingerprint = folder, suffix, fingerprint
        self._began = began
        self._journal = Journal(folder)
        self._planned: dict[str, tuple[JournalRow, str, object]] = {}
        self._in_place: set[str] = set()
        self.done = 0
        """How many pages an earlier run has done."""
        self.corrected: list[Path] = []
        """Results that someone has changed. Their pages are left alone."""

    def has_named(self, pages: Sequence[Page]) -> list[bool]:
        """Whether an earlier run gave each page a result here."""
        identities = Identities(pages, self.folder)
        known = self._known(identities)
        return [key in known for key in identities.images]

    def plan(self, pages: Sequence[Page], other_inputs: Sequence[Path]) -> list[Page]:
        """Name each page's result, and return the pages that are still to be done."""
        identities = Identities(pages, self.folder)
        names = self._names(pages, identities, other_inputs)
        remove_partial_files(self.folder, [NAME, *names])
        waiting = []
        for page, (key, images), name in zip(pages, identities.images.items(), names, strict=True):
            row = JournalRow(name, key, "", "", "\n".join(images))
            revision = _revision(page, with_layout=name not in self._in_place)
            revision += repr(page.filing) * (self._suffix in _NAMING_DOCUMENTS)
            seen = size_and_time(self.folder / name)
            if self._is_due(name, page, revision):
                self._planned[page.id] = row, revision, seen
                waiting.append(page)
        return waiting

    def write(self, page: Page, content: bytes, complete: bool) -> None:
        """A result that is not `complete` is made again by the next run."""
        entry, revision, seen = self._planned.pop(page.id)
        path, is_in_place = self.folder / entry.name, entry.name in self._in_place
        content = with_checksum(content) if is_in_place else content
        made_from = self._provenance(page, revision) if complete else ""
        entry = entry._replace(content=digest(content), provenance=made_from)
        with locked(path) if self._suffix == ".xml" else nullcontext():
            state = size_and_time(path)
            if state != seen or (is_in_place and state and state[1] > (self._began or 0)):
                raise ChangedMeanwhileError(f"{path}: was changed during this run, and is kept")
            with atomic_write(path) as stream:
                stream.write(content)
                self._journal.add(entry)

    def _provenance(self, page: Page, revision: str) -> str:
        return self._fingerprint and provenance(scans_of(page), revision, self._fingerprint)

    def _is_due(self, name: str, page: Page, revision: str) -> bool:
        path = self.folder / name
        if not path.is_file():
            return True
        content = path.read_bytes()
        found = digest(content)
        known = [r.provenance for r in self._journal.entries.get(name, ()) if r.content == found]
        if any(known) and self._fingerprint and self._provenance(page, revision) in known:
            self.done += 1
        elif content and not known and name not in self._in_place:
            self.corrected.append(path)
        else:
            return True
        return False

    def _known(self, identities: Identities) -> dict[str | None, str]:
        """The names of earlier results, by their pages' keys."""
        known: dict[str | None, str] = {}
        latest = [e[-1] for name, e in self._journal.entries.items() if name.endswith(self._suffix)]
        # Those that match exactly choose first.
        for entry in sorted(latest, key=lambda entry: entry.source not in identities.images):
            known[identities.successor(entry.source, entry.images.split("\n"), known)] = entry.name
        return known

    def _names(
        self, pages: Sequence[Page], identities: Identities, other_inputs: Sequence[Path]
    ) -> list[str]:
        """A page keeps the name that it once had. A new page takes none that is in use."""
        known = self._known(identities)
        taken = {folded(path.name) for path in self.folder.iterdir()}
        taken.update(folded(name) for key, name in known.items() if key)
        inputs, names = Inputs(pages, other_inputs), []
        proposals = output_paths(pages, self.folder, self._suffix, other_inputs)
        for page, key, proposal in zip(pages, identities.images, proposals, strict=True):
            name = known.get(key)
            if (
                self._began
                and page.layout
                and key == page.layout.name
                and has_checksum(page.layout)
            ):
                self._in_place.add(name := key)
            elif name is None or inputs.holds(self.folder / name):
                name, attempts = proposal.name, count(2)
                while folded(name) in taken:
                    name = f"{proposal.stem}-{next(attempts)}{self._suffix}"
                taken.add(folded(name))
            names.append(name)
        return names


def _revision(page: Page, with_layout: bool) -> str:
    """Results name their scans, so a new name is a change too."""
    layout = page.layout and with_layout and size_and_time(page.layout)
    own = [] if page.layout else [(x.text, x.picture and digest(x.picture)) for x in page.lines]
    return json.dumps([layout, [path.name for path in page.images], own])
