"""Time `hwr decode` on bare scans, beside Tesseract and kraken, and show where the time goes.

    python -m scripts.benchmarks.pages DATA [SECTION...] [--kraken VENV] [--every N]

DATA is as for the recipes. The scans are those of CREMMA-MSS-19 and of the test registers.
"""

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from hwr import Recognizer
from hwr.collection.inputs import read_collection
from hwr.document.page import Line, Page
from hwr.imaging.loading import scan_size
from hwr.support.threads import single_threaded_libraries
from hwr.training.frames import spread_over
from scripts.benchmarks import report
from scripts.benchmarks.bench import run, run_hwr
from scripts.benchmarks.engines import ONE_THREAD
from scripts.benchmarks.stages import stage_rows
from scripts.figures.measure_line_finder import matches, measure
from scripts.recipes.sources import CREMMA_19, REGISTERS

_USUAL = "whole", "tesseract", "kraken", "stages"
_LONG = "growth", "cluster"
_KRAKEN_PAGES, _PROFILED_PAGES = 4, 8


def some(pages: Sequence[Page], count: int) -> list[Page]:
    return [pages[number] for number in spread_over(len(pages), count)]


def bare(pages: Sequence[Page], folder: Path) -> Path:
    """The scans alone, with nothing beside them that names their lines."""
    folder.mkdir()
    for number, page in enumerate(pages):
        shutil.copy(page.image, folder / f"{number:04}{page.image.suffix}")
    return folder


def whole(pages: Sequence[Page], scratch: Path) -> Iterator[str]:
    scans = bare(pages, scratch / "scans")
    run_hwr("decode", min(scans.iterdir()), "--format", "page", "-o", scratch / "warm")
    for format_, jobs in ("text", 2), ("page", 2), ("text", 1):
        output = scratch / f"{format_}-{jobs}"
        cost = run_hwr("decode", scans, "--format", format_, "--jobs", jobs, "-o", f"{output}/")
        yield (
            f"as {format_}, --jobs {jobs}: {cost.seconds / len(pages):.2f} s a page, "
            f"{cost.cpu_seconds / len(pages):.2f} CPU s, {cost.megabytes:.0f} MB"
        )
    texts = ({p.name: p.read_bytes() for p in (scratch / f"text-{n}").glob("*.txt")} for n in "12")
    yield f"pages that depend on --jobs: {len(next(texts).items() - next(texts).items())}"


def tesseract(pages: Sequence[Page]) -> Iterator[str]:
    if not shutil.which("tesseract"):
        yield "Tesseract is not installed"
        return
    costs = [run("tesseract", page.image, "-", environment=ONE_THREAD) for page in pages]
    yield f"Tesseract, one thread: {mean(cost.cpu_seconds for cost in costs):.2f} CPU s a page"


def kraken(pages: Sequence[Page], scratch: Path, environment: Path | None) -> Iterator[str]:
    """On a few pages and in CPU seconds. Neither program pays for starting."""
    if environment is None:
        yield "kraken needs --kraken"
        return
    pages = some(pages, _KRAKEN_PAGES)
    scans, recognizer = sorted(bare(pages, scratch / "few").iterdir()), Recognizer.load()
    for _ in "cold", "warm":
        start = time.process_time()
        list(recognizer.decode_files(scans, jobs=1))
        ours = time.process_time() - start
    yield f"hwr, on {len(pages)} pages: {ours / len(pages):.2f} CPU s a page"
    yield f"its finder: {measure(pages, 'learned')}"
    script = Path(__file__).with_name("kraken_pages.py")
    done = run(environment / "bin" / "python", "-I", script, *scans, environment=ONE_THREAD)
    results = [json.loads(row) for row in done.output.splitlines()]
    finding, reading = (mean(r[stage] for r in results) for stage in ("finding", "reading"))
    yield (
        f"kraken: {finding:.1f} CPU s a page to find lines, at F1 {_f1(pages, results):.1f}, "
        f"and {reading:.1f} to read them; {done.megabytes:.0f} MB"
    )


def _f1(pages: Sequence[Page], results: Sequence[dict]) -> float:
    matched = lines = 0
    for page, result in zip(pages, results, strict=True):
        known = page.scaled_to(scan_size(page.image)).lines
        truth = [line for line in known if len(line.baseline or ()) > 1]
        found = [Line("", baseline=tuple(map(tuple, points))) for points in result["baselines"]]
        matched, lines = matched + len(matches(truth, found)), lines + len(truth) + len(found)
    return 200 * matched / lines


def growth(pages: Sequence[Page], scratch: Path) -> Iterator[str]:
    """The ten smallest scans, over and over."""
    smallest = sorted(pages, key=lambda page: page.image.stat().st_size)[:10]
    for count in 100, 1000:
        scans = bare(list(islice(cycle(smallest), count)), scratch / f"box{count}")
        cost = run_hwr("decode", scans, "--format", "text", "-o", f"{scratch / str(count)}/")
        yield (
            f"{count:,} pages: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU s, "
            f"{cost.megabytes:.0f} MB"
        )


def cluster(pages: Sequence[Page], scratch: Path) -> Iterator[str]:
    from distributed import LocalCluster

    scans = bare(pages, scratch / "shared")
    here = run_hwr("decode", scans)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as workers:
        there = run_hwr("decode", scans, "--scheduler", workers.scheduler_address)
    same = "the same" if there.output == here.output else "OTHER"
    yield f"two Dask workers: {there.seconds:.0f} s against {here.seconds:.0f} s, and {same} text"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(_USUAL + _LONG)}")
    parser.add_argument("--kraken", type=Path, help="the virtual environment that holds kraken")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page")
    given = parser.parse_args()
    if unknown := set(given.sections) - {*_USUAL, *_LONG}:
        parser.error(f"there is no section {unknown.pop()}")
    print(f"Measured on {report.machine()}.")
    for source in CREMMA_19, REGISTERS:
        pages = [p for p in read_collection(source.paths(given.data, "test")).pages if p.image]
        pages = pages[:: given.every]
        print(f"{source.name}, {len(pages)} pages")
        with tempfile.TemporaryDirectory() as name, single_threaded_libraries():
            sections = {
                "whole": whole(pages, Path(name)),
                "tesseract": tesseract(pages),
                "kraken": kraken(pages, Path(name), given.kraken),
                "stages": stage_rows([page.image for page in some(pages, _PROFILED_PAGES)]),
            }
            if source is CREMMA_19:
                sections |= {f.__name__: f(pages, Path(name)) for f in (growth, cluster)}
            for section in given.sections or _USUAL:
                for row in sections.get(section, ()):
                    print(f"  {row}", flush=True)


if __name__ == "__main__":
    main()
