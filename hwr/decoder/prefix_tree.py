"""The lexicon as a tree of graphemes, so that words with a common start share their search."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwr.hmm.topology import Topology
from hwr.language.model import SPACE_TOKEN
from hwr.language.ngram import MARKERS
from hwr.support.arrays import Array
from hwr.support.jit import kernel
from hwr.support.text import graphemes

ROOT = 0
_WORD_END, _UNWRITABLE = -1, -2


class PrefixTree(NamedTuple):
    """Nodes in breadth-first order; the root stands for the empty prefix."""

    unit: Array
    first_child: Array
    """The children of node n are first_child[n]:first_child[n + 1]."""
    word: Array
    """The word that ends at a node, or −1."""
    first_word: Array
    last_word: Array
    """All words below a node have ids from first_word to last_word, as the vocabulary is sorted."""
    root_child: Array
    """For each unit, the node of the words that start with it, or −1."""


def spelling(token: str) -> str:
    return " " if token == SPACE_TOKEN else token


def build_tree(vocabulary: Sequence[str], topology: Topology) -> PrefixTree:
    """The vocabulary is sorted. Words with a grapheme outside the alphabet are left out."""
    words = list(vocabulary)
    for token in *MARKERS, SPACE_TOKEN:
        place = bisect_left(vocabulary, token)
        if place < len(words) and vocabulary[place] == token:
            words[place] = "" if token in MARKERS else spelling(token)
    return PrefixTree(*_breadth_first(*_insert(_encode(words, topology)), len(topology.alphabet)))


def _encode(words: Sequence[str], topology: Topology) -> Array:
    """The units of all words in one array, each word followed by _WORD_END."""
    known = topology.unit_of_grapheme
    if all(len(grapheme) == 1 for grapheme in known):
        points = np.frombuffer(("\n".join(words) + "\n").encode("utf-32-le"), np.uint32)
        table = np.full(max(points.max(), *map(ord, known)) + 1, _UNWRITABLE, np.int32)
        table[[ord(grapheme) for grapheme in known]] = list(known.values())
        table[ord("\n")] = _WORD_END
        return table.take(points)
    units = ([*(known.get(g, _UNWRITABLE) for g in graphemes(word)), _WORD_END] for word in words)
    return np.array([unit for word in units for unit in word], np.int32)


@kernel
def _insert(units: Array) -> tuple[Array, Array]:
    """Return a tree of linked siblings: (child, sibling), and (unit, word, first, last)."""
    # Most of these rows are never needed, and cost nothing while they are untouched.
    links, labels = np.empty((len(units) + 1, 2), np.int32), np.empty((len(units) + 1, 4), np.int32)
    links[ROOT, 0] = links[ROOT, 1] = -1
    for label in range(4):
        labels[ROOT, label] = -1
    count, word, start, writable = 1, 0, 0, True
    for stop in range(len(units)):
        writable &= units[stop] != _UNWRITABLE
        if units[stop] != _WORD_END:
            continue
        if writable and stop > start:
            node = ROOT
            for position in range(start, stop):
                child = links[node, 0]
                while child >= 0 and labels[child, 0] != units[position]:
                    child = links[child, 1]
                if child < 0:
                    child, count = count, count + 1
                    links[child, 1], links[node, 0] = links[node, 0], child
                    labels[child, 0], labels[child, 2] = units[position], word
                    links[child, 0] = labels[child, 1] = -1
                labels[child, 3] = word
                node = child
            labels[node, 1] = word
        word, start, writable = word + 1, stop + 1, True
    return links[:count], labels[:count]


def _breadth_first(links: Array, labels: Array, unit_count: int) -> tuple[Array, ...]:
    order, first_child = _visit(links)
    unit, word, first_word, last_word = np.ascontiguousarray(labels.take(order, 0).T)
    root_child = np.full(unit_count, -1, np.int32)
    root_child[unit[1 : first_child[1]]] = np.arange(1, first_child[1])
    return unit, first_child, word, first_word, last_word, root_child


@kernel
def _visit(links: Array) -> tuple[Array, Array]:
    order = np.zeros(len(links), np.int32)
    first_child = np.empty(len(links) + 1, np.int32)
    count = 1
    for position in range(len(links)):
        first_child[position] = count
        child = links[order[position], 0]
        while child >= 0:
            order[count], count = child, count + 1
            child = links[child, 1]
    first_child[len(links)] = count
    return order, first_child
