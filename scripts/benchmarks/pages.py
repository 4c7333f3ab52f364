"""Time `hwr decode` on bare scans, beside Tesseract, and show where a page's time goes.

    python -m scripts.benchmarks.pages DATA [--every N]

DATA is as for the recipes. The scans are those of CREMMA-MSS-19 and of the test registers.
"""

import argparse
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hwr.collection.inputs import read_collection
from hwr.document.page import Page
from hwr.imaging.loading import load_image
from hwr.model.file import load_model
from hwr.recognition.cutting import Cutter
from hwr.recognition.lines import prepare_lines
from hwr.recognition.reader import Reader
from hwr.recognition.scoring import ScoredLine
from hwr.support.threads import single_threaded_libraries
from scripts.benchmarks import report
from scripts.benchmarks.bench import run, run_hwr
from scripts.recipes.sources import CREMMA_19, REGISTERS

_PEER_PAGES, _PROFILED_PAGES = 4, 8


def some(scans: list[Path], count: int) -> list[Path]:
    return scans[:: max(len(scans) // count, 1)][:count]


def whole_process(scans: list[Path], scratch: Path) -> None:
    bare = scratch / "scans"
    bare.mkdir()
    for number, scan in enumerate(scans):
        shutil.copy(scan, bare / f"{number}{scan.suffix}")
    run_hwr("decode", min(bare.iterdir()), "--format", "page", "-o", scratch / "warm")
    for format_, jobs in ("text", 2), ("page", 2), ("text", 1):
        output = scratch / f"{format_}-{jobs}"
        cost = run_hwr("decode", bare, "--format", format_, "--jobs", jobs, "-o", f"{output}/")
        print(
            f"  as {format_}, --jobs {jobs}: {cost.seconds / len(scans):.2f} s a page, "
            f"{cost.megabytes:.0f} MB",
            flush=True,
        )


def tesseract(scans: list[Path]) -> None:
    if shutil.which("tesseract"):
        costs = [run("tesseract", s, "-", environment={"OMP_THREAD_LIMIT": "1"}) for s in scans]
        mean = sum(cost.seconds for cost in costs) / len(costs)
        print(f"  one Tesseract thread: {mean:.2f} s a page, on {len(costs)} pages")


def stages(scans: list[Path]) -> Counter[str]:
    """CPU seconds a page."""
    model, spent = load_model(), Counter[str]()
    reader, cutter = Reader(model), Cutter("page", "learned", model.optical)

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        spent[name] += (time.process_time() - start) / len(scans)

    for number, scan in enumerate([scans[0], *scans]):
        with stage("loading"):
            grey = load_image(scan)
        with stage("finding and cutting lines"):
            cut = cutter.cut_pixels(Page(scan.name), grey)
        with stage("normalising"):
            ready = [line for _, line in prepare_lines(cut) if line]
        with stage("the network"):
            lines = [ScoredLine(x, model.optical.emissions.scores(x.normalized.ink)) for x in ready]
        with stage("the search"):
            code = reader.choose([line.scores for line in lines[:25]])
            for line in lines:
                reader.search_line(line, code)
        if not number:  # That loaded the kernels and the language.
            spent.clear()
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page")
    given = parser.parse_args()
    print(f"Measured on {report.machine()}.")
    for source in CREMMA_19, REGISTERS:
        pages = read_collection(source.paths(given.data, "test")).pages
        scans = [page.image for page in pages[:: given.every] if page.image]
        print(f"{source.name}, {len(scans)} pages")
        with tempfile.TemporaryDirectory() as scratch:
            whole_process(scans, Path(scratch))
        tesseract(some(scans, _PEER_PAGES))
        with single_threaded_libraries():
            for name, seconds in stages(some(scans, _PROFILED_PAGES)).items():
                print(f"  {name}: {1000 * seconds:.0f} CPU ms a page")


if __name__ == "__main__":
    main()
