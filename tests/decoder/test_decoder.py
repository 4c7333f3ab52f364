from dataclasses import replace

import numpy as np
import pytest

from hwr.decoder.lattice import edge_posteriors
from hwr.decoder.optical_lookahead import rank
from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.hmm.topology import Topology
from hwr.language.building import build_character_model, build_word_model
from tests.decoder.reference import score_all_texts

# The third grapheme has no precomposed form.
ALPHABET = (" ", "a", "b\u0323\u0302", ",")


def problem(seed, kind):
    rng = np.random.default_rng(seed)
    alphabet = ALPHABET if seed % 2 else (" ", "a", "b", ",")
    words = ["".join(rng.choice(alphabet[1:3], rng.integers(1, 4))) for _ in range(5)]
    lines = [" ".join(rng.choice(words, 6)) + rng.choice([",", " ,", ""]) for _ in range(8)]
    if kind == "characters":
        language = build_character_model([lines], alphabet=alphabet, order=4)
    else:
        language = build_word_model([lines], alphabet=alphabet)
        language = language.closed() if kind == "closed" else language
    topology = Topology(alphabet, (1, *rng.integers(2, 4, 3).tolist()), rng.uniform(0, 2))
    scores = rng.normal(0, 4, (rng.integers(1, 6), topology.state_count)).astype(np.float32)
    settings = SearchSettings(
        *rng.uniform(0.3, 1.5, 2), *rng.uniform(-2, 1, 2), beam=1e4, max_active=10**6
    )
    history = ["a"] if kind == "characters" else words[: seed % 3]
    return scores, topology, language, settings, history


def total(path, settings):
    optical, language, spelling, tokens, spelled, *_ = path.terms
    weighted = settings.lm_scale * language + settings.spelling_scale * spelling
    return optical + weighted - settings.word_penalty * tokens - settings.unknown_penalty * spelled


@pytest.mark.parametrize("kind", ["closed", "open", "characters"])
@pytest.mark.parametrize("seed", range(12))
def test_a_wide_beam_finds_what_the_exhaustive_decoder_finds(seed, kind):
    scores, topology, language, settings, history = problem(seed, kind)
    truth = score_all_texts(scores, topology, language, settings, history)
    result = Decoder(topology, language).search(scores, settings, history)

    assert result.complete
    assert result.best().text == max(truth, key=truth.get)
    assert total(result.best(), settings) == pytest.approx(max(truth.values()), abs=1e-3)
    paths = result.nbest(5)
    totals = [total(path, settings) for path in paths]
    assert len({path.text for path in paths}) == len(paths)
    assert np.all(np.diff(totals) <= 1e-3)
    assert all(t <= truth[path.text] + 1e-3 for t, path in zip(totals, paths, strict=True))


def test_the_optical_term_is_the_sum_of_scores_along_the_path():
    _, topology, language, settings, _ = problem(0, "open")
    topology = replace(topology, skip_penalty=0.0)
    scores = np.full((9, topology.state_count), -2.0, np.float32)
    path = Decoder(topology, language).search(scores, replace(settings, word_penalty=-9)).best()
    assert path.terms.tokens > 1
    assert path.terms.optical == pytest.approx(-18, abs=1e-3)


def test_each_frame_is_covered_by_edges_whose_posteriors_sum_to_one():
    scores, topology, language, settings, _ = problem(4, "open")
    scores = np.tile(scores, (3, 1))
    nodes, edges, _ = Decoder(topology, language).search(scores, replace(settings, beam=20)).lattice
    posteriors = edge_posteriors(nodes, edges, 0.7)
    start, stop = nodes["frame"][edges["source"]], nodes["frame"][edges["target"]]
    for frame in range(len(scores)):
        assert posteriors[(start <= frame) & (frame < stop)].sum() == pytest.approx(1)


def test_growing_the_workspace_does_not_change_the_result():
    _, topology, language, settings, _ = problem(2, "open")
    scores = np.random.default_rng(0).normal(0, 1, (40, topology.state_count)).astype(np.float32)
    settings = replace(settings, max_active=6000)
    decoder = Decoder(topology, language)
    first, second = (decoder.search(scores, settings) for _ in range(2))
    assert len(first.lattice.letters) > 1 << 16
    assert first.best() == second.best()


def test_a_search_that_cannot_finish_a_word_says_so():
    topology = Topology((" ", "a"), (1, 3), 0.0)
    language = build_word_model([["aaaaaa aaaaaa"]], alphabet=" a").closed()
    scores = np.full((4, 4), -1000, np.float32)
    scores[0, 0] = scores[1:, 1] = 0
    result = Decoder(topology, language).search(scores, SearchSettings())
    assert not result.complete
    assert result.best().text == ""


@pytest.mark.parametrize("units", [1, 128, 5000])
def test_ranking_agrees_with_argsort(units):
    rng = np.random.default_rng(0)
    scores = np.array([rng.permutation(units) / -20 - 900 for _ in range(3)], np.float32)
    scores[0, 0] = -np.inf if units > 1 else 0
    assert np.array_equal(rank(scores), np.argsort(-scores, axis=1))
