"""`hwr search`: find a word or phrase in an index."""

import argparse
import json
import logging
import sys
from dataclasses import asdict
from pathlib import Path

from hwr.cli.options import add_choice, positive_integer

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("index", metavar="INDEX", help="a file made by hwr index")
    add(
        "query",
        nargs="+",
        metavar="QUERY",
        help="a word or phrase, Mont* for words that begin so, Monterey~ for near spellings, "
        "A OR B for either, A AND B for both on one page",
    )
    add("--prefix", action="store_true", help="the last word may go on")
    add("--within", action="append", default=[], metavar="PATH", help="only in this folder or file")
    add_choice(parser)
    add("--match-case", action="store_true", help="tell capitals from small letters")
    add("--match-accents", action="store_true", help="tell accented letters from plain ones")
    add(
        "--limit",
        type=positive_integer,
        default=20,
        metavar="N",
        help="at most N hits (default: %(default)s)",
    )
    add(
        "--min-probability",
        type=float,
        default=0.001,
        metavar="P",
        help="lower finds more, with more false hits (default: %(default)s)",
    )
    add("--json", action="store_true", help="print an object a hit")
    add("--html", metavar="FILE", help="also write a page that shows the hits on their images")


def run(options: argparse.Namespace) -> int:
    from hwr.indexing.index import Index
    from hwr.support.text import printable

    query = " ".join(options.query)
    hits = Index(options.index).search(
        query,
        limit=options.limit + 1,
        within=options.within,
        documents=options.documents,
        dates=options.dates,
        min_probability=options.min_probability,
        prefix=options.prefix,
        match_case=options.match_case,
        match_accents=options.match_accents,
    )
    hits, is_cut = hits[: options.limit], len(hits) > options.limit
    if options.html is not None:
        from hwr.collection.naming import check_output
        from hwr.reports.hits import write_search_page

        check_output(options.html, [], [Path(options.index)])
        write_search_page(hits, options.html, query=query, is_cut=is_cut)
    for hit in hits:
        if options.json:
            row = json.dumps(asdict(hit), ensure_ascii=False, default=str)
        else:
            boxes = " ".join(",".join(map(str, part.box)) for part in hit.parts)
            context = " / ".join(part.transcript for part in hit.parts)
            fields = (
                f"{hit.probability:.3g}",
                hit.text,
                printable(hit.parts[0].line),
                boxes,
                context,
            )
            row = "\t".join(fields)
        sys.stdout.buffer.write(f"{row}\n".encode(errors="backslashreplace"))
    if not hits:
        log.info("No hits.")
    elif is_cut:
        log.info("These are the best %d hits; --limit shows more.", options.limit)
    return 0
