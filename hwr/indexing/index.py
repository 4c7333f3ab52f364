"""A searchable index of handwriting."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hwr.indexing.database import opened
from hwr.indexing.hits import Hit
from hwr.indexing.querying import Query, find
from hwr.indexing.terms import WORD
from hwr.support.errors import InputError
from hwr.support.files import PathLike, Paths
from hwr.support.text import normalize


@dataclass(frozen=True)
class IndexingResult:
    pages: int
    """How many were read."""
    lines: int
    unchanged: int
    """How many pages the index had already."""
    problems: tuple[str, ...]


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
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> IndexingResult:
        """Read the pages that are new, have changed, or were read with another model.

        Each page is saved as it is done, so the same call resumes an interrupted one.
        """
        # A search should not wait for the recogniser to load.
        from hwr.indexing.building import add_pages

        return IndexingResult(
            *add_pages(self.path, inputs, model, language, layout, jobs, scheduler)
        )

    def search(
        self,
        query: str,
        *,
        limit: int | None = 20,
        min_probability: float = 0.001,
        prefix: bool = False,
        match_case: bool = False,
        match_accents: bool = False,
    ) -> list[Hit]:
        """Return the likeliest places of a word or phrase, best first. Punctuation is ignored.

        prefix: the query's last word may go on.
        """
        if limit is not None and limit < 1:
            raise InputError(f"the limit must be at least 1, not {limit}")
        if not 0 <= min_probability <= 1:
            raise InputError(f"a probability lies between 0 and 1, as {min_probability} does not")
        words = WORD.findall(normalize(query))
        with opened(self.path) as connection:
            if not words:
                return []
            parsed = Query(words, prefix, match_case, match_accents)
            try:
                return find(connection, self.path.resolve().parent, parsed, limit, min_probability)
            except (AttributeError, TypeError, ValueError, struct.error) as error:
                raise InputError(f"{self.path}: is a damaged index ({error})") from error
