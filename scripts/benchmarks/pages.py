"""Time `hwr decode` on bare scans, beside Tesseract and kraken, and show where the time goes.

    python -m scripts.benchmarks.pages DATA SET [SECTION...] [--kraken VENV] [--every N]

DATA is as for the recipes. SET is congress, letters (CREMMA-MSS-19) or registers (the test ones).
"""

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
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
from scripts.benchmarks.bench import Run, run, run_hwr
from scripts.benchmarks.engines import ONE_THREAD
from scripts.benchmarks.stages import stage_rows
from scripts.benchmarks.workbench import served
from scripts.figures.measure_line_finder import matches, measure
from scripts.recipes.sources import CONGRESS, CREMMA_19, REGISTERS
from tests.server.conftest import until

_SETS = {
    "congress": (CONGRESS, ("dev", "train")),
    "letters": (CREMMA_19, ("test",)),
    "registers": (REGISTERS, ("test",)),
}
_USUAL = "text", "page", "one-core", "tesseract", "first-text", "stages"
_LONG = "kraken", "growth", "cluster"
_KRAKEN_PAGES, _PROFILED_PAGES = 4, 8


def some(pages: Sequence[Page], count: int) -> list[Page]:
    return [pages[number] for number in spread_over(len(pages), count)]


def bare(pages: Sequence[Page], folder: Path) -> Path:
    """The scans alone, with nothing beside them that names their lines."""
    folder.mkdir()
    for number, page in enumerate(pages):
        shutil.copy(page.image, folder / f"{number:04}{page.image.suffix}")
    return folder


class Box:
    """Bare scans, and each run on them, which is made once for all the sections that need it."""

    def __init__(self, pages: Sequence[Page], scratch: Path) -> None:
        self.pages, self.scratch = pages, scratch
        self.scans = bare(pages, scratch / "scans")
        self.decoded = cache(self._decoded)
        # That fills the caches of compiled code.
        run_hwr("decode", min(self.scans.iterdir()), "--format", "page", "-o", scratch / "warm")

    def _decoded(self, format_: str, jobs: int) -> Run:
        output = f"{self.scratch / format_}-{jobs}/"
        return run_hwr("decode", self.scans, "--format", format_, "--jobs", jobs, "-o", output)

    def row(self, format_: str, jobs: int) -> str:
        cost, count = self.decoded(format_, jobs), len(self.pages)
        return (
            f"as {format_}, --jobs {jobs}: {cost.seconds / count:.3f} s a page, "
            f"{cost.cpu_seconds / count:.3f} CPU s, {cost.megabytes:.0f} MB"
        )

    def against_text(self, seconds: float) -> float:
        return seconds / self.decoded("text", 2).seconds


def as_text(box: Box) -> Iterator[str]:
    yield box.row("text", 2)


def as_page(box: Box) -> Iterator[str]:
    more = box.against_text(box.decoded("page", 2).seconds) - 1
    yield f"{box.row('page', 2)}; {more:+.0%} against text"


def one_core(box: Box) -> Iterator[str]:
    gain = box.against_text(box.decoded("text", 1).seconds)
    yield f"{box.row('text', 1)}; two cores are {gain:.2f} times as fast"
    folders = (box.scratch / f"text-{jobs}" for jobs in (1, 2))
    one, two = ({p.name: p.read_bytes() for p in folder.glob("*.txt")} for folder in folders)
    yield f"pages that depend on --jobs: {len(one.items() - two.items())}"


def tesseract(box: Box) -> Iterator[str]:
    if not shutil.which("tesseract"):
        yield "Tesseract is not installed"
        return
    runs = (run("tesseract", page.image, "-", environment=ONE_THREAD) for page in box.pages)
    seconds = sum(cost.cpu_seconds for cost in runs)
    yield (
        f"Tesseract, one thread: {seconds / len(box.pages):.3f} CPU s a page; "
        f"hwr is {box.against_text(seconds):.2f} times as fast"
    )


def first_text(box: Box) -> Iterator[str]:
    """With the code compiled, as start.py leaves it when it has installed."""
    folder, start = bare(box.pages[:1], box.scratch / "first"), time.perf_counter()
    with served(folder) as client:
        [page] = until(lambda: client.get("pages").json()["pages"])
        until(lambda: client.get(f"pages/{page['id']}").json()["lines"])
        yield f"from `hwr serve` to the first text: {time.perf_counter() - start:.1f} s"


