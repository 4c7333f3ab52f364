"""What the server spends on a large folder, a register and the largest requests, on Linux.

    python -m scripts.benchmarks.workbench_limits folder|scans
    python -m scripts.benchmarks.workbench_limits register LAYOUT
    python -m scripts.benchmarks.workbench_limits bodies LAYOUT

Times are the processor's, for the server and its client in one process, without waits for the disk.
"""

import argparse
import gc
import io
import json
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from hwr.collection.inputs import read_collection
from hwr.server.guard import MAX_JSON_VALUES
from hwr.server.worker import Worker
from tests.server.office import Office, layout

_SIZES, _REPEATS = (300, 3_000, 30_000), 60


def seconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


def show(what: str, times: list[float]) -> None:
    median, high = 1000 * np.quantile(times, [0.5, 0.95])
    print(f"{what}: median {median:.1f} ms, 95th percentile {high:.1f} ms", flush=True)


def small_page(number: int) -> dict[str, bytes]:
    """Of two lines. Reading is left out, since no size of the folder changes its cost."""
    scan = Image.new("1", (400, 200))
    scan.putpixel((number % 400, number // 400), 1)
    scan.save(stream := io.BytesIO(), "PNG")
    texts = f"page {number} of many", f"name{number % 997} and place{number % 101}"
    return {f"{number}.png": stream.getvalue(), f"{number}.xml": layout(f"{number}.png", *texts)}


def folder(office: Office) -> None:
    grow(office, small_page)


def scans(office: Office) -> None:
    """Far quicker, since bare scans are not indexed. Bytes after its end make each another."""
    blank = small_page(0)["0.png"]
    grow(office, lambda number: {f"{number}.png": blank + b"%d" % number})


def grow(office: Office, filling: Callable[[int], dict[str, bytes]]) -> None:
    office.http.patch("collection", json={"is_paused": True})
    worker, count = office.workspace.worker, 0

    def work() -> None:
        while worker.step(is_quiet=True):
            pass

    def add(files: dict[str, bytes]) -> None:
        [id_] = office.drop(files)["pages"]
        work()
        for path in "collection", "pages", f"pages/{id_}":
            office.get(path)

    for size in _SIZES:
        for number in range(count, size):
            for name, content in filling(number).items():
                office.put(name, content)
        spent = seconds(office.workspace.catalogue.look) + seconds(work)
        print(f"{size:,} pages: {1000 * spent / (size - count):.1f} ms to list and index each")
        count = size + _REPEATS
        show("  to add one more", [seconds(add, small_page(n)) for n in range(size, count)])


def with_page(office: Office, path: Path) -> dict:
    """As the model reads it, with all its words."""
    [page] = read_collection(path).pages
    for file in path, page.image:
        shutil.copy(file, office.folder)
    office.workspace.worker.__class__ = Worker
    office.workspace.catalogue.look()
    [id_] = office.ids().values()
    office.http.put(
        "imports", json=office.get("collection")["imports"][0] | {"is_by_people": False}
    )
    office.workspace.worker.step()
    office.apply(office.page(id_), "read_again").raise_for_status()
    return office.page(id_)


def register(office: Office, path: Path) -> None:
    page, times = with_page(office, path), []
    for number in range(_REPEATS):
        place, start = number % len(page["lines"]), time.process_time()
        answer = office.type(page, place, f"{page['lines'][place]['text']} .").raise_for_status()
        times.append(time.process_time() - start)
        page["lines"][place] = answer.json()
    show(f"a save among {len(page['lines'])} lines", times)


def megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def bodies(office: Office, path: Path) -> None:
    first = with_page(office, path)
    (width, height), most = first["size"], MAX_JSON_VALUES // 3 - 2_000

    def lines(count: int, points: int) -> list[dict]:
        xs = np.linspace(0, width, points).round().tolist()
        return [
            {"baseline": [[x, n * height // count + p % 2] for p, x in enumerate(xs)]}
            for n in range(count)
        ]

    # Each is as large as the limits allow.
    marks = [{"kind": "unclear", "start": n, "stop": n + 1} for n in range(1_999)]
    marked = {"text": "x" * 2_000, "marks": marks}
    edits = {
        "empty points": {"regions": [{"lines": [{"baseline": [[]] * 9_000}] * 16}]},
        "long baselines": {"regions": [{"lines": lines(10, most // 10)}]},
        "many lines": {"regions": [{"lines": lines(5_000, most // 5_000 - 2)}]},
        "many regions": {"regions": [{"lines": [line]} for line in lines(5_000, 2)]},
        "long texts": {
            "regions": [{"lines": [x | {"writing": {"text": "ab " * 20}} for x in lines(5_000, 2)]}]
        },
        "many marks": {"regions": [{"lines": [x | {"writing": marked} for x in lines(5, 2)]}]},
        "a long transcript": {"transcript": "le notaire " * 2_700},
    }
    for name, edit in edits.items():
        body = json.dumps({"version": office.page(first["id"])["version"], **edit})
        Path("/proc/self/clear_refs").write_text("5")
        start, memory, kind = time.process_time(), megabytes("VmRSS"), "application/json"
        answer = office.http.patch(
            f"pages/{first['id']}", content=body, headers={"Content-Type": kind}
        )
        spent, grown = time.process_time() - start, megabytes("VmHWM") - memory
        print(f"{name}: {answer.status_code}, {spent:.2f} s, {grown:.0f} MB", flush=True)
        if answer.is_success and answer.json()["revision"]:
            office.undo(first, answer).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["folder", "scans", "register", "bodies"])
    parser.add_argument("layout", type=Path, nargs="*")
    given = parser.parse_args()
    gc.set_threshold(50_000)  # As the command does.
    with tempfile.TemporaryDirectory() as name:
        globals()[given.what](Office(Path(name)), *given.layout)


if __name__ == "__main__":
    main()
