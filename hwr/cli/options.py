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


def add_trust(parser: argparse.ArgumentParser) -> None:
    about = "take uncorrected recognition as truth too"
    parser.add_argument("--use-model-text", action="store_true", help=about)
    parser.add_argument(
        "--use-unclear", action="store_true", help="take lines marked unclear or gap"
    )


def add_finder(parser: argparse.ArgumentParser) -> None:
    about = "what finds a bare page's lines: learned (the default), classic, or a file"
    parser.add_argument("--finder", default="learned", metavar="F", help=about)


def add_corrections(parser: argparse.ArgumentParser) -> None:
    about = "files that a review page saved, or folders of them"
    parser.add_argument(
        "--corrections", nargs="+", action="extend", default=[], metavar="FILE", help=about
    )


def add_text_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "in text, tei and docx, join lines into paragraphs and mend broken words"
    add("--paragraphs", action="store_true", help=about)
    add("--scans", action="store_true", help="in docx, show each page's scan")
    about = "in text, csv, page and alto, name each document and page"
    add("--headings", action="store_true", help=about)
    about = "leave out regions of a type, such as margin or numbering (may be repeated)"
    add("--without", action="append", default=[], metavar="TYPE", help=about)


def add_mirror(parser: argparse.ArgumentParser) -> None:
    about = "give the output folder the same subfolders as the input"
    parser.add_argument("--mirror", action="store_true", help=about)


def add_choice(parser: argparse.ArgumentParser) -> None:
    about = (
        "only the document of this title or shelfmark, or those in this folder (may be repeated)"
    )
    parser.add_argument(
        "--document", dest="documents", action="append", default=[], metavar="NAME", help=about
    )
    about = "only documents of these dates, such as 1851 or 1850/1855-06"
    parser.add_argument("--dates", default="", metavar="DATES", help=about)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    about = "images, PDFs, manifests, PAGE, ALTO, zips, folders; METS or IIIF, also by address"
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=about)


def add_model(parser: argparse.ArgumentParser) -> None:
    about = "general (the default), open, english, an added model, or a model file"
    parser.add_argument("--model", metavar="M", help=about)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """For the commands that read scans with a model."""
    add = parser.add_argument
    add_inputs(parser)
    add_model(parser)
    add_language(parser, "for each page")
    about = "whether a bare image is one line or a page (default: detected)"
    add("--layout", choices=["auto", "line", "page"], default="auto", help=about)
    add_finder(parser)
    add_jobs(parser)
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, not on local threads")
