"""Gaussian mixtures, one for each state, that share a diagonal covariance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwr.support.arrays import Array
from hwr.support.jit import kernel
from hwr.support.threads import thread_map

_LEAST_FRAMES_TO_SPLIT = 40
_LEAST_FRAMES_TO_KEEP = 3
_FRAMES_AT_ONCE = 8192
_DENSITIES_AT_ONCE = 512


@dataclass(frozen=True)
class Mixtures:
    """p(x|s) = Σₖ wₖ N(x; μₖ, diag(variance)), k from first_density[s] to first_density[s + 1]."""

    means: Array
    log_weights: Array
    first_density: Array
    variance: Array

    @cached_property
    def _linear(self) -> Array:
        """[densities, D + 1]: its product with (x, 1) is log wₖ N(x) but for a term in x alone."""
        slopes = self.means / self.variance
        offsets = self.log_weights - 0.5 * (slopes * self.means).sum(axis=1)
        return np.column_stack([slopes, offsets]).astype(np.float32)

    def log_likelihoods(self, frames: Array, states: Array | None = None) -> Array:
        """log p(x|s) as float32[frames, states], by default for all states."""
        count = len(self.first_density) - 1
        states = np.arange(count) if states is None else states
        extended = _with_ones(frames)
        if len(self.means) == count:
            scores = extended @ self._linear[states].T
        else:
            step = max(_DENSITIES_AT_ONCE * count // len(self.means), 1)
            blocks = [states[start : start + step] for start in range(0, len(states), step)]
            scores = np.vstack([self._log_sums(extended, block) for block in blocks]).T.copy()
        shared = np.square(frames) @ (1 / self.variance) + np.log(2 * np.pi * self.variance).sum()
        scores -= shared[:, None] / 2
        return np.asarray(scores, np.float32)

    def _log_sums(self, extended: Array, states: Array) -> Array:
        rows, first = _rows_of(self.first_density, states)
        terms = self._linear[rows] @ extended.T
        peaks = _subtract_peaks(terms, first)
        return np.asarray(peaks + np.log(_sum_groups(np.exp(terms, out=terms), first)))

    def accumulate(self, state: int, frames: Array, hard: bool) -> Array:
        """The E-step for one state: each density's weighted sum of (x, 1), [densities, D + 1]."""
        linear = self._linear[self.first_density[state] : self.first_density[state + 1]]
        extended = _with_ones(frames)
        terms = linear @ extended.T
        _subtract_peaks(terms, np.array([0, len(terms)]))
        terms = (terms == 0).astype(np.float32) if hard else np.exp(terms, out=terms)
        return np.asarray((terms / terms.sum(axis=0)) @ extended, np.float64)


def single_gaussians(state_count: int, dimensions: int) -> Mixtures:
    """One standard normal density for each state."""
    first = np.arange(state_count + 1)
    means = np.zeros((state_count, dimensions), np.float32)
    return Mixtures(
        means, np.zeros(state_count, np.float32), first, np.ones(dimensions, np.float32)
    )


