import numpy as np
import pytest

from hwr.language.editing import normalized, with_entries, with_fitted_backoffs
from hwr.language.kneser_ney import estimate
from hwr.language.mixing import fit_weights, interpolate
from hwr.language.ngram import MARKERS, advance
from hwr.language.pruning import prune
from hwr.language.texts import Text
from hwr.language.tokens import tokenize


@pytest.fixture(scope="module")
def models(sentences):
    texts = [Text.of_lines(sentences(200, seed), None).words() for seed in (1, 2)]
    vocabulary = sorted({*texts[0].counts(), *texts[1].counts(), *MARKERS})
    return [
        estimate(vocabulary, t.encode(vocabulary), n) for t, n in zip(texts, (3, 2), strict=True)
    ]


def test_em_recovers_the_weights_of_a_known_mixture():
    sources = np.array([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]])
    tokens = np.repeat(range(3), np.rint([0.25, 0.75] @ sources * 10_000).astype(int))
    np.testing.assert_allclose(fit_weights(sources[:, tokens]), [0.25, 0.75], atol=1e-3)


def test_a_mixture_is_exact_on_seen_ngrams(models, sentences, assert_sums_to_one):
    mixed = interpolate(models, [0.3, 0.7])
    seen = tokenize(" ".join(sentences(200, seed=1)))
    first, second, both = (np.exp(model.log_probs(seen)) for model in (*models, mixed))
    np.testing.assert_allclose(both, 0.3 * first + 0.7 * second, rtol=1e-5)
    assert_sums_to_one(mixed)


def test_normalising_applies_the_factors_in_every_context(models):
    model = models[0]
    factors = np.random.default_rng(0).uniform(0.1, 5, len(model.vocabulary))
    scaled = normalized(model, factors)
    for state in range(0, model.size, 97):
        before, after = (
            np.exp([advance(m.tables, state, word)[0] for word in range(len(factors))])
            for m in (model, scaled)
        )
        np.testing.assert_allclose(after, before * factors / (before @ factors), 1e-4, 1e-30)


def test_pruning_meets_its_size_and_keeps_all_words(models, assert_sums_to_one):
    model = models[0]
    for size in 1, len(model.vocabulary) + 50, model.size - 1:
        pruned = prune(model, size)
        assert pruned.size == max(size, len(model.vocabulary))
        assert pruned.vocabulary == model.vocabulary
        assert_sums_to_one(pruned)


def test_pruning_loses_less_than_dropping_ngrams_at_random(models, sentences):
    model, text = models[1], tokenize(" ".join(sentences(200, seed=2)))
    keep = np.random.default_rng(0).random(model.size + 1) < 0.3
    keep[: model.levels()[0].stop] = True
    at_random = with_fitted_backoffs(with_entries(model, keep))
    full, pruned, thinned = (
        m.log_probs(text).sum() for m in (model, prune(model, at_random.size), at_random)
    )
    assert 0 < full - pruned < 0.7 * (full - thinned)
