"""A trained log-linear model."""

from dataclasses import dataclass

import numpy as np

from hwr.support.arrays import Array


@dataclass(frozen=True, eq=False)
class LogLinear:
    """p(c|x) ∝ exp(x · weights[:, c] + bias[c]), with weights[D, C] and bias[C].

    The weights apply to raw features: any normalisation used in training is folded in.
    """

    weights: Array
    bias: Array

    def log_posteriors(self, features: Array) -> Array:
        """Return log p(c|x), [n, C], for features[n, D]."""
        scores = features @ self.weights
        scores += self.bias
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return scores
