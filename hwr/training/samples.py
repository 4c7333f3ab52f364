"""The transcribed lines of a collection, normalised, and those that training cannot use."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hwr.collection.truth import read_truth
from hwr.document.marks import MarkRules
from hwr.document.page import Page
from hwr.hmm.topology import line_units
from hwr.imaging.normalization import ROWS
from hwr.imaging.scaling import LineStyle
from hwr.recognition.cutting import Cutter
from hwr.recognition.lines import prepare_lines
from hwr.support.archive import Archive
from hwr.support.arrays import Array
from hwr.support.files import Paths, make_folder
from hwr.support.progress import progress
from hwr.support.storage import Ragged
from hwr.support.text import graphemes, visual_order
from hwr.support.threads import thread_map
from hwr.training.line_cache import kept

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
    collection: str = ""
    language: str = ""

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

    def units(self, alphabet: Sequence[str]) -> list[Array]:
        known = {grapheme: unit for unit, grapheme in enumerate(alphabet)}
        return [line_units(known, line.graphemes) for line in self.lines]

    def grapheme_counts(self) -> Counter[str]:
        return Counter(grapheme for line in self.lines for grapheme in line.graphemes)


def read_samples(paths: Paths, marks: MarkRules, survey: Survey, **options: Any) -> Samples:
    collection = read_truth(paths)
    survey.problems += collection.problems
    return cut_samples(collection.pages, marks, survey, **options)


def cut_samples(
    pages: Sequence[Page],
    marks: MarkRules,
    survey: Survey,
    jobs: int | None = None,
    folder: Path | None = None,
    keep_all: bool = False,
    style: LineStyle | None = None,
) -> Samples:
    """The lines that can be trained on; `survey` notes the others. The inks are kept in `folder`.

    `keep_all` keeps lines that are too short for their transcripts, as measuring must. `style` is
    that of an added model.
    """
    survey.untranscribed += sum(
        sum(not line.text for line in page.lines) if page.lines else 1 for page in pages
    )
    pages = [page for page in pages if any(line.text for line in page.lines)]
    samples = []
    if folder:
        make_folder(folder)

    def inks() -> Iterator[Array]:
        cut = thread_map(
            lambda p: kept(folder, p, _cut) if folder else _cut(p, style=style), pages, jobs
        )
        for (header, arrays), page in zip(
            progress("Reading lines", len(pages), cut), pages, strict=True
        ):
            survey.problems += header["problems"]
            for warning in header.get("warnings", ()):
                log.warning("%s", warning)
            found = dict(zip(header["lines"], Ragged(**arrays), strict=True))
            for line in page.lines:
                if line.text and line.id in found:
                    sample = Sample(line.id, page.id, marks.apply(line.text))
                    if fault := _fault(sample, len(found[line.id]), keep_all):
                        survey.problems.append(f"{sample.id}: {fault}")
                    else:
                        samples.append(sample)
                        yield found[line.id]

    return Samples(samples, Ragged.collect(inks(), folder))


def untranscribed_samples(
    pages: Sequence[Page], survey: Survey, cutter: Cutter, jobs: int | None, folder: Path
) -> Samples:
    """The lines that have no text, and those that are found on bare scans."""
    pages = [page for page in pages if not page.lines or not all(line.text for line in page.lines)]
    samples = []
    make_folder(folder)

    def inks() -> Iterator[Array]:
        cut = thread_map(
            lambda page: kept(folder, page, partial(_cut, cutter=cutter), cutter.fingerprint),
            pages,
            jobs,
        )
        shown = progress("Finding lines", len(pages), cut)
        for (header, arrays), page in zip(shown, pages, strict=True):
            transcribed = {line.id for line in page.lines if line.text}
            survey.problems += [] if transcribed else header["problems"]
            for id_, ink in zip(header["lines"], Ragged(**arrays), strict=True):
                if len(ink) and id_ not in transcribed:
                    samples.append(Sample(id_, page.id, ""))
                    yield ink

    return Samples(samples, Ragged.collect(inks(), folder))


def joined(parts: Sequence[Samples], folder: Path | None = None) -> Samples:
    inks = Ragged.collect((ink for part in parts for ink in part.inks), folder)
    return Samples([line for part in parts for line in part.lines], inks)


def _cut(page: Page, cutter: Cutter | None = None, style: LineStyle | None = None) -> Archive:
    """The ink of each line. A blank one has no columns."""
    cut = (cutter or Cutter()).cut_page(page)
    blank = np.zeros((0, style.channels * style.height if style else ROWS), np.uint8)
    inks = {
        line.id: ready.network_input.T if ready else blank
        for line, ready in prepare_lines(cut, style)
    }
    starts = np.cumsum([0, *map(len, inks.values())])
    arrays = {"rows": np.concatenate([blank, *inks.values()]), "starts": starts}
    return Archive(
        {"problems": cut.problems, "warnings": cut.warnings, "lines": list(inks)}, arrays
    )


def _fault(sample: Sample, columns: int, keep_all: bool) -> str | None:
    if not sample.text:
        return "nothing is left of its transcript after --map"
    if not columns:
        return "has a transcript, but the image is blank"
    length, room = len(sample.graphemes), columns // _LEAST_COLUMNS_PER_GRAPHEME - 4
    if length > max(room, 1) and not keep_all:
        return (
            f"the image is too short for its transcript "
            f"({length} characters, and room for at most {room})"
        )
    return None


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
