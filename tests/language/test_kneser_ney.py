import math
from collections import Counter

import numpy as np
import pytest

from hwr.language.kneser_ney import discounts, estimate
from hwr.language.ngram import END, MARKERS, START, UNKNOWN
from hwr.language.texts import Text
from hwr.language.tokens import tokenize


def model_of(lines, order, sentences=True):
    text = Text.of_lines(lines, None).words()
    vocabulary = sorted({*text.counts(), *MARKERS})
    return estimate(vocabulary, text.encode(vocabulary, sentences), order)


def plain_kneser_ney(lines, order, vocabulary_size):
    rows = [(START, *tokenize(line), END) for line in lines]
    raw = [
        Counter(row[i : i + n] for row in rows for i in range(len(row) - n + 1))
        for n in range(1, order + 1)
    ]
    del raw[0][START,]
    counts = [
        Counter(gram[1:] for gram in raw[n + 1])
        + Counter({gram: count for gram, count in raw[n].items() if gram[0] == START})
        for n in range(order - 1)
    ] + [raw[-1]]

    def prob(history, word):
        lower = prob(history[1:], word) if history else 1 / (vocabulary_size - 1)
        level = counts[len(history)]
        d = discounts(np.array(list(level.values())))
        seen = {gram[-1]: count for gram, count in level.items() if gram[:-1] == history}
        if not seen:
            return lower
        count, freed = seen.get(word, 0), sum(d[min(c, 3)] for c in seen.values())
        return (count - d[min(count, 3)] + freed * lower) / sum(seen.values())

    return prob


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_scores_equal_the_plain_formula(sentences, order):
    lines = sentences(150)
    model = model_of(lines, order)
    prob = plain_kneser_ney(lines, order, len(model.vocabulary))
    for line in lines[:3] + sentences(8, seed=1):
        row = (START, *(w if w in model else UNKNOWN for w in tokenize(line)), END)
        expected = [prob(row[max(0, i - order + 1) : i], row[i]) for i in range(1, len(row))]
        np.testing.assert_allclose(np.exp(model.log_probs(row)[1:]), expected, rtol=1e-5)


def test_discounts_follow_chen_and_goodman():
    counts = np.repeat([1, 2, 3, 4, 9], [100, 25, 10, 5, 7])
    np.testing.assert_allclose(discounts(counts), [0, 2 / 3, 1.2, 5 / 3])


@pytest.mark.parametrize("order", [1, 3, 8])
@pytest.mark.parametrize("as_sentences", [False, True])
def test_distributions_sum_to_one_on_any_amount_of_text(
    sentences, assert_sums_to_one, order, as_sentences
):
    for lines in [], ["a"], ["a b a"] * 40, sentences(30):
        assert_sums_to_one(model_of(lines, order, as_sentences))


def test_a_state_is_the_shortest_history_that_matters():
    model = model_of(["a b c"], order=3, sentences=False)
    assert model.state(["c", "a", "b"]) == model.state(["a", "b"]) != model.state(["b"])
    assert model.state(["c", "b"]) == model.state(["b"]) == 1 + model.index("b")
    assert model.state(["a", "never seen"]) == model.state([]) == 0


def test_words_seen_once_teach_where_unknown_words_come():
    lines = [f"Mr {name} went home" for name in ("Ash", "Birch", "Cole", "Dean", "Eyre")]
    text = Text.of_lines(lines, None).words()
    vocabulary = sorted({*text.counts(), *MARKERS})
    rare = np.array([text.counts().get(word) == 1 for word in vocabulary])
    model = estimate(vocabulary, text.encode(vocabulary), 3, rare)
    assert (model.log_probs(["home", "Mr", "Finch", "went"])[2:] > math.log(0.35)).all()
    assert model.log_probs(["went", "Finch"])[1] < math.log(0.05)
