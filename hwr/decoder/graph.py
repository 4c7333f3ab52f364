"""The HMMs and the language model as the arrays that the search walks."""

from typing import NamedTuple

import numpy as np

from hwr.decoder.lm_lookahead import block_maxima
from hwr.decoder.prefix_tree import PrefixTree, build_tree
from hwr.hmm.topology import SPACE, Topology
from hwr.language.model import LanguageModel
from hwr.language.ngram import END, START, UNKNOWN, NgramTables
from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel


class Graph(NamedTuple):
    first_state: Array
    unit_of_state: Array
    skip_penalty: float
    tree: PrefixTree
    ngram: NgramTables
    ngram_maxima: Array
    unknown_word: int
    """−1 when the vocabulary is closed."""
    speller: NgramTables
    speller_letter: Array
    """Each unit's id in the speller, or −1."""
    speller_start: int
    speller_end: int
    spacing_class: Array
    spacing: Array
    """log P[left row, right class, with a space]. The last row is the line's start."""


def build_graph(topology: Topology, language: LanguageModel) -> Graph:
    ngram, speller = language.ngram, language.speller or language.ngram
    letters = np.array([speller.index(g) if g in speller else -1 for g in topology.alphabet])
    letters[SPACE] = -1
    classes, spacing = spacing_table(topology, language)
    return Graph(
        topology.first_state,
        topology.unit_of_state,
        float(topology.skip_penalty),
        build_tree(ngram.vocabulary, topology),
        ngram.tables,
        block_maxima(ngram.tables),
        ngram.index(UNKNOWN) if language.speller else -1,
        speller.tables,
        letters.astype(np.int32),
        speller.state([START]),
        speller.index(END),
        classes,
        spacing,
    )


@inner_kernel
def left_row(spacing: Array, last_class: int, spaced: int) -> int:
    """The row of `spacing` for a token that ends in `last_class`, and perhaps follows a space."""
    return last_class + spacing.shape[1] * (spaced != 0 and last_class != 0)


def spacing_table(topology: Topology, language: LanguageModel) -> tuple[Array, Array]:
    if language.unit == "words":
        classes, table = language.spacing.table(topology.alphabet)
    else:  # The space is a token like any other, so that gaps remain only as margins.
        classes, table = np.zeros(len(topology.alphabet), np.int32), np.array([[[0, -np.inf]]] * 2)
    return classes, np.concatenate([table, np.zeros_like(table[:1])]).astype(np.float32)
