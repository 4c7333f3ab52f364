"""How hard features make log-linear training: section 4 of Wiesler and Ney (2011).

At zero weights the Hessian is S ⊗ X, where S = (I − 1/C) / C and X is the features' uncentred
covariance. So the spectrum of X sets the pace of every gradient method.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from hwr.features.polynomial import expand, expanded_size
from hwr.loglinear.normalization import Coordinates, Moments, Normalization, measure_moments
from hwr.loglinear.workers import workers
from hwr.support.arrays import Array
from hwr.support.errors import InputError

# Below this, an eigenvalue of the correlation matrix is the rounding error of stored features.
_ZERO = 1e-10
_MAX_FEATURES = 12_000


@dataclass(frozen=True, eq=False)
class Conditioning:
    """The non-zero eigenvalues of X, largest first, and the theorems' bounds on κ(X).

    Theorem 1 assumes that `largest_correlation` is 0; Theorem 2 always holds.
    """

    spectrum: Array
    theorem_1: tuple[float, float]
    theorem_2: tuple[float, float]
    largest_correlation: float

    @property
    def condition_number(self) -> float:
        """Equation 9: the largest eigenvalue over the smallest that is not zero."""
        return float(self.spectrum[0] / self.spectrum[-1])

    def regularized_condition_number(self, classes: int, l2: float) -> float:
        """Equation 18: (largest eigenvalue / C + α) / α."""
        return float((self.spectrum[0] / classes + l2) / l2)


def diagnose(features: ArrayLike, degree: int = 1) -> dict[Normalization, Conditioning]:
    """Analyse features[N, d], or their polynomial expansion, under each normalisation.

    The normalisations are those that training would apply, with whitening's small ridge.
    """
    moments = _moments(np.asarray(features), degree)
    varying = moments.varying
    if not varying.any():
        raise InputError("no feature varies")
    covariance = moments.covariance[np.ix_(varying, varying)]
    deviation = np.sqrt(covariance.diagonal())
    correlation = covariance / deviation / deviation[:, None]
    centered = np.zeros(len(correlation))

    # Raw scales can differ too much to tell small eigenvalues from zero; correlations cannot.
    values = np.linalg.eigvalsh(correlation)
    rank = int((values > _ZERO).sum())
    constant = moments.mean[~varying].any() or _has_constant_combination(
        correlation, rank, moments.mean[varying] / deviation
    )
    used = varying | (moments.mean != 0)
    raw = _analyze(moments.mean[used], moments.covariance[np.ix_(used, used)], rank + int(constant))

    whitening = Coordinates.normalizing(moments, covariance.dtype).transform
    whitening = whitening[np.ix_(varying, varying)]
    return {
        "none": raw,
        "standardize": _analyze(centered, correlation, rank, values),
        "whiten": _analyze(centered, whitening @ covariance @ whitening.T, rank),
    }


def theorem_1(mean: Array, variance: Array) -> tuple[float, float]:
    """Bound κ(X) for uncorrelated features: equation 10."""
    order = np.argsort(variance)
    variance, squares = variance[order], mean[order] ** 2
    largest = max(variance[0] + squares.sum(), variance[-1] + squares[-1])
    smallest = min([*variance[1:2], variance[0] + squares[0]])
    return _ratio(largest, smallest), _ratio(variance[-1] + squares.sum(), variance[0])


def theorem_2(mean: Array, covariance: Array) -> tuple[float, float]:
    """Bound κ(X) for any features by Geršgorin's circles: equations 15 and 16, corrected.

    The paper takes the circles of the least and the greatest variance, but any circle may reach
    furthest. So σ₁² − R₁ and σ_d² + R_d become the least σᵢ² − Rᵢ and the greatest σᵢ² + Rᵢ.
    """
    variance = covariance.diagonal()
    radii = np.abs(covariance).sum(axis=1) - variance
    low, high = (variance - radii).min(), (variance + radii).max()
    diagonal, shift = variance + mean**2, mean @ mean
    largest = max(diagonal.max(), low + shift)
    smallest = min(diagonal.min(), high) if len(mean) > 1 else diagonal[0]
    return _ratio(largest, smallest), _ratio(high + shift, low)


def _moments(inputs: Array, degree: int) -> Moments:
    if inputs.ndim != 2 or inputs.dtype.kind not in "biuf" or len(inputs) < 2 or not inputs.size:
        raise InputError(
            f"expected two or more rows of numbers, not {inputs.dtype} of shape {inputs.shape}"
        )
    if not np.isfinite(inputs).all():
        row, column = np.argwhere(~np.isfinite(inputs))[0] + 1
        raise InputError(f"row {row}, column {column} is NaN or infinite")
    if degree < 1:
        raise InputError(f"the degree must be at least 1, not {degree}")
    if (size := expanded_size(inputs.shape[1], degree)) > _MAX_FEATURES:
        raise InputError(f"{size:,} features are too many to analyse; {_MAX_FEATURES:,} at most")
    with workers(None) as run:
        moments = measure_moments(
            inputs, lambda x: (expand(x, degree) if degree > 1 else x).astype(np.float64), run
        )
    if not np.isfinite(moments.covariance).all():
        raise InputError("the features are too large: their variance overflows")
    single = degree > 1 or inputs.dtype == np.float32
    return replace(moments, precision=float(np.finfo(np.float32 if single else np.float64).eps))


def _has_constant_combination(correlation: Array, rank: int, mean: Array) -> bool:
    """Whether dependent features add up to a constant other than 0, as one-hot codes do."""
    if rank == len(mean):
        return False
    null_space = np.linalg.eigh(correlation)[1][:, : len(mean) - rank]
    return bool(np.square(mean @ null_space).sum() > _ZERO * (1 + mean @ mean))


def _analyze(
    mean: Array, covariance: Array, rank: int, values: Array | None = None
) -> Conditioning:
    if values is None:
        values = np.linalg.eigvalsh(covariance + np.outer(mean, mean))
    spectrum = np.maximum(values[::-1][:rank], np.finfo(float).eps * values[-1])
    variance = np.maximum(covariance.diagonal(), 0)
    first, second = theorem_1(mean, variance), theorem_2(mean, covariance)
    if rank < len(mean):
        # The theorems bound the smallest eigenvalue, which is then a zero that κ ignores.
        first = second = (1.0, np.inf)
    scale = 1 / np.sqrt(np.where(variance > 0, variance, np.inf))
    correlation = np.abs(covariance) * scale * scale[:, None]
    np.fill_diagonal(correlation, 0)
    return Conditioning(spectrum, first, second, min(1.0, float(correlation.max())))


def _ratio(large: float, small: float) -> float:
    return max(1.0, float(large / small)) if small > 0 else np.inf
