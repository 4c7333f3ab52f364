"""What the sections share: their inputs, the rows that they fill, and timed commands."""

import importlib.util
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hwr.collection.inputs import read_collection
from hwr.document.page import Line
from hwr.model.file import load_model
from hwr.model.model import Model
from hwr.support.errors import InputError
from hwr.training.frames import spread_over

_STOPWATCH = Path(__file__).with_name("stopwatch.py")


class Row(NamedTuple):
    what: str
    target: str
    figure: str
    ratio: float | None = None
    met: bool | None = None
    """None if there is no target, or nothing to judge it by."""


class Point(NamedTuple):
    """One setting of one system, for the plot."""

    system: str
    setting: str
    lines_per_second: float
    wer: float | None


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    own_megabytes: float
    """Without mapped files."""
    output: str
    messages: str

    @property
    def texts(self) -> list[str]:
        return [row.partition("\t")[2] for row in self.output.splitlines()]


@dataclass
class Bench:
    iam: Path
    scratch: Path
    model_name: str | None = None
    texts: Sequence[Path] = ()
    kraken: Path | None = None
    best_wer: float | None = None
    scale: float = 1.0
    whole_process: list[Point] = field(default_factory=list)
    search_alone: list[Point] = field(default_factory=list)

    @cached_property
    def model(self) -> Model:
        return load_model(self.model_name)

    def scaled(self, count: int) -> int:
        return max(round(self.scale * count), 4)

    def lines(self, fold: str, most: int | None = None) -> list[Line]:
        """All lines of a fold, or `most` of them, evenly spaced."""
        path = self.iam / f"{fold}.tsv"
        collection = read_collection(path)
        if collection.problems:
            raise InputError(collection.problems[0])
        lines = [line for page in collection.pages for line in page.lines]
        return [lines[i] for i in spread_over(len(lines), self.scaled(most or len(lines)))]

    def manifest(self, lines: Sequence[Line], name: str = "lines") -> Path:
        """Write the lines to a manifest. IAM keeps the lines of a page in one folder."""
        path = self.scratch / f"{name}.tsv"
        rows = (f"{image(line)}\t{line.text}\t{image(line).parent}\n" for line in lines)
        path.write_text("".join(rows), "utf-8")
        return path

    def decode(self, *arguments: object, environment: Mapping[str, str] | None = None) -> Run:
        model = ["--model", self.model_name] if self.model_name else []
        return run_hwr("decode", *arguments, *model, environment=environment)

    def decode_lines(self, lines: Sequence[Line], *options: object, jobs: int = 2) -> Run:
        self.one_line  # noqa: B018 (fills the compile cache)
        done = self.decode(self.manifest(lines), "--jobs", jobs, *options)
        if len(done.texts) != len(lines):
            raise InputError(f"hwr decode gave {len(done.texts)} rows for {len(lines)} lines")
        return done

    @cached_property
    def one_line(self) -> Run:
        """The median of three runs on one line, after another that fills the caches."""
        runs = [self.decode(image(self.lines("dev")[0])) for _ in range(4)]
        return sorted(runs[1:])[1]


def image(line: Line) -> Path:
    assert line.image
    return Path(os.path.abspath(line.image))  # noqa: PTH100 (links must stay links)


def run(*command: object, environment: Mapping[str, str] | None = None) -> Run:
    """Run a command for its wall-clock time and its peak resident memory."""
    words = [str(word) for word in command]
    done = subprocess.run(
        [sys.executable, "-I", "-S", _STOPWATCH, *words],
        # An installed package has its bytecode, so a clone must be allowed to keep its own.
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(environment or {})},
        capture_output=True,
        encoding="utf-8",
    )
    messages, _, figures = done.stderr.rpartition("\n")
    if done.returncode:
        raise InputError(f"`{' '.join(words)}` failed:\n{messages[-2000:]}")
    return Run(*map(float, figures.split()), done.stdout, messages)


def run_hwr(*arguments: object, environment: Mapping[str, str] | None = None) -> Run:
    return run(sys.executable, "-m", "hwr", *arguments, environment=environment)


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None
