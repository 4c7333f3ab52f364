"""Entropy pruning (Stolcke 1998): drop the n-grams whose loss changes the model least."""

import numpy as np

from hwr.language.editing import unlisted_mass, with_entries, with_fitted_backoffs
from hwr.language.ngram import END, START, NgramModel
from hwr.support.arrays import Array


def prune(model: NgramModel, max_entries: int) -> NgramModel:
    """Return a model of `max_entries` n-grams, or of all the unigrams if they are more."""
    if model.size <= max_entries:
        return model
    value, parent = _loss_if_dropped(model), model.parents()
    unigrams, *higher = model.levels()
    # An n-gram needs its prefix and suffix, so they are worth as much, and win ties.
    for level in reversed(higher):
        np.maximum.at(value, parent[level], value[level].copy())
        np.maximum.at(value, model.tables.suffix[level], value[level].copy())
    value[: unigrams.stop] = np.inf
    count = max(1 + max_entries, unigrams.stop)
    threshold = np.partition(value, -count)[-count]
    keep = value > threshold
    keep[np.flatnonzero(value == threshold)[: count - keep.sum()]] = True
    return with_fitted_backoffs(with_entries(model, keep))


def _loss_if_dropped(model: NgramModel) -> Array:
    """Return the relative entropy between the model and the model without each entry hw.

    P(h) [P(w|h) ln(P(w|h) / (α' P(w|h'))) + (mass that backs off from h) ln(α / α')], where h' is
    the suffix of h, and α and α' are its back-off weights before and after.
    """
    tables, parent = model.tables, model.parents()
    prob = np.exp(tables.log_prob, dtype=np.float64)
    lower = prob[tables.suffix]
    own, below = (mass[parent] for mass in unlisted_mass(model))
    new_backoff = (own + prob) / (below + lower)
    loss = prob * np.log(prob / (new_backoff * lower)) + own * np.log(own / below / new_backoff)
    history = prob.copy()
    history[1 + model.index(START)] = history[1 + model.index(END)]
    for level in model.levels()[1:]:
        history[level] *= history[parent[level]]
    return history[parent] * loss
