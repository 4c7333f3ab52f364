"""Linear interpolation of several n-grams into one."""

from collections.abc import Sequence

import numpy as np

from hwr.language.editing import with_fitted_backoffs
from hwr.language.ngram import NgramModel, TreeBuilder
from hwr.support.arrays import Array

_EM_PASSES = 100


def fit_weights(probs: Array) -> Array:
    """Return the weights that make held-out tokens likeliest, given P[model, token], by EM.

    Each model is credited with one token more, so that no weight falls to zero.
    """
    weights = np.full(len(probs), 1 / len(probs))
    for _ in range(_EM_PASSES):
        credit = 1 + weights * (probs @ (1 / (weights @ probs)))
        weights = credit / credit.sum()
    return weights


def interpolate(models: Sequence[NgramModel], weights: Sequence[float]) -> NgramModel:
    """Merge models of one vocabulary.

    An n-gram that any of them holds gets Σ weight P(w | h) exactly. The others are reached by
    backing off, which approximates that sum.
    """
    if len(models) == 1:
        return models[0]
    tree, places = _union(models)
    prob = np.zeros(len(tree.word))
    for model, place, weight in zip(models, places, weights, strict=True):
        log_prob, backoff = np.full(len(prob), np.nan), np.zeros(len(prob))
        log_prob[place], backoff[place] = model.tables.log_prob, model.tables.backoff
        tree.fill_in(log_prob, backoff)
        prob += weight * np.exp(log_prob)
    return with_fitted_backoffs(tree.model(models[0].vocabulary, np.log(prob), np.zeros(len(prob))))


def _union(models: Sequence[NgramModel]) -> tuple[TreeBuilder, list[Array]]:
    """Return the tree of all the models' n-grams, and where each model's entries lie in it."""
    tree = TreeBuilder(len(models[0].vocabulary))
    places = [np.arange(model.size + 1, dtype=np.int32) for model in models]
    parents = [model.parents() for model in models]
    for depth in range(1, max(model.order for model in models)):
        levels = {i: model.levels()[depth] for i, model in enumerate(models) if depth < model.order}
        prefixes = [places[i][parents[i][level]] for i, level in levels.items()]
        suffixes = [places[i][models[i].tables.suffix[level]] for i, level in levels.items()]
        entries = tree.add_order(np.concatenate(prefixes), np.concatenate(suffixes))
        for i, level in levels.items():
            places[i][level], entries = np.split(entries, [level.stop - level.start])
    return tree, places
