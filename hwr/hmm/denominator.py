"""All texts at once: the denominator of maximum mutual information training."""

from collections.abc import Iterable

import numpy as np

from hwr.hmm.topology import SPACE
from hwr.support.arrays import Array
from hwr.support.jit import kernel


def unit_bigram(lines: Iterable[Array], unit_count: int) -> Array:
    """p(next unit | unit) as float32[units, units], smoothed with the unigram."""
    counts = np.zeros((unit_count, unit_count))
    for units in lines:
        np.add.at(counts, (units[:-1], units[1:]), 1)
    unigram = counts.sum(axis=0) + 1
    counts += 10 * unigram / unigram.sum()
    counts[SPACE, SPACE] = 0
    return np.asarray(counts / counts.sum(axis=1, keepdims=True), np.float32)


@kernel
def free_occupancy(
    likelihoods: Array, first_state: Array, jump: float, bigram: Array
) -> tuple[float, Array]:
    """Forward-backward over every sequence of units, each weighted by `bigram`.

    Returns log Σ over paths and p(state at t) as float32[frames, states]. As in a chain, paths
    come from white space before the first frame and go to it after the last. `jump` is the
    exponentiated score of a skip.
    """
    frames, state_count = likelihoods.shape
    unit_count = len(bigram)
    forward = np.zeros((frames + 2, state_count), np.float32)
    forward[0, SPACE] = 1
    scales = np.ones(frames + 1)
    exits = np.empty(unit_count, np.float32)
    for t in range(frames + 1):
        before, now = forward[t], forward[t + 1]
        for unit in range(unit_count):
            first, last = first_state[unit], first_state[unit + 1] - 1
            exits[unit] = before[last] + (jump * before[last - 1] if last > first else 0)
        entries = _weighted_rows(exits, bigram)
        for unit in range(unit_count):
            first, last = first_state[unit], first_state[unit + 1] - 1
            now[first] = before[first] + entries[unit]
            for s in range(first + 1, last + 1):
                now[s] = before[s] + before[s - 1] + (jump * before[s - 2] if s > first + 1 else 0)
        if t < frames:
            now *= likelihoods[t]
            scales[t] = now.sum()
            _rescale(now, scales[t])
    scales[frames] = forward[frames + 1, SPACE]

    reverse = bigram.T.copy()
    backward = np.zeros(state_count, np.float32)
    backward[SPACE] = 1
    for t in range(frames - 1, -1, -1):
        exits = _weighted_rows(backward[first_state[:-1]], reverse)
        for unit in range(unit_count):
            first, last = first_state[unit], first_state[unit + 1] - 1
            for s in range(first, last):
                backward[s] += backward[s + 1] + jump * (
                    backward[s + 2] if s + 1 < last else exits[unit]
                )
            backward[last] += exits[unit]
        now = forward[t + 1]
        now *= backward
        _rescale(now, now.sum())
        backward *= likelihoods[t]
        _rescale(backward, backward.sum())
    return np.log(scales).sum(), forward[1 : frames + 1]


@kernel
def _weighted_rows(weights: Array, matrix: Array) -> Array:
    total = np.zeros(matrix.shape[1], np.float32)
    for row in range(len(weights)):
        for column in range(len(total)):
            total[column] += weights[row] * matrix[row, column]
    return total


@kernel
def _rescale(values: Array, total: float) -> None:
    """Divide by the total. The floor keeps clear of subnormal numbers, which are very slow."""
    factor = np.float32(1 / total)
    for i in range(len(values)):
        values[i] = max(values[i] * factor, np.float32(1e-15))
