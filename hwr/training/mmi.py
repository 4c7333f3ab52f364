"""Lattice-free MMI: from one line, a network learns to prefer its text to all others."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hwr.hmm.alignment import occupancy, relative_likelihoods
from hwr.hmm.denominator import free_occupancy
from hwr.hmm.topology import Topology
from hwr.support.arrays import Array


class LineGradient(NamedTuple):
    gradient: Array
    """Of the objective, with respect to the log posteriors: [frames, states]."""
    occupancy: Array
    """How many frames each state has."""
    loss: float


@dataclass(frozen=True)
class LatticeFreeMmi:
    """Cross-entropy against the network's own alignment, plus maximum mutual information.

    With scores q = log p(s|x) − κ log p(s), γ the occupancies of the transcript's paths under
    q and γ* those of all paths, the gradient is (1 − w) γ + w (γ − γ*).
    """

    topology: Topology
    bigram: Array
    sequence_weight: float
    prior_scale: float = 0.5

    def __call__(self, log_posteriors: Array, log_prior: Array, units: Array) -> LineGradient:
        likelihoods = relative_likelihoods(
            log_posteriors - np.float32(self.prior_scale) * log_prior
        )
        chain = self.topology.chain(units)
        total, own = occupancy(likelihoods, chain.states, chain.skip)
        counts, loss = own.sum(axis=0), -float(np.vdot(own, log_posteriors))
        if self.sequence_weight and total > -np.inf:
            jump = np.exp(-self.topology.skip_penalty)
            _, free = free_occupancy(likelihoods, self.topology.first_state, jump, self.bigram)
            own -= np.float32(self.sequence_weight) * free
        return LineGradient(_without_tiny(own), counts, loss)


def cross_entropy(log_posteriors: Array, labels: Array) -> LineGradient:
    """Cross-entropy against a given state for each frame."""
    targets = np.zeros_like(log_posteriors)
    targets[np.arange(len(labels)), labels] = 1
    return LineGradient(targets, targets.sum(axis=0), -float(np.vdot(targets, log_posteriors)))


def _without_tiny(values: Array) -> Array:
    """Subnormal numbers would slow the backward pass down many times."""
    return np.asarray(values * (np.abs(values) > 1e-7))
