"""Training data for P(f|h) ∝ P₀(f|h) · exp(λ · φ(h, f)), and the criteria on it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from hwr.support.arrays import Array
from hwr.support.errors import InputError

Discrimination = Literal["d1", "d2"]


class Margins:
    """log P(truth|h) − log P(f|h) = offsets + slopes · λ, one row for each competing future f.

    The rows of a history are adjacent; `sizes` counts them, and none is 0.
    """

    def __init__(self, offsets: Array, slopes: Array, sizes: Array) -> None:
        self.offsets, self.slopes, self.sizes = offsets, slopes, sizes
        self.starts = np.cumsum(sizes) - sizes
        self.history = np.repeat(np.arange(len(sizes)), sizes)

    def at(self, weights: ArrayLike) -> Array:
        return self.offsets + self.slopes @ np.asarray(weights, float)

    def least(self, values: Array) -> Array:
        """The least of each history's values."""
        return np.minimum.reduceat(values, self.starts)

    def least_rows(self, values: Array) -> Array:
        """The first row of each history that holds its least value."""
        rows = np.flatnonzero(values == self.least(values)[self.history])
        return rows[np.searchsorted(rows, self.starts)]

    def posteriors(self, weights: ArrayLike) -> tuple[float, Array]:
        """Return the log-likelihood and each row's P(f|h). The truths must be among the rows."""
        values = self.at(weights)
        least = self.least(values)
        odds = np.exp(least[self.history] - values)
        totals = np.add.reduceat(odds, self.starts)
        return float((least - np.log(totals)).sum()), odds / totals[self.history]

    def units(self) -> Array:
        """Each feature's typical difference from the truth; 0 if it tells no futures apart."""
        return np.sqrt(np.square(self.slopes).sum(axis=0) / max(1, len(self.slopes)))


class Histories:
    """Histories, each with its own list of futures, one of which is the truth.

    features: for each history φ[futures, K].
    truths: for each history the index of its true future.
    priors: for each history log P₀[futures], which need not be normalised; uniform by default.
    """

    def __init__(
        self,
        features: Sequence[ArrayLike],
        truths: Sequence[int],
        priors: Sequence[ArrayLike] | None = None,
    ) -> None:
        tables = [np.asarray(table, float) for table in features]
        if priors is None:
            priors = [np.zeros(table.shape[:1]) for table in tables]
        if not 0 < len(tables) == len(truths) == len(priors):
            raise InputError("give at least one history, and a truth and a prior for each")
        offsets, slopes = [], []
        for number, (table, truth, given) in enumerate(zip(tables, truths, priors, strict=True)):
            prior = np.asarray(given, float)
            if problem := _problem(table, truth, prior, tables[0].shape[1:]):
                raise InputError(f"history {number}: {problem}")
            offsets.append(prior[truth] - prior)
            slopes.append(table[truth] - table)
        sizes = np.array([len(table) for table in tables])
        self._all = Margins(np.concatenate(offsets), np.concatenate(slopes), sizes)
        self._truth_rows = self._all.starts + truths

    def best(self, weights: ArrayLike) -> Array:
        """Return the index of each history's most probable future; the first, if they tie."""
        return self._all.least_rows(self._all.at(weights)) - self._all.starts

    def log_likelihood(self, weights: ArrayLike) -> float:
        """Σᵢ log P(fᵢ|hᵢ)."""
        return self._all.posteriors(weights)[0]

    def discrimination(self, weights: ArrayLike, criterion: Discrimination = "d1") -> float:
        """Σᵢ log [P(fᵢ|hᵢ) / max P(f|hᵢ)], over all futures f ("d1") or the false ones ("d2").

        A history with a single future adds nothing to either.
        """
        margins = self._margins(criterion)
        return float(margins.least(margins.at(weights)).sum())

    def _margins(self, criterion: Discrimination) -> Margins:
        if criterion not in ("d1", "d2"):
            raise InputError(f"the criterion must be d1 or d2, not {criterion!r}")
        every = self._all
        if criterion == "d1":
            return every
        competing = np.ones(len(every.offsets), bool)
        competing[self._truth_rows[every.sizes > 1]] = False
        sizes = np.maximum(every.sizes - 1, 1)
        return Margins(every.offsets[competing], every.slopes[competing], sizes)


def _problem(table: Array, truth: int, prior: Array, width: tuple[int, ...]) -> str | None:
    if table.ndim != 2 or not table.size or table.shape[1:] != width:
        return f"features must be [futures, K] with one K for all, not {list(table.shape)}"
    if prior.shape != table.shape[:1]:
        return f"{len(table)} futures have a prior of shape {list(prior.shape)}"
    if not isinstance(truth, int | np.integer) or not 0 <= truth < len(table):
        return f"the truth must be an index from 0 to {len(table) - 1}, not {truth}"
    if not (np.isfinite(table).all() and np.isfinite(prior).all()):
        return "a feature or prior is NaN or infinite"
    return None
