"""How likely a word is to be right: a logistic model on its confidence features."""

import numpy as np

from hwr.support.arrays import Array

DEFAULT_CALIBRATION = (1.6, 0.44, -0.2, 0.14, -0.58, 0.06, 0.03, 0.83, 0.37, -0.46, 0.06, 0.01)
"""From `scripts.recipes.calibration`, which uses open data alone."""

_PULL_TO_DEFAULT = 2.0


def confidences(features: Array, calibration: tuple[float, ...] | Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(features @ np.asarray(calibration) / 2))


def calibrate(
    features: Array, right: Array, start: tuple[float, ...] = DEFAULT_CALIBRATION
) -> tuple[float, ...]:
    """Logistic regression by Newton's method, held near `start` when the words are few."""
    weights = default = np.array(start)
    for _ in range(60):
        chance = confidences(features, weights)
        gradient = features.T @ (chance - right) + _PULL_TO_DEFAULT * (weights - default)
        hessian = (features.T * (chance * (1 - chance))) @ features
        step = np.linalg.solve(hessian + _PULL_TO_DEFAULT * np.eye(len(weights)), gradient)
        weights = weights - step / max(1.0, 2 * np.abs(step).max())
    return tuple(weights.tolist())
