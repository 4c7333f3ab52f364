"""Reading by the ink alone: quick, rough, and the same in every language."""

import numpy as np

from hwr.hmm.topology import Topology
from hwr.support.arrays import Array


def greedy_text(topology: Topology, scores: Array) -> str:
    """Each frame's best state, with a new letter wherever the states do not run on in one."""
    states = scores.argmax(axis=1)
    units = topology.unit_of_state[states]
    starts = np.append(True, (np.diff(units) != 0) | (np.diff(states) < 0))
    return "".join(topology.alphabet[unit] for unit in units[starts]).strip()
