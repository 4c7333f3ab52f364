"""Options that several commands share."""

import argparse


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=positive_integer, metavar="N", help="threads to use (default: one a core)"
    )


def add_map(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--map",
        action="append",
        metavar="FROM=TO",
        help="replace an editorial mark in transcripts, or drop it with FROM= (may be repeated)",
    )


def add_language(parser: argparse.ArgumentParser, chosen: str) -> None:
    about = f"en, fr, de, it, es, pt, nl, la, or und for none (default: chosen {chosen})"
    parser.add_argument("--language", default="auto", metavar="CODE", help=about)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """For the commands that read scans with a model."""
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="images, PDFs, manifests, PAGE, ALTO, folders")
    add("--model", metavar="M", help="general (the default), open, english, or a model file")
    add_language(parser, "for each page")
    about = "whether a bare image is one line or a page (default: detected)"
    add("--layout", choices=["auto", "line", "page"], default="auto", help=about)
    add_jobs(parser)
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, not on local threads")
