"""Options that several commands share."""

import argparse
import os
from pathlib import Path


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


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="M", help="a model file (default: the bundled english)")


def add_layout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--layout",
        choices=["auto", "line", "page"],
        default="auto",
        help="whether a bare image is one line or a page (default: detected)",
    )


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, not on local threads"
    )


def names_a_folder(name: str) -> bool:
    path = Path(name)
    return path.is_dir() or name.endswith(("/", os.sep)) or not (path.suffix or path.exists())
