"""A look at training data before any time is spent on it."""

import random
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from hwr.collection.naming import check_output
from hwr.collection.truth import Trust, read_truth
from hwr.document.marks import MarkRules
from hwr.recognition.cutting import Cutter
from hwr.recognition.lines import PreparedLine, prepare_lines
from hwr.support.arrays import Array
from hwr.support.files import PathLike, write_bytes
from hwr.support.text import counted, graphemes
from hwr.training.samples import Survey, cut_samples

_RARE = 5
_SHEET_LINES = 24
_SHEET_HALF_WIDTH, _SHEET_ROW_HEIGHT = 900, 48


@dataclass
class Report:
    survey: Survey = field(default_factory=Survey)
    lines: int = 0
    pages: set[str] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)
    first_seen: dict[str, str] = field(default_factory=dict)
    sheet: list[str] = field(default_factory=list)
    """The ids of the lines that were drawn, from the top."""

    def __str__(self) -> str:
        rows = [
            f"Usable: {counted(self.lines, 'line')} on {counted(len(self.pages), 'page')}",
            f"Without a transcript: {self.survey.untranscribed:,}",
            f"Dropped: {len(self.survey.problems):,}",
            *(f"  {problem}" for problem in self.survey.problems),
        ]
        counts = [(g, count) for g, count in self.counts.most_common() if g != " "]
        unusual = [(g, count) for g, count in counts if count < _RARE or not _is_visible(g)]
        usual = [f"{g}\xa0{count:,}" for g, count in counts if (g, count) not in unusual]
        rows.append(f"Characters: {len(counts):,}")
        wrapped = textwrap.wrap("  ".join(usual), 98, break_on_hyphens=False)
        rows += ["  " + row.replace("\xa0", " ") for row in wrapped]
        if unusual:
            rows.append("Rare or invisible, so hard to learn (--map replaces or drops one):")
            rows += [f"  {_named(g)}: {n:,}, first in {self.first_seen[g]}" for g, n in unusual]
        if self.sheet:
            rows += ["On the sheet, from the top:", *(f"  {line_id}" for line_id in self.sheet)]
        return "\n".join(rows)


def check(
    paths: Sequence[PathLike],
    marks: MarkRules,
    trust: Trust,
    sheet: PathLike | None,
    jobs: int | None,
) -> Report:
    collection = read_truth(paths, trust)
    if sheet is not None:
        check_output(sheet, collection.pages, paths)
    report = Report(Survey(collection.problems))
    samples = cut_samples(collection.pages, marks, report.survey, jobs=jobs).lines
    report.lines, report.pages = len(samples), {sample.page for sample in samples}
    for sample in reversed(samples):
        report.counts.update(graphemes(sample.text))
        report.first_seen |= dict.fromkeys(graphemes(sample.text), sample.id)
    if sheet is not None and samples:
        drawn = {s.id for s in random.Random(0).sample(samples, min(_SHEET_LINES, len(samples)))}
        rows = []
        for page in (p for p in collection.pages if any(line.id in drawn for line in p.lines)):
            for line, prepared in prepare_lines(Cutter().cut_page(page)):
                if prepared and line.id in drawn:
                    report.sheet.append(line.id)
                    rows.append(_sheet_row(prepared))
        write_bytes(sheet, cv2.imencode(".png", np.vstack(rows))[1].tobytes())
    return report


def _is_visible(grapheme: str) -> bool:
    kinds = [unicodedata.category(character)[0] for character in grapheme]
    return kinds[0] != "M" and not {"C", "Z"} & set(kinds)


def _named(grapheme: str) -> str:
    names = " + ".join(f"U+{ord(c):04X} {unicodedata.name(c, '(unnamed)')}" for c in grapheme)
    return f"{grapheme} {names}" if _is_visible(grapheme) else names


def _sheet_row(line: PreparedLine) -> Array:
    """The line as cut, with all outside its polygon dimmed, and beside it the normalised line."""
    pixels, mask = line.cut.pixels, line.cut.mask
    cut = pixels if mask is None else np.where(mask, pixels, 64 + pixels // 4)
    row = np.full((_SHEET_ROW_HEIGHT + 4, 2 * _SHEET_HALF_WIDTH + 8), 128, np.uint8)
    for left, image in (0, cut), (_SHEET_HALF_WIDTH + 8, 255 - line.normalized.ink):
        scale = min(_SHEET_ROW_HEIGHT / len(image), _SHEET_HALF_WIDTH / image.shape[1])
        height, width = (max(int(side * scale), 1) for side in image.shape)
        row[:height, left : left + width] = cv2.resize(
            image, (width, height), None, 0, 0, cv2.INTER_AREA
        )
    return row
