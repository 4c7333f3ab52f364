"""`hwr decode`: transcribe lines or pages."""

import argparse
import logging
import sys
from collections import Counter
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from hwr.cli.options import add_reading, positive_integer
from hwr.support.errors import InputError
from hwr.support.files import file_digest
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
    from hwr.exporting.writers import FORMATS

    add = parser.add_argument
    add_reading(parser)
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
    add("--lm", metavar="X.arpa", help="use this n-gram in place of the model's")
    add("--lexicon", metavar="WORDS", help="read only these words, and punctuation")
    add("--add-words", metavar="WORDS", help="add names or other words to the vocabulary")
    add("--beam", type=float, metavar="B", help="the width of the search; wider is slower")


def run(options: argparse.Namespace) -> int:
    from hwr.collection.recognizer import adjusted_model
    from hwr.exporting.batch import Batch, names_a_folder
    from hwr.exporting.decoding import decode_page
    from hwr.exporting.writers import FORMATS
    from hwr.formats.options import ExportOptions
    from hwr.model.catalogue import model_path
    from hwr.recognition.cutting import Cutter
    from hwr.recognition.reader import Reader

    is_file = options.output and not names_a_folder(options.output)
    name = options.format or _implied_format(Path(options.output) if is_file else None)
    if options.nbest and name in _WITHOUT_NBEST:
        log.warning("--nbest: the %s format has no place for readings; try --format json", name)
    lists, model = (options.lm, options.lexicon, options.add_words), model_path(options.model)
    reader = Reader(adjusted_model(options.model, *lists, options.beam, options.language))
    batch = Batch(options.inputs, options.output, FORMATS[name])
    files = [model, *(Path(file) for file in lists if file)]
    batch.other_inputs += files
    choices = options.nbest, options.replace_text
    export = ExportOptions(model.name, batch.folder.absolute())
    work = partial(decode_page, reader, Cutter(options.layout), FORMATS[name], export, *choices)
    recipe = repr(
        (
            *map(file_digest, files),
            *map(bool, lists),
            name,
            options.beam,
            options.layout,
            options.language,
            choices,
        )
    )
    # On a terminal the text shows the progress, and a bar would break into that.
    with on_progress(lambda _: None) if not batch.path and sys.stdout.isatty() else nullcontext():
        batch.run("Decoding", work, recipe, jobs=options.jobs, scheduler=options.scheduler)
    if batch.path or batch.counts["pages"] > 1 or batch.counts["problems"]:
        log.info("%s", _summary(batch.counts))
    return batch.exit_status


def _summary(counts: Counter[str]) -> str:
    from hwr.support.text import counted

    parts = [f"Decoded {counted(counts['lines'], 'line')}"]
    if counts["pages"] not in (0, counts["lines"]):
        parts[0] += f" on {counted(counts['pages'], 'page')}"
    named = [(key.split()[1], n) for key, n in counts.most_common() if key.startswith("language ")]
    if named and named != [("und", counts["pages"])]:
        shares = [f"{code} ({n:,})" if len(named) > 1 else code for code, n in named]
        parts[0] += f", as {', '.join(shares)}"
    if counts["kept"]:
        parts.append(f"kept {counted(counts['kept'], 'earlier result')}")
    if counts["problems"]:
        parts.append(f"{counts['problems']:,} failed, for the causes given above")
    return "; ".join(parts) + "."


def _implied_format(file: Path | None) -> str:
    suffix = file.suffix.lower() if file else ""
    if suffix == ".xml":
        raise InputError(f"{file}: say which XML, with --format page or --format alto")
    return _FORMAT_OF_SUFFIX.get(suffix, "tsv")
