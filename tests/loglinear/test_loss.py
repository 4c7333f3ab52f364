import numpy as np
import pytest
from scipy.special import log_softmax

from hwr.loglinear.loss import Objective, _sampled_gradient, cross_entropy
from hwr.loglinear.normalization import Coordinates, measure_moments


def correlated(rng, count, size):
    return rng.normal(size=(count, size)) @ rng.normal(size=(size, size)) + rng.normal(size=size)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-3), (np.float64, 1e-10)])
@pytest.mark.parametrize("scale", [1, 100])
def test_fused_kernels_equal_the_plain_formula(dtype, tolerance, scale):
    rng = np.random.default_rng(0)
    raw = (scale * rng.normal(size=(7, 6))).astype(dtype)
    features = rng.normal(size=(37, 5)).astype(dtype)
    labels = rng.integers(7, size=37, dtype=np.int32)
    extended = np.column_stack([features, np.ones(37)])
    log_p = log_softmax(extended @ raw.T, axis=1)
    loss, gradient = cross_entropy(raw, features, labels)
    assert loss == pytest.approx(-log_p[np.arange(37), labels].sum(), rel=tolerance)
    errors = np.exp(log_p) - np.eye(7)[labels]
    np.testing.assert_allclose(gradient, errors.T @ extended, atol=tolerance)


@pytest.mark.parametrize("normalization", ["none", "standardize", "whiten"])
@pytest.mark.parametrize("l2", [0, 0.3])
def test_gradient_matches_finite_differences(normalization, l2):
    # Large enough for several blocks, shards, panels and groups of classes.
    rng = np.random.default_rng(1)
    inputs, labels = correlated(rng, 8400, 140), rng.integers(70, size=8400, dtype=np.int32)
    coordinates = Coordinates.identity(140, inputs.dtype)
    if normalization != "none":
        moments = measure_moments(inputs, np.asarray, full=normalization == "whiten")
        coordinates = Coordinates.normalizing(moments, inputs.dtype)
    point, center, *directions = 0.05 * rng.normal(size=(5, 70, 141))
    objective = Objective(np.asarray, coordinates, l2, center, map)
    _, gradient = objective.evaluate(point, inputs, labels)
    for direction in directions:
        ahead, _ = objective.evaluate(point + 1e-5 * direction, inputs, labels)
        behind, _ = objective.evaluate(point - 1e-5 * direction, inputs, labels)
        assert (ahead - behind) / 2e-5 == pytest.approx(np.vdot(gradient, direction), rel=1e-5)


def test_whitened_features_have_unit_covariance_and_give_the_same_scores():
    rng = np.random.default_rng(2)
    x = correlated(rng, 5000, 150)
    coordinates = Coordinates.normalizing(measure_moments(x, np.asarray), x.dtype)
    z = (x - coordinates.mean) @ coordinates.transform.T
    np.testing.assert_allclose(z.T @ z / len(z), np.eye(150), atol=1e-3)
    parameters = rng.normal(size=(3, 151))
    raw = coordinates.to_raw(parameters)
    np.testing.assert_allclose(
        x @ raw[:, :-1].T + raw[:, -1], z @ parameters[:, :-1].T + parameters[:, -1], atol=1e-8
    )
    np.testing.assert_allclose(coordinates.from_raw(raw), parameters, atol=1e-8)


def test_the_sampled_gradient_is_the_exact_one_on_average():
    rng = np.random.default_rng(0)
    errors = rng.dirichlet(np.full(60, 0.3), 50).T - np.eye(60)[:, :50]
    features = rng.normal(1, 1, (50, 4))
    exact = errors @ np.column_stack([features, np.ones(50)])
    samples = [_sampled_gradient(errors, features, 0.02, phase / 500) for phase in range(500)]
    assert np.abs(samples[0] - exact).max() > 0.05
    np.testing.assert_allclose(np.mean(samples, axis=0), exact, atol=0.002)
