"""Fit a log-linear model: choose the coordinates and the start, and run a solver."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple, get_args

import numpy as np

from hwr.loglinear import lbfgs, minibatch
from hwr.loglinear.loss import Objective
from hwr.loglinear.model import LogLinear
from hwr.loglinear.normalization import Coordinates, Expand, Normalization, measure_moments
from hwr.loglinear.workers import Map, workers
from hwr.support.arrays import Array
from hwr.support.errors import InputError

Solver = Literal["minibatch", "lbfgs"]
Start = Literal["zero", "random"]


class Fit(NamedTuple):
    """A model, and the loss after each pass (for minibatches, the mean during the pass)."""

    model: LogLinear
    losses: list[float]


def fit(
    inputs: Array,
    labels: Array,
    classes: int,
    *,
    passes: int,
    expand: Expand | None = None,
    normalization: Normalization = "whiten",
    solver: Solver = "minibatch",
    l2: float = 0.0,
    initial: LogLinear | Start = "zero",
    anchored: bool = False,
    resample: minibatch.Resample | None = None,
    batch_size: int | None = None,
    rate_scale: float = 1.0,
    tolerance: float = 1e-5,
    seed: int = 0,
    jobs: int | None = None,
    on_pass: Callable[[int, float, LogLinear], None] | None = None,
) -> Fit:
    """Minimise the mean cross-entropy of labels[N] given inputs[N, d], plus (l2/2) ‖θ‖².

    θ holds the weights and biases on the *normalised* features. The work is in float64 if the
    features are, otherwise in float32. The result depends on `seed`, never on `jobs`.

    passes: how often the data is read. L-BFGS stops earlier once it gains less than `tolerance`.
    expand: maps a block of inputs to features[n, D]; it is called from several threads.
    initial: θ = 0, θ = ±1 at random, or a model of the first features.
    anchored: penalise the distance from the initial model instead of from zero.
    resample: gives the inputs and labels of pass 0, 1, ...; `inputs` then only set the
        normalisation. Like `batch_size` and `rate_scale`, it is for the minibatch solver.
    on_pass: called with each pass's index, its loss, and the model so far.
    """
    _check_options(normalization, solver, initial, passes, l2)
    if resample is not None and solver != "minibatch":
        raise InputError("only the minibatch solver can take fresh data for each pass")
    inputs, labels = _checked(inputs, labels, classes)
    rng = np.random.default_rng(seed)
    with workers(jobs) as run:
        coordinates = measure_coordinates(inputs, expand, normalization, run, rng)
        size = len(coordinates.mean)
        start = starting_point(initial, classes, coordinates, seed)
        center = start if anchored else np.zeros_like(start)
        quantum = minibatch.QUANTUM if solver == "minibatch" else 0.0
        objective = Objective(expand or np.asarray, coordinates, float(l2), center, run, quantum)
        iterates: Iterator[tuple[float, Array]]
        if solver == "lbfgs":
            evaluate = partial(objective.evaluate, inputs=inputs, labels=labels)
            iterates = islice(lbfgs.minimize(evaluate, start, tolerance), passes)
        else:
            untrained = 0 if isinstance(initial, LogLinear) else inputs.shape[1]
            iterates = minibatch.minimize(
                objective,
                start,
                lambda index: _checked(*resample(index), classes) if resample else (inputs, labels),
                passes=passes,
                batch_size=batch_size or minibatch.default_batch_size(len(labels), size, passes),
                rates=rate_scale * minibatch.default_rates(size, untrained),
                rng=rng,
            )
        losses = []
        for index, (loss, parameters) in enumerate(iterates):
            if not np.isfinite(loss):
                raise InputError("the loss is not finite: the features are too large")
            losses.append(loss)
            if on_pass:
                on_pass(index, loss, model_of(objective.to_raw(parameters)))
        return Fit(model_of(objective.to_raw(parameters)), losses)


def _check_options(
    normalization: str, solver: str, initial: LogLinear | str, passes: int, l2: float
) -> None:
    choices = [("normalization", normalization, Normalization), ("solver", solver, Solver)]
    if not isinstance(initial, LogLinear):
        choices.append(("initial", initial, Start))
    for name, value, kind in choices:
        if value not in get_args(kind):
            raise InputError(f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}")
    if passes < 1:
        raise InputError(f"at least one pass is needed, not {passes}")
    if not 0 <= l2 < np.inf:
        raise InputError(f"l2 must be zero or positive, not {l2}")


def _checked(inputs: Array, labels: Array, classes: int) -> tuple[Array, Array]:
    """Return the data as the kernels need it; they do not check their indices."""
    if inputs.ndim != 2 or not inputs.size or labels.shape != inputs.shape[:1]:
        raise InputError(
            f"expected inputs[N, d] and labels[N], not shapes {inputs.shape} and {labels.shape}"
        )
    if labels.dtype.kind not in "iu" or labels.min() < 0 or labels.max() >= classes:
        raise InputError(f"labels must be whole numbers from 0 to {classes - 1}")
    if not np.isfinite([inputs.min(), inputs.max()]).all():
        raise InputError("the inputs contain NaN or infinity")
    dtype = np.float64 if inputs.dtype == np.float64 else np.float32
    return np.ascontiguousarray(inputs, dtype), np.ascontiguousarray(labels, np.int32)


def measure_coordinates(
    inputs: Array,
    expand: Expand | None,
    normalization: Normalization,
    run: Map,
    rng: np.random.Generator,
) -> Coordinates:
    example = expand(inputs[:1]) if expand else inputs
    size = example.shape[1]
    if normalization == "none":
        return Coordinates.identity(size, example.dtype)
    # Coordinates only precondition, so a sample's serve for features too many to store.
    sample_size = max(32_768, 16 * size)
    if expand and len(inputs) > sample_size:
        inputs = inputs[rng.choice(len(inputs), sample_size, replace=False)]
    moments = measure_moments(inputs, expand or np.asarray, run, full=normalization == "whiten")
    if not np.isfinite(moments.variance).all():
        raise InputError("the features are too large: their variance overflows")
    return Coordinates.normalizing(moments, example.dtype)


def starting_point(
    initial: LogLinear | Start, classes: int, coordinates: Coordinates, seed: int
) -> Array:
    size = len(coordinates.mean)
    start = np.zeros((classes, size + 1), coordinates.mean.dtype)
    if isinstance(initial, LogLinear):
        known, known_classes = initial.weights.shape
        if known > size or known_classes != classes:
            raise InputError(
                f"the initial model has {known} features and {known_classes} classes; "
                f"the data has {size} and {classes}"
            )
        start[:, :known] = initial.weights.T
        start[:, -1] = initial.bias
        return coordinates.from_raw(start)
    if initial == "random":
        # A generator of its own draws the same signs under every normalisation.
        start[:] = np.random.default_rng(seed).choice([-1, 1], start.shape)
        start[:, :-1] *= coordinates.varying
    return start


def model_of(raw: Array) -> LogLinear:
    """Unpack raw[C, D + 1], the bias last."""
    return LogLinear(np.ascontiguousarray(raw[:, :-1].T), raw[:, -1].copy())
