"""Changes to a finished n-gram: its words, its entries and its normalisation."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from hwr.language.ngram import LOG_ZERO, MARKERS, NgramModel, TreeBuilder
from hwr.support.arrays import Array

# Below this, what is left of a distribution is the rounding error of its float32 terms.
_LEAST_MASS = 1e-8


def unlisted_mass(model: NgramModel) -> tuple[Array, Array]:
    """Return what each history's children leave of its own distribution and of its suffix's."""
    tables, parent = model.tables, model.parents()[1:]
    prob = np.exp(tables.log_prob, dtype=np.float64)
    listed = np.bincount(parent, prob[1:], len(prob))
    listed_below = np.bincount(parent, prob[tables.suffix[1:]], len(prob))
    return np.maximum(1 - listed, _LEAST_MASS), np.maximum(1 - listed_below, _LEAST_MASS)


def with_fitted_backoffs(model: NgramModel) -> NgramModel:
    """Set the back-off weights so that each distribution sums to one."""
    own, below = unlisted_mass(model)
    backoff = np.log(own / below).astype(np.float32)
    backoff[0] = 0
    return replace(model, tables=model.tables._replace(backoff=backoff))


def normalized(model: NgramModel, factors: Array | None = None) -> NgramModel:
    """Return P'(w | h) = factors[w] P(w | h) / Z(h), where Z(h) makes each sum one.

    Z(h) = Σ P(w | h) + backoff(h) (Z(h') − Σ P(w | h')), summed over the children of h, whose
    suffix is h'.
    """
    tables, parent = model.tables, model.parents()
    prob = np.exp(tables.log_prob, dtype=np.float64)
    if factors is not None:
        prob *= factors[tables.word]
    total = np.bincount(parent[1:], prob[1:], len(prob))
    listed_below = np.bincount(parent[1:], prob[tables.suffix[1:]], len(prob))
    for level in model.levels():
        rest = np.maximum(total[tables.suffix[level]] - listed_below[level], 0)
        total[level] += np.exp(tables.backoff[level], dtype=np.float64) * rest
    log_total = np.log(total)
    log_prob = np.clip(np.log(prob) - log_total[parent], LOG_ZERO, 0).astype(np.float32)
    backoff = (tables.backoff + log_total[tables.suffix] - log_total).astype(np.float32)
    log_prob[0] = 0
    backoff[np.diff(tables.first_child) == 0] = 0
    return replace(model, tables=tables._replace(log_prob=log_prob, backoff=backoff))


def with_entries(model: NgramModel, keep: Array) -> NgramModel:
    """Keep the flagged entries with their scores. Their parents and suffixes must be flagged."""
    tables = model.tables
    renumbered = np.cumsum(keep) - 1
    words = np.flatnonzero(keep[model.levels()[0]])
    return NgramModel.from_entries(
        [model.vocabulary[word] for word in words],
        model.order,
        parent=renumbered[model.parents()[keep]],
        word=np.maximum(renumbered[1 + tables.word[keep]] - 1, 0),
        suffix=renumbered[tables.suffix[keep]],
        log_prob=tables.log_prob[keep],
        backoff=tables.backoff[keep],
    )


def restricted(model: NgramModel, words: Collection[str]) -> NgramModel:
    """Drop all other words. What is left keeps its scores, and so sums to less than one."""
    keep, parent = np.ones(model.size + 1, bool), model.parents()
    unigrams, *higher = model.levels()
    keep[unigrams] = [word in words or word in MARKERS for word in model.vocabulary]
    for level in higher:
        keep[level] = keep[parent[level]] & keep[model.tables.suffix[level]]
    return with_entries(model, keep)


def renamed(model: NgramModel, names: Mapping[str, str]) -> NgramModel:
    """Give words new names. Of those that come to share a name, the likeliest is kept."""
    by_probability = np.argsort(model.tables.log_prob[model.levels()[0]], kind="stable")
    words = [model.vocabulary[index] for index in by_probability]
    owners = {names.get(word, word): word for word in words}
    model, vocabulary = restricted(model, set(owners.values())), sorted(owners)
    tree, parent, tables = TreeBuilder(len(vocabulary)), model.parents(), model.tables
    moved = np.zeros(model.size + 1, np.int32)
    moved[1 + model.indices(owners[name] for name in vocabulary)] = 1 + np.arange(len(vocabulary))
    for level in model.levels()[1:]:
        moved[level] = tree.add_order(moved[parent[level]], moved[tables.suffix[level]])
    log_prob, backoff = np.empty((2, len(moved)))
    log_prob[moved], backoff[moved] = tables.log_prob, tables.backoff
    return normalized(tree.model(vocabulary, log_prob, backoff))


def with_unigrams(model: NgramModel, least: Mapping[str, float]) -> NgramModel:
    """Give words at least these unigram probabilities, adding the new ones, and normalise."""
    tables, old_size = model.tables, len(model.vocabulary)
    vocabulary = sorted({*model.vocabulary, *least})
    ids = {word: index for index, word in enumerate(vocabulary)}
    added = len(vocabulary) - old_size
    moved = np.arange(model.size + 1) + added
    moved[: 1 + old_size] = [0, *(1 + ids[word] for word in model.vocabulary)]

    def spread(values: Array, default: float) -> Array:
        result = np.full(len(values) + added, default, values.dtype)
        result[moved] = values
        return result

    word = spread(moved[1 + tables.word] - 1, 0)
    word[1 : 1 + len(vocabulary)] = np.arange(len(vocabulary))
    log_prob = spread(tables.log_prob, LOG_ZERO)
    raised = np.array([1 + ids[word] for word in least], int)
    log_prob[raised] = np.maximum(log_prob[raised], np.log(list(least.values())))
    extended = NgramModel.from_entries(
        vocabulary,
        model.order,
        parent=spread(moved[model.parents()], 0),
        word=word,
        suffix=spread(moved[tables.suffix], 0),
        log_prob=log_prob,
        backoff=spread(tables.backoff, 0),
    )
    return normalized(extended)
