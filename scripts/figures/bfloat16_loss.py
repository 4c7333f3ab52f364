"""The training criterion with its two matrix products in bfloat16, for hours of L-BFGS.

Processors with bfloat16 instructions multiply twice as fast in it, but it has under three digits:
too few for a line search. So the scores are kept in float32, and only their change is multiplied
out. Rounding then shrinks with the steps. What the first long steps round off stays in the scores
as noise, so measure a finished model's loss afresh.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.polynomial import Chebyshev, Polynomial

from hwr.loglinear.loss import Objective, Shards
from hwr.loglinear.workers import split
from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel, kernel

_BLOCK_ROWS = 768
_SHARDS = 32
# 2ˣ between 0 and 1, to float32's precision; the highest power is first.
_EXP2 = tuple(
    np.float32(Chebyshev.interpolate(np.exp2, 5, [0, 1]).convert(kind=Polynomial).coef[::-1])
)
_LOG_FLOOR = np.float32(-45)


class _Block(NamedTuple):
    features: torch.Tensor
    """bfloat16[n, D + 1], with a last column of ones."""
    scores: Array
    """float32[C, n], at the parameters last evaluated."""
    labels: Array
    counts: Array
    """How often each example occurs."""


class Bfloat16Loss:
    """Stands in for `objective.evaluate` on N examples. It holds N (2 D + 4 C) bytes."""

    def __init__(self, objective: Objective, start: Array, inputs: Array, labels: Array) -> None:
        torch.set_num_threads(1)
        self._objective, self._raw, self._count = objective, objective.to_raw(start), len(labels)
        inputs, labels, counts = _distinct(inputs, labels)
        size, classes = start.shape[1], len(start)
        # Two large arrays go back to the system afterwards, where thousands of small ones may not.
        features = torch.ones((len(labels), size), dtype=torch.bfloat16)
        scores = np.empty((len(labels), classes), np.float32)

        def block(rows: slice) -> _Block:
            features[rows, :-1] = torch.from_numpy(objective.expand(inputs[rows]))
            block_scores = scores[rows].reshape(classes, -1)
            np.matmul(self._raw, features[rows].float().numpy().T, out=block_scores)
            return _Block(features[rows], block_scores, labels[rows], counts[rows])

        self._blocks = list(objective.run(block, split(len(labels), _BLOCK_ROWS)))

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        """Return the loss at parameters[C, D + 1], and its gradient."""
        objective = self._objective
        step = torch.from_numpy(objective.to_raw(parameters) - self._raw).bfloat16()
        # What rounding takes from this step is left for the next.
        _add(self._raw, _bits(step))

        def shard(blocks: slice) -> tuple[float, Array]:
            loss, gradient = 0.0, np.zeros_like(parameters)
            for features, scores, labels, counts in self._blocks[blocks]:
                work = step @ features.T
                loss += _replace_changes_by_errors(_bits(work), scores, labels, counts)
                _add(gradient, _bits(work @ features))
            return loss, gradient

        parts = objective.run(shard, split(len(self._blocks), 1, _SHARDS))
        losses, gradients = zip(*parts, strict=True)
        gradient = objective.gradient(parameters, Shards(gradients, self._count), slice(None))
        return sum(losses) / self._count + objective.penalty(parameters), gradient


def _distinct(inputs: Array, labels: Array) -> tuple[Array, Array, Array]:
    """Each example once, in order, with its count. One frame in twenty is blank paper."""
    examples = np.column_stack([inputs, labels.astype(inputs.dtype)])
    _, first, counts = np.unique(examples, axis=0, return_index=True, return_counts=True)
    order = first.argsort()
    return inputs[first[order]], labels[first[order]], counts[order].astype(np.float32)


def _bits(values: torch.Tensor) -> Array:
    return values.view(torch.uint16).numpy()


@kernel
def _replace_changes_by_errors(bits: Array, scores: Array, labels: Array, counts: Array) -> float:
    """Add bfloat16[C, n] to the scores, and overwrite it with countₙ (p(c|xₙ) − δ(c, cₙ)).

    Returns −Σₙ countₙ log p(cₙ|xₙ).
    """
    classes, size = scores.shape
    peak, total = np.full(size, -np.inf, np.float32), np.zeros(size, np.float32)
    for c in range(classes):
        for n in range(size):
            score = scores[c, n] = scores[c, n] + _widened(bits[c, n])
            peak[n] = score if score > peak[n] else peak[n]
    for c in range(classes):
        for n in range(size):
            total[n] += _exp(scores[c, n] - peak[n])
    share = counts / total
    for c in range(classes):
        for n in range(size):
            bits[c, n] = _rounded(_exp(scores[c, n] - peak[n]) * share[n])
    loss = 0.0
    for n in range(size):
        true_score = scores[labels[n], n] - peak[n]
        bits[labels[n], n] = _rounded(_exp(true_score) * share[n] - counts[n])
        loss += counts[n] * (np.log(np.float64(total[n])) - true_score)
    return loss


@kernel
def _add(total: Array, bits: Array) -> None:
    """Add bfloat16 to float32 without the copy that PyTorch would make."""
    for i in range(total.shape[0]):
        for j in range(total.shape[1]):
            total[i, j] += _widened(bits[i, j])


@inner_kernel
def _widened(bits: np.uint16) -> np.float32:
    """A bfloat16 is the upper half of a float32."""
    return np.uint32(np.uint32(bits) << 16).view(np.float32)


@inner_kernel
def _rounded(value: np.float32) -> np.uint16:
    return np.uint16((np.float32(value).view(np.uint32) + np.uint32(0x8000)) >> 16)


@inner_kernel
def _exp(x: np.float32) -> np.float32:
    """eˣ for x ≤ 0, as 2^whole · 2^fraction. Numba's own does not vectorise."""
    power = (x if x > _LOG_FLOOR else _LOG_FLOOR) * np.float32(np.log2(np.e))
    whole = np.floor(power)
    value = _EXP2[0]
    for coefficient in _EXP2[1:]:
        value = value * (power - whole) + coefficient
    return value * np.int32((np.int32(whole) + 127) << 23).view(np.float32)
