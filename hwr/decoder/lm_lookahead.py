"""The best n-gram score that a word's first letters can still lead to.

Charging it as soon as the letters are read lets the search prune unlikely words early. The true
score replaces it at the word's end, so it changes what is pruned and never a result's score.
"""

import numpy as np

from hwr.decoder.lm_cache import LmCache, add_longer, longest_known
from hwr.decoder.prefix_tree import ROOT, PrefixTree
from hwr.language.ngram import NgramTables
from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel

_BLOCK = 16


def block_maxima(ngram: NgramTables) -> Array:
    return np.maximum.reduceat(ngram.log_prob, np.arange(0, len(ngram.log_prob), _BLOCK))


@inner_kernel
def look_ahead(
    ngram: NgramTables, maxima: Array, tree: PrefixTree, cache: LmCache, history: int, node: int
) -> int:
    """The start in `cache.values` of a score for each child of `node`: an upper bound on
    log P(w | history) over the words w at and below that child."""
    known, row = longest_known(ngram, cache, history, node)
    while known != history:
        eldest, end = tree.first_child[node], tree.first_child[node + 1]
        known, row = add_longer(ngram, cache, history, node, known, row, end - eldest)
        low, high = ngram.first_child[known], ngram.first_child[known + 1]
        if node != ROOT:
            low, high = _entries_below(ngram, tree, known, node, low, high)
        for child in range(eldest, end if low < high else eldest):
            start, stop = _entries_below(ngram, tree, known, child, low, high)
            place = row + child - eldest
            best = _maximum(ngram.log_prob, maxima, start, stop)
            cache.values[place] = max(cache.values[place], best)
    return row


@inner_kernel
def _entries_below(
    ngram: NgramTables, tree: PrefixTree, state: int, node: int, low: int, high: int
) -> tuple[int, int]:
    """Those of the state's children low:high whose words are at and below `node`."""
    first, last = tree.first_word[node], tree.last_word[node]
    if state == 0:
        return 1 + first, 2 + last
    if low == high or ngram.word[np.uint64(low)] > last or ngram.word[np.uint64(high - 1)] < first:
        return low, low
    start = _first_at_least(ngram.word, low, high, first)
    return start, _first_at_least(ngram.word, start, min(high, start + last + 1 - first), last + 1)


@inner_kernel
def _first_at_least(values: Array, start: int, stop: int, least: int) -> int:
    """A binary search without branches, since the processor could guess none of them."""
    count = stop - start
    while count > 1:
        half = count >> 1
        start += half & -int(values[np.uint64(start + half - 1)] < least)
        count -= half
    return start + (count > 0 and values[np.uint64(start)] < least)


@inner_kernel
def _maximum(values: Array, maxima: Array, start: int, stop: int) -> float:
    best = np.float32(-np.inf)
    while start < stop:
        is_block = start & (_BLOCK - 1) == 0 and start + _BLOCK <= stop
        value = maxima[np.uint64(start // _BLOCK)] if is_block else values[np.uint64(start)]
        best, start = value if value > best else best, start + (_BLOCK if is_block else 1)
    return float(best)
