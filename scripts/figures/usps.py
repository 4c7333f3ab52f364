"""Reproduce Table 1 of Wiesler and Ney (2011): passes that L-BFGS needs on the USPS digits."""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from hwr.loglinear.fitting import fit
from hwr.loglinear.matrices import read_matrix
from hwr.loglinear.model import LogLinear
from hwr.loglinear.normalization import Normalization
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import atomic_write


class Outcome(NamedTuple):
    train_error: float  # per cent
    separation: int | None  # passes until no training digit is wrong
    termination: int


# The normalisation, the penalty αN, and what the paper reports.
ROWS: list[tuple[Normalization, float, Outcome]] = [
    ("whiten", 0, Outcome(0, 21, 66)),
    ("standardize", 0, Outcome(0, 61, 116)),
    ("none", 0, Outcome(0, 356, 513)),
    ("none", 0.01, Outcome(0.03, None, 731)),
    ("none", 0.1, Outcome(0.43, None, 358)),
    ("none", 1, Outcome(2.08, None, 174)),
    ("none", 10, Outcome(4.29, None, 100)),
]


def train(
    pixels: Array, digits: Array, normalization: Normalization, penalty: float
) -> tuple[Outcome, list[float]]:
    errors = []

    def count_errors(index: int, loss: float, model: LogLinear) -> None:
        errors.append(100 * np.mean(model.log_posteriors(pixels).argmax(axis=1) != digits))

    _, losses = fit(
        pixels,
        digits,
        10,
        solver="lbfgs",
        normalization=normalization,
        l2=penalty / len(digits),
        passes=5000,
        on_pass=count_errors,
    )
    separation = errors.index(0) + 1 if 0 in errors else None
    return Outcome(errors[-1], separation, len(losses)), losses


def plot(curves: dict[str, list[float]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for label, losses in curves.items():
        style = "--" if "αN" in label else "-"
        axes.loglog(range(1, len(losses) + 1), losses, style, label=label)
    axes.set(xlabel="passes", ylabel="training objective", title="L-BFGS on USPS")
    axes.legend(frameon=False, fontsize="small")
    with atomic_write(path) as stream:
        figure.savefig(stream, format="png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("usps", type=Path, help="an .npz file with train_x and train_y")
    parser.add_argument("--plot", type=Path, help="draw loss against passes to this PNG file")
    options = parser.parse_args()
    pixels = read_matrix(options.usps, "train_x").astype(np.float64)
    with np.load(options.usps) as arrays:
        digits = arrays["train_y"]

    print("| normalisation | αN | train error, % | paper | separation | paper | stop | paper |")
    print("|---|" + "--:|" * 7)
    curves = {}
    for normalization, penalty, paper in ROWS:
        ours, losses = train(pixels, digits, normalization, penalty)
        curves[f"{normalization}, αN = {penalty:g}" if penalty else normalization] = losses
        print(
            f"| {normalization} | {penalty:g} | {ours.train_error:.2f} | {paper.train_error:.2f} "
            f"| {ours.separation or '–'} | {paper.separation or '–'} "
            f"| {ours.termination} | {paper.termination} |",
            flush=True,
        )
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"usps.py: {error}")
