"""`hwr decode`: transcribe lines or pages."""

import argparse
import logging
import sys
from dataclasses import replace
from pathlib import Path

from hwr.cli.options import (
    add_jobs,
    add_layout,
    add_model,
    add_scheduler,
    names_a_folder,
    positive_integer,
)
from hwr.support.errors import InputError
from hwr.support.progress import on_progress

log = logging.getLogger(__name__)

# What `-o` implies without `--format`. Rows of id and text are often saved as .txt.
_FORMAT_OF_SUFFIX = {
    ".json": "json",
    ".jsonl": "json",
    ".hocr": "hocr",
    ".html": "html",
    ".pdf": "pdf",
}
_WITHOUT_NBEST = ("tsv", "text", "hocr", "pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from hwr.formats.writers import FORMATS

    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="images, PDFs, manifests, PAGE, ALTO, folders")
    add_model(parser)
    add("--format", choices=list(FORMATS), help="default: tsv, which is id, tab and text")
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="a file, or a folder/ for a file a page, which can resume (default: standard output)",
    )
    add("--replace-text", action="store_true", help="in XML, replace text that is already there")
    add(
        "--nbest",
        type=positive_integer,
        default=0,
        metavar="N",
        help="list N readings of each line",
    )
    add_layout(parser)
    add("--lm", metavar="X.arpa", help="use this n-gram in place of the model's")
    add("--lexicon", metavar="WORDS", help="read only these words, and punctuation")
    add("--add-words", metavar="WORDS", help="add names or other words to the vocabulary")
    add("--beam", type=float, metavar="B", help="the width of the search; wider is slower")
    add_jobs(parser)
    add_scheduler(parser)


def run(options: argparse.Namespace) -> int:
    from hwr.collection.decoding import Request, decode_to_file, decode_to_folder

    output = None if options.output in (None, "-", "/dev/stdout") else Path(options.output)
    is_folder = output is not None and names_a_folder(options.output)
    format_ = options.format or _implied_format(None if is_folder else output)
    if options.nbest and format_ in _WITHOUT_NBEST:
        log.warning("--nbest: the %s format has no place for readings; try --format json", format_)
    given = {name: value for name, value in vars(options).items() if name not in ("run", "output")}
    request = replace(Request(**given), format=format_)
    if output is not None and is_folder:
        counts = decode_to_folder(request, output)
    elif output is None and sys.stdout.isatty():
        with on_progress(lambda _: None):  # The text shows it, and a bar would break into that.
            counts = decode_to_file(request, None)
    else:
        counts = decode_to_file(request, output)
    if output is not None or counts.pages > 1 or counts.problems:
        log.info("%s", counts)
    return 0 if not counts.problems else 1 if counts.pages or counts.skipped else 2


def _implied_format(file: Path | None) -> str:
    suffix = file.suffix.lower() if file else ""
    if suffix == ".xml":
        raise InputError(f"{file}: say which XML, with --format page or --format alto")
    return _FORMAT_OF_SUFFIX.get(suffix, "tsv")
