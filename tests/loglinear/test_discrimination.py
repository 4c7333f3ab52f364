import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog
from scipy.special import log_softmax

from hwr.loglinear import (
    Histories,
    maximize_bounded_discrimination,
    maximize_discrimination,
    maximize_likelihood,
)
from hwr.support.errors import InputError

seeds = st.integers(0, 10**6)
criteria = st.sampled_from(["d1", "d2"])
quick = settings(max_examples=25, deadline=None, derandomize=True)
TRUE_WEIGHTS = np.array([1.0, -2.0, 0.05])


def problem(seed, count=40, longest=8, counts=False):
    """Ragged lists whose truths are drawn from the model. Counts as features make many ties."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, longest + 1, count)
    features = [rng.normal(size=(size, 3)) * [1, 0.5, 20] for size in sizes]
    priors = [rng.normal(size=size) for size in sizes]
    if counts:
        features, priors = [f.round() for f in features], [p.round() for p in priors]
    truths = [
        np.argmax(p + f @ TRUE_WEIGHTS + rng.gumbel(size=len(p)))
        for f, p in zip(features, priors, strict=True)
    ]
    return features, truths, priors


def competitors(data, criterion):
    """Each history's margins over its competing futures, as (offsets, slopes)."""
    for features, truth, prior in zip(*data, strict=True):
        keep = [f for f in range(len(prior)) if criterion == "d1" or f != truth] or [truth]
        yield prior[truth] - prior[keep], features[truth] - features[keep]


def single_programme(data, criterion, low, high):
    """Maximise Σ tᵢ, where tᵢ is at most every margin of history i."""
    offsets, slopes = zip(*competitors(data, criterion), strict=True)
    slack = sparse.block_diag([np.ones((len(each), 1)) for each in offsets])
    return -linprog(
        [0] * 3 + [-1] * len(offsets),
        A_ub=sparse.hstack([-np.concatenate(slopes), slack]),
        b_ub=np.concatenate(offsets),
        bounds=[*zip(low, high, strict=True)] + [(None, None)] * len(offsets),
    ).fun


@quick
@given(seeds)
def test_criteria_follow_their_definitions_and_are_ordered(seed):
    data, weights = problem(seed), np.random.default_rng(seed).normal(size=3)
    likelihood = d1 = d2 = 0
    best = []
    for features, truth, prior in zip(*data, strict=True):
        log_p = log_softmax(prior + features @ weights)
        likelihood += log_p[truth]
        d1 += log_p[truth] - log_p.max()
        d2 += log_p[truth] - max(np.delete(log_p, truth), default=0)
        best.append(log_p.argmax())
    histories = Histories(*data)
    found = [histories.log_likelihood(weights)]
    found += [histories.discrimination(weights, criterion) for criterion in ("d1", "d2")]
    assert found == pytest.approx([likelihood, d1, d2])
    assert found[0] <= found[1] <= min(found[2], 0)
    assert histories.best(weights).tolist() == best


@quick
@given(seeds, criteria, st.floats(0, 1))
def test_discrimination_is_concave(seed, criterion, share):
    histories = Histories(*problem(seed))
    a, b = np.random.default_rng(seed).normal(size=(2, 3))
    at_a, at_b, between = (
        histories.discrimination(point, criterion) for point in (a, b, share * a + (1 - share) * b)
    )
    assert between >= share * at_a + (1 - share) * at_b - 1e-9


@quick
@given(seeds, criteria, st.booleans(), st.sampled_from([5, 40, 300]), st.sampled_from([0.3, 50]))
def test_optimum_is_the_single_programmes_and_is_certified(seed, criterion, counts, count, radius):
    data, center = problem(seed, count, counts=counts), np.array([1.0, -1, 0])
    histories = Histories(*data)
    result = maximize_discrimination(histories, criterion, center=center, radius=radius)
    optimum = pytest.approx(
        single_programme(data, criterion, center - radius, center + radius), rel=1e-6, abs=1e-6
    )
    assert np.abs(result.weights - center).max() <= radius + 1e-9
    assert result.value == optimum
    assert histories.discrimination(result.weights, criterion) == optimum

    offset, slope = 0, 0
    for shares, (offsets, slopes) in zip(result.mixture, competitors(data, criterion), strict=True):
        assert shares.min() >= 0 and shares.sum() == pytest.approx(1)
        offset, slope = offset + shares @ offsets, slope + shares @ slopes
    assert offset + slope @ center + radius * np.abs(slope).sum() == optimum
    assert result.upper_bound == optimum


def test_escapes_from_a_vertex_where_every_future_ties():
    features, truths, _ = problem(0, 200)
    uniform = [np.zeros(len(table)) for table in features]
    result = maximize_discrimination(Histories(features, truths), "d2", radius=1)
    optimum = single_programme((features, truths, uniform), "d2", [-1] * 3, [1] * 3)
    assert result.value == pytest.approx(optimum)
    assert result.value > 1


def test_likelihood_recovers_the_weights_that_made_the_data():
    histories = Histories(*problem(1, 2000))
    result = maximize_likelihood(histories)
    assert (np.abs(result.weights - TRUE_WEIGHTS) < 3 * result.standard_errors).all()
    assert (result.standard_errors < 0.1 * np.abs(TRUE_WEIGHTS)).all()
    for step in np.diag(result.standard_errors / 100):
        assert histories.log_likelihood(result.weights + step) < result.value
        assert histories.log_likelihood(result.weights - step) < result.value


def test_likelihood_overcomes_a_confident_prior():
    features, truths, priors = problem(2, 300)
    misled = [p + f @ [3000, 0, 0] for f, p in zip(features, priors, strict=True)]
    plain, shifted = (maximize_likelihood(Histories(features, truths, p)) for p in (priors, misled))
    np.testing.assert_allclose(shifted.weights + np.array([3000, 0, 0]), plain.weights, atol=0.01)


def test_bounded_discrimination_improves_on_likelihood_and_stays_near_it():
    histories = Histories(*problem(3, 200))
    likely = maximize_likelihood(histories)
    result = maximize_bounded_discrimination(histories, standard_errors=2)
    assert result.value > histories.discrimination(likely.weights)
    assert np.max(np.abs(result.weights - likely.weights) / likely.standard_errors) <= 2 + 1e-9


def test_a_feature_that_tells_nothing_apart_keeps_its_weight():
    histories = Histories([[[0, 5], [1, 5]], [[2, 7]]], [1, 0])
    weights = maximize_discrimination(histories, "d2", center=[0, 4], radius=3).weights
    assert weights == pytest.approx([3, 4])
    separating, idle = maximize_likelihood(histories).weights
    assert 3 < separating < 20 and idle == 0


def test_histories_without_a_choice_leave_nothing_to_gain():
    result = maximize_bounded_discrimination(Histories([[[1.0]], [[2.0]]], [0, 0]), "d2")
    assert (result.weights.tolist(), result.value, result.upper_bound) == ([0], 0, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "at least one"),
        (([[[1], [2]]], [2]), "history 0: the truth"),
        (([[[1]], [[1, 2]]], [0, 0]), "history 1: features"),
        (([[[1], [2]]], [0], [[0]]), "prior of shape"),
        (([[[1], [2]]], [0], [[0, -np.inf]]), "infinite"),
    ],
)
def test_bad_histories_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Histories(*arguments)


@pytest.mark.parametrize("radius", [-1, np.inf, [1, 2]])
def test_bad_bounds_are_refused(radius):
    with pytest.raises(InputError, match="radius"):
        maximize_discrimination(Histories(*problem(0)), radius=radius)
