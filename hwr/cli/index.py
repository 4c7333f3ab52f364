"""`hwr index`: make handwriting searchable."""

import argparse

from hwr.cli.options import add_corrections, add_reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_reading(parser)
    add_corrections(parser)
    add("-o", "--output", required=True, metavar="INDEX", help="the index to make, or to add to")


def run(options: argparse.Namespace) -> int:
    from hwr.indexing.index import Index

    result = Index(options.output).add(
        options.inputs,
        model=options.model,
        language=options.language,
        layout=options.layout,
        finder=options.finder,
        corrections=options.corrections,
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    if not result.pages and not result.unchanged:
        return 2
    print(f"Pages added: {result.pages:,}. Lines: {result.lines:,}.", end=" ")
    print(f"Pages already there: {result.unchanged:,}.")
    return 1 if result.problems else 0
