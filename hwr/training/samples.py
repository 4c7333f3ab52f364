"""The transcribed lines of a collection, normalised, and those that training cannot use."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hwr.collection.inputs import read_collection
from hwr.document.marks import MarkRules
from hwr.document.page import Page
from hwr.recognition.cutting import CutLine, cut_page
from hwr.recognition.lines import PreparedLine, prepare_line
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike
from hwr.support.progress import progress
from hwr.support.storage import Ragged
from hwr.support.text import graphemes, visual_order
from hwr.support.threads import thread_map

log = logging.getLogger(__name__)

_LEAST_COLUMNS_PER_GRAPHEME = 4
_HELD_OUT_SHARE = 0.08
_LEAST_PAGES_TO_HOLD_OUT = 8
_LINES_IN_A_RUN = 10
"""Enough for each line but the first to have the one before it as its history."""


class Sample(NamedTuple):
    id: str
    page: str
    text: str
    """In logical order, with the rules for editorial marks applied."""

    @property
    def graphemes(self) -> list[str]:
        """In visual order."""
        return graphemes(visual_order(self.text))


@dataclass
class Survey:
    """What became of the lines that gave no sample."""

    problems: list[str] = field(default_factory=list)
    untranscribed: int = 0


@dataclass(frozen=True)
class Samples:
    lines: Sequence[Sample]
    inks: Ragged
    """uint8[columns, rows] for each line."""

    def __len__(self) -> int:
        return len(self.lines)

    def ink(self, index: int) -> Array:
        """uint8[rows, columns], as models take it."""
        return self.inks[index].T

    def select(self, indices: Iterable[int], folder: Path | None = None) -> "Samples":
        chosen = list(indices)
        inks = Ragged.collect((self.inks[index] for index in chosen), folder)
        return Samples([self.lines[index] for index in chosen], inks)

    def alphabet(self) -> tuple[str, ...]:
        return (" ", *sorted(self.grapheme_counts().keys() - {" "}))

    def grapheme_counts(self) -> Counter[str]:
        return Counter(grapheme for line in self.lines for grapheme in line.graphemes)


def usable_lines(
    paths: PathLike | Iterable[PathLike],
    marks: MarkRules,
    survey: Survey,
    jobs: int | None = None,
    keep_all: bool = False,
) -> Iterator[tuple[Sample, PreparedLine]]:
    """Yield the lines that can be trained on, and note the others in `survey`.

    `keep_all` keeps lines that are too short for their transcripts, as measuring must.
    """
    collection = read_collection(paths)
    survey.problems += collection.problems
    pages = [page for page in collection.pages if any(line.text for line in page.lines)]
    survey.untranscribed += sum(
        sum(not line.text for line in page.lines) if page.lines else 1 for page in collection.pages
    )

    def read(page: Page) -> list[tuple[Sample, PreparedLine] | str]:
        cut = cut_page(page)
        results: list[tuple[Sample, PreparedLine] | str] = [*cut.problems]
        for line in cut.lines:
            if line.line.text:
                sample = Sample(line.line.id, page.id, marks.apply(line.line.text))
                try:
                    results.append((sample, _prepare(sample, line, cut.size, keep_all)))
                except InputError as error:
                    results.append(str(error))
        return results

    for results in progress("Reading lines", len(pages), thread_map(read, pages, jobs)):
        survey.problems += [result for result in results if isinstance(result, str)]
        yield from (result for result in results if not isinstance(result, str))


def _prepare(
    sample: Sample, cut: CutLine, size: tuple[int, int] | None, keep_all: bool
) -> PreparedLine:
    if not sample.text:
        raise InputError(f"{sample.id}: nothing is left of its transcript after --map")
    line = prepare_line(cut, size)
    if line is None:
        raise InputError(f"{sample.id}: has a transcript, but the image is blank")
    length, room = (
        len(sample.graphemes),
        line.normalized.ink.shape[1] // _LEAST_COLUMNS_PER_GRAPHEME - 4,
    )
    if length > max(room, 1) and not keep_all:
        raise InputError(
            f"{sample.id}: the image is too short for its transcript "
            f"({length} characters, and room for at most {room})"
        )
    return line


def read_samples(
    paths: PathLike | Iterable[PathLike],
    marks: MarkRules,
    survey: Survey,
    *,
    jobs: int | None = None,
    folder: Path | None = None,
    keep_all: bool = False,
) -> Samples:
    """The inks are kept on disk, in `folder`."""
    lines = []

    def inks() -> Iterator[Array]:
        for sample, line in usable_lines(paths, marks, survey, jobs, keep_all):
            lines.append(sample)
            yield line.normalized.ink.T

    return Samples(lines, Ragged.collect(inks(), folder))


def hold_out(lines: Sequence[Sample], most: int, seed: int) -> Array:
    """Choose lines to tune on, as bool[lines]: whole pages, unless there are only a few."""
    groups = np.unique([line.page for line in lines], return_inverse=True)[1]
    wanted = min(max(round(_HELD_OUT_SHARE * len(lines)), 1), most)
    sizes = np.bincount(groups)
    if np.count_nonzero(sizes <= 2 * wanted) < _LEAST_PAGES_TO_HOLD_OUT:
        groups, sizes = np.arange(len(lines)), np.ones(len(lines), int)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes <= 2 * wanted))
    count = np.searchsorted(np.cumsum(sizes[order]), 0.8 * wanted) + 1
    return np.isin(groups, order[:count])


def some_runs(lines: Sequence[Sample], most: int) -> Array:
    """The indices of at most `most` lines, in runs from all over the collection."""
    runs = np.arange(len(lines)) // _LINES_IN_A_RUN
    if len(lines) > most:
        runs[~np.isin(runs, np.linspace(0, runs[-1], most // _LINES_IN_A_RUN).round())] = -1
    return np.flatnonzero(runs >= 0)
