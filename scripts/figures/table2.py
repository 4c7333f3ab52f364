"""Reproduce Table 2 of Wiesler and Ney (2011): L-BFGS on IAM under each normalisation and start.

    python -m scripts.figures.table2 work/iam [--full] [--bfloat16] [--plot PNG]

It needs the manifests and gmm.hwr from `python -m scripts.recipes.iam --systems gmm`. Each
finished run is kept in that folder, so the same command goes on where it was stopped.
"""

import argparse
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from hwr.decoder.search import Decoder
from hwr.document.marks import MarkRules
from hwr.features.polynomial import expand
from hwr.hmm.baseline import Baseline, align_all
from hwr.loglinear import lbfgs
from hwr.loglinear.fitting import measure_coordinates, model_of, starting_point
from hwr.loglinear.loss import Objective
from hwr.loglinear.model import LogLinear
from hwr.loglinear.normalization import Normalization
from hwr.loglinear.workers import split, workers
from hwr.model.emissions import HybridEmissions, PolynomialMap, log_prior_from_counts
from hwr.model.file import load_model
from hwr.scoring.errors import error_rates
from hwr.support.arrays import Array
from hwr.support.files import atomic_write
from hwr.support.progress import Task
from hwr.training.checkpoints import Checkpoints
from hwr.training.devset import DevSet
from hwr.training.frames import frames_of
from hwr.training.samples import Samples, Survey, read_samples, some_runs
from hwr.training.tuning import starting_settings


class Run(NamedTuple):
    degree: int
    normalization: Normalization
    start: str
    """zero, random, or lower: from the standardised model of one degree less."""

    def name(self, iterations: int) -> str:
        return "{}-{}-{}-{}".format(*self, iterations)

    def lower(self) -> "Run":
        return Run(self.degree - 1, "standardize", "zero" if self.degree == 2 else "lower")


class Budget(NamedTuple):
    iterations: int
    cubic_iterations: int
    every: int
    """One training frame in so many is used."""
    lines: int
    """Of dev, and of test."""

    def iterations_of(self, run: Run) -> int:
        if run == CUBIC_WHITENED:
            return min(self.cubic_iterations, _CUBIC_WHITENED_ITERATIONS)
        return self.cubic_iterations if run.degree == 3 else self.iterations


class Outcome(NamedTuple):
    classifier: LogLinear
    iterations: int
    losses: list[float]


SMALL, FULL = Budget(20, 4, 4, 150), Budget(200, 200, 1, 3000)
# The paper's WERs on dev and test.
PAPER = {
    Run(1, "none", "zero"): "49.9 / 60.1",
    Run(1, "none", "random"): "68.3 / 75.5",
    Run(1, "standardize", "zero"): "49.7 / 58.9",
    Run(1, "standardize", "random"): "48.9 / 58.5",
    Run(2, "none", "zero"): "32.4 / 40.2",
    Run(2, "none", "random"): "over 100",
    Run(2, "standardize", "zero"): "30.2 / 38.5",
    Run(2, "standardize", "random"): "34.4 / 41.3",
    Run(2, "standardize", "lower"): "26.8 / 33.1",
    Run(2, "whiten", "zero"): "25.1 / 31.6",
    Run(2, "whiten", "random"): "25.9 / 32.3",
    Run(3, "standardize", "lower"): "23.0 / 27.4",
}
# What the paper left for future work, from the same start as its own cubic model.
CUBIC_WHITENED = Run(3, "whiten", "lower")
# The hours go to the paper's own row.
_CUBIC_WHITENED_ITERATIONS = 10
# A run ends before its budget only if it gains less than float32 can show.
_ROUNDING = 1e-7
# The runs differ most at first. The table says where they end.
_PASSES_DRAWN = 50


