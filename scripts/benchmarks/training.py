"""Log-linear training and forced alignment on real frames, beside scikit-learn and hmmlearn."""

import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from hwr.document.marks import MarkRules
from hwr.hmm.baseline import Baseline, align_all, flat_start, improve
from hwr.support.arrays import Array
from hwr.support.storage import Ragged
from hwr.support.threads import single_threaded_libraries
from hwr.training.frames import fit_pca, frames_of, spread_over
from hwr.training.samples import Survey, read_samples
from scripts.benchmarks import loglinear
from scripts.benchmarks.bench import Bench, Row, is_installed

_LINES = 800
_LINES_TO_ALIGN = 40
_FRAMES_OF_IAM = 1_600_000


def training(bench: Bench) -> Iterator[Row]:
    """A training pass, and scikit-learn and hmmlearn on the same frames."""
    samples = read_samples(bench.manifest(bench.lines("train", _LINES)), MarkRules(), Survey())
    alphabet = samples.alphabet()
    units = samples.units(alphabet)
    frames = frames_of(samples, fit_pca(samples), None, None)
    start = flat_start(alphabet, frames, units)
    *_, baseline = improve(start, frames, units, densities_per_state=1, seed=0, jobs=None)
    labels = np.concatenate([line.states for line in align_all(baseline, frames, units, None)])

    found = loglinear.training_pass(frames.rows, labels, bench.scaled(_FRAMES_OF_IAM))
    figure = (
        f"{found['pass_gflops']:.0f} of {found['machine_gflops']:.0f} GFLOP/s "
        f"({found['frames']:,} frames, {baseline.topology.state_count} states)"
    )
    share = found["share_of_machine"]
    yield Row("a degree-2 training pass", "≥ 0.7 of the matrix rate", figure, share, share >= 0.7)
    yield _time_to_loss(frames.rows, labels, bench.scaled(100_000))
    yield _alignment(baseline, frames, units, bench.scaled(_LINES_TO_ALIGN))


def _time_to_loss(frames: Array, labels: Array, count: int) -> Row:
    what, target = "time to a training loss, against scikit-learn", "≥ 10 times"
    if not is_installed("sklearn"):
        return Row(what, target, "skipped: scikit-learn is not installed")
    found = loglinear.time_to_loss(frames, labels, count)
    figure = (
        f"{found['seconds']:.2f} s to {found['loss']:.2f}; scikit-learn {version('scikit-learn')}: "
        f"{found['sklearn_seconds']:.1f} s to {found['sklearn_loss']:.2f} "
        f"({found['frames']:,} frames)"
    )
    ratio = found["speedup"]
    return Row(what, target, figure, None if np.isnan(ratio) else ratio, bool(ratio >= 10))


def _alignment(baseline: Baseline, frames: Ragged, units: Sequence[Array], count: int) -> Row:
    what, target = "forced alignment, against hmmlearn", "≥ 20 times"
    if not is_installed("hmmlearn"):
        return Row(what, target, "skipped: hmmlearn is not installed")
    chosen = [i for i in spread_over(len(frames), count) if baseline.align(frames[i], units[i])]
    models = [line_model(baseline, units[index]) for index in chosen]
    with single_threaded_libraries():
        start = time.thread_time()
        ours = [baseline.align(frames[index], units[index]) for index in chosen]
        middle = time.thread_time()
        paths = [m.predict(frames[index]) for m, index in zip(models, chosen, strict=True)]
        own, peer = middle - start, time.thread_time() - middle
    theirs = [
        baseline.topology.chain(units[index]).states[path]
        for index, path in zip(chosen, paths, strict=True)
    ]
    same = np.concatenate([line.states for line in ours if line]) == np.concatenate(theirs)
    figure = (
        f"{len(chosen) / own:,.0f} lines/s; hmmlearn {version('hmmlearn')}: "
        f"{len(chosen) / peer:.1f} ({len(chosen)} lines, one core, "
        f"{same.mean():.1%} of frames alike)"
    )
    return Row(what, target, figure, peer / own, peer >= 20 * own)


def line_model(baseline: Baseline, units: Array) -> Any:
    """A line's chain of single Gaussians in hmmlearn.

    Its rows must sum to one, which our weights for staying, stepping and skipping do not. Each is
    divided by three, and the rest leads to one more state, which is too far away to fit any frame.
    """
    from hmmlearn.hmm import GaussianHMM

    chain, mixtures = baseline.topology.chain(units), baseline.mixtures
    size = len(chain.states)
    moves = np.zeros((size + 1, size + 1))
    skips = np.diag(np.exp(chain.skip[2:]), 2)
    moves[:size, :size] = (np.eye(size) + np.eye(size, k=1) + skips) / 3
    moves[:, size] = 1 - moves.sum(axis=1)
    means = mixtures.means[mixtures.first_density[chain.states]]
    model = GaussianHMM(size + 1, "diag")
    model.startprob_, model.transmat_ = moves[0], moves
    model.means_ = np.vstack([means, 1e4 * np.sqrt(mixtures.variance)])
    model.covars_ = np.tile(mixtures.variance, (size + 1, 1))
    return model
