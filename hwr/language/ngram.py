"""A back-off n-gram held as a tree in flat arrays, which Numba kernels can walk.

Entry 0 is the empty history, entry 1 + w is word w, and the bigrams, trigrams and so on follow,
each order sorted by parent and word. With the words a, b and the bigrams "a a", "a b", "b a":

    entry        0  1  2  3   4   5
    n-gram          a  b  aa  ab  ba
    first_child  1  3  5  6   6   6   6
    suffix       0  0  0  1   2   1

Whenever an n-gram is stored, so are its prefix (its parent) and its suffix.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel, kernel

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
MARKERS = frozenset((START, END, UNKNOWN))

LOG_ZERO = -99 * math.log(10)
"""Stands for a probability of zero, as in ARPA files."""


class NgramTables(NamedTuple):
    word: Array
    """int32[N]: the n-gram's last word."""
    log_prob: Array
    """float32[N]: ln P(word | parent)."""
    backoff: Array
    """float32[N]: added to the suffix's score for a word that is not among the children."""
    first_child: Array
    """int32[N + 1]: the children of entry e are first_child[e]:first_child[e + 1]."""
    suffix: Array
    """int32[N]: the entry without its first word."""


@inner_kernel
def find_child(tables: NgramTables, entry: int, word: int) -> int:
    """Return the entry that extends `entry` by `word`, or -1."""
    if entry == 0:
        return 1 + word
    low, end = tables.first_child[entry], tables.first_child[entry + 1]
    high = end
    while low < high:
        middle = low + (high - low) // 2
        if tables.word[middle] < word:
            low = middle + 1
        else:
            high = middle
    return low if low < end and tables.word[low] == word else -1


@inner_kernel
def advance(tables: NgramTables, state: int, word: int) -> tuple[float, int]:
    """Return ln P(word | state), and the shortest state that scores the future as this one does."""
    log_prob = 0.0
    entry = find_child(tables, state, word)
    while entry < 0:
        log_prob += tables.backoff[state]
        state = tables.suffix[state]
        entry = find_child(tables, state, word)
    log_prob += tables.log_prob[entry]
    while (
        entry > 0
        and tables.first_child[entry] == tables.first_child[entry + 1]
        and tables.backoff[entry] == 0
    ):
        entry = tables.suffix[entry]
    return log_prob, entry


@kernel
def walk(tables: NgramTables, words: Array) -> tuple[Array, int]:
    """Return each word's log probability, from the empty history on, and the last state."""
    log_probs = np.empty(len(words))
    state = 0
    for position, word in enumerate(words):
        log_probs[position], state = advance(tables, state, word)
    return log_probs, state


@dataclass(frozen=True, eq=False)
class NgramModel:
    vocabulary: tuple[str, ...] = field(repr=False)
    """Sorted by code point, and always holding the three markers."""
    order: int
    tables: NgramTables = field(repr=False)

    @classmethod
    def from_entries(
        cls,
        vocabulary: Sequence[str],
        order: int,
        *,
        parent: Array,
        word: Array,
        suffix: Array,
        log_prob: Array,
        backoff: Array,
    ) -> "NgramModel":
        """Make a model of arrays with one value for each entry, already in the tree's order."""
        first_child = np.ones(len(word) + 1, np.int32)
        first_child[1:] += np.cumsum(np.bincount(parent[1:], minlength=len(word)))
        tables = NgramTables(
            word.astype(np.int32),
            np.clip(log_prob, LOG_ZERO, 0).astype(np.float32),
            backoff.astype(np.float32),
            first_child,
            suffix.astype(np.int32),
        )
        return cls(tuple(vocabulary), order, tables)

    @property
    def size(self) -> int:
        """The number of n-grams of all orders."""
        return len(self.tables.word) - 1

    def __contains__(self, word: str) -> bool:
        return self.vocabulary[self.index(word)] == word

    def index(self, word: str) -> int:
        """Return the word's id, or that of <unk>."""
        position = bisect_left(self.vocabulary, word)
        known = position < len(self.vocabulary) and self.vocabulary[position] == word
        return position if known else bisect_left(self.vocabulary, UNKNOWN)

    def indices(self, words: Iterable[str]) -> Array:
        words = list(words)
        ids = {word: self.index(word) for word in set(words)}
        return np.fromiter(map(ids.__getitem__, words), np.int32, len(words))

    def state(self, history: Sequence[str]) -> int:
        """Return the state after these words."""
        return int(walk(self.tables, self.indices(history))[1]) if history else 0

    def log_probs(self, words: Iterable[str]) -> Array:
        """Return ln P of each word given those before it, the first having no history."""
        return walk(self.tables, self.indices(words))[0]

    def levels(self) -> list[slice]:
        """Return the range of the unigrams' entries, that of the bigrams', and so on."""
        levels, start = [], 1
        for _ in range(self.order):
            stop = int(self.tables.first_child[start])
            levels.append(slice(start, stop))
            start = stop
        return levels

    def parents(self) -> Array:
        """Return the entry of each n-gram without its last word, int32[N]."""
        children = np.diff(self.tables.first_child)
        children[0] += 1  # The empty history stands as its own parent.
        return np.repeat(np.arange(len(children), dtype=np.int32), children)


class TreeBuilder:
    """Numbers the entries of an n-gram tree, one order after another."""

    def __init__(self, vocabulary_size: int) -> None:
        self._vocabulary_size = vocabulary_size
        self.word = np.maximum(np.arange(-1, vocabulary_size, dtype=np.int32), 0)
        self.parent = np.zeros_like(self.word)
        self.suffix = np.zeros_like(self.word)
        self.levels = [slice(1, 1 + vocabulary_size)]

    def add_order(self, prefixes: Array, suffixes: Array) -> Array:
        """Add n-grams, each given by the entries of its prefix and suffix, and return theirs.

        The same n-gram may be given many times.
        """
        keys = prefixes.astype(np.int64) * self._vocabulary_size + self.word[suffixes]
        by_key = np.argsort(keys)
        keys = keys[by_key]
        is_first = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
        start, examples = len(self.word), by_key[is_first]
        entries = np.empty(len(keys), np.int32)
        entries[by_key] = np.cumsum(is_first, dtype=np.int32) + (start - 1)
        self.parent = np.concatenate([self.parent, prefixes[examples]])
        self.suffix = np.concatenate([self.suffix, suffixes[examples]])
        self.word = np.concatenate([self.word, self.word[self.suffix[start:]]])
        self.levels.append(slice(start, len(self.word)))
        return entries

    def fill_in(self, log_prob: Array, backoff: Array) -> None:
        """Replace each NaN above the unigrams by the score that backing off gives."""
        for level in self.levels[1:]:
            missing = level.start + np.flatnonzero(np.isnan(log_prob[level]))
            log_prob[missing] = backoff[self.parent[missing]] + log_prob[self.suffix[missing]]

    def model(self, vocabulary: Sequence[str], log_prob: Array, backoff: Array) -> NgramModel:
        return NgramModel.from_entries(
            vocabulary,
            len(self.levels),
            parent=self.parent,
            word=self.word,
            suffix=self.suffix,
            log_prob=log_prob,
            backoff=backoff,
        )
