"""Adam on shuffled batches, with a rate that rises briefly and then falls to zero."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hwr.arrays import Array
from hwr.jit import kernel
from hwr.loglinear.loss import Objective, Shards
from hwr.loglinear.workers import split

Resample = Callable[[int], tuple[Array, Array]]

_MEAN_DECAY = 0.9
_SQUARE_DECAY = 0.99
_WARM_UP_STEPS = 5


def default_batch_size(count: int, features: int, passes: int) -> int:
    """Batches large enough to pay for whitening each step, if that leaves enough steps."""
    size = 8192 if features > 2048 else 4096
    while size > 32 and count * passes < 200 * size:
        size //= 2
    return size


def default_rate(features: int) -> float:
    """A step moves every weight by about the rate, and so each score by rate · √features."""
    return 0.7 / (features + 1) ** 0.5


def minimize(
    objective: Objective,
    start: Array,
    resample: Resample,
    *,
    passes: int,
    batch_size: int,
    rate: float,
    rng: np.random.Generator,
) -> Iterator[tuple[float, Array]]:
    """Yield, after each pass, the mean loss of its batches and the parameters reached."""
    parameters = start.copy()
    mean, square = np.zeros_like(start), np.zeros_like(start)
    raw = objective.to_raw(parameters)

    def update(shards: Shards, step_size: float, classes: slice) -> Array:
        gradient = objective.gradient(parameters, shards, classes)
        _adam_step(parameters[classes], mean[classes], square[classes], gradient, step_size)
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
            step = partial(update, shards, rate * schedule * unbiasing)
            raw = np.concatenate(objective.over_classes(step))
        del inputs, labels  # make room for the next pass's
        yield total / len(order), parameters.copy()


@kernel
def _adam_step(parameters: Array, mean: Array, square: Array, gradient: Array, size: float) -> None:
    number = parameters.dtype.type
    mean_gain, square_gain = number(1 - _MEAN_DECAY), number(1 - _SQUARE_DECAY)
    step, tiny = number(size), number(1e-16)
    for c in range(parameters.shape[0]):
        for j in range(parameters.shape[1]):
            slope = gradient[c, j]
            mean[c, j] += mean_gain * (slope - mean[c, j])
            square[c, j] += square_gain * (slope * slope + tiny - square[c, j])
            parameters[c, j] -= step * mean[c, j] / np.sqrt(square[c, j])
