"""`hwr decode`: transcribe lines or pages."""

import argparse

from hwr.cli.options import add_jobs, add_layout, add_model, positive_integer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from hwr.export.formats import FORMATS

    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="images, PDFs, manifests, PAGE, ALTO, folders")
    add_model(parser)
    add("--format", choices=list(FORMATS), default="tsv", help="default: id, tab and text")
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="a file, or a folder for a file a page (default: standard output)",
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


def run(options: argparse.Namespace) -> int:
    import logging
    import sys

    from hwr.export.formats import FORMATS
    from hwr.export.options import ExportOptions
    from hwr.recognizer import Recognizer

    recognizer = Recognizer.load(
        options.model,
        lm=options.lm,
        lexicon=options.lexicon,
        add_words=options.add_words,
        beam=options.beam,
    )
    done = failed = 0
    for page in recognizer.decode_files(
        options.inputs, layout=options.layout, nbest=options.nbest, jobs=options.jobs
    ):
        for problem in page.problems:
            logging.getLogger(__name__).warning("%s", problem)
        sys.stdout.buffer.write(FORMATS[options.format].render(page, ExportOptions()))
        done, failed = done + len(page.lines), failed + len(page.problems)
    return 0 if not failed else 1 if done else 2
