"""`hwr check`: what training would use and drop."""

import argparse

from hwr.cli.options import add_jobs, add_map, add_trust


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="as for hwr train")
    parser.add_argument(
        "--sheet",
        metavar="PNG",
        help="draw some lines as they are cut out and as they are normalised",
    )
    add_trust(parser)
    add_map(parser)
    add_jobs(parser)


def run(options: argparse.Namespace) -> int:
    from hwr.collection.truth import Trust
    from hwr.document.marks import MarkRules
    from hwr.training.checking import check

    trust = Trust(options.use_model_text, options.use_unclear)
    report = check(options.data, MarkRules.parse(options.map), trust, options.sheet, options.jobs)
    print(report)
    return 2 if not report.lines else 1 if report.survey.problems else 0
