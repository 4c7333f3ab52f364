from functools import partial
from itertools import islice

import numpy as np
import pytest

from hwr.features.polynomial import expand
from hwr.loglinear import lbfgs
from hwr.loglinear.fitting import measure_coordinates, starting_point
from hwr.loglinear.loss import Objective

pytest.importorskip("torch")
from scripts.figures.bfloat16_loss import Bfloat16Loss, _exp


def both_losses(normalization, initial):
    """On classes that overlap, in several blocks, with one example that comes 300 times."""
    rng = np.random.default_rng(0)
    labels = rng.integers(9, size=3000, dtype=np.int32)
    inputs = (rng.normal(size=(9, 4))[labels] + rng.normal(size=(3000, 4))).astype(np.float32)
    inputs[::10], labels[::10] = inputs[0], labels[0]
    features = partial(expand, degree=2)
    coordinates = measure_coordinates(inputs, features, normalization, map, rng)
    start = starting_point(initial, 9, coordinates, 0)
    objective = Objective(features, coordinates, 0.0, start, map)
    plain = partial(objective.evaluate, inputs=inputs, labels=labels)
    return Bfloat16Loss(objective, start, inputs, labels), plain, start


@pytest.mark.parametrize("normalization", ["none", "standardize", "whiten"])
def test_the_loss_and_gradient_are_the_plain_ones_after_any_steps(normalization):
    fast, plain, start = both_losses(normalization, "random")
    for point in (start, start / 2, start / 10, start):
        (loss, gradient), (plain_loss, plain_gradient) = fast(point), plain(point)
        assert loss == pytest.approx(plain_loss, rel=2e-3)
        assert np.linalg.norm(gradient - plain_gradient) < 0.01 * np.linalg.norm(plain_gradient)


def test_a_step_too_small_for_bfloat16_gains_what_the_slope_says():
    fast, _, start = both_losses("whiten", "random")
    loss, gradient = fast(start)
    step = 1e-4 * np.sign(gradient)
    assert loss - fast(start - step)[0] == pytest.approx(np.vdot(gradient, step), rel=0.02)


@pytest.mark.parametrize("initial", ["zero", "random"])
def test_training_ends_at_the_plain_optimum(initial):
    fast, plain, start = both_losses("whiten", initial)
    *_, (_, point) = islice(lbfgs.minimize(fast, start, 1e-7), 500)
    *_, (optimum, _) = islice(lbfgs.minimize(plain, start, 1e-7), 500)
    assert plain(point)[0] == pytest.approx(optimum, abs=1e-4)


def test_the_exponential_has_five_digits():
    x = np.linspace(-45, 0, 1001, dtype=np.float32)
    np.testing.assert_allclose([_exp(value) for value in x], np.exp(x), rtol=1e-5)
