"""`hwr score`: word and character error rates."""

import argparse
import json
import logging
from collections.abc import Sequence

from hwr.cli.options import add_map, add_trust

log = logging.getLogger(__name__)

_EXAMPLES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reference",
        metavar="REFERENCE",
        help="the true text: a manifest, a PAGE or ALTO file, or a folder of these or of .gt.txt",
    )
    parser.add_argument(
        "hypotheses",
        metavar="HYPOTHESES",
        help="the recognised text: rows of id, tab and text, or any form that REFERENCE may take",
    )
    parser.add_argument(
        "--tokens",
        choices=["words", "punctuation"],
        default="words",
        help="split at white space (the default), or make punctuation marks words of their own",
    )
    add_trust(parser)
    add_map(parser)
    parser.add_argument("--json", action="store_true", help="print the result as a JSON object")
    parser.add_argument(
        "--html", metavar="FILE", help="also write a page that shows the errors under each image"
    )


def run(options: argparse.Namespace) -> int:
    from hwr.document.marks import MarkRules
    from hwr.scoring.report import score

    marks = MarkRules.parse(options.map).replacements
    sides = options.reference, options.hypotheses
    trust = {"use_model_text": options.use_model_text, "use_unclear": options.use_unclear}
    if options.html is None:
        result = score(*sides, tokens=options.tokens, marks=marks, **trust)
    else:
        from hwr.reports.errors import write_score_page

        result = write_score_page(*sides, options.html, tokens=options.tokens, marks=marks, **trust)
    for problem in result.problems:
        log.warning("%s", problem)
    _warn("lines without a hypothesis, counted as deleted", result.missing)
    _warn("hypotheses without a reference, not counted", result.unmatched)
    print(json.dumps(result.to_json(), indent=2) if options.json else result)
    return 1 if result.problems else 0


def _warn(what: str, ids: Sequence[str]) -> None:
    if ids:
        more = ", ..." if len(ids) > _EXAMPLES else ""
        log.warning("%s (%d): %s%s", what, len(ids), ", ".join(ids[:_EXAMPLES]), more)
