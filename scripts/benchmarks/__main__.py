"""Measure hwr against its speed targets, beside each peer that is installed."""

import argparse
import logging
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from hwr.support.errors import InputError
from scripts.benchmarks import decoding, report, scale, search, training, trigram
from scripts.benchmarks.bench import Bench, Row, is_installed

log = logging.getLogger("benchmarks")

SECTIONS = {
    "throughput": decoding.throughput,
    "accuracy": decoding.accuracy,
    "search": search.search,
    "start-up": decoding.start_up,
    "training": training.training,
    "trigram": trigram.trigram,
    "long-memory": scale.long_memory,
    "long-training": scale.long_training,
    "long-trigram": trigram.long_trigram,
}
_PLOT = Path(__file__).parents[2] / "docs" / "images" / "speed.png"


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m scripts.benchmarks",
        description=__doc__,
        epilog="sections:\n" + "\n".join(f"  {n:15}{f.__doc__}" for n, f in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("iam", type=Path, metavar="IAM", help="the folder that `hwr prepare iam` wrote")
    add("sections", nargs="*", metavar="SECTION", help="default: all but the long ones")
    add("--text", type=Path, action="append", default=[], help="for the trigram (may be repeated)")
    add("--kraken", type=Path, metavar="VENV", help="kraken's environment (default: this one)")
    add("--model", metavar="M", help="a model's name or file (default: general)")
    add("--best-wer", type=float, metavar="WER", help="dev WER of the best bundled model so far")
    add("--plot", type=Path, default=_PLOT, metavar="PNG", help="default: docs/images/speed.png")
    add("--scale", type=float, default=1.0, help="shrink every sample by this factor, for a trial")
    options = parser.parse_intermixed_args(arguments)
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"no section is called {unknown[0]}; there are {', '.join(SECTIONS)}")
    if not 0 < options.scale <= 1:
        parser.error("--scale must be above 0 and at most 1")
    needed = [options.iam, *options.text, options.plot.parent]
    for path in needed + ([options.kraken / "bin" / "python"] if options.kraken else []):
        if not path.exists():
            parser.error(f"{path}: does not exist")
    return options


def _run(name: str, bench: Bench) -> bool:
    """Print a section's rows as they come, so that a later failure loses none."""
    start = time.perf_counter()
    try:
        for row in SECTIONS[name](bench):
            print(report.table_row(row), flush=True)
    except InputError as error:
        log.error("%s: %s", name, error)
        print(report.table_row(Row(name, "", "failed")), flush=True)
        return False
    log.info("%s took %.0f s", name, time.perf_counter() - start)
    return True


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 1 if a section failed. A missed target is a result, not a failure."""
    options = _parse(arguments)
    logging.basicConfig(format="%(message)s")
    # On a terminal, progress would land in the middle of the table.
    log.setLevel(logging.WARNING if sys.stdout.isatty() else logging.INFO)
    names = options.sections or [name for name in SECTIONS if not name.startswith("long-")]
    kraken = options.kraken or (Path(sys.prefix) if is_installed("kraken") else None)
    trial = f" A trial, with samples scaled by {options.scale:g}." * (options.scale < 1)
    print(f"Measured on {report.machine()}.{trial}\n\n{report.HEADER}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            iam=options.iam,
            scratch=Path(scratch),
            model_name=options.model,
            texts=options.text,
            kraken=kraken,
            best_wer=options.best_wer,
            scale=options.scale,
        )
        succeeded = [_run(name, bench) for name in dict.fromkeys(names)]
    panels = {
        "images to text, two cores": bench.whole_process,
        "search alone, one core": bench.search_alone,
    }
    if panels := {title: points for title, points in panels.items() if points}:
        print(f"\n{report.points_table(panels)}")
        # Neither a trial nor a part may replace the manual's picture.
        is_whole = options.scale == 1 and {"throughput", "accuracy", "search"} <= {*names}
        if is_whole or options.plot != _PLOT:
            report.plot(panels, options.plot)
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())
