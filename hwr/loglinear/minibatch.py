"""Adam on shuffled batches, with a rate that rises briefly and then falls to zero."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hwr.loglinear.loss import Objective, Shards
from hwr.loglinear.workers import split
from hwr.support.arrays import Array
from hwr.support.jit import kernel

Resample = Callable[[int], tuple[Array, Array]]

QUANTUM = 0.02
"""Smaller probabilities are only sampled for the gradient, which adds 2% to a batch's own noise."""

_MEAN_DECAY = 0.9
_SQUARE_DECAY = 0.99
_WARM_UP_STEPS = 5


def default_batch_size(count: int, features: int, passes: int) -> int:
    """Aim at 400 steps, or as few as 80 where smaller batches would mostly pay for whitening.

    Mapping the weights and gradient costs a step as much as `features` / 2 examples.
    """
    examples = count * passes
    size = max(examples // 400, min(2 * features, examples // 80), 4)
    size = 2 ** round(np.log2(size))  # its blocks then divide evenly among cores
    return min(size, 8192)


def default_rates(features: int, linear: int) -> Array:
    """Return the peak rate of each feature's weights and, last, the biases'.

    A step moves every weight by about its rate, so more features need a lower one; the law fits
    held-out loss on IAM frames at 30, 495 and 5,455. Untrained, the biases and the first `linear`
    features have much the furthest to go, so they get the rate of a model that has only them.
    """
    sizes = np.full(features + 1, features)
    if linear:
        sizes[:linear] = sizes[-1] = min(linear, features)
    return 1.2 * (sizes + 1) ** -0.8


def minimize(
    objective: Objective,
    start: Array,
    resample: Resample,
    *,
    passes: int,
    batch_size: int,
    rates: Array,
    rng: np.random.Generator,
) -> Iterator[tuple[float, Array]]:
    """Yield, after each pass, the mean loss of its batches and the parameters reached."""
    parameters = start.copy()
    mean, square = np.zeros_like(start), np.zeros_like(start)
    raw = objective.to_raw(parameters)

    def update(shards: Shards, sizes: Array, classes: slice) -> Array:
        gradient = objective.gradient(parameters, shards, classes)
        _adam_step(parameters[classes], mean[classes], square[classes], gradient, sizes)
        return objective.coordinates.to_raw(parameters[classes])

    steps = 0
    for index in range(passes):
        inputs, labels = resample(index)
        order = rng.permutation(len(labels))
        total = 0.0
        for batch in split(len(order), batch_size):
            rows = order[batch]
            loss, shards = objective.shards(raw, inputs.take(rows, axis=0), labels[rows])
            total += len(rows) * (loss + objective.penalty(parameters))
            steps += 1
            progress = (index + batch.start / len(order)) / passes
            schedule = min(1, steps / _WARM_UP_STEPS) * (1 - progress)
            unbiasing = (1 - _SQUARE_DECAY**steps) ** 0.5 / (1 - _MEAN_DECAY**steps)
            step = partial(update, shards, (rates * schedule * unbiasing).astype(start.dtype))
            raw = np.concatenate(objective.over_classes(step))
        del inputs, labels  # make room for the next pass's
        yield total / len(order), parameters.copy()


@kernel
def _adam_step(
    parameters: Array, mean: Array, square: Array, gradient: Array, sizes: Array
) -> None:
    number = parameters.dtype.type
    mean_gain, square_gain = number(1 - _MEAN_DECAY), number(1 - _SQUARE_DECAY)
    tiny = number(1e-16)
    for c in range(parameters.shape[0]):
        for j in range(parameters.shape[1]):
            slope = gradient[c, j]
            mean[c, j] += mean_gain * (slope - mean[c, j])
            square[c, j] += square_gain * (slope * slope + tiny - square[c, j])
            parameters[c, j] -= sizes[j] * mean[c, j] / np.sqrt(square[c, j])
