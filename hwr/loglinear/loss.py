"""The training criterion, equation 3 of Wiesler and Ney (2011), and its gradient."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hwr.loglinear.normalization import Coordinates, Expand
from hwr.loglinear.workers import Map, split
from hwr.support.arrays import Array
from hwr.support.jit import kernel

# A block's features and scores stay in cache between its two matrix products.
_BLOCK_ROWS = 1024
_SHARD_ROWS = 512
_MAX_SHARDS = 8
# Smaller probabilities change nothing, and their products would be slow subnormal numbers.
_LOG_FLOOR = -45.0


def cross_entropy(
    raw: Array, features: Array, labels: Array, quantum: float = 0.0
) -> tuple[float, Array]:
    """Return −Σₙ log p(cₙ|xₙ) and its gradient Σₙ (p(c|xₙ) − δ(c, cₙ)) (xₙ, 1).

    `raw` and the gradient are [C, D + 1], the bias last; features are [n, D].
    With a `quantum`, the gradient is an unbiased estimate that costs much less.
    """
    # With classes down and examples across, the softmax's reductions vectorise.
    scores = raw[:, :-1] @ features.T
    loss = _shift_scores(scores, raw[:, -1].copy(), labels)
    np.exp(scores, out=scores)
    loss += _turn_into_errors(scores, labels)
    if quantum:
        # The loss's later digits serve as a random number that depends on nothing but the data.
        return loss, _sampled_gradient(scores, features, quantum, 1000 * loss % 1)
    gradient = np.empty_like(raw)
    np.matmul(scores, features, out=gradient[:, :-1])
    gradient[:, -1] = scores @ np.ones(len(labels), scores.dtype)
    return loss, gradient


@kernel
def _shift_scores(scores: Array, bias: Array, labels: Array) -> float:
    """Add the bias and shift each column's peak to 0. Returns minus the true classes' sum."""
    classes, count = scores.shape
    peak = np.full(count, -np.inf, scores.dtype)
    for c in range(classes):
        offset = bias[c]
        for n in range(count):
            score = scores[c, n] + offset
            peak[n] = score if score > peak[n] else peak[n]
    loss = 0.0
    for n in range(count):
        loss += peak[n] - (scores[labels[n], n] + bias[labels[n]])
    floor = scores.dtype.type(_LOG_FLOOR)
    for c in range(classes):
        offset = bias[c]
        for n in range(count):
            score = scores[c, n] + offset - peak[n]
            scores[c, n] = score if score > floor else floor
    return loss


@kernel
def _turn_into_errors(odds: Array, labels: Array) -> float:
    """Normalise each column and take 1 from its true class. Returns the log normalisers' sum."""
    classes, count = odds.shape
    total = np.zeros(count, odds.dtype)
    for c in range(classes):
        for n in range(count):
            total[n] += odds[c, n]
    inverse = np.reciprocal(total)
    for c in range(classes):
        for n in range(count):
            odds[c, n] *= inverse[n]
    loss = 0.0
    for n in range(count):
        odds[labels[n], n] -= 1
        loss += np.log(total[n])
    return loss


@kernel
def _sampled_gradient(errors: Array, features: Array, quantum: float, phase: float) -> Array:
    """errors[C, n] @ (features[n, D], 1), without most of the many small probabilities.

    One of p < quantum counts as `quantum` with the chance p / quantum, and otherwise as zero.
    """
    size = features.shape[1]
    gradient = np.zeros((len(errors), size + 1), errors.dtype)
    for c in range(len(errors)):
        row, carried = gradient[c], quantum * ((phase + 0.618 * c) % 1)
        for n in range(len(features)):
            error = errors[c, n]
            if 0 <= error < quantum:
                carried += error
                if carried < quantum:
                    continue
                carried, error = carried - quantum, errors.dtype.type(quantum)
            for j in range(size):
                row[j] += error * features[n, j]
            row[size] += error
    return gradient


@dataclass(frozen=True, eq=False)
class Shards:
    """Raw gradients, each summed over its share of `count` examples."""

    gradients: tuple[Array, ...]
    count: int

    def mean(self, classes: slice) -> Array:
        total = self.gradients[0][classes].copy()
        for gradient in self.gradients[1:]:
            total += gradient[classes]
        total /= self.count
        return total


@dataclass(frozen=True, eq=False)
class Objective:
    """F(θ) = −(1/N) Σₙ log p(cₙ|xₙ) + (l2/2) ‖θ − center‖², θ[C, D + 1] in `coordinates`.

    It is computed in two parallel phases: `shards` over examples, then `gradient` over classes.
    """

    expand: Expand
    coordinates: Coordinates
    l2: float
    center: Array
    run: Map
    quantum: float = 0.0

    def evaluate(self, parameters: Array, inputs: Array, labels: Array) -> tuple[float, Array]:
        """Return F and its gradient."""
        raw = self.to_raw(parameters)
        loss, shards = self.shards(raw, inputs, labels)
        parts = self.over_classes(lambda classes: self.gradient(parameters, shards, classes))
        return loss + self.penalty(parameters), np.concatenate(parts)

    def shards(self, raw: Array, inputs: Array, labels: Array) -> tuple[float, Shards]:
        """Return the mean cross-entropy, and the parts of its gradient."""

        def shard(rows: slice) -> tuple[float, Array]:
            x, y = inputs[rows], labels[rows]
            blocks = (
                cross_entropy(raw, self.expand(x[block]), y[block], self.quantum)
                for block in split(len(y), _BLOCK_ROWS)
            )
            loss, gradient = next(blocks)
            for block_loss, block_gradient in blocks:
                loss += block_loss
                gradient += block_gradient
            return loss, gradient

        count = len(labels)
        parts = self.run(shard, split(count, _SHARD_ROWS, _MAX_SHARDS))
        losses, gradients = zip(*parts, strict=True)
        return sum(losses) / count, Shards(gradients, count)

    def gradient(self, parameters: Array, shards: Shards, classes: slice) -> Array:
        """Return the rows of F's gradient that belong to `classes`."""
        gradient = self.coordinates.gradient_from_raw(shards.mean(classes))
        if self.l2:
            gradient += self.l2 * (parameters[classes] - self.center[classes])
        return gradient

    def penalty(self, parameters: Array) -> float:
        if not self.l2:
            return 0.0
        return self.l2 / 2 * float(np.square(parameters - self.center).sum(dtype=np.float64))

    def to_raw(self, parameters: Array) -> Array:
        to_raw = self.coordinates.to_raw
        return np.concatenate(self.over_classes(lambda classes: to_raw(parameters[classes])))

    def over_classes(self, function: Callable[[slice], Array]) -> list[Array]:
        return list(self.run(function, split(len(self.center), 64, at_most=4)))
