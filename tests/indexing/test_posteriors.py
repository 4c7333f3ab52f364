from collections import Counter

import numpy as np
import pytest

from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.hmm.topology import Topology
from hwr.indexing import posteriors
from hwr.indexing.posteriors import Stretch, stretches, words_in
from hwr.indexing.terms import WORD
from hwr.language.building import build_character_model, build_word_model


def all_paths(lattice, node=0):
    if lattice.nodes["frame"][node] == lattice.nodes["frame"][-1]:
        yield []
    for edge in np.flatnonzero(lattice.edges["source"] == node).tolist():
        yield from ([edge, *rest] for rest in all_paths(lattice, lattice.edges["target"][edge]))


@pytest.mark.parametrize("build", [build_word_model, build_character_model])
def test_probabilities_equal_sums_over_all_paths(build, monkeypatch):
    monkeypatch.setattr(posteriors, "LEAST_PROBABILITY", 0)
    monkeypatch.setattr(posteriors, "_NEGLIGIBLE", 0)
    topology = Topology((" ", "a", "b", ","), (1, 2, 2, 2), 1.0)
    language = build([["ab a, ba b", "b ab, aa"]], alphabet=topology.alphabet)
    scores = np.random.default_rng(0).normal(0, 2, (5, topology.state_count)).astype(np.float32)
    result = Decoder(topology, language).search(scores, SearchSettings(beam=30))

    expected, total = Counter(), 0.0
    for path in all_paths(result.lattice):
        weight = np.exp(0.5 * result.lattice.edges["score"][path].sum())
        total += weight
        for word in WORD.findall("".join(result.token(edge).text for edge in path)):
            expected[word] += weight
    found = Counter()
    for stretch in stretches(result, 0.5, language.unit == "characters"):
        for word in words_in(stretch):
            found[word.text] += word.probability
    assert len(expected) > 5
    for word in expected | found:
        assert found[word] == pytest.approx(expected[word] / total, abs=1e-5)


def test_an_elided_article_is_a_word_of_its_own():
    assert list(words_in(Stretch("l'eau", 10, 20, 0.5))) == [
        ("l", 10, 12, 0.5),
        ("eau", 14, 20, 0.5),
    ]
