"""Maximum discrimination (Papineni, Discriminative training via linear programming, 1999).

D(λ) = Σᵢ min over f of the margin of the truth over f is concave and piecewise linear. A round has
the paper's two steps, *selection* and *maximisation*, and an *escape*. The first two never leave a
polyhedron on which the guesses stay best, so alone they crawl, and can stall at a vertex. The
escape lets guesses give way to their nearest rivals: it finds a higher point or proves that there
is none.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import linprog

from hwr.loglinear.histories import Discrimination, Histories, Margins
from hwr.loglinear.likelihood import maximize_likelihood
from hwr.support.arrays import Array
from hwr.support.errors import InputError

_RIVALS = 256
_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class MaximumDiscrimination:
    """The weights[K] and their discrimination, with a certificate that they are the best.

    `mixture` gives each history a distribution over its competing futures (for D₂, the truth is
    left out). A mean margin is at least the least one and is linear in λ, so its highest value
    within the bounds, `upper_bound`, is at least every D(λ) there. Away from the bounds this says
    that the mixed guesses have the observed feature counts.
    """

    weights: Array
    value: float
    upper_bound: float
    mixture: list[Array]
    rounds: int


def maximize_discrimination(
    histories: Histories,
    criterion: Discrimination = "d1",
    *,
    radius: ArrayLike,
    center: ArrayLike = 0.0,
    tolerance: float = 1e-7,
) -> MaximumDiscrimination:
    """Maximise D₁ or D₂ for |λ − center| ≤ radius; each is a number or has one for each feature.

    The bounds are needed because D₂ can grow without end. Keep one score in the prior and out of
    the features: weights that cancel the prior make all futures tie, which maximises D₁.
    Stops when upper_bound − value ≤ tolerance · max(1, |value|).
    """
    given = histories._margins(criterion)
    units = given.units()
    center, radius = _bounds(center, radius, len(units))
    # Solve for (λ − center) · units, so that distances and tolerances mean the same on all axes.
    limits = radius * units
    units[units == 0] = 1
    margins = Margins(given.at(center), given.slopes / units, given.sizes)

    point, rivals, rounds = np.zeros_like(limits), _RIVALS, 0
    while True:
        rounds += 1
        before = _value(margins, point)
        point = _maximize(_Selection(margins, point), limits)
        target, mixture = _escape(_Selection(margins, point), limits, rivals)
        point = _climb(margins, point, target)
        value = _value(margins, point)
        bound = float(mixture @ margins.offsets + np.abs(mixture @ margins.slopes) @ limits)
        enough = tolerance * max(1, abs(value))
        if bound - value <= enough or rivals >= len(mixture):
            break
        if value - before <= max(enough, _TIE):
            rivals *= 2  # with all of them, the escape solves the whole problem
    mixtures = np.split(mixture, margins.starts[1:])
    return MaximumDiscrimination(center + point / units, value, bound, mixtures, rounds)


def maximize_bounded_discrimination(
    histories: Histories, criterion: Discrimination = "d1", *, standard_errors: float = 3.0
) -> MaximumDiscrimination:
    """Maximise discrimination within some standard errors of the maximum-likelihood weights."""
    likely = maximize_likelihood(histories)
    radius = standard_errors * likely.standard_errors
    return maximize_discrimination(histories, criterion, center=likely.weights, radius=radius)


class _Selection:
    """A best guess for each history at `point`, and how far every row is from replacing it.

    A step d leaves row r's margin leads[r] + turns[r] · d above that of its history's guess.
    """

    def __init__(self, margins: Margins, point: Array) -> None:
        values = margins.at(point)
        self.margins, self.point = margins, point
        self.guesses = margins.least_rows(values)
        guessed = self.guesses[margins.history]
        self.leads = values - values[guessed]
        self.turns = margins.slopes - margins.slopes.take(guessed, axis=0)
        # The observed feature counts less those of the guesses.
        self.gradient = margins.slopes[self.guesses].sum(axis=0)

    def nearest_rivals(self, number: int) -> Array:
        """The rows that the shortest steps would make best, and all that tie already."""
        lengths = np.sqrt(np.einsum("rk,rk->r", self.turns, self.turns))
        rows = np.flatnonzero(lengths)
        if len(rows) <= number:
            return rows
        distances = self.leads[rows] / lengths[rows]
        return rows[distances <= np.partition(distances, number)[number] + _TIE]


def _maximize(selection: _Selection, limits: Array) -> Array:
    """The paper's linear programme: the highest point at which the guesses are still best.

    Few of its constraints matter, so they are added only as solutions break them.
    """
    leads, turns = selection.leads, selection.turns
    box = np.column_stack([-limits, limits]) - selection.point[:, None]
    rows = selection.nearest_rivals(_RIVALS // 4)
    while True:
        step = _solve(-selection.gradient, A_ub=-turns[rows], b_ub=leads[rows], bounds=box).x
        after = leads + turns @ step
        after[rows] = 0
        broken = np.flatnonzero(after < -_TIE)
        if not len(broken):
            return np.clip(selection.point + step, -limits, limits)
        reached_at = leads[broken] / (leads[broken] - after[broken])
        rows = np.concatenate([rows, broken[np.argsort(reached_at)[:_RIVALS]]])


def _escape(selection: _Selection, limits: Array, rivals: int) -> tuple[Array, Array]:
    """Maximise D as if only the guesses and their nearest rivals competed.

    That equals D around the point and is nowhere below it, so the way to its maximum leads
    uphill. It is solved as its dual: move shares of each history from the guess to its rivals so as
    to lower the certificate's bound most. Returns the maximum and the mixture.
    """
    margins, point = selection.margins, selection.point
    rows = selection.nearest_rivals(rivals)
    contested, contest = np.unique(margins.history[rows], return_inverse=True)
    size = len(point)
    # After the shares come the positive and negative parts of the mixture's gradient.
    costs = np.concatenate([selection.leads[rows], limits - point, limits + point])
    balance = np.hstack([-selection.turns[rows].T, np.eye(size), -np.eye(size)])
    totals = sparse.csr_array(
        (np.ones(len(rows)), (contest, np.arange(len(rows)))), shape=(len(contested), len(costs))
    )
    solution = _solve(
        costs, A_ub=totals, b_ub=np.ones(len(contested)), A_eq=balance, b_eq=selection.gradient
    )
    mixture = np.zeros(len(margins.offsets))
    mixture[rows] = np.maximum(solution.x[: len(rows)], 0)
    mixture[selection.guesses] = np.maximum(1 - np.add.reduceat(mixture, margins.starts), 0)
    mixture /= np.add.reduceat(mixture, margins.starts)[margins.history]
    return np.clip(point + solution.eqlin.marginals, -limits, limits), mixture


def _climb(margins: Margins, point: Array, target: Array) -> Array:
    """Halve the step to `target` for as long as that is better; D is concave along it."""
    values, rates = margins.at(point), margins.slopes @ (target - point)
    length, height = 1.0, margins.least(values + rates).sum()
    while length > _TIE and (nearer := margins.least(values + length / 2 * rates).sum()) > height:
        length, height = length / 2, nearer
    return point + length * (target - point) if height > margins.least(values).sum() else point


def _value(margins: Margins, point: Array) -> float:
    return float(margins.least(margins.at(point)).sum())


def _solve(costs: Array, **constraints: Any) -> Any:
    solution = linprog(costs, method="highs-ds", options={"presolve": False}, **constraints)
    if not solution.success:
        raise ArithmeticError(f"a linear programme failed: {solution.message}")
    return solution


def _bounds(center: ArrayLike, radius: ArrayLike, size: int) -> tuple[Array, Array]:
    try:
        middle, reach = (np.broadcast_to(np.asarray(x, float), size) for x in (center, radius))
    except ValueError as error:
        raise InputError(f"center and radius must each be one number or {size}") from error
    if not np.isfinite([middle, reach]).all() or (reach < 0).any():
        raise InputError("center and radius must be finite, and the radius not negative")
    return middle, reach
