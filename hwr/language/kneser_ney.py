"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998).

    P(w | h) = (c(hw) − D(c(hw))) / c(h·) + γ(h) P(w | h without its first word)
    γ(h) = Σ_w D(c(hw)) / c(h·)

At the highest order c counts occurrences. Below it, c counts the distinct words that come before
the n-gram. The unigrams are interpolated with the uniform distribution.
"""

from collections.abc import Sequence

import numpy as np

from hwr.language.ngram import LOG_ZERO, START, UNKNOWN, NgramModel, TreeBuilder
from hwr.support.arrays import Array

_BREAK = -1
_FALLBACK_DISCOUNTS = np.array([0.0, 0.6, 1.1, 1.5])
# Text that repeats itself has few n-grams seen once, and would leave nothing for unseen ones.
_LEAST_DISCOUNTS = np.array([0.0, 0.3, 0.5, 0.5])


def estimate(
    vocabulary: Sequence[str], words: Array, order: int, rare: Array | None = None
) -> NgramModel:
    """Estimate a model from word ids, int32[T], in which each sentence is <s> ... </s>.

    Occurrences of the words flagged in `rare`, bool[V], count as occurrences of <unk> as well. For
    words seen once, that gives <unk> its Good-Turing probability and realistic contexts.
    """
    start = vocabulary.index(START)
    if rare is not None:
        words = np.concatenate([words, _as_unknown(words, rare, vocabulary.index(UNKNOWN), order)])
    tree, counts = _count(words, len(vocabulary), start, order)

    prob, leftover = np.empty(len(counts)), np.ones(len(counts))
    prob[0] = 1 / (len(vocabulary) - 1)
    for level in tree.levels:
        count, parent = counts[level], tree.parent[level]
        discount = discounts(count)[np.minimum(count, 3)]
        total = np.bincount(parent, count)
        seen = np.flatnonzero(total)
        leftover[seen] = np.bincount(parent, discount)[seen] / total[seen]
        own = (count - discount) / np.maximum(total[parent], 1)
        prob[level] = own + leftover[parent] * prob[tree.suffix[level]]
    log_prob, backoff = np.log(prob), np.log(leftover)
    log_prob[1 + start] = LOG_ZERO
    log_prob[0] = backoff[0] = 0
    return tree.model(vocabulary, log_prob, backoff)


def discounts(counts: Array) -> Array:
    """Return D for counts of 0, 1, 2 and more: D(k) = k − (k + 1) Y n(k + 1) / n(k).

    n(k) n-grams have the count k, and Y = n(1) / (n(1) + 2 n(2)). With too little text for the
    formula, typical values stand in.
    """
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    if not n[1:5].all():
        return _FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    estimated = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
    return np.maximum(np.append(0.0, estimated), _LEAST_DISCOUNTS)


def _as_unknown(words: Array, rare: Array, unknown: int, order: int) -> Array:
    """Return each rare word's surroundings, with <unk> in its place and a break before them."""
    padded = np.pad(words, order, constant_values=_BREAK)
    windows = padded[np.flatnonzero(rare[words])[:, None] + np.arange(2 * order)]
    windows[:, 0], windows[:, order] = _BREAK, unknown
    return windows.ravel()


def _count(words: Array, vocabulary_size: int, start: int, order: int) -> tuple[TreeBuilder, Array]:
    """Return the tree of all n-grams in the text, and their Kneser-Ney counts."""
    tree = TreeBuilder(vocabulary_size)
    # The entry of the n-gram that ends at each position, or 0 where there is none.
    ending = words + 1
    occurrences = [np.bincount(ending, minlength=1 + vocabulary_size)]
    for _ in range(1, order):
        valid = (ending[:-1] > 0) & (ending[1:] > 0) & (words[1:] != start)
        entries = tree.add_order(ending[:-1][valid], ending[1:][valid])
        occurrences.append(np.bincount(entries - tree.levels[-1].start))
        ending = np.zeros_like(ending)
        ending[1:][valid] = entries
    # Nothing precedes an n-gram of the highest order, or one that starts a sentence.
    predecessors = np.bincount(tree.suffix, minlength=len(tree.suffix))
    counts = np.where(predecessors > 0, predecessors, np.concatenate(occurrences))
    counts[1 + start] = 0
    return tree, counts
