"""Decoding a collection into a file or a folder."""

import hashlib
import logging
import uuid
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hwr.collection.folder import ResultFolder
from hwr.collection.inputs import read_collection
from hwr.collection.journal import EarlierResults
from hwr.collection.naming import split_by_image
from hwr.collection.recognizer import Recognizer
from hwr.collection.running import Failure, map_pages
from hwr.collection.single import ResultFile
from hwr.document.page import Page
from hwr.formats.options import ExportOptions
from hwr.formats.writers import FORMATS
from hwr.model.catalogue import model_path
from hwr.recognition.cutting import LayoutChoice
from hwr.support.progress import progress
from hwr.support.text import counted

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """The options of `hwr decode`."""

    inputs: Sequence[str]
    format: str = "tsv"
    model: str | None = None
    lm: str | None = None
    lexicon: str | None = None
    add_words: str | None = None
    beam: float | None = None
    layout: LayoutChoice = "auto"
    nbest: int = 0
    replace_text: bool = False
    jobs: int | None = None
    scheduler: str | None = None

    def recognizer(self) -> Recognizer:
        return Recognizer.load(
            self.model, lm=self.lm, lexicon=self.lexicon, add_words=self.add_words, beam=self.beam
        )

    def files(self) -> list[Path | None]:
        """What the recogniser is made from."""
        others = (self.lm, self.lexicon, self.add_words)
        return [model_path(self.model), *(None if name is None else Path(name) for name in others)]

    def recipe(self) -> str:
        """Equal for requests that give the same result for a page."""
        contents = [path and _file_digest(path) for path in self.files()]
        return repr((contents, self.format, self.beam, self.layout, self.nbest, self.replace_text))


@dataclass
class Counts:
    pages: int = 0
    lines: int = 0
    skipped: int = 0
    problems: int = 0

    def __str__(self) -> str:
        parts = [f"Decoded {counted(self.lines, 'line')}"]
        if self.pages and self.pages != self.lines:
            parts[0] += f" on {counted(self.pages, 'page')}"
        if self.skipped:
            parts.append(f"kept {counted(self.skipped, 'earlier result')}")
        if self.problems:
            parts.append(f"{self.problems:,} failed, for the causes given above")
        return "; ".join(parts) + "."


def decode_to_file(request: Request, path: Path | None) -> Counts:
    """Without a path, write to standard output."""
    output = ResultFile(path, FORMATS[request.format])
    recognizer, counts = request.recognizer(), Counts()
    pages, other_inputs = _read(request, None, counts)
    output.check(pages, other_inputs)
    folder = path.parent if path else Path()
    with closing(_decode(request, recognizer, pages, folder, counts)) as results:
        output.write(result.content for _, result in results)
    return counts


def decode_to_folder(request: Request, folder: Path) -> Counts:
    """Write a file for each page that an earlier run has not done."""
    recognizer, counts = request.recognizer(), Counts()
    output = ResultFolder(folder, FORMATS[request.format].suffix, request.recipe())
    pages = output.plan(*_read(request, folder, counts))
    counts.skipped = output.done + len(output.corrected)
    for path in output.corrected:
        log.info("%s: has been changed, and is kept; delete it to decode its page again", path)
    with closing(_decode(request, recognizer, pages, folder, counts)) as results:
        for page, result in results:
            output.write(page, result.content, complete=not result.problems)
    return counts


class _Rendered(NamedTuple):
    content: bytes
    lines: int
    problems: tuple[str, ...]


def _read(request: Request, output: Path | None, counts: Counts) -> tuple[list[Page], list[Path]]:
    """Return the pages, and the input files that those do not name."""
    collection = read_collection(request.inputs, keep_doubtful=True, ignored=EarlierResults(output))
    _report(collection.problems, counts)
    pages = collection.pages
    if FORMATS[request.format].one_image:
        pages = split_by_image(pages)
    return pages, [*collection.manifests, *filter(None, request.files())]


def _decode(
    request: Request, recognizer: Recognizer, pages: list[Page], folder: Path, counts: Counts
) -> Generator[tuple[Page, _Rendered], None, None]:
    """Yield the pages that have a result, and report the rest."""
    if not pages:
        return
    export = ExportOptions(model_path(request.model).name, request.replace_text, folder.absolute())
    nbest = max(request.nbest, FORMATS[request.format].least_nbest)
    work = partial(_render, request.format, request.layout, nbest, export)
    results = map_pages(work, recognizer, pages, jobs=request.jobs, scheduler=request.scheduler)
    with closing(results):
        for page, result in zip(pages, progress("Decoding", len(pages), results), strict=True):
            if isinstance(result, Failure):
                _report([result.problem], counts)
                continue
            _report(result.problems, counts)
            if result.lines or not result.problems:
                yield page, result
                counts.pages += 1
                counts.lines += result.lines


def _render(
    format_: str,
    layout: LayoutChoice,
    nbest: int,
    export: ExportOptions,
    recognizer: Recognizer,
    page: Page,
) -> _Rendered:
    result = recognizer._read_page(page, layout, nbest, FORMATS[format_].text_only)
    is_lost = result.problems and not result.lines
    content = b"" if is_lost else FORMATS[format_].render(result, export)
    return _Rendered(content, len(result.lines), result.problems)


def _report(problems: Sequence[str], counts: Counts) -> None:
    for problem in problems:
        log.warning("%s", problem)
    counts.problems += len(problems)


def _file_digest(path: Path) -> str:
    if not path.is_file():  # A pipe, which has been read and may hold something else next time.
        return uuid.uuid4().hex
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
