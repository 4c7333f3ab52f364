"""A language for a column of names: those that are known, and the speller for all others."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hwr.language.model import LanguageModel
from hwr.language.ngram import LOG_ZERO, MARKERS, START, UNKNOWN, NgramModel, TreeBuilder
from hwr.language.tokens import is_word, tokenize
from hwr.support.text import visual_order

_SIGNS = {"-": 0.03, ",": 0.02, ".": 0.02, '"': 0.02, "'": 0.005, "(": 0.005, ")": 0.005}
_MOST_KNOWN = 0.6
_NAMES_OF_HALF_WEIGHT = 30
_CAPITALS = 0.9
"""The share of a column's words that start with one."""


def for_names(language: LanguageModel, names: Iterable[str]) -> LanguageModel:
    """A name that is given more often is likelier. No word of the language itself is left."""
    if language.speller is None:
        return language.with_added_words(names) if language.unit == "characters" else language
    letters = set("".join(language.alphabet()))
    tokens = (token for name in names for token in tokenize(visual_order(name)))
    counts = Counter(t for t in tokens if is_word(t[0]) and letters.issuperset(t))
    known = _MOST_KNOWN * len(counts) / (len(counts) + _NAMES_OF_HALF_WEIGHT)
    chances = {sign: chance for sign, chance in _SIGNS.items() if sign in letters}
    total = counts.total()
    chances |= {name: known * count / total for name, count in counts.items()}
    chances[UNKNOWN] = 1 - sum(chances.values())
    vocabulary = sorted({*chances, *MARKERS})
    logs = np.array([0, *(np.log(chances[w]) if w in chances else LOG_ZERO for w in vocabulary)])
    ngram = TreeBuilder(len(vocabulary)).model(vocabulary, logs, np.zeros(len(logs)))
    return replace(language, ngram=ngram, speller=_with_capitals(language.speller), second=None)


def _with_capitals(speller: NgramModel) -> NgramModel:
    tables, start = speller.tables, 1 + speller.index(START)
    firsts = np.arange(*tables.first_child[start : start + 2])
    is_capital = np.array([speller.vocabulary[w].isupper() for w in tables.word[firsts]], bool)
    log_prob = tables.log_prob.copy()
    for chosen, share in (firsts[is_capital], _CAPITALS), (firsts[~is_capital], 1 - _CAPITALS):
        if is_capital.any() and len(chosen):
            log_prob[chosen] += np.log(share / np.exp(log_prob[chosen]).sum())
    return replace(speller, tables=tables._replace(log_prob=log_prob))
