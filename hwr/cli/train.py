"""`hwr train`: from transcribed lines or pages to a model."""

import argparse

from hwr.cli import readers
from hwr.cli.options import (
    add_choice,
    add_finder,
    add_jobs,
    add_language,
    add_map,
    add_trust,
    positive_integer,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        nargs="+",
        metavar="DATA",
        help="manifests, PAGE, ALTO, images with .gt.txt, folders",
    )
    add("-o", "--output", required=True, metavar="M", help="the model file to write")
    add(
        "--from",
        dest="base",
        metavar="M0",
        help="adapt this model: general, open, english or a file",
    )
    add("--self-train", action="store_true", help="also learn from lines that have no transcript")
    add(
        "--task",
        choices=["text", "layout"],
        default="text",
        help="layout adapts the line finder to pages whose lines were corrected",
    )
    add_language(parser, "by the text")
    add_finder(parser)
    add_trust(parser)
    add_choice(parser)
    add("--dev", action="append", metavar="DATA", help="lines to tune on (default: some of DATA)")
    add(
        "--text",
        action="append",
        default=[],
        metavar="FILE",
        help="more text for the language model",
    )
    add(
        "--features",
        choices=["gmm", "poly1", "poly2", "poly3", "conv"],
        help="default: conv if PyTorch is installed, else poly2",
    )
    add_map(parser)
    add(
        "--note", default="", metavar="TEXT", help="credit and terms of the data, kept in the model"
    )
    add("--alignments", metavar="FILE", help="also write each line's HMM states, as JSON lines")
    add_jobs(parser)
    readers.add_learning(parser)

    add = parser.add_argument_group("seldom needed").add_argument
    add("--epochs", type=positive_integer, metavar="N", help="default: by the amount of data")
    add(
        "--lexicon-size",
        type=positive_integer,
        default=100_000,
        metavar="N",
        help="at most this many words (default: %(default)s)",
    )
    add("--closed-vocabulary", action="store_true", help="read no word outside the lexicon")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="where PyTorch trains conv")
    add(
        "--normalization",
        choices=["whiten", "standardize", "none"],
        default="whiten",
        help="of polynomial features (default: %(default)s)",
    )
    add(
        "--solver",
        choices=["minibatch", "lbfgs"],
        default="minibatch",
        help="for polynomial features (default: %(default)s)",
    )
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same model")


def run(options: argparse.Namespace) -> int:
    from hwr.document.marks import MarkRules
    from hwr.training.recipe import train

    if options.documents or options.dates:
        from hwr.collection.choosing import chosen_files

        options.data = chosen_files(options.data, options.documents, options.dates)
    if options.task == "layout":
        return _train_finder(options)
    own = (
        "run",
        "map",
        "task",
        "documents",
        "dates",
        "send_scans",
        "reader_pages",
        *readers.LEARNING,
    )
    arguments = {name: value for name, value in vars(options).items() if name not in own}
    arguments["marks"] = options.map and MarkRules.parse(options.map).replacements
    has_reader = any(getattr(options, name) for name in readers.LEARNING)
    result = readers.learn(options, arguments) if has_reader else train(**arguments)
    learned = f"{result.training_lines:,} lines" if result.training_lines else "its own readings"
    print(f"Wrote {options.output}, trained on {learned}.")
    if lines := result.heldout_lines:
        print(f"Held out, {lines:,} lines: CER {result.cer:.2f}%, WER {result.wer:.2f}%")
    if result.problems:
        print(f"Skipped, for the causes given above: {len(result.problems):,}")
    if result.suspects:
        print("These transcripts fit their images worst, and may hold mistakes:")
    for line_id, text in result.suspects:
        print(f"  {line_id}\t{text}")
    return 1 if result.problems else 0


def _train_finder(options: argparse.Namespace) -> int:
    from hwr.training.layout import train_finder

    chosen = {name: getattr(options, name) for name in ("base", "epochs", "seed", "jobs")}
    result = train_finder(options.data, options.output, **chosen)
    print(f"Wrote {options.output}, trained on {result.lines:,} lines of {result.pages:,} pages.")
    print(f"Use it with --finder {options.output}")
    return 1 if result.problems else 0
