"""`hwr decode` as users run it: speed, accuracy, start-up and memory of the whole process."""

import shutil
from collections.abc import Iterator, Sequence
from statistics import median

from hwr.document.page import Line
from hwr.scoring.errors import error_rates
from scripts.benchmarks import engines
from scripts.benchmarks.bench import Bench, Point, Row, Run, image, run_hwr

_KRAKEN_LINES = 40
_TESSERACT_LINES = 120
_BEAM_FACTORS = (0.5, 0.75, 2)


def throughput(bench: Bench) -> Iterator[Row]:
    """IAM test, beside kraken."""
    lines = bench.lines("test")
    run = bench.decode_lines(lines)
    rate = len(lines) / run.seconds
    figure = f"{rate:.1f} lines/s ({len(lines):,} lines in {run.seconds:.1f} s)"
    yield Row("IAM test, image files to text", "≥ 60 lines/s", figure, met=rate >= 60)
    yield Row("its peak memory", "≤ 700 MB", f"{run.megabytes:.0f} MB", met=run.megabytes <= 700)

    what, target = "against kraken", "≥ 40 times"
    if bench.kraken is None:
        yield Row(what, target, "skipped: kraken was not found (see --kraken)")
        return
    sample = bench.lines("test", _KRAKEN_LINES)
    name, peer = engines.kraken(bench.kraken, sample)
    bench.whole_process.append(Point(name, "untrained", peer, None))
    figure = f"{name}: {peer:.2f} lines/s ({len(sample)} test lines)"
    yield Row(what, target, figure, rate / peer, rate >= 40 * peer)


def accuracy(bench: Bench) -> Iterator[Row]:
    """IAM dev at several beams and on one core, beside Tesseract."""
    lines, beam = bench.lines("dev"), bench.model.first_language.settings.beam
    runs = {1.0: bench.decode_lines(lines)}
    runs |= {factor: bench.decode_lines(lines, "--beam", factor * beam) for factor in _BEAM_FACTORS}
    wers = {factor: _wer(lines, run.texts) for factor, run in runs.items()}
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
    """Runs on one and on two threads take turns, since a shared machine's speed drifts."""
    pairs = [(bench.decode_lines(lines, jobs=1), two)]
    pairs += [(bench.decode_lines(lines, jobs=1), bench.decode_lines(lines)) for _ in range(2)]
    slow, fast = (median(run.seconds for run in runs) for runs in zip(*pairs, strict=True))
    start = bench.one_line.seconds
    figure = f"{fast:.1f} s against {slow:.1f} s on dev, less {start:.1f} s to start"
    row = Row("two cores against one", "≥ 1.85 times", figure)
    # Where starting takes most of the time, what is left is noise.
    if min(slow, fast) > 2 * start:
        ratio = (slow - start) / (fast - start)
        row = row._replace(ratio=ratio, met=ratio >= 1.85)
    yield row
    differing = sum(a != b for a, b in zip(pairs[0][0].texts, two.texts, strict=True))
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
    yield Row("`hwr decode one-line.png`", "≤ 1 s", f"{seconds:.2f} s", met=seconds <= 1)
    empty = {"NUMBA_CACHE_DIR": str(bench.scratch / "empty-cache")}
    first = bench.decode(image(bench.lines("dev")[0]), environment=empty)
    says = "compil" in first.messages.lower()
    figure = f"{first.seconds:.1f} s, and {'says so' if says else 'does not say so'}"
    target = "≤ 6 s, saying that it is compiling"
    yield Row("the first run ever", target, figure, met=says and first.seconds <= 6)


def _wer(lines: Sequence[Line], texts: Sequence[str]) -> float:
    references = (line.text or "" for line in lines)
    return error_rates(zip(references, texts, strict=True), "punctuation")[0]
