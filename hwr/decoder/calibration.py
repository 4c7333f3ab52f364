"""How likely a word is to be right: a logistic model on its confidence features."""

import numpy as np

from hwr.support.arrays import Array

DEFAULT_CALIBRATION = (1.61, 0.3, 0.03, 0.04, -0.72, -0.03, 0.1, 0.89, 0.61, -0.29, 0.38, 0.37)
"""As fitted on held-out lines of IAM, Peraire and Copiste together."""

_PULL_TO_DEFAULT = 2.0


def confidences(features: Array, calibration: tuple[float, ...] | Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(features @ np.asarray(calibration) / 2))


def calibrate(features: Array, right: Array) -> tuple[float, ...]:
    """Logistic regression by Newton's method, held near the default when the words are few."""
    weights = default = np.array(DEFAULT_CALIBRATION)
    for _ in range(60):
        chance = confidences(features, weights)
        gradient = features.T @ (chance - right) + _PULL_TO_DEFAULT * (weights - default)
        hessian = (features.T * (chance * (1 - chance))) @ features
        step = np.linalg.solve(hessian + _PULL_TO_DEFAULT * np.eye(len(weights)), gradient)
        weights = weights - step / max(1.0, 2 * np.abs(step).max())
    return tuple(weights.tolist())
