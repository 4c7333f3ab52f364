"""Choosing among each cell's readings by what the rest of its column says.

A column is a hidden Markov chain. A cell's states are its readings, and one more for "something
else". A reading's prior is learned from the other cells, since values and their shapes recur:

    P(text)  = (n(text) + β P(shape) P(text | shape)) / (n + β)
    P(shape) = (n(shape) + α P₀(shape)) / (n + α)

The counts n are the other cells' posteriors. The shape of `12 mai 1903` is `9 a 9999`. A year is
likelier near the others' years. A column's order makes the steps from cell to cell.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hwr.document.forms import Column
from hwr.kinds.dates import FULL_YEAR, years_of
from hwr.kinds.values import key_of, rank_of
from hwr.support.arrays import Array

_ALPHA, _BETA = 1.5, 6.0
_ROUNDS = 3
_INITIALS = 20
_YEARS_APART, _STRAY_YEARS = 2.0, 0.5


class Readings(NamedTuple):
    """Of one cell, as natural logarithms."""

    evidence: Mapping[str, float]
    """Each text's likelihood."""
    otherwise: float
    """The joint probability of the ink and of its being none of these."""


def posteriors(cells: Sequence[Readings], column: Column) -> list[Array]:
    """For each cell, the probability of each of its texts, and last that of none of them."""
    texts = [list(cell.evidence) for cell in cells]
    ranks = [[rank_of(text, column) if column.order else None for text in own] for own in texts]
    shapes = [[_shape(text, column) for text in own] for own in texts]
    keys = [[key_of(text) for text in own] for own in texts]
    chances = [np.zeros(len(own) + 1) for own in texts]
    for _ in range(1 if column.kind == "name" else _ROUNDS):
        priors = [np.ones(len(own) + 1) for own in texts]
        if column.kind != "name":  # A name's evidence holds its language model's probability.
            by_shape = _counts(shapes, chances)
            by_text = _counts(keys, chances)
            for n, prior in enumerate(priors):
                prior[:-1] = _prior(texts[n], shapes[n], by_shape[n], by_text[n], column)
        if column.kind == "date":
            for prior, factors in zip(priors, _by_year(texts, chances, column), strict=True):
                prior[:-1] *= factors
        weights = []
        for cell, prior in zip(cells, priors, strict=True):
            logs = np.array([*cell.evidence.values(), cell.otherwise]) + np.log(prior)
            weights.append(np.exp(logs - logs.max()))
        steps = [
            _steps(before, after, prior, column)
            for before, after, prior in zip(ranks, ranks[1:], priors[1:], strict=False)
        ]
        chances = _forward_backward(weights, steps)
    return chances


def _shape(text: str, column: Column) -> str:
    if column.kind == "list":
        return "a" if re.search(r"\w{3}", text) else text
    if column.kind == "date":
        text = re.sub(r"(?<!\d)\d\d?(?!\d)", "9", text)
    return re.sub(r"\d", "9", re.sub(r"\d?[^\W\d]{3,}", "a", text))


def _counts(keys: Sequence[Sequence[str]], chances: Sequence[Array]) -> list[tuple[Array, float]]:
    """For each cell, how often the others have each of its keys, and how often they have any."""
    own: list[Counter[str]] = [Counter() for _ in keys]
    total: Counter[str] = Counter()
    for counts, cell, chance in zip(own, keys, chances, strict=True):
        for key, share in zip(cell, chance.tolist(), strict=False):
            counts[key] += share
        total.update(counts)
    everything = total.total()
    return [
        (np.array([total[key] - counts[key] for key in cell]).clip(0), everything - counts.total())
        for counts, cell in zip(own, keys, strict=True)
    ]


