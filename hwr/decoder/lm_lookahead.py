"""The best n-gram score that a word's first letters can still lead to.

Charging it as soon as the letters are read lets the search prune unlikely words early. The true
score replaces it at the word's end, so it changes what is pruned and never a result's score.
"""

import numpy as np

from hwr.decoder.prefix_tree import PrefixTree
from hwr.language.ngram import NgramTables
from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel

_BLOCK = 32
_CACHE_ENTRY = np.dtype([("history", np.int32), ("node", np.int32), ("log_prob", np.float32)])
_CACHE_SIZE = 1 << 16


def block_maxima(ngram: NgramTables) -> Array:
    return np.maximum.reduceat(ngram.log_prob, np.arange(0, len(ngram.log_prob), _BLOCK))


def empty_cache() -> Array:
    """Its zeros match no query, because nothing asks about the root."""
    return np.zeros(_CACHE_SIZE, _CACHE_ENTRY)


@inner_kernel
def look_ahead(
    ngram: NgramTables, maxima: Array, tree: PrefixTree, cache: Array, history: int, node: int
) -> float:
    """An upper bound on log P(w | history) over the words w at and below `node`."""
    cached = cache[(history * 40503 + node) & (_CACHE_SIZE - 1)]
    if cached.history != history or cached.node != node:
        first, last = tree.first_word[node], tree.last_word[node]
        best, backoff, state = -np.inf, 0.0, history
        while state != 0:
            stop = ngram.first_child[state + 1]
            start = _first_at_least(ngram.word, ngram.first_child[state], stop, first)
            stop = _first_at_least(ngram.word, start, min(stop, start + last + 1 - first), last + 1)
            best = max(best, backoff + _maximum(ngram.log_prob, maxima, start, stop))
            backoff += ngram.backoff[state]
            state = ngram.suffix[state]
        best = max(best, backoff + _maximum(ngram.log_prob, maxima, 1 + first, 2 + last))
        cached.history, cached.node, cached.log_prob = history, node, best
    return float(cached.log_prob)


@inner_kernel
def _first_at_least(values: Array, start: int, stop: int, least: int) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        if values[middle] < least:
            start = middle + 1
        else:
            stop = middle
    return start


@inner_kernel
def _maximum(values: Array, maxima: Array, start: int, stop: int) -> float:
    best = np.float32(-np.inf)
    while start < stop:
        if start & (_BLOCK - 1) == 0 and start + _BLOCK <= stop:
            best = max(best, maxima[start // _BLOCK])
            start += _BLOCK
        else:
            best = max(best, values[start])
            start += 1
    return float(best)
