import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwr.loglinear import diagnose
from hwr.loglinear.conditioning import theorem_1, theorem_2
from hwr.loglinear.loss import cross_entropy
from hwr.loglinear.report import recommendation

seeds = st.integers(0, 10**6)
quick = settings(max_examples=60, deadline=None, derandomize=True)


def hessian_at_zero(x, classes):
    """By differences of the gradient that training uses, for the weights alone."""
    labels, size = np.zeros(len(x), np.int32), x.shape[1]
    rows = []
    for step in 1e-5 * np.eye(classes * size):
        raw = np.column_stack([step.reshape(classes, size), np.zeros(classes)])
        change = cross_entropy(raw, x, labels)[1] - cross_entropy(-raw, x, labels)[1]
        rows.append(change[:, :-1].ravel() / 2e-5 / len(x))
    return np.array(rows)


def within(bounds, mean, covariance):
    exact = np.linalg.cond(covariance + np.outer(mean, mean))
    return bounds[0] * (1 - 1e-9) <= exact <= bounds[1] * (1 + 1e-9)


@settings(quick, max_examples=15)
@given(seeds, st.integers(2, 5), st.integers(1, 4))
def test_hessian_is_a_kronecker_product_with_the_stated_condition_numbers(seed, classes, size):
    rng = np.random.default_rng(seed)
    x = rng.normal(rng.normal(size=size), rng.uniform(0.5, 3, size), (30, size))
    hessian = hessian_at_zero(x, classes)
    s = (np.eye(classes) - 1 / classes) / classes
    np.testing.assert_allclose(hessian, np.kron(s, x.T @ x / 30), atol=1e-7)
    raw, values = diagnose(x)["none"], np.linalg.eigvalsh(hessian)
    assert raw.condition_number == pytest.approx(values[-1] / values[size], rel=1e-5)
    penalized = np.linalg.cond(hessian + 0.1 * np.eye(len(hessian)))
    assert raw.regularized_condition_number(classes, 0.1) == pytest.approx(penalized, rel=1e-5)


@quick
@given(seeds, st.integers(1, 6), st.sampled_from([0, 0.1, 5]))
def test_theorem_1_holds_for_uncorrelated_features(seed, size, offset):
    rng = np.random.default_rng(seed)
    mean, variance = offset * rng.normal(size=size), rng.lognormal(size=size)
    low, high = theorem_1(mean, variance)
    assert within((low, high), mean, np.diag(variance))
    assert offset or low == pytest.approx(high)


@quick
@given(seeds, st.integers(1, 6), st.sampled_from([0, 0.1, 5]), st.sampled_from([0.01, 0.1, 1]))
def test_corrected_theorem_2_holds_for_any_features(seed, size, offset, coupling):
    rng = np.random.default_rng(seed)
    mixing = np.diag(rng.uniform(1, 2, size)) + coupling * rng.normal(size=(size, size))
    mean, covariance = offset * rng.normal(size=size), mixing @ mixing.T
    bounds = theorem_2(mean, covariance)
    assert within(bounds, mean, covariance)
    assert coupling > 0.01 or np.isfinite(bounds[1])


def test_theorem_2_covers_the_counterexample_to_its_printed_form():
    covariance = np.eye(4)
    covariance[1, 2] = covariance[2, 1] = 0.9
    assert np.linalg.cond(covariance) == pytest.approx(19)
    assert theorem_2(np.zeros(4), covariance) == pytest.approx((1, 19))


def test_zero_eigenvalues_are_left_out_of_the_condition_number():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 2))
    one_hot = np.eye(3)[rng.integers(3, size=300)]
    for extra, raw_rank, rank in [(x @ [1, 2], 2, 2), (np.ones(300), 3, 2), (one_hot, 5, 4)]:
        features = np.column_stack([x, extra, np.zeros(300)]).astype(np.float32)
        diagnosis = diagnose(features)
        assert [len(each.spectrum) for each in diagnosis.values()] == [raw_rank, rank, rank]
        singular = np.linalg.svd(features, compute_uv=False)[:raw_rank]
        np.testing.assert_allclose(diagnosis["none"].spectrum, singular**2 / 300, rtol=1e-4)
        assert diagnosis["whiten"].condition_number == pytest.approx(1, abs=0.01)


def test_a_tiny_scale_is_not_taken_for_zero():
    x = np.random.default_rng(0).normal(size=(5000, 2)) * [1e3, 1e-3]
    assert diagnose(x)["none"].condition_number == pytest.approx(1e12, rel=0.1)


def test_recommends_the_simplest_normalisation_that_suffices():
    x = np.random.default_rng(0).normal(size=(1000, 3))
    assert recommendation(diagnose(x)).startswith("Use the features as they are")
    assert recommendation(diagnose(x + 10)).startswith("Normalise mean and variance")
    assert recommendation(diagnose(x + 5 * x[:, :1])).startswith("Whiten")
