import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from hwr.features.polynomial import expand
from hwr.loglinear.fitting import fit
from hwr.loglinear.model import LogLinear
from hwr.support.errors import InputError

quadratic = partial(expand, degree=2)


def blobs(count=3000, classes=4, seed=0, dtype=np.float32):
    """Overlapping classes of unequal spread, in correlated features far from the origin."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed)
    centers, mixing = fixed.normal(size=(classes, 5)), fixed.normal(size=(5, 5))
    labels = rng.integers(classes, size=count)
    spread = rng.normal(size=(count, 5)) * (0.6 + labels[:, None] / classes)
    return ((centers[labels] + spread) @ mixing + 3).astype(dtype), labels


def loss_of(model, features, labels):
    return -model.log_posteriors(features)[np.arange(len(labels)), labels].mean()


def test_lbfgs_finds_scikit_learns_optimum():
    x, y = blobs(500, dtype=np.float64)
    model, losses = fit(
        x, y, 4, solver="lbfgs", normalization="none", l2=0.01, passes=2000, tolerance=1e-14
    )
    peer = LogisticRegression(C=1 / (0.01 * 500), fit_intercept=False, tol=1e-10, max_iter=2000)
    peer.fit(np.column_stack([x, np.ones(500)]), y)
    np.testing.assert_allclose(np.vstack([model.weights, model.bias]), peer.coef_.T, atol=1e-4)
    assert losses == sorted(losses, reverse=True)


def test_normalisation_changes_the_passes_and_not_the_optimum():
    x, y = blobs(dtype=np.float64)
    whitened, standardized, raw = (
        fit(x, y, 4, solver="lbfgs", normalization=kind, passes=1000, tolerance=1e-10)
        for kind in ("whiten", "standardize", "none")
    )
    assert len(whitened.losses) < len(standardized.losses) < len(raw.losses) < 1000
    for result in (whitened, standardized, raw):
        assert loss_of(result.model, x, y) == pytest.approx(whitened.losses[-1], abs=1e-6)


def test_minibatches_reach_the_optimum_of_lbfgs():
    x, y = blobs()
    best = fit(x, y, 4, expand=quadratic, solver="lbfgs", passes=200).losses[-1]
    model, losses = fit(x, y, 4, expand=quadratic, passes=10)
    assert (model.weights.dtype, model.weights.shape, len(losses)) == (np.float32, (20, 4), 10)
    assert loss_of(model, quadratic(x), y) == pytest.approx(best, abs=0.005)


@pytest.mark.parametrize("solver", ["minibatch", "lbfgs"])
def test_the_model_depends_on_the_seed_and_not_on_the_jobs(solver):
    x, y = blobs(6000, classes=130)
    train = partial(fit, x, y, 130, solver=solver, initial="random", passes=3, batch_size=2048)
    one, three, other = train(jobs=1), train(jobs=3), train(seed=1)
    np.testing.assert_array_equal(one.model.weights, three.model.weights)
    assert one.losses == three.losses != other.losses


@pytest.mark.parametrize("normalization", ["whiten", "standardize", "none"])
def test_a_higher_degree_starts_where_the_lower_ended(normalization):
    x, y = blobs()
    linear = fit(x, y, 4, solver="lbfgs", passes=50)
    options = {"solver": "lbfgs", "normalization": normalization, "initial": linear.model}
    grown = fit(x, y, 4, expand=quadratic, passes=30, **options)
    assert grown.losses[0] == pytest.approx(linear.losses[-1], rel=1e-4)
    assert grown.losses[-1] < grown.losses[0]


@pytest.mark.parametrize("solver", ["minibatch", "lbfgs"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_constant_and_dependent_features_do_not_break_whitening(solver, dtype):
    x, y = blobs(dtype=dtype)
    padded = np.column_stack([0 * x[:, 0], x, x[:, 0], x[:, 1] - x[:, 2], 0 * x[:, 0] + 0.1])
    best = fit(x, y, 4, solver="lbfgs", passes=50).losses[-1]
    model, _ = fit(padded, y, 4, solver=solver, passes=30)
    assert loss_of(model, padded, y) == pytest.approx(best, abs=0.002)
    assert not model.weights[[0, -1]].any()


def test_each_pass_takes_fresh_data_and_is_reported():
    x, y = blobs()
    asked, reported = [], []

    def resample(index):
        asked.append(index)
        fresh, labels = blobs(2000 + index, seed=index + 1)
        return fresh, 3 - labels

    model, losses = fit(
        x, y, 4, passes=3, resample=resample, on_pass=lambda *report: reported.append(report)
    )
    assert asked == [0, 1, 2]
    assert [report[:2] for report in reported] == list(enumerate(losses))
    np.testing.assert_array_equal(reported[-1][2].weights, model.weights)
    assert loss_of(model, x, 3 - y) < 1 < loss_of(model, x, y)


@pytest.mark.parametrize("solver", ["minibatch", "lbfgs"])
def test_an_anchored_penalty_keeps_a_class_that_has_no_example(solver):
    x, y = blobs()
    initial = fit(x, y, 4, passes=5).model
    refit = partial(fit, x[y > 0], y[y > 0], 4, solver=solver, passes=10, initial=initial)
    before, anchored, free = (
        loss_of(model, x[y == 0], y[y == 0])
        for model in (initial, refit(l2=1, anchored=True).model, refit().model)
    )
    assert anchored < before + 0.2 < free - 1


def test_separable_data_stops_by_the_floor():
    x = np.array([[-2.0], [-1], [1], [2]])
    losses = fit(x, np.array([0, 0, 1, 1]), 2, solver="lbfgs", passes=1000).losses
    assert 1e-12 < losses[-1] < 1e-6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": np.array([0, 2])}, "from 0 to 1"),
        ({"labels": np.array([0, -1])}, "from 0 to 1"),
        ({"labels": np.array([0])}, "shapes"),
        ({"inputs": np.array([[0.0], [np.nan]])}, "NaN"),
        ({"resample": lambda _: (np.ones((1, 1)), np.array([5]))}, "from 0 to 1"),
        ({"resample": blobs, "solver": "lbfgs"}, "only the minibatch"),
        ({"normalization": "pca"}, "whiten, standardize, none"),
        ({"initial": LogLinear(np.ones((3, 2)), np.ones(2))}, "3 features"),
        ({"passes": 0}, "one pass"),
        ({"l2": -1}, "l2"),
    ],
)
def test_bad_input_is_named(change, message):
    good = {"inputs": np.array([[0.0], [1]]), "labels": np.array([0, 1]), "passes": 1}
    with pytest.raises(InputError, match=message):
        fit(classes=2, **good | change)


def test_a_model_can_be_used_without_loading_scipy():
    code = "import sys, hwr.loglinear.model; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
