"""The driver of every command that makes a result for each page."""

import io
import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hwr.collection.checksum import has_checksum
from hwr.collection.choosing import chosen_pages
from hwr.collection.describing import Describer
from hwr.collection.due import work_through
from hwr.collection.inputs import read_collection
from hwr.collection.journal import EarlierResults
from hwr.collection.naming import mirrored_folders, split_by_image
from hwr.collection.result_folder import ChangedMeanwhileError, ResultFolder
from hwr.collection.running import with_neighbours
from hwr.document.page import Page
from hwr.exporting.result_file import ResultFile
from hwr.exporting.writers import Format
from hwr.formats.catalogue_sheet import read_sheet
from hwr.support.errors import InputError
from hwr.support.files import PathLike

log = logging.getLogger(__name__)


class Rendered(NamedTuple):
    content: bytes | None
    """None if nothing came of the page."""
    counts: dict[str, int]
    problems: Sequence[str] = ()
    notes: Sequence[str] = ()
    corrections: Collection[int] = ()
    """The numbers of those that were placed on the page."""


def names_a_folder(name: PathLike) -> bool:
    path = Path(name)
    return path.is_dir() or str(name).endswith(("/", os.sep)) or not (path.suffix or path.exists())


class Driver:
    """Reads the inputs. The output is a file, a folder for a file a page, or standard output."""

    def __init__(
        self,
        inputs: Sequence[PathLike],
        output: PathLike | None,
        format_: Format,
        mirror: bool = False,
        **reading: bool,
    ) -> None:
        """With `mirror`, an output folder has the input's subfolders. `reading` is for
        `read_collection`."""
        self._began = time.time_ns()
        self.path = None if output in (None, "-", "/dev/stdout") else Path(output or "")
        self._format, self.is_folder = format_, bool(self.path and names_a_folder(output or ""))
        self.folder = (self.path if self.is_folder else self.path and self.path.parent) or Path()
        if mirror and not self.is_folder:
            raise InputError("--mirror needs a folder for its output: -o DIR/")
        self._mirrored = [Path(name) for name in inputs] if mirror else None
        ignored = EarlierResults(self.path if self.is_folder else None, mirror)
        collection = read_collection(inputs, ignored=ignored, **reading)
        self.arrangement = collection.arrangement
        self.pages = with_neighbours(self._split(collection.pages))
        self.other_inputs = collection.manifests
        """Files that must not be overwritten, though no page names them."""
        self.may_update_inputs = True
        """Whether the results hold all that the inputs' layouts did."""
        self.counts: Counter[str] = Counter()
        self.problems: list[str] = []
        self.corrections: set[int] = set()
        self.report(collection.problems)

    def refile(self, sheet: PathLike | None, title: str) -> None:
        """For this run, describe the documents by a spreadsheet, and give the whole a title."""
        if sheet:
            rows = read_sheet(Path(sheet), str(sheet))
            self.report(Describer(self.arrangement, Path(sheet)).fill(rows, str(sheet))[1])
        if sheet or title:
            self.arrangement = self.arrangement._replace(title=title or self.arrangement.title)
            self.pages = self._split(self.arrangement.pages)

    def choose(self, documents: Iterable[str], dates: str) -> None:
        had_pages, self.pages = bool(self.pages), chosen_pages(self.pages, documents, dates)
        if had_pages and not self.pages:
            raise InputError(f"no document has a date within {dates}")

    @property
    def exit_status(self) -> int:
        if not self.problems:
            return 0
        return 1 if self.counts["pages"] + self.counts["kept"] else 2

    def run(
        self, task: str, work: Callable[[Page], Rendered], fingerprint: str, **where: Any
    ) -> None:
        """A folder keeps the results that `fingerprint` made before. `where` is for `map_pages`."""
        if not self.is_folder:
            file = ResultFile(self.path, self._format)
            file.check(self.pages, self.other_inputs)
            with closing(self._results(task, work, self.pages, where)) as results:
                return file.write(content for _, content, _ in results)
        began = self._began if self._format.suffix == ".xml" and self.may_update_inputs else None
        opened = cache(
            lambda name: ResultFolder(self.folder / name, self._format.suffix, fingerprint, began)
        )
        due = []
        for subfolder, pages in self._by_subfolder(opened(""), bool(began)).items():
            due += (folder := opened(subfolder)).plan(pages, self.other_inputs)
            self.counts["kept"] += folder.done + len(folder.corrected)
            for path in folder.corrected:
                log.info("%s: has been changed, and is kept; delete it to make it again", path)
        with closing(self._results(task, work, due, where)) as results:
            for page, content, is_complete in results:
                self._format.assemble([content], file_content := io.BytesIO())
                try:
                    opened(page.filing.subfolder).write(page, file_content.getvalue(), is_complete)
                except ChangedMeanwhileError as error:
                    self.report([str(error)])

    def _split(self, pages: list[Page]) -> list[Page]:
        return split_by_image(pages) if self._format.one_image else pages

    def _by_subfolder(self, top: ResultFolder, may_update: bool) -> dict[str, list[Page]]:
        """A page whose result lies at the top from an earlier run keeps it there. A layout that
        the workbench wrote inside the folder is brought up to date where it lies."""
        places = [""] * len(self.pages)
        if self._mirrored is not None:
            both = mirrored_folders(self.pages, self._mirrored), top.has_named(self.pages)
            places = ["" if is_named else place for place, is_named in zip(*both, strict=True)]
        found: dict[str, list[Page]] = {}
        folder = self.folder.resolve()
        for page, place in zip(self.pages, places, strict=True):
            home = page.layout.parent.resolve() if page.layout and may_update else None
            if page.layout and home and folder in home.parents and has_checksum(page.layout):
                place = home.relative_to(folder).as_posix()
            filed = replace(page, filing=replace(page.filing, subfolder=place)) if place else page
            found.setdefault(place, []).append(filed)
        return found

    def _results(
        self, task: str, work: Callable[[Page], Rendered], pages: list[Page], where: dict[str, Any]
    ) -> Generator[tuple[Page, bytes, bool], None, None]:
        results = work_through(task, pages, work, self.fail, **where)
        with closing(results):
            for page, result in results:
                self.report(result.problems)
                self.corrections.update(result.corrections)
                for note in result.notes:
                    log.warning("%s", note)
                if result.content is not None:
                    yield page, result.content, not result.problems
                    self.counts.update(result.counts, pages=1)

    def fail(self, problem: str) -> None:
        self.report([problem])

    def report(self, problems: Sequence[str]) -> None:
        for problem in problems:
            log.warning("%s", problem)
        self.problems += problems
