"""The normalised lines of each source. Those of a page are cut once, and then kept."""

import csv
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from hwr.collection.inputs import read_collection
from hwr.document.marks import MarkRules
from hwr.document.page import Line, Page
from hwr.model.model import OpticalModel
from hwr.training.samples import Samples, Survey, cut_samples
from scripts.recipes import convention
from scripts.recipes.letters import aligned_lines, transcript_of
from scripts.recipes.outlines import disturbed
from scripts.recipes.sources import Fold, Source

_DISTURBED_SHARE = 0.4


def pages_of(source: Source, data: Path, fold: Fold) -> list[Page]:
    paths = source.paths(data, fold)
    if source.name != "dhsd":
        return read_collection(paths).pages
    with (source.folder(data) / "data.csv").open(encoding="utf-8") as table:
        texts = {
            source.folder(data) / row["file_name"]: row["text"] for row in csv.DictReader(table)
        }
    return [Page(str(path), (Line(str(path), texts.get(path), path),)) for path in paths]


def transcripts_of(source: Source, data: Path, fold: Fold) -> list[str]:
    if source.is_bare:
        return [row for scan in source.paths(data, fold) for row in transcript_of(scan)]
    return [line.text or "" for page in pages_of(source, data, fold) for line in page.lines]


def lines_of(
    source: Source,
    data: Path,
    fold: Fold,
    work: Path,
    jobs: int | None = None,
    aligner: OpticalModel | None = None,
) -> Samples:
    """Training lines follow the convention, and some have their outlines disturbed.

    A source of bare scans needs the `aligner`.
    """
    if source.is_bare:
        return aligned_lines(source, data, fold, work, aligner)
    pages = pages_of(source, data, fold)
    if fold == "train":
        pages = [_for_training(page) for page in pages]
    cut = cut_samples(
        pages, MarkRules(), Survey(), jobs=jobs, folder=work / "lines", keep_all=fold != "train"
    )
    lines = [line._replace(collection=source.name, language=source.language) for line in cut.lines]
    return Samples(lines, cut.inks)


def _for_training(page: Page) -> Page:
    rng = np.random.default_rng(zlib.crc32(Path(page.id).name.encode()))
    lines = [
        disturbed(line, rng) if rng.random() < _DISTURBED_SHARE else line for line in page.lines
    ]
    return replace(
        page,
        lines=tuple(replace(line, text=convention.transcript(line.text or "")) for line in lines),
    )