def iterate(
    evaluate: Callable[[Array], tuple[float, Array]], start: Array
) -> Iterator[tuple[list[float], Array]]:
    """After each iteration of L-BFGS, yield the loss at every pass so far, and the parameters."""
    losses, previous = [], start
    for loss, parameters in lbfgs.minimize(evaluate, start, _ROUNDING):
        losses.append(loss)
        # A pass that the line search rejects is no iteration.
        if parameters is not previous:
            yield losses.copy(), parameters
        previous = parameters


class Experiment:
    def __init__(self, folder: Path, budget: Budget, bfloat16: bool = False) -> None:
        self.folder, self.budget, self.gmm = folder, budget, load_model(folder / "gmm.hwr")
        self.bfloat16 = bfloat16
        name = f"table2-{budget.iterations}-{budget.every}" + "-bfloat16" * bfloat16
        self.saved = Checkpoints(folder / name)
        self.saved.fingerprint = hashlib.sha256((folder / "gmm.hwr").read_bytes()).hexdigest()

    @cached_property
    def data(self) -> tuple[Array, Array]:
        """Frames, and their states by the Gaussian system."""
        if saved := self.saved.load("frames"):
            return saved.arrays["frames"], saved.arrays["states"]
        topology, emissions = self.gmm.optical.topology, self.gmm.optical.emissions
        samples = read_samples(self.folder / "train.tsv", MarkRules(), Survey())
        frames = frames_of(samples, emissions.pca, None, None)
        units = [topology.units(line.graphemes) for line in samples.lines]
        alignments = align_all(Baseline(topology, emissions.mixtures, 0), frames, units, None)
        states = np.concatenate([alignment.states for alignment in alignments])
        step = self.budget.every
        arrays = {"frames": frames.rows[::step].copy(), "states": states[::step].copy()}
        self.saved.save("frames", {}, arrays)
        return arrays["frames"], arrays["states"]

    @cached_property
    def folds(self) -> list[Samples]:
        paths = (self.folder / f"{fold}.tsv" for fold in ("dev", "test"))
        whole = (read_samples(path, MarkRules(), Survey(), keep_all=True) for path in paths)
        return [fold.select(some_runs(fold.lines, self.budget.lines)) for fold in whole]

    def outcome(self, run: Run) -> Outcome:
        def save(outcome: Outcome, iterations: int) -> None:
            header = {"iterations": outcome.iterations, "losses": outcome.losses}
            self.saved.save(run.name(iterations), header, vars(outcome.classifier))

        if saved := self.saved.load(run.name(self.budget.iterations_of(run))):
            header = saved.header
            return Outcome(LogLinear(**saved.arrays), header["iterations"], header["losses"])
        for outcome in islice(self._train(run), self.budget.iterations_of(run)):
            # These runs take hours. One that is stopped still serves a smaller budget.
            if run.degree == 3 and outcome.iterations % 10 == 0:
                save(outcome, outcome.iterations)
        save(outcome, self.budget.iterations_of(run))
        return outcome

    def loss(self, run: Run) -> float:
        """Of the finished model, in float32 however it was trained."""
        name = run.name(self.budget.iterations_of(run)) + "-loss"
        if saved := self.saved.load(name):
            return saved.header["loss"]
        (frames, states), classifier = self.data, self.outcome(run).classifier

        def of_block(rows: slice) -> float:
            log_posteriors = classifier.log_posteriors(expand(frames[rows], run.degree))
            return -float(np.take_along_axis(log_posteriors, states[rows, None], 1).sum())

        with workers(None) as threads:
            loss = sum(threads(of_block, split(len(states), 1024))) / len(states)
        self.saved.save(name, {"loss": loss}, {})
        return loss

    def word_error_rates(self, run: Run) -> list[float]:
        name = f"{run.name(self.budget.iterations_of(run))}-rates-{self.budget.lines}"
        if saved := self.saved.load(name):
            return saved.header["rates"]
        counts = np.bincount(self.data[1], minlength=self.gmm.optical.topology.state_count)
        features = PolynomialMap(self.gmm.optical.emissions.pca, run.degree)
        emissions = HybridEmissions(
            features, self.outcome(run).classifier, log_prior_from_counts(counts)
        )
        decoder, rates = Decoder(self.gmm.optical.topology, self.gmm.first_language.model), []
        settings = replace(starting_settings("poly"), max_active=1000)
        for fold in self.folds:
            texts = DevSet(fold, emissions, None).texts(decoder, settings)
            pairs = zip((line.text for line in fold.lines), texts, strict=True)
            rates.append(error_rates(pairs, "punctuation")[0])
        self.saved.save(name, {"rates": rates}, {})
        return rates

    def _train(self, run: Run) -> Iterator[Outcome]:
        initial = self.outcome(run.lower()).classifier if run.start == "lower" else run.start
        frames, states = self.data
        features, rng = partial(expand, degree=run.degree), np.random.default_rng(0)
        with workers(None) as threads:
            coordinates = measure_coordinates(frames, features, run.normalization, threads, rng)
            start = starting_point(initial, self.gmm.optical.topology.state_count, coordinates, 0)
            objective = Objective(features, coordinates, 0.0, start, threads)
            evaluate = partial(objective.evaluate, inputs=frames, labels=states)
            # At degree 1 the products are too small a part of the work.
            if self.bfloat16 and run.degree > 1:
                from scripts.figures.bfloat16_loss import Bfloat16Loss

                evaluate = Bfloat16Loss(objective, start, frames, states)
            task = Task("Degree {}, {}, {}".format(*run), self.budget.iterations_of(run))
            for number, (losses, parameters) in enumerate(iterate(evaluate, start), 1):
                task.advance()
                yield Outcome(model_of(objective.to_raw(parameters)), number, losses)


