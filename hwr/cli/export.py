"""`hwr export`: write existing text in another format."""

import argparse
import logging

from hwr.cli.options import (
    add_choice,
    add_corrections,
    add_inputs,
    add_jobs,
    add_mirror,
    add_text_options,
)

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from hwr.exporting.writers import EDITIONS, FORMATS, PROGRAMS

    add = parser.add_argument
    add_inputs(parser)
    about = "a file, or a folder/ for a file a page (default: standard output)"
    add("-o", "--output", metavar="OUT", help=about)
    add(
        "--format",
        choices=[*FORMATS, *EDITIONS],
        help="default: as the name of OUT implies, or text",
    )
    add(
        "--for",
        dest="program",
        choices=list(PROGRAMS),
        help="write a zip that this program imports",
    )
    add_corrections(parser)
    add_text_options(parser)
    add_mirror(parser)
    add_choice(parser)
    add("--finished", action="store_true", help="only pages that are done, or wholly checked")
    add("--fields", metavar="SHEET", help="a spreadsheet with a row that describes each document")
    add("--title", default="", metavar="TEXT", help="of the whole collection (default: its folder)")
    add(
        "--base-url", default="", metavar="URL", help="where a site, iiif or mets will be published"
    )
    add("--model", metavar="M", help="finds where typed words lie, if the format must say")
    add_jobs(parser)


def run(options: argparse.Namespace) -> int:
    from hwr.drivers.export import export
    from hwr.support.text import counted

    result = export(**{name: value for name, value in vars(options).items() if name != "run"})
    summary = f"Exported {counted(result.lines, 'line')} on {counted(result.pages, 'page')}"
    summary += f", with {counted(result.corrections, 'correction')}" if result.corrections else ""
    summary += f"; {len(result.problems):,} failed, for the causes given above" * bool(
        result.problems
    )
    if options.output or result.problems:
        log.info("%s.", summary)
    return 0 if not result.problems else 1 if result.pages else 2
