"""A folder with a result for each page, which a later run completes."""

import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from hwr.collection.journal import NAME, Entry, Journal, digest
from hwr.collection.naming import Inputs, output_paths
from hwr.document.page import Page
from hwr.formats.folders import folded
from hwr.support.files import (
    atomic_write,
    check_writable,
    make_folder,
    relative_path,
    size_and_time,
)


class ResultFolder:
    """Replaces only a file that it wrote for the same page, and that nobody has changed since."""

    def __init__(self, folder: Path, suffix: str, recipe: str) -> None:
        """`recipe` differs whenever the model or an option does."""
        make_folder(folder)
        check_writable(folder / NAME)
        self.folder, self._suffix, self._recipe = folder, suffix, recipe
        self._journal = Journal(folder)
        self._planned: dict[str, Entry] = {}
        self.done = 0
        """How many pages an earlier run has done."""
        self.corrected: list[Path] = []
        """Results that someone has changed. Their pages are left alone."""

    def plan(self, pages: Sequence[Page], other_inputs: Sequence[Path]) -> list[Page]:
        """Name each page's result, and return the pages that are still to be done."""
        sources = self._sources(pages)
        names = self._names(pages, sources, other_inputs)
        waiting = []
        for page, source, name in zip(pages, sources, names, strict=True):
            recipe = digest(f"{self._recipe} {_state(page)}".encode())
            entry = Entry(name, source, recipe, "")
            if self._is_due(entry):
                self._planned[page.id] = entry
                waiting.append(page)
        return waiting

    def write(self, page: Page, content: bytes, complete: bool) -> None:
        """A result that is not `complete` is made again by the next run."""
        entry = self._planned.pop(page.id)._replace(content=digest(content))
        with atomic_write(self.folder / entry.name) as stream:
            stream.write(content)
            self._journal.add(entry if complete else entry._replace(recipe=""))

    def _is_due(self, wanted: Entry) -> bool:
        path = self.folder / wanted.name
        if not path.is_file():
            return True
        content = path.read_bytes()
        found = digest(content)
        recipes = [e.recipe for e in self._journal.entries[wanted.name] if e.content == found]
        if wanted.recipe in recipes:
            self.done += 1
        elif content and not recipes:
            self.corrected.append(path)
        else:
            return True
        return False

    def _sources(self, pages: Sequence[Page]) -> list[str]:
        """Name pages in a way that holds from any working folder, and after moving the lot."""
        sources: dict[str, None] = {}
        for page in pages:
            files = _files(page)
            place = relative_path(files[0], self.folder) if files else page.id
            place += f"#page{page.number_in_file}" if page.number_in_file else ""
            # A manifest may list an image twice, or start two pages with it.
            source, repeats = place, count(2)
            while source in sources:
                source = f"{place} ({next(repeats)})"
            sources[source] = None
        return list(sources)

    def _names(
        self, pages: Sequence[Page], sources: Sequence[str], other_inputs: Sequence[Path]
    ) -> list[str]:
        """A page keeps the name that it once had. A new page takes none that is in use."""
        entries = self._journal.entries
        known = {e[-1].source: name for name, e in entries.items() if name.endswith(self._suffix)}
        taken = {folded(path.name) for path in self.folder.iterdir()}
        taken.update(folded(known[source]) for source in sources if source in known)
        inputs, names = Inputs(pages, other_inputs), []
        proposals = output_paths(pages, self.folder, self._suffix, other_inputs)
        for source, proposal in zip(sources, proposals, strict=True):
            name = known.get(source)
            if name is None or inputs.holds(self.folder / name):
                name, attempts = proposal.name, count(2)
                while folded(name) in taken:
                    name = f"{proposal.stem}-{next(attempts)}{self._suffix}"
                taken.add(folded(name))
            names.append(name)
        return names


def _files(page: Page) -> list[Path]:
    return [path for path in (page.layout, page.image, *(x.image for x in page.lines)) if path]


def _state(page: Page) -> str:
    states = [(path.name, size_and_time(path)) for path in _files(page)]
    return json.dumps([states, [digest(line.picture) for line in page.lines if line.picture]])
