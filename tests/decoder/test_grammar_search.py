import numpy as np
import pytest

from hwr.decoder.grammar_search import best_readings
from hwr.hmm.alignment import force_align
from hwr.hmm.topology import Topology
from hwr.language.grammars import any_of, compiled, either, one_of, optional, repeated, sequence

TOPOLOGY = Topology((" ", "a", "b", "c"), (1, 2, 3, 4), 1.5)
GAP = optional(any_of(" ", is_silent=True))


def search(expression, scores, most=50):
    grammar = compiled(sequence(GAP, expression, GAP), TOPOLOGY.unit_of_grapheme)
    return best_readings(TOPOLOGY, grammar, scores, 1.0, 1e3, most)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_agrees_with_aligning_each_text(seed):
    scores = np.random.default_rng(seed).normal(0, 2, (14, 10)).astype(np.float32)
    texts = ["a", "ab", "abc", "ba", "c a", "cc", "bab"]
    plain = {t: force_align(scores, TOPOLOGY.chain(TOPOLOGY.units(t))).score for t in texts}
    found = search(one_of([*texts, "zebra"]), scores)
    assert found.keys() == plain.keys() and next(iter(found)) == max(plain, key=plain.get)
    assert max(found.values()) == pytest.approx(max(plain.values()), abs=1e-3)
    assert all(found[text] <= plain[text] + 1e-3 for text in texts)
    assert list(found.values()) == pytest.approx(sorted(found.values(), reverse=True), abs=1e-3)


def test_a_grammar_allows_what_its_expression_says():
    expression = sequence(repeated(any_of("a")), either(optional(any_of("b", 2)), any_of("c")))
    found = search(expression, np.zeros((4, 10), np.float32))
    assert found.keys() == {"a", "aa", "aaa", "aaaa", "ab", "aab", "ac", "aac"}
    assert found["ab"] == -1.5 * 2 - 2 + 1.5


def test_too_few_frames_give_no_reading():
    assert search(one_of(["ccc"]), np.zeros((3, 10), np.float32)) == {}
