"""Convex training of the log-linear layer on a fixed feature map, with realignment."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hwr.features.polynomial import expand
from hwr.hmm.alignment import force_align
from hwr.hmm.topology import Topology
from hwr.imaging.augmentation import augment
from hwr.imaging.normalization import COLUMN_MULTIPLE
from hwr.loglinear.fitting import fit
from hwr.loglinear.model import LogLinear
from hwr.model.emissions import HybridEmissions, PolynomialMap, log_prior_from_counts
from hwr.model.model import OpticalModel
from hwr.support.arrays import Array
from hwr.support.progress import Task
from hwr.support.storage import Ragged
from hwr.support.threads import thread_map
from hwr.training.gaussian import train_gaussians
from hwr.training.job import Job

_DENSITIES_FOR_ALIGNMENT = 8
_PRIOR_SCALE = 0.7
_LBFGS_PASSES_PER_EPOCH = 10
_LEAST_FRAMES = 500_000
"""A small corpus is varied several times over in each pass."""


class Round(NamedTuple):
    """Some passes over one alignment."""

    passes: int
    augmentation: float
    degree: int | None = None
    """Of a polynomial map; None keeps the map as it is."""
    anchor: float = 0.0
    """The L2 penalty on the distance from the model before this round."""


def train_polynomial(job: Job, degree: int) -> OpticalModel:
    """Grow the map from degree 1, each classifier starting from the one before."""
    stage = train_gaussians(job, _DENSITIES_FOR_ALIGNMENT)
    passes = job.options.epochs or 4
    rounds = [Round(1, 0.0, 1), *(Round(2, 0.5, lower) for lower in range(2, degree + 1))]
    rounds.append(Round(passes, 0.5, degree))
    states, size = stage.topology.state_count, stage.frames.rows.shape[1]
    uniform = LogLinear(np.zeros((size, states), np.float32), np.zeros(states, np.float32))
    start = HybridEmissions(PolynomialMap(stage.emissions.pca, 1), uniform, uniform.bias)
    labels = [alignment.states for alignment in stage.alignments(job)]
    return train_output_layer(job, stage.topology, start, rounds, labels)


def train_output_layer(
    job: Job,
    topology: Topology,
    emissions: HybridEmissions,
    rounds: Sequence[Round],
    labels: Sequence[Array] | None = None,
) -> OpticalModel:
    """`labels` give each frame's state until a model of the final degree can align by itself."""
    saved, done = job.checkpoints.load_optical("output-layer"), 0
    if saved and isinstance(saved[1], HybridEmissions):
        emissions, done = saved[1], saved[2]
    factor = _LBFGS_PASSES_PER_EPOCH if job.options.solver == "lbfgs" else 1
    work = [factor * step.passes * 10 ** (step.degree or 0) for step in rounds]
    task = Task("Log-linear layer", sum(work), done=sum(work[:done]))
    for number, step in list(enumerate(rounds))[done:]:
        can_align = number > 0 and rounds[number - 1].degree != 1
        current = labels if labels and not can_align else _realign(job, topology, emissions)
        step = step._replace(passes=factor * step.passes)
        advance = partial(task.advance, work[number] / step.passes)
        emissions = _fit(job, emissions, current, step, number, advance)
        job.checkpoints.save_optical("output-layer", topology, emissions, number + 1)
    return OpticalModel(topology, emissions)


def _realign(job: Job, topology: Topology, emissions: HybridEmissions) -> list[Array]:
    """A line that is too dense to align gets no labels, and sits this round out."""
    units = job.samples.units(topology.alphabet)

    def states(index: int) -> Array:
        scores = emissions.scores(job.samples.ink(index), _PRIOR_SCALE)
        alignment = force_align(scores, topology.chain(units[index]))
        return alignment.states if alignment else np.zeros(0, np.int32)

    return list(thread_map(states, range(len(units)), job.jobs))


def _fit(
    job: Job,
    emissions: HybridEmissions,
    labels: Sequence[Array],
    step: Round,
    number: int,
    advance: Callable[[], object],
) -> HybridEmissions:
    features, options = emissions.features, job.options
    to_inputs: Callable[[Array], Array] = features
    expansion = None
    if isinstance(features, PolynomialMap):
        features = replace(features, degree=step.degree or features.degree)
        to_inputs, expansion = features.pca, partial(expand, degree=features.degree)
    counts = np.bincount(np.concatenate(labels), minlength=len(emissions.log_prior))
    lines = [index for index, states in enumerate(labels) if len(states)]
    copies = int(np.clip(_LEAST_FRAMES / emissions.columns_per_frame // counts.sum(), 1, 4))

    def varied(epoch: int, task: tuple[int, int]) -> tuple[Array, Array]:
        copy, line = task
        ink = np.ascontiguousarray(job.samples.ink(line))
        if not step.augmentation:
            return to_inputs(ink), labels[line]
        rng = np.random.default_rng([options.seed, number, epoch, copy, line])
        columns = ink.shape[1] * np.exp(rng.normal(0, 0.11 * step.augmentation))
        ink, origins = augment(
            ink, COLUMN_MULTIPLE * round(columns / COLUMN_MULTIPLE), rng, step.augmentation
        )
        width = emissions.columns_per_frame
        frames = (origins.reshape(-1, width).mean(axis=1) / width).astype(int)
        return to_inputs(ink), labels[line].take(frames, mode="clip")

    def draw(epoch: int) -> tuple[Array, Array]:
        tasks = [(copy, line) for copy in range(copies) for line in lines]
        targets = []

        def inputs_only(pair: tuple[Array, Array]) -> Array:
            targets.append(pair[1])
            return pair[0]

        pairs = thread_map(partial(varied, epoch), tasks, job.jobs)
        inputs = Ragged.collect(map(inputs_only, pairs), job.checkpoints.folder)
        return inputs.rows, np.concatenate(targets)

    def on_pass(*_: object) -> None:
        advance()

    first = draw(0)
    fresh = step.augmentation and options.solver == "minibatch"
    classifier, _ = fit(
        *first,
        len(counts),
        passes=step.passes,
        expand=expansion,
        normalization=options.normalization,
        solver=options.solver,
        l2=step.anchor,
        anchored=True,
        initial=emissions.classifier,
        resample=(lambda epoch: draw(epoch) if epoch else first) if fresh else None,
        seed=options.seed,
        jobs=job.jobs,
        on_pass=on_pass,
    )
    return HybridEmissions(features, classifier, log_prior_from_counts(counts))
