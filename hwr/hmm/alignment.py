"""Forced alignment: the best path, or all paths, through the states of a known text."""

from typing import NamedTuple

import numpy as np

from hwr.hmm.topology import Chain
from hwr.support.arrays import Array
from hwr.support.jit import kernel

_SCORE_RANGE = 25.0
"""No state is thought worse than the best by more than this, so that no path underflows."""


class Alignment(NamedTuple):
    score: float
    states: Array
    """int32[frames]."""
    bounds: Array
    """Unit i, margins included, has the frames bounds[i]:bounds[i + 1]."""


def force_align(scores: Array, chain: Chain) -> Alignment | None:
    """The best path through log scores float32[frames, states]; None if the frames are too few."""
    score, positions = _viterbi(scores, chain.states, chain.skip)
    if score == -np.inf:
        return None
    units = np.arange(chain.unit_index[-1] + 2)
    return Alignment(
        score, chain.states[positions], np.searchsorted(chain.unit_index[positions], units)
    )


@kernel
def _viterbi(scores: Array, states: Array, skip: Array) -> tuple[float, Array]:
    """Q(t, j) = scores[t, states[j]] + max(Q(t−1, j), Q(t−1, j−1), Q(t−1, j−2) + skip[j]).

    Column j + 2 of `best` holds position j. A path starts as if it stood in the left margin one
    frame early, and ends with a move into the right margin one frame late: so both are optional.
    """
    frames, length = len(scores), len(states)
    best = np.empty((frames + 1, length + 2), np.float32)
    best[0], best[:, :2] = -np.inf, -np.inf
    best[0, 2] = 0
    for t in range(frames):
        before, now, row = best[t], best[t + 1], scores[t]
        for j in range(length):
            now[j + 2] = max(before[j + 2], max(before[j + 1], before[j] + skip[j]))
        for j in range(length):
            now[j + 2] += row[np.uint32(states[j])]

    positions = np.zeros(frames, np.int32)
    j = length - 1
    total = max(best[frames, j + 2], best[frames, j + 1], best[frames, j] + skip[j])
    if total == -np.inf:
        return -np.inf, positions
    for t in range(frames, 0, -1):
        stay, step, jump = best[t, j + 2], best[t, j + 1], best[t, j] + skip[j]
        if stay < max(step, jump):
            j -= 1 if step >= jump else 2
        positions[t - 1] = j
    return float(total), positions


def relative_likelihoods(scores: Array) -> Array:
    """exp(scores), scaled so that each frame's best state has 1."""
    return np.asarray(np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -_SCORE_RANGE)))


@kernel
def occupancy(likelihoods: Array, states: Array, skip: Array) -> tuple[float, Array]:
    """Forward-backward on a chain: log Σ over paths, and p(state at t | text) as [frames, states].

    `likelihoods` are exponentiated scores. The sum is −inf if there is no path.
    """
    frames, length = len(likelihoods), len(states)
    jump = np.zeros(length + 2)
    jump[:length] = np.exp(skip)
    posteriors = np.zeros(likelihoods.shape, np.float32)

    forward = np.zeros((frames + 1, length + 2))
    forward[0, 2] = 1
    scales = np.empty(frames)
    for t in range(frames):
        before, now = forward[t], forward[t + 1]
        for j in range(length):
            arriving = before[j + 2] + before[j + 1] + before[j] * jump[j]
            now[j + 2] = arriving * likelihoods[t, states[j]]
        scales[t] = now.sum()
        now *= 1 / scales[t]
    last = forward[frames]
    ending = last[length + 1] + last[length] + last[length - 1] * jump[length - 1]
    if not ending > 1e-290:
        return -np.inf, posteriors

    backward = np.zeros(length + 2)
    backward[length - 1] = 1 / ending
    for t in range(frames - 1, -1, -1):
        for j in range(length):
            leaving = backward[j] + backward[j + 1] + backward[j + 2] * jump[j + 2]
            posteriors[t, states[j]] += forward[t + 1, j + 2] * leaving
            # The cap only touches positions whose forward value has underflowed.
            backward[j] = min(leaving * likelihoods[t, states[j]] / scales[t], 1e300)
    return np.log(scales).sum() + np.log(ending), posteriors
