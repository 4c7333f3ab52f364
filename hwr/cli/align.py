"""`hwr align`: place an existing transcript on its image."""

import argparse
import logging
import textwrap
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hwr.cli.options import add_jobs, add_layout, add_model, add_scheduler, names_a_folder

if TYPE_CHECKING:
    from hwr.aligning.aligner import AlignedPage
    from hwr.aligning.transcripts import Transcripts
    from hwr.document.page import Page

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="images, PDFs, manifests, PAGE, ALTO, folders")
    add(
        "--text",
        metavar="FILE",
        help="a page's plain transcript, or a folder of them named after their pages "
        "(default: page.txt beside page.jpg, or else the text that the lines have)",
    )
    add("--format", choices=["page", "alto", "json"], default="page", help="default: PAGE XML")
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="a file, or a folder for a file a page (default: standard output)",
    )
    add(
        "--keep-doubtful",
        action="store_true",
        help="do not mark doubtful lines, so that training uses them too",
    )
    add_model(parser)
    add_layout(parser)
    add_jobs(parser)
    add_scheduler(parser)


def run(options: argparse.Namespace) -> int:
    from hwr.aligning.transcripts import find_transcripts
    from hwr.collection.folder import ResultFolder
    from hwr.collection.inputs import read_collection
    from hwr.collection.journal import EarlierResults
    from hwr.collection.naming import split_by_image
    from hwr.collection.single import ResultFile
    from hwr.formats.writers import FORMATS
    from hwr.model.catalogue import model_path

    format_, path = FORMATS[options.format], options.output and Path(options.output)
    is_folder = path and names_a_folder(options.output)
    collection = read_collection(
        options.inputs, keep_doubtful=True, ignored=EarlierResults(path if is_folder else None)
    )
    for problem in collection.problems:
        log.warning("%s", problem)
    counts = Counter(problems=len(collection.problems))
    pages = split_by_image(collection.pages) if format_.one_image else collection.pages
    transcripts = find_transcripts(pages, options.text)
    others = [*collection.manifests, *transcripts.files, model_path(options.model)]
    if is_folder:
        # A transcript may have changed unseen, so no earlier result counts as done.
        folder = ResultFolder(path, format_.suffix, recipe=uuid.uuid4().hex)
        due = folder.plan(pages, others)
        for kept in folder.corrected:
            log.info("%s: has been changed, and is kept; delete it to align its page again", kept)
        counts["pages"] += len(folder.corrected)
        for page, content in _rendered(options, transcripts, due, path, counts):
            folder.write(page, content, complete=True)
    else:
        file = ResultFile(path, format_)
        file.check(pages, others)
        results = _rendered(options, transcripts, pages, path.parent if path else Path(), counts)
        file.write(content for _, content in results)
    if not counts["pages"]:
        return 2
    summary = (
        "Lines aligned: %d, of which doubtful: %d. Lines without text: %d. Words left out: %d."
    )
    log.info(summary, *(counts[name] for name in ("lines", "doubtful", "empty", "unplaced")))
    return 1 if counts["problems"] else 0


def _rendered(
    options: argparse.Namespace,
    transcripts: "Transcripts",
    due: list["Page"],
    folder: Path,
    counts: Counter[str],
) -> Iterator[tuple["Page", bytes]]:
    from hwr.aligning.aligner import align_pages
    from hwr.formats.options import ExportOptions
    from hwr.formats.writers import FORMATS
    from hwr.model.catalogue import model_path
    from hwr.support.progress import progress

    export = ExportOptions(model_path(options.model).name, True, folder.absolute())
    results = align_pages(
        due, transcripts, options.model, options.layout, options.jobs, options.scheduler
    )
    with closing(results):
        for result in progress("Aligning", len(due), results):
            _report(result, counts)
            if options.keep_doubtful:
                lines = (replace(x, line=replace(x.line, doubtful=False)) for x in result.lines)
                result = replace(result, lines=tuple(lines))
            if result.lines or not result.problems:
                counts["pages"] += 1
                yield result.page, FORMATS[options.format].render(result, export)


def _report(result: "AlignedPage", counts: Counter[str]) -> None:
    for problem in result.problems:
        log.warning("%s", problem)
    for passage in result.unplaced:
        log.info("%s: not found on the page: %s", result.page.id, textwrap.shorten(passage, 70))
    lines = [item.line for item in result.lines]
    counts.update(
        problems=len(result.problems),
        lines=sum(bool(line.text) for line in lines),
        doubtful=sum(line.doubtful for line in lines),
        empty=sum(not line.text for line in lines),
        unplaced=sum(len(passage.split()) for passage in result.unplaced),
    )