def stages(box: Box) -> Iterator[str]:
    return stage_rows([page.image for page in some(box.pages, _PROFILED_PAGES)])


def kraken(box: Box, environment: Path | None) -> Iterator[str]:
    """On a few pages and in CPU seconds. Neither program pays for starting."""
    if environment is None:
        yield "kraken needs --kraken"
        return
    pages = some(box.pages, _KRAKEN_PAGES)
    scans, recognizer = sorted(bare(pages, box.scratch / "few").iterdir()), Recognizer.load()
    for _ in "cold", "warm":
        start = time.process_time()
        list(recognizer.decode_files(scans, jobs=1))
        ours = time.process_time() - start
    yield f"hwr, on {len(pages)} pages: {ours / len(pages):.2f} CPU s a page"
    has_lines = all(page.lines for page in pages)
    if has_lines:
        yield f"its finder: {measure(pages, 'learned')}"
    script = Path(__file__).with_name("kraken_pages.py")
    done = run(environment / "bin" / "python", "-I", script, *scans, environment=ONE_THREAD)
    results = [json.loads(row) for row in done.output.splitlines()]
    finding, reading = (mean(r[stage] for r in results) for stage in ("finding", "reading"))
    yield (
        f"kraken: {finding:.1f} CPU s a page to find lines, and {reading:.1f} to read them, "
        f"in {done.megabytes:.0f} MB; hwr is {(finding + reading) * len(pages) / ours:.0f} times "
        "as fast"
    )
    if has_lines:
        yield f"its finder: F1 {_f1(pages, results):.1f}"


def _f1(pages: Sequence[Page], results: Sequence[dict]) -> float:
    matched = lines = 0
    for page, result in zip(pages, results, strict=True):
        known = page.scaled_to(scan_size(page.image)).lines
        truth = [line for line in known if len(line.baseline or ()) > 1]
        found = [Line("", baseline=tuple(map(tuple, points))) for points in result["baselines"]]
        matched, lines = matched + len(matches(truth, found)), lines + len(truth) + len(found)
    return 200 * matched / lines


def growth(box: Box) -> Iterator[str]:
    """The ten smallest scans, over and over."""
    scratch = box.scratch
    smallest = sorted(box.pages, key=lambda page: page.image.stat().st_size)[:10]
    for count in 100, 1000:
        scans = bare(list(islice(cycle(smallest), count)), scratch / f"box{count}")
        cost = run_hwr("decode", scans, "--format", "text", "-o", f"{scratch / str(count)}/")
        yield (
            f"{count:,} pages: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU s, "
            f"{cost.megabytes:.0f} MB"
        )


def cluster(box: Box) -> Iterator[str]:
    from distributed import LocalCluster

    here = run_hwr("decode", box.scans)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as workers:
        there = run_hwr("decode", box.scans, "--scheduler", workers.scheduler_address)
    same = "the same" if there.output == here.output else "OTHER"
    yield f"two Dask workers: {there.seconds:.0f} s against {here.seconds:.0f} s, and {same} text"


def _scans(name: str, data: Path) -> list[Page]:
    source, folds = _SETS[name]
    paths = [path for fold in folds for path in source.paths(data, fold)]
    return [page for page in read_collection(paths).pages if page.image]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=_SETS)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(_USUAL + _LONG)}")
    parser.add_argument("--kraken", type=Path, help="the virtual environment that holds kraken")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page")
    given = parser.parse_args()
    if unknown := set(given.sections) - {*_USUAL, *_LONG}:
        parser.error(f"there is no section {unknown.pop()}")
    pages = _scans(given.set, given.data)[:: given.every]
    print(f"{given.set}, {len(pages)} pages, on {report.machine()}")
    sections: dict[str, Callable[[Box], Iterator[str]]] = {
        "text": as_text,
        "page": as_page,
        "one-core": one_core,
        "tesseract": tesseract,
        "first-text": first_text,
        "stages": stages,
        "kraken": partial(kraken, environment=given.kraken),
        "growth": growth,
        "cluster": cluster,
    }
    with tempfile.TemporaryDirectory() as name, single_threaded_libraries():
        box = Box(pages, Path(name))
        for section in given.sections or _USUAL:
            for row in sections[section](box):
                print(f"  {row}", flush=True)


if __name__ == "__main__":
    main()
