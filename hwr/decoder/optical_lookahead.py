"""What the rest of a line's ink promises to each state, so that the search can prune by it.

A hypothesis is lent its state's prospect for one frame, and pays it back in the next. So the
prospects change what is pruned, and never a result's score.
"""

from typing import NamedTuple

import numpy as np

from hwr.hmm.topology import SPACE, Topology
from hwr.support.arrays import Array
from hwr.support.jit import lean_kernel

_LETTER_COST = 2.5
"""What the language model will charge for a letter, roughly, in units of `lm_scale`."""
_TRUST = 0.8
"""The language will not allow the best letters, so prospects count for a little less."""
_HOPELESS = np.float32(-100)


class OpticalLookahead(NamedTuple):
    scores: Array
    """float32[frames, states], with the prospects added."""
    prospects: Array
    """float32[frames, states]: the best score of the later frames if any letter may follow any,
    less the frame's best such score."""
    ranked: Array
    """Each frame's units by the score of their first state, best first."""


def look_ahead_in_ink(topology: Topology, scores: Array, lm_scale: float) -> OpticalLookahead:
    scores = np.ascontiguousarray(scores, np.float32)
    prospects = np.zeros_like(scores)
    penalties = np.float32(topology.skip_penalty), np.float32(_LETTER_COST * lm_scale)
    _fill_prospects(scores, topology.first_state, *penalties, prospects)
    prospects *= _TRUST
    scores = scores + prospects
    return OpticalLookahead(scores, prospects, rank(scores.take(topology.first_state[:-1], axis=1)))


@lean_kernel
def _fill_prospects(
    scores: Array,
    first_state: Array,
    skip_penalty: np.float32,
    letter_cost: np.float32,
    prospects: Array,
) -> None:
    """Viterbi's recursion, backwards, over a free loop of letters."""
    for frame in range(len(scores) - 1, 0, -1):
        row, later, own = scores[frame], prospects[frame], prospects[frame - 1]
        leaving = top = np.float32(-1e30)
        for unit in range(len(first_state) - 1):
            first = np.uint64(first_state[unit])
            leaving = max(leaving, row[first] + later[first] - letter_cost)
        for unit in range(len(first_state) - 1):
            step, skip = leaving, np.float32(-1e30)
            for state in range(first_state[unit + 1] - 1, first_state[unit] - 1, -1):
                stay = row[np.uint64(state)] + later[np.uint64(state)]
                own[np.uint64(state)] = best = max(stay, max(step, skip - skip_penalty))
                top, step, skip = max(top, best), stay, step
        for state in range(len(own)):
            own[state] = max(own[state] - top, _HOPELESS)


def closing_margin(scores: Array, beam: float) -> int:
    """The first frame from which white space to the line's end costs less than `beam`.

    Under a character model no letter can follow a gap, which the prospects do not know. An earlier
    gap would cost nothing, push the true path out of the beam, and swallow the rest of the line.
    """
    costs = (scores.max(axis=1) - scores[:, SPACE])[::-1].cumsum()
    return int(np.count_nonzero(costs >= beam))


def rank(scores: Array) -> Array:
    """The columns of each row, best first, with scores rounded to 1/256.

    Sorting integers that end in their column is faster than `argsort`.
    """
    bits = scores.shape[1].bit_length()
    behind = np.fmin(256 * (scores.max(axis=1, keepdims=True) - scores), 1 << (30 - bits))
    keys = behind.astype(np.int32) << bits | np.arange(scores.shape[1], dtype=np.int32)
    keys.sort(axis=1)
    return np.asarray(keys & ((1 << bits) - 1))
