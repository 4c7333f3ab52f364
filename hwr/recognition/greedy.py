"""Reading by the ink alone: quick, rough, and the same in every language."""

import numpy as np

from hwr.hmm.topology import SPACE, Topology
from hwr.support.arrays import Array

_LEAST_EVIDENCE = 0.5
"""A letter's frames must have this much probability together. Most that have less are flicker."""


def greedy_text(topology: Topology, scores: Array) -> str:
    """Each frame's best state, with a new letter wherever the states do not run on in one."""
    states = scores.argmax(axis=1)
    units = topology.unit_of_state[states]
    starts = np.flatnonzero(np.append(True, (np.diff(units) != 0) | (np.diff(states) < 0)))
    chances = 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)
    is_kept = (np.add.reduceat(chances, starts) >= _LEAST_EVIDENCE) | (units[starts] == SPACE)
    return " ".join("".join(topology.alphabet[unit] for unit in units[starts][is_kept]).split())
