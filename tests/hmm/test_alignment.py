from itertools import product

import numpy as np
import pytest
from hmmlearn.base import BaseHMM
from scipy.special import logsumexp

from hwr.hmm.alignment import force_align, occupancy
from hwr.hmm.denominator import free_occupancy, unit_bigram
from hwr.hmm.topology import Topology, fit_lengths

TOPOLOGY = Topology((" ", "a", "b"), (1, 2, 4), 0.7)


class GivenScores(BaseHMM):
    def _compute_log_likelihood(self, scores):
        return scores

    def _check(self):
        """Our transitions are scores, and need not sum to one."""


def in_hmmlearn(scores, chain):
    """hmmlearn has no final state, so an added frame allows only the right margin."""
    length = len(chain.states)
    model = GivenScores(length)
    model.transmat_ = np.eye(length) + np.eye(length, k=1) + np.diag(np.exp(chain.skip[2:]), 2)
    model.startprob_ = model.transmat_[0]
    last = np.where(np.arange(length) == length - 1, 0.0, -1e30)
    return model, np.vstack([scores[:, chain.states], last])


def random_scores(seed, frames):
    return np.random.default_rng(seed).normal(0, 2, (frames, 7)).astype(np.float32)


@pytest.mark.parametrize("seed", range(8))
def test_alignment_and_occupancy_equal_hmmlearns(seed):
    scores, chain = random_scores(seed, 9 + 3 * seed), TOPOLOGY.chain(TOPOLOGY.units("ab ba"))
    model, extended = in_hmmlearn(scores, chain)

    best, positions = model.decode(extended)
    alignment = force_align(scores, chain)
    assert alignment.score == pytest.approx(best, abs=1e-3)
    assert alignment.states.tolist() == chain.states[positions[:-1]].tolist()
    assert np.diff(alignment.bounds).tolist() == [
        np.count_nonzero(chain.unit_index[positions[:-1]] == unit) for unit in range(7)
    ]

    total, by_position = model.score_samples(extended)
    ours, by_state = occupancy(np.exp(scores), chain.states, chain.skip)
    assert ours == pytest.approx(total, abs=1e-3)
    np.testing.assert_allclose(by_state, by_position[:-1] @ np.eye(7)[chain.states], atol=1e-4)


def test_a_line_with_too_few_frames_has_no_alignment():
    chain = TOPOLOGY.chain(TOPOLOGY.units("bb"))
    assert force_align(random_scores(0, 4), chain).states.tolist() == [3, 5, 3, 5]
    assert force_align(random_scores(0, 3), chain) is None
    total, posteriors = occupancy(np.ones((3, 7), np.float32), chain.states, chain.skip)
    assert total == -np.inf
    assert not posteriors.any()


def test_free_occupancy_is_the_sum_over_all_texts():
    likelihoods = np.exp(random_scores(1, 5))
    bigram = unit_bigram([TOPOLOGY.units("ab a"), TOPOLOGY.units("bba")], 3)
    totals, posteriors = [np.log(likelihoods[:, 0]).sum()], [np.eye(7)[[0] * 5]]
    for text in ("".join(t) for n in range(1, 6) for t in product(" ab", repeat=n)):
        if text == " ".join(text.split()):
            units = TOPOLOGY.units(text)
            total, own = occupancy(likelihoods, *TOPOLOGY.chain(units)[:2])
            totals.append(total + np.log(bigram[units[:-1], units[1:]]).sum())
            posteriors.append(own)
    expected = np.tensordot(np.exp(totals - logsumexp(totals)), posteriors, 1)

    total, free = free_occupancy(likelihoods, TOPOLOGY.first_state, np.exp(-0.7), bigram)
    assert total == pytest.approx(logsumexp(totals), abs=1e-4)
    np.testing.assert_allclose(free, expected, atol=1e-4)


def test_wide_graphemes_get_more_states_and_rare_ones_the_usual_number():
    units = [np.array([0, 1, 2, 3, 0])] * 20 + [np.array([0, 4, 0])]
    bounds = [np.cumsum([0, 9, 1, 8, 14, 9])] * 20 + [np.cumsum([0, 9, 90, 9])]
    assert fit_lengths(units, bounds, 5, state_width=2) == (1, 2, 4, 7, 4)
