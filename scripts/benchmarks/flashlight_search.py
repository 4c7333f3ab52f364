"""flashlight-text's lexicon decoder, set to search our HMMs with their states as its tokens."""

from itertools import count
from pathlib import Path

import numpy as np
from flashlight.lib.text.decoder import (
    CriterionType,
    LexiconDecoder,
    LexiconDecoderOptions,
    Trie,
    TrieNode,
)
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary

from hwr.decoder.prefix_tree import ROOT, build_tree
from hwr.decoder.settings import SearchSettings
from hwr.hmm.topology import SPACE, Topology
from hwr.language.arpa import write_arpa
from hwr.language.ngram import NgramModel
from hwr.support.arrays import Array


class Flashlight:
    def __init__(self, topology: Topology, ngram: NgramModel, scratch: Path) -> None:
        self._vocabulary = ngram.vocabulary
        write_arpa(ngram, arpa := scratch / "flashlight.arpa")
        self._lm = KenLM(str(arpa), Dictionary(list(ngram.vocabulary)))
        self._trie = _lexicon(topology, ngram)
        self._transitions = _transitions(topology).ravel().tolist()
        self._margin = np.full((1, topology.state_count), -1e6, np.float32)
        self._margin[0, SPACE] = 0

    def decoder(self, settings: SearchSettings, states_tried: int) -> LexiconDecoder:
        """`states_tried` is the number of best states that a hypothesis may enter in a frame."""
        options = LexiconDecoderOptions(
            beam_size=settings.max_active,
            beam_size_token=states_tried,
            beam_threshold=settings.beam * settings.lm_scale,
            lm_weight=settings.lm_scale * np.log(10),
            word_score=-settings.word_penalty,
            unk_score=-np.inf,
            sil_score=0,
            log_add=False,
            criterion_type=CriterionType.ASG,
        )
        return LexiconDecoder(
            options, self._trie, self._lm, SPACE, -1, -1, self._transitions, False
        )

    def tokens(self, decoder: LexiconDecoder, scores: Array) -> list[str]:
        """The best path through contiguous float32[frames, states].

        `decode_end` would charge for </s>, which a line in mid-sentence does not have. One more
        frame, of white space alone, picks out the paths that have finished their word.
        """
        decoder.decode_begin()
        decoder.decode_step(scores.ctypes.data, *scores.shape)
        decoder.decode_step(self._margin.ctypes.data, *self._margin.shape)
        words = decoder.get_best_hypothesis(0).words
        return [self._vocabulary[word] for word in words if word >= 0]


def _transitions(topology: Topology) -> Array:
    """[to, from]: the cost of passing over a state, within a grapheme or out of its end."""
    table = np.zeros((topology.state_count,) * 2)
    starts, stops = topology.first_state[:-1], topology.first_state[1:]
    for start, stop in zip(starts, stops, strict=True):
        for state in range(start, stop - 1):
            table[state + 2 if state + 2 < stop else starts, state] = -topology.skip_penalty
    np.fill_diagonal(table, 0)
    return table


def _lexicon(topology: Topology, ngram: NgramModel) -> Trie:
    """Our prefix tree with a node for each state, and the best unigram below as look-ahead.

    `Trie.insert` would need a spelling for every combination of skips, so the nodes are linked
    directly. flashlight leaves a word in the frame that enters its labelled node; so that the last
    state can last longer, it is also its own successor.
    """
    tree = build_tree(ngram.vocabulary, topology)
    unit, first_child, word = tree.unit.tolist(), tree.first_child.tolist(), tree.word.tolist()
    first_state = topology.first_state.tolist()
    unigrams = (ngram.tables.log_prob[ngram.levels()[0]] / np.log(10)).tolist()
    entries: dict[int, TrieNode] = {}
    for node in range(len(unit) - 1, ROOT, -1):
        after = [entries.pop(child) for child in range(first_child[node], first_child[node + 1])]
        labels = [word[node]] if word[node] >= 0 else []
        best = max([child.max_score for child in after] + [unigrams[label] for label in labels])
        states = range(first_state[unit[node] + 1] - 1, first_state[unit[node]] - 1, -1)
        later: list[TrieNode] = []
        for from_end, state in zip(count(), states):
            own = TrieNode(state)
            own.max_score = best
            successors = later[-2:]
            if from_end < 2:
                own.labels = labels
                successors += after + [own] * len(labels)
            own.children = {successor.idx: successor for successor in reversed(successors)}
            later.append(own)
        entries[node] = later[-1]
    trie = Trie(topology.state_count, SPACE)
    trie.search([]).children = {entry.idx: entry for entry in entries.values()}
    return trie
