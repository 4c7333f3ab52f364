"""Exporting a large collection: as text, as a website, and that again; and searching the site.

    python -m scripts.benchmarks.editions PAGES FOLDER [--pages 1000] [--typed]

PAGES are scans that `hwr decode --format page` has read. FOLDER gets their copies, and the outputs.
"""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from hwr.collection.inputs import read_collection
from hwr.document.markup import Markup
from hwr.document.page import Author
from hwr.document.results import typed, with_lines
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from tests.browser import start_browser

_PAGES_A_DOCUMENT = 4
_QUERIES = ("the", "dear sir", "Wash*")


def multiply(source: str, folder: Path, count: int, is_typed: bool) -> None:
    """A few further bytes make each copy a scan of its own. Typed words have no boxes yet."""
    for number, page in zip(range(count), cycle(read_collection(source).pages)):
        scan = folder / f"{number // _PAGES_A_DOCUMENT:04}" / f"{number:04}{page.images[0].suffix}"
        scan.parent.mkdir(parents=True, exist_ok=True)
        scan.write_bytes(page.images[0].read_bytes() + b"%d" % number)
        if is_typed:
            lines = [typed(line, f"{line.text or ''}.", Author("edited")) for line in page.lines]
            page = with_lines(page, lines)
        page = replace(
            page, image=scan, markup=Markup(scan.name, attributes=page.markup.attributes)
        )
        scan.with_suffix(".xml").write_bytes(
            FORMATS["page"].render(page, ExportOptions(scan.parent))
        )


def export(name: str, *arguments: object) -> None:
    before, began = sum(os.times()[2:4]), time.perf_counter()
    command = [sys.executable, "-m", "hwr", "export", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    used = sum(os.times()[2:4]) - before
    print(f"{name}: {used:.1f} s of CPU, {time.perf_counter() - began:.1f} s in all")


def search(site: Path) -> None:
    """From asking for the page, with nothing cached, until its hits are there."""
    with start_browser() as browser:
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        for query in _QUERIES:
            browser.get(f"{(site / 'search.html').absolute().as_uri()}?q={query}")
            timing = "return performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd"
            count = browser.find_element("id", "count").text
            metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            used = next(1000 * m["value"] for m in metrics if m["name"] == "TaskDuration")
            took = browser.execute_script(timing)
            print(f"search: {used:.0f} ms of the page's CPU, {took:.0f} ms in all; {count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", metavar="PAGES")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--typed", action="store_true", help="as if a person had typed every line")
    given = parser.parse_args()
    scans, site = given.folder / "scans", given.folder / "site"
    multiply(given.source, scans, given.pages, given.typed)
    export("text", scans, "-o", given.folder / "all.txt")
    for name in ("site", "site again"):
        export(name, scans, "--format", "site", "-o", site)
    search(site)


if __name__ == "__main__":
    main()
