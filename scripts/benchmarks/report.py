"""The Markdown tables and the plot."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from hwr.support.files import atomic_write
from hwr.support.threads import available_cores
from scripts.benchmarks.bench import Point, Row

HEADER = "| what | target | figure | ratio | met |\n|---|---|---|---|---|"


def machine() -> str:
    info = Path("/proc/cpuinfo")
    rows = info.read_text().splitlines() if info.exists() else []
    names = [row.partition(":")[2].strip() for row in rows if row.startswith("model name")]
    processor = names[0] if names else platform.processor()
    return f"{available_cores()} cores of {processor}, Python {platform.python_version()}"


def table_row(row: Row) -> str:
    ratio = "" if row.ratio is None else f"{row.ratio:.{2 if row.ratio < 10 else 1}f}"
    met = "" if row.met is None else "yes" if row.met else "**no**"
    return _cells([row.what, row.target, row.figure, ratio, met])


def points_table(panels: Mapping[str, Sequence[Point]]) -> str:
    rows = ["| timed | system | setting | lines/s | WER |", "|---|---|---|---|---|"]
    for title, points in panels.items():
        for system, setting, rate, wer in points:
            figures = f"{rate:.1f}", "" if wer is None else f"{wer:.2f}"
            rows.append(_cells([title, system, setting, *figures]))
    return "\n".join(rows)


def _cells(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def plot(panels: Mapping[str, Sequence[Point]], path: Path) -> None:
    figure = Figure(figsize=(5.2 * len(panels), 4), layout="constrained")
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, points) in zip(row, panels.items(), strict=True):
        for system in sorted({point.system for point in points}, key=lambda s: (s != "hwr", s)):
            _draw(axes, system, [point for point in points if point.system == system])
        axes.set(xscale="log", xlabel="lines a second", ylabel="dev WER (%)", title=title)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.margins(0.15)
        axes.legend(fontsize="small")
    with atomic_write(path) as stream:
        figure.savefig(stream, format="png")


def _draw(axes: Axes, system: str, points: Sequence[Point]) -> None:
    scored = [(rate, wer, setting) for _, setting, rate, wer in points if wer is not None]
    if not scored:
        label = f"{system} (speed only)"
        axes.axvline(points[0].lines_per_second, color="grey", linestyle="--", label=label)
        return
    rates, wers, _ = zip(*scored, strict=True)
    axes.plot(rates, wers, "o-", label=system)
    # The table names every point; here only the ends have room.
    for rate, wer, setting in {scored[0], scored[-1]}:
        axes.annotate(
            setting,
            (rate, wer),
            (0, 7),
            textcoords="offset points",
            fontsize="x-small",
            ha="center",
        )
