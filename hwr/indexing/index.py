"""A searchable index of handwriting."""

import logging
import os
import sqlite3
import struct
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from hwr.indexing.database import opened, waiting_keys
from hwr.indexing.expressions import parse
from hwr.indexing.hits import Hit
from hwr.indexing.querying import Accepts, find
from hwr.indexing.records import IndexingResult
from hwr.support.errors import InputError
from hwr.support.files import PathLike, Paths, file_digest, listed, relative_path
from hwr.support.text import counted

log = logging.getLogger(__name__)


class Index:
    """One SQLite file, which `add` makes or extends. It is open only during a call."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)

    def add(
        self,
        inputs: Paths,
        *,
        model: PathLike | None = None,
        language: str = "auto",
        layout: Literal["auto", "line", "page"] = "auto",
        finder: PathLike = "learned",
        corrections: Paths = (),
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> IndexingResult:
        """Read the pages that are new, have changed, or were read with another model.

        A person's text is indexed as certain, and `corrections` count as that.
        Each page is saved as it is done, so the same call resumes an interrupted one.
        """
        # A search should not wait for the recogniser to load.
        from hwr.collection.recognizer import Recognizer
        from hwr.indexing.spotting import Spotter
        from hwr.indexing.updating import add_pages, pages_to_index
        from hwr.model.catalogue import model_path
        from hwr.model.file import load_model

        pages, problems = pages_to_index(inputs, corrections)
        for problem in problems:
            log.warning("%s", problem)
        if not pages:
            return IndexingResult(0, 0, 0, tuple(problems))
        recognizer = Recognizer(load_model(model).in_language(language), "", layout, finder)
        fingerprint = f"{file_digest(model_path(model))} {language} {recognizer.cutter.fingerprint}"
        result = add_pages(self.path, pages, Spotter(recognizer), fingerprint, jobs, scheduler)
        return replace(result, problems=(*problems, *result.problems))

    def search(
        self,
        query: str,
        *,
        limit: int | None = 20,
        min_probability: float = 0.001,
        prefix: bool = False,
        match_case: bool = False,
        match_accents: bool = False,
        within: Paths = (),
        documents: Iterable[str] = (),
        dates: str = "",
    ) -> list[Hit]:
        """Return the likeliest places of a word or phrase, best first. Punctuation is ignored.

        query: `Mont*` is any word that begins so, and `Monterey~` also its near spellings.
            `A OR B` finds either, and `A AND B` both where they are on one page.
        prefix: the query's last word may go on.
        within: only pages in these folders or files are searched.
        documents, dates: only documents of these titles or shelfmarks, and of such dates as
            `1850/1855`, are searched.
        """
        if limit is not None and limit < 1:
            raise InputError(f"the limit must be at least 1, not {limit}")
        if not 0 <= min_probability <= 1:
            raise InputError(f"a probability lies between 0 and 1, as {min_probability} does not")
        groups, folder = parse(query, prefix, match_case, match_accents), self.path.resolve().parent
        with opened(self.path) as connection:
            if not connection.execute("SELECT 1 FROM pages").fetchone():
                raise InputError(f"{self.path}: holds no pages; run `hwr index` again")
            if waiting := len(waiting_keys(connection)):
                log.warning(
                    "%s: lacks %s that `hwr index` did not finish",
                    self.path,
                    counted(waiting, "page"),
                )
            accepts = _filter(connection, folder, listed(within))
            if documents or dates:
                accepts = _in_documents(connection, folder, documents, dates, accepts)
            try:
                return (
                    find(connection, folder, groups, limit, min_probability, accepts)
                    if groups
                    else []
                )
            except (AttributeError, TypeError, ValueError, struct.error) as error:
                raise InputError(f"{self.path}: is a damaged index ({error})") from error


def _filter(connection: sqlite3.Connection, folder: Path, places: list[PathLike]) -> Accepts:
    if not places:
        return lambda _: True

    def spelled(path: PathLike) -> str:
        return os.path.normcase(os.path.normpath(folder / path)).rstrip(os.sep) + os.sep

    sql = "SELECT DISTINCT page, source, image FROM lines JOIN pages ON pages.id = page"
    files = [
        (page, spelled(os.fsdecode(name).partition("\0")[0]))
        for page, *names in connection.execute(sql)
        for name in names
    ]
    pages: set[int] = set()
    for place in places:
        # As it is typed from here, or as it lies beside the index.
        starts = spelled(relative_path(Path(place), folder)), spelled(place)
        if not (found := {page for page, path in files if path.startswith(starts)}):
            raise InputError(f"{place}: none of the indexed pages lies there")
        pages |= found
    sql = "SELECT page FROM lines WHERE id = ?"
    return cache(lambda line: connection.execute(sql, (line,)).fetchone()[0] in pages)


def _in_documents(
    connection: sqlite3.Connection,
    folder: Path,
    documents: Iterable[str],
    dates: str,
    accepts: Accepts,
) -> Accepts:
    from hwr.collection.arranging import arrange  # A plain search should not wait for these.
    from hwr.collection.choosing import chosen_pages
    from hwr.document.page import Page

    sql = "SELECT page, image, image_index FROM lines GROUP BY page ORDER BY image, image_index"
    arrangement = arrange(
        [
            Page(str(page), image=folder / os.fsdecode(image), image_index=index)
            for page, image, index in connection.execute(sql)
        ]
    )
    if arrangement.problems:
        raise InputError(arrangement.problems[0])
    chosen = {int(page.id) for page in chosen_pages(arrangement.pages, documents, dates)}
    sql = "SELECT page FROM lines WHERE id = ?"
    return cache(lambda n: connection.execute(sql, (n,)).fetchone()[0] in chosen and accepts(n))