def reestimate(
    mixtures: Mixtures, frames: Array, labels: Array, jobs: int | None, hard: bool = False
) -> Mixtures:
    """One step of EM with the states fixed by `labels`. Densities that starve are dropped.

    `hard` gives each frame wholly to its best density. Twins that were just split need this: with
    a shared covariance they sit on a saddle, which plain EM leaves very slowly.
    """
    state_count = len(mixtures.first_density) - 1
    order = np.argsort(labels.astype(np.int16 if state_count < 2**15 else np.int32), kind="stable")
    starts = np.cumsum([0, *np.bincount(labels, minlength=state_count)])

    def statistics(state: int) -> tuple[Array, Array]:
        own = order[starts[state] : starts[state + 1]]
        if not len(own):  # As if it had seen one frame, at the mean of all.
            return _with_ones(np.zeros((1, frames.shape[1]))), np.zeros(frames.shape[1])
        blocks = [
            (
                mixtures.accumulate(state, block, hard),
                np.einsum("ij,ij->j", block, block, dtype=float),
            )
            for start in range(0, len(own), _FRAMES_AT_ONCE)
            for block in [np.asarray(frames[own[start : start + _FRAMES_AT_ONCE]])]
        ]
        sums, squares = zip(*blocks, strict=True)
        return np.sum(sums, axis=0), np.sum(squares, axis=0)

    results = list(thread_map(statistics, range(state_count), jobs))
    squares = sum(squares for _, squares in results)
    explained = sum((s[:, :-1] ** 2 / np.maximum(s[:, -1:], 1e-9)).sum(axis=0) for s, _ in results)
    variance = np.maximum(squares - explained, 1e-3 * squares + 1e-6) / len(labels)
    kept = [s[s[:, -1] >= min(_LEAST_FRAMES_TO_KEEP, s[:, -1].max())] for s, _ in results]
    return Mixtures(
        np.concatenate([s[:, :-1] / s[:, -1:] for s in kept]).astype(np.float32),
        np.concatenate([np.log(s[:, -1] / s[:, -1].sum()) for s in kept]).astype(np.float32),
        np.cumsum([0, *map(len, kept)]),
        variance.astype(np.float32),
    )


def split(mixtures: Mixtures, labels: Array, limit: int, rng: np.random.Generator) -> Mixtures:
    """Split in two the densities with the most frames, up to `limit` densities in all."""
    sizes = np.diff(mixtures.first_density)
    state_frames = np.bincount(labels, minlength=len(sizes))
    frames = np.repeat(state_frames, sizes) * np.exp(mixtures.log_weights)
    busiest = np.argsort(-frames, kind="stable")[: max(limit - len(frames), 0)]
    copies = np.ones(len(frames), np.intp)
    copies[busiest[frames[busiest] >= _LEAST_FRAMES_TO_SPLIT]] = 2
    means = np.repeat(mixtures.means, copies, axis=0)
    ends = np.cumsum(copies)
    second = ends[copies == 2] - 1
    nudge = 0.1 * np.sqrt(mixtures.variance) * rng.standard_normal((len(second), means.shape[1]))
    means[second] += nudge
    means[second - 1] -= nudge
    log_weights = np.repeat(mixtures.log_weights - np.log(copies), copies).astype(np.float32)
    return Mixtures(
        means, log_weights, np.append(0, ends)[mixtures.first_density], mixtures.variance
    )


def _with_ones(frames: Array) -> Array:
    return np.column_stack([frames, np.ones(len(frames), np.float32)])


def _rows_of(first_density: Array, states: Array) -> tuple[Array, Array]:
    """The densities of these states, and where each state's begin in that list."""
    sizes = first_density[states + 1] - first_density[states]
    first = np.append(0, np.cumsum(sizes))
    return np.repeat(first_density[states] - first[:-1], sizes) + np.arange(first[-1]), first


@kernel
def _subtract_peaks(terms: Array, first: Array) -> Array:
    """Subtract from each group of rows its maximum in each column, and return the maxima."""
    peaks = np.full((len(first) - 1, terms.shape[1]), -np.inf, np.float32)
    for group, peak in enumerate(peaks):
        for row in terms[first[group] : first[group + 1]]:
            for t in range(len(row)):
                peak[t] = max(peak[t], row[t])
        for row in terms[first[group] : first[group + 1]]:
            for t in range(len(row)):
                # The floor keeps the exponentials clear of subnormal numbers, which are very slow.
                row[t] = max(row[t] - peak[t], np.float32(-50))
    return peaks


@kernel
def _sum_groups(terms: Array, first: Array) -> Array:
    sums = np.zeros((len(first) - 1, terms.shape[1]), np.float32)
    for group, total in enumerate(sums):
        for row in terms[first[group] : first[group + 1]]:
            for t in range(len(row)):
                total[t] += row[t]
    return sums
