"""The coordinates that solvers work in.

Normalised features z = A (x − mean) are never computed. The model V z + b equals one on raw
features with weights V A, so it is enough to map weights and gradients once a step.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import get_lapack_funcs, solve_triangular

from hwr.loglinear.workers import Map, split
from hwr.support.arrays import Array

Normalization = Literal["whiten", "standardize", "none"]
Expand = Callable[[Array], Array]

_BLOCK_ROWS = 2048


@dataclass(frozen=True, eq=False)
class Moments:
    """The features' mean[D], and their covariance[D, D] or only its diagonal, [D]; float64."""

    mean: Array
    covariance: Array
    precision: float  # of the features that they were measured on

    @property
    def variance(self) -> Array:
        return self.covariance if self.covariance.ndim == 1 else self.covariance.diagonal()

    @property
    def varying(self) -> Array:
        """Which features vary by more than their rounding error."""
        return np.sqrt(self.variance) > 4 * self.precision * np.abs(self.mean)


def measure_moments(inputs: Array, expand: Expand, run: Map = map, *, full: bool = True) -> Moments:
    """Measure the moments of expand(inputs), a block at a time."""
    blocks = split(len(inputs), _BLOCK_ROWS)
    example = expand(inputs[:1])
    # Measured from an example, a constant feature has exactly no variance.
    offsets = run(lambda rows: (expand(inputs[rows]) - example).sum(0, dtype=np.float64), blocks)
    mean = example[0] + sum(offsets) / len(inputs)
    center = mean.astype(example.dtype)

    def scatter(rows: slice) -> Array:
        centered = expand(inputs[rows]) - center
        return centered.T @ centered if full else np.square(centered, dtype=np.float64).sum(0)

    covariance = np.zeros((len(mean),) * (2 if full else 1))
    for wave in split(len(blocks), 4):  # few at a time: at 5,455 features each is 120 MB
        for part in run(scatter, blocks[wave]):
            covariance += part
    covariance /= len(inputs)
    return Moments(mean, covariance, float(np.finfo(example.dtype).eps))


@dataclass(frozen=True, eq=False)
class Coordinates:
    """z = A (x − mean), where `transform` is A: lower triangular, [D, D], or diagonal, [D].

    The methods map parameters[k, D + 1]: the weights and, last, the bias of any k classes.
    Features that are not `varying` get no gradient.
    """

    mean: Array
    transform: Array
    varying: Array

    @classmethod
    def identity(cls, size: int, dtype: np.dtype) -> "Coordinates":
        return cls(np.zeros(size, dtype), np.ones(size, dtype), np.ones(size, bool))

    @classmethod
    def normalizing(cls, moments: Moments, dtype: np.dtype) -> "Coordinates":
        """Whiten, given a full covariance; given its diagonal, normalise mean and variance."""
        varying = moments.varying
        transform = 1 / np.sqrt(np.where(varying, moments.variance, 1))
        if moments.covariance.ndim == 2:
            scale = transform
            transform = _decorrelation(moments, scale * varying)
            transform *= scale
        return cls(moments.mean.astype(dtype), np.ascontiguousarray(transform, dtype), varying)

    def to_raw(self, parameters: Array) -> Array:
        """Return the same model's parameters on raw features."""
        raw = np.empty_like(parameters)
        weights, normalized = raw[:, :-1], parameters[:, :-1]
        if self.transform.ndim == 1:
            np.multiply(normalized, self.transform, out=weights)
        else:
            for panel in self._panels():
                below = slice(panel.start, None)
                np.matmul(normalized[:, below], self.transform[below, panel], out=weights[:, panel])
        raw[:, -1] = parameters[:, -1] - weights @ self.mean
        return raw

    def from_raw(self, raw: Array) -> Array:
        """Invert `to_raw`."""
        weights = raw[:, :-1]
        if self.transform.ndim == 1:
            normalized = weights / self.transform
        else:
            normalized = solve_triangular(self.transform.T, weights.T).T
        return np.ascontiguousarray(np.column_stack([normalized, raw[:, -1] + weights @ self.mean]))

    def gradient_from_raw(self, raw: Array) -> Array:
        """Carry a gradient with respect to raw parameters over to normalised ones."""
        centered = raw[:, :-1] - raw[:, -1:] * self.mean
        centered[:, ~self.varying] = 0
        gradient = np.empty_like(raw)
        if self.transform.ndim == 1:
            np.multiply(centered, self.transform, out=gradient[:, :-1])
        else:
            for panel in self._panels():
                left = slice(panel.stop)
                np.matmul(centered[:, left], self.transform[panel, left].T, out=gradient[:, panel])
        gradient[:, -1] = raw[:, -1]
        return gradient

    def _panels(self) -> list[slice]:
        """Strips of the triangle: multiplying by them skips nearly all its zeros."""
        return split(len(self.mean), 128, at_most=16)


def _decorrelation(moments: Moments, scale: Array) -> Array:
    """Return L⁻¹, where L Lᵀ is the correlation matrix plus a small ridge.

    Cholesky's factor whitens as well as eigenvectors do, is many times quicker to find, and is
    triangular. The ridge lies above rounding error, so dependent features do no harm.
    """
    factorize, invert = get_lapack_funcs(("potrf", "trtri"), dtype=np.float64)
    for ridge in moments.precision**0.6 * 10.0 ** np.arange(12):
        correlation = moments.covariance * scale
        correlation *= scale[:, None]
        np.fill_diagonal(correlation, 1 + ridge)
        # LAPACK works in place on the transposed view, where lower is upper.
        factor, failed = factorize(correlation.T, overwrite_a=True)
        if not failed:
            return invert(factor, overwrite_c=True)[0].T
    raise FloatingPointError("the features' covariance is not finite")
