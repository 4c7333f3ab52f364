"""Other recognisers, each as two single-threaded processes that share a sample of lines."""

import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from PIL import Image

from hwr.document.page import Line
from hwr.support.errors import InputError
from scripts.benchmarks.bench import Run, image, run

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}


def kraken(environment: Path, lines: Sequence[Line]) -> tuple[str, float]:
    """Return the name with its version, and lines a second once both processes have started."""
    script = Path(__file__).with_name("kraken_worker.py")
    command: list[str | Path] = [environment / "bin" / "python", "-I", script]
    halves = _halves(lines)
    with ExitStack() as stack:
        workers = [
            stack.enter_context(
                subprocess.Popen(
                    [*command, *map(image, half)],
                    env=os.environ | ONE_THREAD,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for half in halves
        ]
        versions = [_answer(worker) for worker in workers]
        for worker in workers:
            print(file=worker.stdin, flush=True)
        seconds = [float(_answer(worker)) for worker in workers]
    return f"kraken {versions[0]}", _rate(halves, seconds)


def _answer(worker: subprocess.Popen[str]) -> str:
    assert worker.stdout
    if not (answer := worker.stdout.readline().strip()):
        raise InputError("kraken failed; its own message is above")
    return answer


def tesseract(lines: Sequence[Line], scratch: Path) -> tuple[str, float, list[str]]:
    """Return the name with its version, lines a second without start-up, and the texts."""

    def read(name: str, images: Sequence[Path]) -> Run:
        listing = scratch / f"tesseract-{name}.txt"
        listing.write_text("".join(f"{path}\n" for path in images), "utf-8")
        return run("tesseract", listing, "-", "--psm", 7, "-l", "eng", environment=ONE_THREAD)

    blank = scratch / "blank.png"
    Image.new("L", (32, 32), 255).save(blank)
    start = min(read("blank", [blank]).seconds for _ in range(2))
    halves = _halves(lines)
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(read, "ab", ([image(line) for line in half] for half in halves)))
    texts = [""] * len(lines)
    for first, (half, result) in enumerate(zip(halves, runs, strict=True)):
        texts[first::2] = [page.strip() for page in result.output.split("\f")[: len(half)]]
    version = run("tesseract", "--version").output.split()[1]
    return f"Tesseract {version}", _rate(halves, [r.seconds - start for r in runs]), texts


def _halves(lines: Sequence[Line]) -> list[Sequence[Line]]:
    return [lines[::2], lines[1::2]]


def _rate(halves: Sequence[Sequence[Line]], seconds: Sequence[float]) -> float:
    """Each process is credited with its own rate, so that neither waits for the other."""
    return sum(len(half) / time for half, time in zip(halves, seconds, strict=True))
