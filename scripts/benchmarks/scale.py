"""How the time and memory of decoding and of training grow with the number of lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice

from hwr.document.page import Line
from scripts.benchmarks.bench import Bench, Row, image, run_hwr

_FLAT = 1.1
_ABOUT_LINEAR = 1.3
_LINES_TO_TUNE_ON = 200


def long_memory(bench: Bench) -> Iterator[Row]:
    """Decoding 1,000 lines and 30,000."""
    sizes = bench.scaled(1000), bench.scaled(30_000)
    lines = list(islice(_endless(bench, bench.lines("test")), sizes[1]))
    few, many = (bench.decode_lines(lines[:size]) for size in sizes)
    figure = (
        f"{few.megabytes:.0f} MB on {sizes[0]:,} lines, {many.megabytes:.0f} MB on {sizes[1]:,}"
    )
    met = many.megabytes <= min(700, _FLAT * few.megabytes)
    yield Row("decoding memory", "≤ 700 MB, and flat", figure, many.megabytes / few.megabytes, met)
    ratio = many.cpu_seconds / few.cpu_seconds
    figure = f"{few.cpu_seconds:.0f} and {many.cpu_seconds:.0f} CPU s"
    linear = ratio <= _ABOUT_LINEAR * sizes[1] / sizes[0]
    yield Row("decoding time on those lines", "about linear", figure, ratio, linear)


def long_training(bench: Bench) -> Iterator[Row]:
    """One epoch of `hwr train` on IAM, and on ten times its lines."""
    lines = bench.lines("train")
    dev = bench.manifest(bench.lines("dev", _LINES_TO_TUNE_ON), "dev")
    options = "--dev", dev, "--epochs", 1, "-o", bench.scratch / "model.hwr"
    sizes = 20, len(lines), 10 * len(lines)  # The first compiles the kernels.
    repeated = list(islice(_endless(bench, lines), sizes[-1]))
    _, one, ten = (run_hwr("train", bench.manifest(repeated[:n]), *options) for n in sizes)

    ratio = ten.cpu_seconds / one.cpu_seconds
    figure = (
        f"{one.cpu_seconds / 60:.1f} CPU min on {sizes[1]:,} lines, "
        f"{ten.cpu_seconds / 60:.1f} on {sizes[2]:,}"
    )
    yield Row("training time", "about linear", figure, ratio, ratio <= _ABOUT_LINEAR * 10)
    figure = (
        f"{one.own_megabytes:,.0f} and {ten.own_megabytes:,.0f} MB; "
        f"{one.megabytes:,.0f} and {ten.megabytes:,.0f} MB with mapped files"
    )
    yield Row("training memory on those lines", "", figure, ten.own_megabytes / one.own_megabytes)


def _endless(bench: Bench, lines: Sequence[Line]) -> Iterator[Line]:
    """The same images over and over, linked so that each has a name and a page of its own."""
    for copy in count():
        for line in lines:
            source = image(line)
            link = bench.scratch / f"copy{copy}" / source.parent.name / source.name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source)
            yield replace(line, image=link)
