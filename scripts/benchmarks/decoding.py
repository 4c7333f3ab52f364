"""`hwr decode` as users run it: speed, accuracy, start-up and memory of the whole process."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice

from hwr.corpus.records import Line
from hwr.errors import InputError
from hwr.scoring.errors import error_rates
from scripts.benchmarks import engines
from scripts.benchmarks.bench import Bench, Point, Row, Run, image, run_hwr

_KRAKEN_LINES = 40
_TESSERACT_LINES = 120
_BEAM_FACTORS = (0.5, 0.75, 2)
_FLAT = 1.1


def throughput(bench: Bench) -> Iterator[Row]:
    """IAM test, beside kraken."""
    lines = bench.lines("test")
    run = _decode(bench, lines)
    rate = len(lines) / run.seconds
    figure = f"{rate:.1f} lines/s ({len(lines):,} lines in {run.seconds:.1f} s)"
    yield Row("IAM test, image files to text", "≥ 60 lines/s", figure, met=rate >= 60)
    yield Row("its peak memory", "≤ 700 MB", f"{run.megabytes:.0f} MB", met=run.megabytes <= 700)

    what, target = "against kraken", "≥ 15 times"
    if bench.kraken is None:
        yield Row(what, target, "skipped: kraken was not found (see --kraken)")
        return
    sample = bench.lines("test", _KRAKEN_LINES)
    name, peer = engines.kraken(bench.kraken, sample)
    bench.whole_process.append(Point(name, "untrained", peer, None))
    figure = f"{name}: {peer:.2f} lines/s ({len(sample)} test lines)"
    yield Row(what, target, figure, rate / peer, rate >= 15 * peer)


def accuracy(bench: Bench) -> Iterator[Row]:
    """IAM dev at several beams and on one core, beside Tesseract."""
    lines, beam = bench.lines("dev"), bench.model.settings.beam
    runs = {1.0: _decode(bench, lines)}
    runs |= {factor: _decode(bench, lines, "--beam", factor * beam) for factor in _BEAM_FACTORS}
    wers = {factor: _wer(lines, _texts(run)) for factor, run in runs.items()}
    for factor, run in sorted(runs.items()):
        setting = f"beam {factor * beam:g}" + " (default)" * (factor == 1)
        bench.whole_process.append(Point("hwr", setting, len(lines) / run.seconds, wers[factor]))

    what, target = f"dev WER ({len(lines):,} lines)", "within 0.3 of the best model so far"
    if bench.best_wer is None:
        yield Row(what, target, f"{wers[1]:.2f}; no other model's was given (see --best-wer)")
    else:
        figure = f"{wers[1]:.2f} against {bench.best_wer:.2f}"
        yield Row(what, target, figure, met=wers[1] <= bench.best_wer + 0.3)
    figure = f"{wers[1]:.2f} at beam {beam:g}, {wers[2]:.2f} at {2 * beam:g}"
    yield Row("against a beam twice as wide", "within 0.2", figure, met=wers[1] <= wers[2] + 0.2)
    yield from _cores(bench, lines, runs[1])
    yield _tesseract(bench, len(lines) / runs[1].seconds)


def _cores(bench: Bench, lines: Sequence[Line], two: Run) -> Iterator[Row]:
    one, start = _decode(bench, lines, jobs=1), bench.one_line.seconds
    figure = f"{two.seconds:.1f} s against {one.seconds:.1f} s on dev, less {start:.1f} s to start"
    row = Row("two cores against one", "≥ 1.8 times", figure)
    # Where starting takes most of the time, what is left is noise.
    if min(one.seconds, two.seconds) > 2 * start:
        ratio = (one.seconds - start) / (two.seconds - start)
        row = row._replace(ratio=ratio, met=ratio >= 1.8)
    yield row
    differing = sum(a != b for a, b in zip(_texts(one), _texts(two), strict=True))
    yield Row("lines that depend on `--jobs`", "none", str(differing), met=not differing)


def _tesseract(bench: Bench, rate: float) -> Row:
    what = "against Tesseract"
    if not shutil.which("tesseract"):
        return Row(what, "", "skipped: Tesseract is not installed")
    sample = bench.lines("dev", _TESSERACT_LINES)
    name, peer, texts = engines.tesseract(sample, bench.scratch)
    wer = _wer(sample, texts)
    bench.whole_process.append(Point(name, "made for print", peer, wer))
    figure = f"{name}: {peer:.1f} lines/s at WER {wer:.1f} ({len(sample)} dev lines)"
    return Row(what, "", figure, rate / peer)


def start_up(bench: Bench) -> Iterator[Row]:
    """`hwr --help`, one line, and the first run ever."""
    seconds = sorted(run_hwr("--help").seconds for _ in range(3))[1]
    yield Row("`hwr --help`", "≤ 0.3 s", f"{seconds:.2f} s", met=seconds <= 0.3)
    seconds = bench.one_line.seconds
    yield Row("`hwr decode one-line.png`", "≤ 1.5 s", f"{seconds:.2f} s", met=seconds <= 1.5)
    empty = {"NUMBA_CACHE_DIR": str(bench.scratch / "empty-cache")}
    first = bench.decode(image(bench.lines("dev")[0]), environment=empty)
    says = "compil" in first.messages.lower()
    figure = f"{first.seconds:.1f} s, and {'says so' if says else 'does not say so'}"
    target = "≤ 30 s, saying that it is compiling"
    yield Row("the first run ever", target, figure, met=says and first.seconds <= 30)


def long_memory(bench: Bench) -> Iterator[Row]:
    """Peak memory on 1,000 lines and on 30,000."""
    few, many = bench.scaled(1000), bench.scaled(30_000)
    lines = list(islice(_endless(bench, bench.lines("test")), many))
    small, large = (_decode(bench, lines[:size]).megabytes for size in (few, many))
    figure = f"{small:.0f} MB on {few:,} lines, {large:.0f} MB on {many:,}"
    met = large <= min(700, _FLAT * small)
    yield Row("decoding memory", "≤ 700 MB, and flat", figure, large / small, met)


def _endless(bench: Bench, lines: Sequence[Line]) -> Iterator[Line]:
    """The same images over and over, linked so that each has a name and a page of its own."""
    for copy in count():
        for line in lines:
            source = image(line)
            link = bench.scratch / f"copy{copy}" / source.parent.name / source.name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(source)
            yield replace(line, image=link)


def _decode(bench: Bench, lines: Sequence[Line], *options: object, jobs: int = 2) -> Run:
    bench.one_line  # noqa: B018 (fills the compile cache)
    run = bench.decode(bench.manifest(lines), "--jobs", jobs, *options)
    if len(_texts(run)) != len(lines):
        raise InputError(f"hwr decode gave {len(_texts(run))} rows for {len(lines)} lines")
    return run


def _texts(run: Run) -> list[str]:
    return [row.partition("\t")[2] for row in run.output.splitlines()]


def _wer(lines: Sequence[Line], texts: Sequence[str]) -> float:
    references = (line.text or "" for line in lines)
    return error_rates(zip(references, texts, strict=True), "punctuation")[0]
