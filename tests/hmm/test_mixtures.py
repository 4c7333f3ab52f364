import numpy as np
from hmmlearn.hmm import GMMHMM
from scipy.stats import norm

from hwr.hmm.mixtures import Mixtures, reestimate, single_gaussians, split


def test_scores_equal_hmmlearns():
    rng = np.random.default_rng(0)
    oracle = GMMHMM(20, n_mix=3, covariance_type="diag")
    oracle.means_, oracle.weights_ = rng.normal(0, 2, (20, 3, 5)), rng.dirichlet([1] * 3, 20)
    variance = rng.uniform(0.5, 2, 5)
    oracle.covars_ = np.broadcast_to(variance, (20, 3, 5))
    mixtures = Mixtures(
        oracle.means_.reshape(-1, 5), np.log(oracle.weights_).ravel(), np.arange(0, 61, 3), variance
    )
    frames = rng.normal(0, 2, (30, 5)).astype(np.float32)
    expected = oracle._compute_log_likelihood(frames)
    np.testing.assert_allclose(mixtures.log_likelihoods(frames), expected, atol=1e-4)
    some = np.array([2, 17])
    np.testing.assert_allclose(mixtures.log_likelihoods(frames, some), expected[:, some], atol=1e-4)


def test_em_with_splitting_finds_the_clusters_and_survives_an_unseen_state():
    rng = np.random.default_rng(1)
    centers = np.repeat([[-4.0], [4], [9]], [3000, 1000, 30], axis=0)
    frames = (centers + rng.normal(0, 0.5, centers.shape)).astype(np.float32)
    labels = np.repeat([0, 1], [4000, 30])
    mixtures = split(reestimate(single_gaussians(3, 1), frames, labels, 1), labels, 99, rng)
    for step in range(8):
        mixtures = reestimate(mixtures, frames, labels, 1, hard=step < 2)

    assert np.diff(mixtures.first_density).tolist() == [2, 1, 1]
    order = np.argsort(mixtures.means[:2, 0])
    np.testing.assert_allclose(mixtures.means[order], [[-4], [4]], atol=0.1)
    np.testing.assert_allclose(np.exp(mixtures.log_weights[order]), [0.75, 0.25], atol=0.01)
    np.testing.assert_allclose(mixtures.variance, [0.25], rtol=0.1)
    assert np.isfinite(mixtures.log_likelihoods(frames)).all()


def test_single_gaussians_score_as_scipy_does():
    frames = np.random.default_rng(2).normal(size=(6, 3)).astype(np.float32)
    expected = norm.logpdf(frames).sum(axis=1, keepdims=True).repeat(2, axis=1)
    np.testing.assert_allclose(single_gaussians(2, 3).log_likelihoods(frames), expected, atol=1e-5)