def plot(curves: dict[Run, list[float]], path: Path) -> None:
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    colors = {"none": "C2", "standardize": "C1", "whiten": "C0"}
    styles = {"zero": "-", "random": ":", "lower": "--"}
    for degree, axes in enumerate(figure.subplots(1, 3), 1):
        for run, losses in curves.items():
            if run.degree == degree:
                label, color = f"{run.normalization}, {run.start}", colors[run.normalization]
                drawn = losses[:_PASSES_DRAWN]
                axes.plot(range(1, len(drawn) + 1), drawn, styles[run.start], c=color, label=label)
        axes.set(xlabel="passes", ylabel="training loss", title=f"degree {degree}")
        axes.set_yscale("log" if degree < 3 else "linear")
        axes.yaxis.set_major_formatter("{x:g}")
        if degree < 3:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5)))
            axes.yaxis.set_minor_formatter("")
        axes.legend(
            frameon=False, fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2
        )
    with atomic_write(path) as stream:
        figure.savefig(stream, format="png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the output of scripts.recipes.iam")
    parser.add_argument("--full", action="store_true", help="200 iterations, all frames and lines")
    parser.add_argument("--budget", type=int, nargs=4, default=SMALL, metavar=Budget._fields)
    parser.add_argument("--bfloat16", action="store_true", help="faster; needs PyTorch and 20 GB")
    parser.add_argument("--plot", type=Path, help="draw loss against passes to this PNG file")
    options = parser.parse_args()
    budget = FULL if options.full else Budget(*options.budget)
    experiment = Experiment(options.folder, budget, options.bfloat16)

    print(
        "| degree | normalisation | start | iterations | passes | loss | WER, dev / test | paper |"
    )
    print("|--:|---|---|--:|--:|--:|--:|--:|")
    curves = {}
    for run in [*PAPER, CUBIC_WHITENED]:
        _, iterations, losses = experiment.outcome(run)
        curves[run] = losses
        rates = "{:.1f} / {:.1f}".format(*experiment.word_error_rates(run))
        cells = [
            *run,
            iterations,
            len(losses),
            f"{experiment.loss(run):.3f}",
            rates,
            PAPER.get(run, "–"),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
