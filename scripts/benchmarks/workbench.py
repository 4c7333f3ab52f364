"""Time the workbench's server through its API, and `hwr export`, on Linux.

    python -m scripts.benchmarks.workbench PAGES

PAGES is a folder of at least twenty scans with transcribed PAGE or ALTO files.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hwr.collection.inputs import read_collection
from hwr.document.page import Page
from scripts.benchmarks.bench import run
from tests.server.conftest import Client, until

_DROPPED, _LARGE_FOLDER, _EXPORTED = 10, 10_000, (100, 1_000)


@contextmanager
def served(folder: Path) -> Iterator[Client]:
    command = [sys.executable, "-m", "hwr", "serve", folder, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(filter(None, (re.search(r"http://\S+", row) for row in server.stdout)))
            yield Client(url[0])
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            print(f"  the server's peak memory: {int(peak[1]) / 1000:.0f} MB")
        finally:
            server.terminate()


def seconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def show(what: str, times: list[float]) -> None:
    median, high = 1000 * np.quantile(times, [0.5, 0.95])
    print(f"  {what}: median {median:.0f} ms, 95th percentile {high:.0f} ms of {len(times)}")


def drop(client: Client, scan: Path) -> None:
    [id_] = client.add(scan.name, scan.read_bytes()).json()["pages"]
    until(lambda: client.get(f"pages/{id_}").json()["lines"])


def open_page(client: Client, id_: str) -> None:
    for part in "", "/image":
        client.get(f"pages/{id_}{part}").raise_for_status()


def open_and_edit(client: Client) -> None:
    opened, saved = [], []
    for id_ in (page["id"] for page in client.get("pages?limit=20").json()["pages"]):
        opened.append(seconds(open_page, client, id_))
        page = client.get(f"pages/{id_}").json()
        page["lines"] = [line for region in page["regions"] for line in region["lines"]]
        for number, line in enumerate(page["lines"][:5]):
            answer = client.type(page, number, f"{line['text']} .").raise_for_status()
            saved.append(answer.elapsed.total_seconds())
            time.sleep(0.2)
    show("a page opens, with its scan", opened)
    show("an edit is saved", saved)


def working(pages: list[Page], folder: Path) -> None:
    for page in pages[_DROPPED : 2 * _DROPPED]:
        for path in page.layout, page.image:
            shutil.copy(path, folder)
    with served(folder) as client:
        client.settle()
        time.sleep(10)  # As long as it takes to find a file to drop.
        print("at rest")
        show(
            "a dropped scan has its text",
            [seconds(drop, client, p.image) for p in pages[:_DROPPED]],
        )
        open_and_edit(client)
        client.post("teaching").raise_for_status()
        until(lambda: client.collection()["teaching"]["share"] > 0.15)
        print("while teaching")
        open_and_edit(client)
        assert client.collection()["teaching"]["state"] == "running"
        client.delete("teaching")


def multiplied(source: Path, folder: Path, count: int) -> Path:
    """Links to the pages that the server has read, in folders of ten."""
    pages = [page for page in read_collection(source).pages if page.lines[-1].author][:10]
    for number in range(count):
        (box := folder / f"box{number // len(pages)}").mkdir(parents=True, exist_ok=True)
        for path in pages[number % len(pages)].layout, pages[number % len(pages)].image:
            os.link(path, box / path.name)
    return folder


def first_screen(folder: Path) -> None:
    print(f"{_LARGE_FOLDER:,} pages")
    start = time.perf_counter()
    with served(folder) as client:
        until(lambda: len(client.get("pages").json()["pages"]) >= 24)
        print(f"  from the command to the first screen's list: {time.perf_counter() - start:.1f} s")
        until(lambda: client.collection()["is_listed"], 900)
        print(f"  to the whole list: {time.perf_counter() - start:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", type=Path)
    pages = read_collection(parser.parse_args().pages).pages
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        (root / "box").mkdir()
        working(pages, root / "box")
        first_screen(multiplied(root / "box", root / "large", _LARGE_FOLDER))
        for count in _EXPORTED:
            folder = multiplied(root / "box", root / str(count), count)
            for suffix in ("txt", "csv", "docx", "tei.xml", "jsonl")[: 5 if count > 100 else 1]:
                cost = run(
                    sys.executable, "-m", "hwr", "export", folder, "-o", root / f"{count}.{suffix}"
                )
                print(f"{count:,} pages as {suffix}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
