"""Lines from bare scans whose transcripts have no coordinates. Their labels are model-aligned."""

import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz, process

from hwr.aligning.dividing import divide
from hwr.aligning.forced_alignment import is_doubtful, place
from hwr.aligning.matching import Matcher, forgiving
from hwr.document.page import Page
from hwr.imaging.loading import load_image
from hwr.imaging.normalization import COLUMN_MULTIPLE, ROWS
from hwr.model.model import OpticalModel
from hwr.recognition.cutting import Cutter
from hwr.recognition.extraction import cut_lines
from hwr.recognition.greedy import greedy_text
from hwr.recognition.lines import prepare_lines
from hwr.support.archive import Archive
from hwr.support.arrays import Array
from hwr.support.files import make_folder, read_text
from hwr.support.storage import Ragged
from hwr.training.line_cache import kept
from hwr.training.samples import Sample, Samples
from scripts.recipes import convention
from scripts.recipes.outlines import disturbed
from scripts.recipes.sources import Fold, Source
from scripts.recipes.wear import worn

_COPIES = 3
"""Of each training line: as it is, and then worn and cut anew."""
_PRIOR_SCALE = 0.5
_LEAST_FIT_OF_WHOLE_LINE, _HEAD_START_OF_WHOLE_LINE = 0.55, 0.05
"""A line as the transcript breaks it is so likely to be right that a hard hand may fit it badly."""
_NOTE = re.compile(r"\[\*|\*\]|(?<=\w)\?(?=\])")


def transcript_of(scan: Path) -> list[str]:
    """Its lines, without the volunteers' signs for notes and doubts."""
    rows = read_text(scan.with_suffix(".txt")).replace("Â£", "£").splitlines()
    return [" ".join(_NOTE.sub("", row).split()) for row in rows if row.strip()]


def aligned_lines(
    source: Source, data: Path, fold: Fold, work: Path, optical: OpticalModel
) -> Samples:
    """The lines on which `optical` finds their text. A worn copy's id ends in `~` and a number."""
    make_folder(folder := work / "lines")
    copies, samples = _COPIES if fold == "train" else 1, []

    def inks() -> Iterator[Array]:
        for scan in source.paths(data, fold):
            page = Page(str(scan), image=scan)
            header, arrays = kept(folder, page, lambda p: _cut(p, copies), f"worn {copies}")
            found = dict(zip(header["lines"], Ragged(**arrays), strict=True))
            clean = {name: ink for name, ink in found.items() if "~" not in name}
            texts = _texts(optical, list(clean.values()), transcript_of(scan))
            by_name = dict(zip(clean, texts, strict=True))
            for name, ink in found.items():
                original = name.partition("~")[0]
                # A copy of another length has lost its writing, or gained some.
                if by_name.get(original) and 0.7 < len(ink) / len(clean[original]) < 1.4:
                    samples.append(Sample(name, page.id, by_name[original], source.name, "en"))
                    yield ink

    return Samples(samples, Ragged.collect(inks()))


def _cut(page: Page, copies: int) -> Archive:
    assert page.image is not None
    grey, rng = load_image(page.image), np.random.default_rng(zlib.crc32(page.image.name.encode()))
    cut, inks = Cutter("page").cut_pixels(page, grey), {}
    level = [x.line for x in cut.lines if x.line.baseline[0][0] < x.line.baseline[-1][0]]
    for copy in range(copies):
        if copy:
            lines = [disturbed(line, rng) for line in level]
            cut = cut_lines(cut.page, worn(grey, rng), lines, False, reduce=True)
        ending = f"~{copy}" if copy else ""
        inks |= {x.id + ending: r.normalized.ink.T for x, r in prepare_lines(cut) if r}
    rows = np.concatenate([np.zeros((0, ROWS), np.uint8), *inks.values()])
    starts = np.cumsum([0, *map(len, inks.values())])
    return Archive({"lines": list(inks)}, {"rows": rows, "starts": starts})


def _texts(optical: OpticalModel, inks: Sequence[Array], rows: Sequence[str]) -> list[str | None]:
    """For each line, the aligner's share of the transcript or one of the transcript's own lines."""
    matcher, rows = Matcher(optical.topology), [convention.fold(row) for row in rows]
    exact = [optical.emissions.scores(ink.T, _PRIOR_SCALE) for ink in inks]
    lines = list(map(forgiving, exact))
    shares = divide(matcher, " ".join(rows).split(), lines) if lines else []
    texts = []
    for plain, scores, pieces in zip(exact, lines, shares, strict=True):
        share = " ".join(piece.text for piece in pieces)
        guesses = share, greedy_text(optical.topology, plain)
        likest = [process.extractOne(guess, rows, scorer=fuzz.ratio) for guess in guesses]
        whole = [row for row, likeness, _ in likest if likeness >= 45]
        ranked = []
        for text in dict.fromkeys([*whole, share] if share else whole):
            if placement := place(matcher, text, scores):
                fit, is_whole = float(placement.fit.mean()), text in whole
                is_good = not is_doubtful(placement, COLUMN_MULTIPLE) and len(text) > 3
                is_good |= is_whole and fit >= _LEAST_FIT_OF_WHOLE_LINE and len(text) > 8
                ranked.append((fit + _HEAD_START_OF_WHOLE_LINE * is_whole, is_good, text))
        _, is_good, text = max(ranked, default=(0, False, ""))
        texts.append(convention.transcript(text) if is_good else None)
    return texts
