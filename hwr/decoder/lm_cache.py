"""What an n-gram has told the search, which asks nearly the same in frame after frame.

It keeps single steps, and rows with a score for each way to go on from a state. A state's row is
its suffix's row plus its back-off weight, amended by its own few n-grams.
"""

from typing import NamedTuple

import numpy as np

from hwr.language.ngram import NgramTables, advance
from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel

_SLOTS, _VALUES = 1 << 16, 1 << 20
_STEP = np.dtype(
    [("state", np.int32), ("word", np.int32), ("after", np.int32), ("log_prob", np.float32)]
)
_ROW = np.dtype([("state", np.int32), ("node", np.int32), ("start", np.uint32)])
NO_STATE = -1


class LmCache(NamedTuple):
    """Each question has one slot, and takes it from whichever had it before."""

    steps: Array
    rows: Array
    values: Array
    """float32: the rows, one after another."""
    filled: Array
    """int64[1]: how many of the values are in use."""


def empty_cache(widest_row: int) -> LmCache:
    steps, rows = np.zeros(_SLOTS, _STEP), np.zeros(_SLOTS, _ROW)
    steps["state"] = rows["state"] = NO_STATE
    values = np.zeros(max(_VALUES, widest_row), np.float32)
    return LmCache(steps, rows, values, np.zeros(1, np.int64))


@inner_kernel
def _slot(state: int, key: int) -> int:
    return ((state * 0x9E3779B1 + key * 0x85EBCA6B) >> 15) & (_SLOTS - 1)


@inner_kernel
def cached_advance(ngram: NgramTables, cache: LmCache, state: int, word: int) -> tuple[float, int]:
    step = cache.steps[_slot(state, word)]
    if step["state"] != state or step["word"] != word:
        step["state"], step["word"] = state, word
        step["log_prob"], step["after"] = advance(ngram, state, word)
    return float(step["log_prob"]), int(step["after"])


@inner_kernel
def longest_known(ngram: NgramTables, cache: LmCache, state: int, node: int) -> tuple[int, int]:
    """The longest suffix of `state` that has a row for `node`, or NO_STATE, and the row's start."""
    while True:
        row = cache.rows[_slot(state, node)]
        if row["state"] == state and row["node"] == node:
            return state, int(row["start"])
        if state == 0:
            return NO_STATE, 0
        state = ngram.suffix[state]


@inner_kernel
def add_longer(
    ngram: NgramTables, cache: LmCache, wanted: int, node: int, known: int, source: int, width: int
) -> tuple[int, int]:
    """Add a row for the suffix of `wanted` that is next longer than `known`, by backing off to that
    one's row at `source`. Returns the suffix, and its row's start."""
    state = 0 if known == NO_STATE else wanted
    while state != 0 and ngram.suffix[state] != known:
        state = ngram.suffix[state]
    if cache.filled[0] + width > len(cache.values):
        # The source survives, since the copy below then moves values only towards the front.
        cache.filled[0] = 0
        for slot in range(_SLOTS):
            cache.rows[slot]["state"] = NO_STATE
    start, row = cache.filled[0], cache.rows[_slot(state, node)]
    cache.filled[0] += width
    row["state"], row["node"], row["start"] = state, node, start
    backoff = ngram.backoff[state] if state else np.float32(-np.inf)
    for way in range(width):
        cache.values[np.uint64(start + way)] = backoff + cache.values[np.uint64(source + way)]
    return state, start


@inner_kernel
def next_words(ngram: NgramTables, cache: LmCache, state: int) -> int:
    """The start in `cache.values` of log P(w | state) for each w of a small vocabulary."""
    known, start = longest_known(ngram, cache, state, 0)
    while known != state:
        known, start = add_longer(ngram, cache, state, 0, known, start, ngram.first_child[1] - 1)
        for entry in range(ngram.first_child[known], ngram.first_child[known + 1]):
            cache.values[start + ngram.word[entry]] = ngram.log_prob[entry]
    return start
