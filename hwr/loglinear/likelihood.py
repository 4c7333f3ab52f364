"""Maximum likelihood for histories with lists of futures, by Newton's method."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from hwr.loglinear.histories import Histories, Margins
from hwr.support.arrays import Array
from hwr.support.errors import InputError


@dataclass(frozen=True, eq=False)
class MaximumLikelihood:
    """The weights[K], their log-likelihood, and their standard errors[K] from its curvature."""

    weights: Array
    value: float
    standard_errors: Array


def maximize_likelihood(histories: Histories, *, l2: float = 1e-4) -> MaximumLikelihood:
    """Maximise Σᵢ log P(fᵢ|hᵢ) − (l2/2) ‖λ‖², with λ on features scaled to a unit spread.

    The slight default penalty keeps the weights finite where the truths can be separated.
    """
    if not 0 < l2 < np.inf:
        raise InputError(f"l2 must be positive, not {l2}")
    given = histories._margins("d1")
    units = given.units()
    scale = np.divide(1, units, out=np.zeros_like(units), where=units > 0)
    margins = Margins(given.offsets, given.slopes * scale, given.sizes)

    def loss(weights: Array) -> tuple[float, Array]:
        value, posteriors = margins.posteriors(weights)
        return l2 / 2 * float(weights @ weights) - value, l2 * weights - posteriors @ margins.slopes

    def hessian(weights: Array) -> Array:
        """The sum over histories of the features' covariance under the posterior."""
        posteriors = margins.posteriors(weights)[1][:, None]
        means = np.add.reduceat(posteriors * margins.slopes, margins.starts)
        centered = margins.slopes - means[margins.history]
        return (posteriors * centered).T @ centered + l2 * np.eye(len(weights))

    # A trust region, because a confident prior leaves almost no curvature at the start.
    options = {"gtol": 1e-7, "max_trust_radius": np.inf}
    start = np.zeros_like(scale)
    best = minimize(loss, start, jac=True, hess=hessian, method="trust-exact", options=options).x
    errors = np.sqrt(np.linalg.inv(hessian(best)).diagonal())
    return MaximumLikelihood(best * scale, margins.posteriors(best)[0], errors * scale)
