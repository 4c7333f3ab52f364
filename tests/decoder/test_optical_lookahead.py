import numpy as np
import pytest

from hwr.decoder import optical_lookahead
from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.hmm.topology import Topology
from hwr.language.building import build_character_model, build_word_model

TOPOLOGY = Topology((" ", "a", "b", "c"), (1, 3, 2, 4), 0.7)


def test_prospects_are_the_best_scores_of_the_later_frames():
    count, firsts = TOPOLOGY.state_count, TOPOLOGY.first_state
    moves = np.full((count, count), -np.inf)
    for state, step in np.ndindex(count, 3):
        stop, cost = firsts[TOPOLOGY.unit_of_state[state] + 1], 0.7 * (step == 2)
        if state + step < stop:
            moves[state, state + step] = max(moves[state, state + step], -cost)
        elif state + step == stop:
            entering = -cost - 1.3 * optical_lookahead._LETTER_COST
            moves[state, firsts[:-1]] = np.maximum(moves[state, firsts[:-1]], entering)
    scores = np.random.default_rng(0).normal(0, 3, (12, count))
    expected = np.zeros_like(scores)
    for frame in range(10, -1, -1):
        best = (moves + scores[frame + 1] + expected[frame + 1]).max(axis=1)
        expected[frame] = best - best.max()

    found = optical_lookahead.look_ahead_in_ink(TOPOLOGY, scores, 1.3)
    assert found.prospects == pytest.approx(optical_lookahead._TRUST * expected, abs=1e-4)
    assert found.scores - found.prospects == pytest.approx(scores, abs=1e-4)


def test_a_narrow_beam_keeps_a_letter_that_starts_badly_and_ends_well():
    language = build_word_model([["a c c a"]], alphabet=TOPOLOGY.alphabet).closed()
    scores = np.full((4, TOPOLOGY.state_count), -30, np.float32)
    scores[range(4), [1, 2, 3, 3]] = 0, -8, -8, -8
    scores[range(4), [6, 7, 8, 9]] = -5, 0, 0, 0
    assert Decoder(TOPOLOGY, language).search(scores, SearchSettings(beam=3)).best().text == "c"


def test_a_margin_does_not_swallow_a_word_that_a_character_model_finds_unlikely():
    language = build_character_model([["aaaaaaaa"] * 50 + ["b c"]], alphabet=TOPOLOGY.alphabet)
    states = [0, 0, 1, 2, 3, 0, 0, 0, 6, 7, 8, 9, 0, 0]
    scores = np.full((len(states), TOPOLOGY.state_count), -30, np.float32)
    scores[range(len(states)), states] = 0
    assert Decoder(TOPOLOGY, language).search(scores, SearchSettings(beam=3)).best().text == "a c"
