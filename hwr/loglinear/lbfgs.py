"""L-BFGS as Wiesler and Ney (2011) ran it: history 10, backtracking, and their stopping rule.

SciPy's has another line search and another rule, so its passes would not compare with theirs.
"""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from hwr.support.arrays import Array

_HISTORY = 10
_SUFFICIENT_DECREASE = 1e-4
_MAX_BACKTRACKS = 40
# On separable data the loss falls by a steady fraction for ever, so below this value the decrease
# is measured against it instead.
_LOSS_FLOOR = 1e-3


def minimize(
    evaluate: Callable[[Array], tuple[float, Array]], point: Array, tolerance: float
) -> Iterator[tuple[float, Array]]:
    """Yield the best loss and point so far after every call of `evaluate`.

    Ends when (Fₖ₋₁ − Fₖ) / max(Fₖ, floor) < tolerance, equation 19, or no step lowers the loss.
    """
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_HISTORY)
    loss, gradient = evaluate(point)
    yield loss, point
    while gradient.any():
        direction = _direction(gradient, history)
        slope = _dot(gradient, direction)
        length = 1.0
        for _ in range(_MAX_BACKTRACKS):
            trial = point + length * direction
            trial_loss, trial_gradient = evaluate(trial)
            if trial_loss <= loss + _SUFFICIENT_DECREASE * length * slope:
                break
            yield loss, point
            length *= _shrinkage(trial_loss - loss, length * slope)
        else:
            return
        step, change = trial - point, trial_gradient - gradient
        if (curvature := _dot(step, change)) > 0:
            history.append((step, change, curvature))
        decrease = loss - trial_loss
        point, loss, gradient = trial, trial_loss, trial_gradient
        yield loss, point
        if decrease <= tolerance * max(loss, _LOSS_FLOOR):
            return


def _direction(gradient: Array, history: deque[tuple[Array, Array, float]]) -> Array:
    """The two-loop recursion: minus the estimated inverse Hessian times the gradient."""
    direction = -gradient
    if not history:
        return direction / _dot(gradient, gradient) ** 0.5
    shares = []
    for step, change, curvature in reversed(history):
        shares.append(_dot(step, direction) / curvature)
        direction -= shares[-1] * change
    _, change, curvature = history[-1]
    direction *= curvature / _dot(change, change)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - _dot(change, direction) / curvature) * step
    return direction


def _shrinkage(rise: float, predicted: float) -> float:
    """Where a parabola through the failed step is lowest, as a safe fraction of that step."""
    if not np.isfinite(rise) or rise <= predicted:
        return 0.1
    return min(0.5, max(0.1, -predicted / (2 * (rise - predicted))))


def _dot(a: Array, b: Array) -> float:
    return float(np.einsum("ij,ij", a, b, dtype=np.float64))
