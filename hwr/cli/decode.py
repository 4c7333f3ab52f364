"""`hwr decode`: transcribe lines or pages."""

import argparse
import logging
import sys
from collections import Counter
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from hwr.cli import readers
from hwr.cli.options import add_mirror, add_reading, add_text_options, positive_integer
from hwr.support.files import file_digest
from hwr.support.progress import on_progress

log = logging.getLogger(__name__)

_WITH_NBEST = ("json", "page", "alto", "html")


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
    add("--form", metavar="FILE", help="a register's columns and their kinds, for its records")
    add("--replace-text", action="store_true", help="replace people's text too, not only a model's")
    add_text_options(parser)
    add_mirror(parser)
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
    readers.add_reader(parser).add_argument(
        "--reader-below",
        type=readers.confidence,
        metavar="C",
        help="ask only about pages that hwr reads with a mean confidence below C, such as 0.8",
    )


def run(options: argparse.Namespace) -> int:
    from hwr.collection.recognizer import Recognizer, adjusted_model
    from hwr.drivers.decode import decode_page, use_form
    from hwr.drivers.driver import Driver, names_a_folder
    from hwr.exporting.writers import FORMATS, implied_format
    from hwr.formats.options import ExportOptions
    from hwr.model.catalogue import model_path

    is_file = options.output and not names_a_folder(options.output)
    name = options.format or implied_format(Path(options.output) if is_file else None, "tsv")
    if options.nbest and name not in _WITH_NBEST:
        log.warning("--nbest: the %s format has no place for readings; try --format json", name)
    lists, model = (options.lm, options.lexicon, options.add_words), model_path(options.model)
    adjusted = adjusted_model(options.model, *lists, options.beam, options.language)
    recognizer = Recognizer(adjusted, model.name, options.layout, options.finder, name == "html")
    driver = Driver(options.inputs, options.output, FORMATS[name], options.mirror)
    files = [model, *(Path(file) for file in lists if file)]
    use_form(recognizer, options.form, FORMATS[name], driver.pages, options.add_words)
    driver.other_inputs += [*files, *[Path(options.form or "")] * bool(options.form)]
    driver.may_update_inputs = not (options.replace_text or options.without)
    export = ExportOptions(
        driver.folder.absolute(), options.paragraphs, options.scans, options.headings
    )
    choices = options.nbest, options.replace_text, options.without
    work = partial(decode_page, recognizer, FORMATS[name], export, *choices)
    settings: tuple[object, ...] = (
        name,
        options.beam,
        options.language,
        options.paragraphs,
        options.scans,
        choices,
    )
    settings += ("headings",) * options.headings
    if asked := readers.asked(options, options.reader_below):
        readers.get_consent(asked, driver.pages, options.send_scans)
        work = readers.checking(recognizer, asked, FORMATS[name], export, *choices[1:])
        settings += asked.answers.address, asked.below
    fingerprint = repr(
        (*map(file_digest, files), *map(bool, lists), recognizer.cutter.fingerprint, settings)
    )
    # On a terminal the text shows the progress, and a bar would break into that.
    with on_progress(lambda _: None) if not driver.path and sys.stdout.isatty() else nullcontext():
        driver.run("Decoding", work, fingerprint, jobs=options.jobs, scheduler=options.scheduler)
    if driver.path or driver.counts["pages"] > 1 or driver.problems:
        log.info("%s", _summary(driver.counts, len(driver.problems)))
    if asked and driver.counts["pages"]:
        log.info("%s", readers.summary(driver.counts, asked.name))
    return driver.exit_status


def _summary(counts: Counter[str], problems: int) -> str:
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
    if problems:
        parts.append(f"{problems:,} failed, for the causes given above")
    return "; ".join(parts) + "."