def _prior(
    texts: Sequence[str],
    shapes: Sequence[str],
    by_shape: tuple[Array, float],
    by_text: tuple[Array, float],
    column: Column,
) -> Array:
    """P₀ falls with each sign that is no digit or word. A shape's texts are all as likely."""
    first = np.array([0.3 * 0.3 ** len(re.findall(r"[^9a ]|a", shape)) for shape in shapes])
    shape = (by_shape[0] + _ALPHA * first) / (by_shape[1] + _ALPHA)
    sizes = np.array([_size(*pair, column) for pair in zip(texts, shapes, strict=True)])
    weight = np.inf if column.order == "counting" else _BETA
    fresh = 1 / (1 + by_text[1] / weight)
    return np.asarray(fresh * shape / sizes + by_text[0] / (by_text[1] + weight))


def _by_year(
    texts: Sequence[Sequence[str]], chances: Sequence[Array], column: Column
) -> list[Array]:
    """For each text, P(its year) against that of an even spread over N years, or 1 without one:

    P(year) = (Σ n(y) exp(−|year − y| / s) / 2s + γ / N) / (n + γ)
    """
    written = [
        np.array([int(year[0]) if (year := FULL_YEAR.search(text)) else 0 for text in own], int)
        for own in texts
    ]
    years, count = np.unique(np.concatenate(written)), len(years_of(column) or range(100))
    places = [np.searchsorted(years, own) for own in written]
    held = np.array(
        [np.bincount(at, p[:-1], len(years)) for at, p in zip(places, chances, strict=True)]
    )
    others = (held.sum(axis=0) - held) * (years > 0)
    near = others @ np.exp(-np.abs(years[:, None] - years) / _YEARS_APART) / (2 * _YEARS_APART)
    factors = (count * near + _STRAY_YEARS) / (others.sum(axis=1, keepdims=True) + _STRAY_YEARS)
    return [own[at] for own, at in zip(np.where(years > 0, factors, 1), places, strict=True)]


def _size(text: str, shape: str, column: Column) -> float:
    """About how many texts have the shape."""
    if column.kind == "list":
        return len(column.entries) if shape == "a" else 1
    if column.kind == "number":
        return 10.0 ** shape.count("9")
    years = len(years_of(column) or range(100)) ** ("9999" in shape)
    return float(years * 25 ** shape.replace("9999", "").count("9") * 12 ** shape.count("a"))


def _steps(
    before: Sequence[float | str | None],
    after: Sequence[float | str | None],
    prior: Array,
    column: Column,
) -> Array:
    """P(this text | the one above) / P(this text), as float[texts above + 1, texts + 1]."""
    steps = np.ones((len(before) + 1, len(after) + 1))
    rows, columns = ([n for n, r in enumerate(own) if r is not None] for own in (before, after))
    if not rows or not columns:
        return steps
    above, here = (
        np.array([before[n] for n in rows])[:, None],
        np.array([after[n] for n in columns]),
    )
    if column.kind not in ("number", "date"):
        is_same, is_later = above.astype("U1") == here.astype("U1"), here >= above
        ratio = np.where(is_same, _INITIALS * np.where(is_later, 1.2, 0.4), 0.05 + 0.3 * is_later)
    else:
        rise = here - above
        if column.order == "counting":
            near = 0.85 * (rise == 1) + 0.03 * np.isin(rise, (0, 2, 3))
            ratio = near / prior[columns] + 0.05
        else:
            near = np.where(rise == 0, 0.3, (rise > 0) * 0.18 * 0.65 ** rise.clip(1, 99) / 0.65)
            ratio = near / prior[columns] + np.where(rise >= 0, 0.3, 0.06)
    steps[np.ix_(rows, columns)] = ratio
    return steps


def _forward_backward(weights: Sequence[Array], steps: Sequence[Array]) -> list[Array]:
    forward = [weights[0] / weights[0].sum()]
    for weight, step in zip(weights[1:], steps, strict=True):
        reached = (forward[-1] @ step) * weight
        forward.append(reached / reached.sum())
    chances, backward = [forward[-1]], np.ones(len(weights[-1]))
    for n in range(len(steps) - 1, -1, -1):
        backward = steps[n] @ (weights[n + 1] * backward)
        backward /= backward.sum()
        chances.append(forward[n] * backward / (forward[n] @ backward))
    return chances[::-1]
