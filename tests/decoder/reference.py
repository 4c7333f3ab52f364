"""The plain decoder: score every text there is. It defines what the fast one must find."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from hwr.decoder.graph import left_row, spacing_table
from hwr.decoder.settings import SearchSettings
from hwr.hmm.alignment import force_align
from hwr.hmm.topology import Topology
from hwr.language.model import SPACE_TOKEN, LanguageModel
from hwr.language.ngram import END, START, UNKNOWN
from hwr.support.arrays import Array


def score_all_texts(
    scores: Array,
    topology: Topology,
    language: LanguageModel,
    settings: SearchSettings,
    history: Sequence[str] = (),
) -> dict[str, float]:
    """The score of each text that fits the frames. The time grows exponentially with them."""
    totals: dict[str, float] = {}
    for length in range(len(scores) + 1):
        for letters in product(topology.alphabet, repeat=length):
            alignment = force_align(scores, topology.chain(topology.units(letters)))
            if alignment is None:
                continue
            text = " ".join("".join(letters).split())
            for tokens in _tokenizations(letters, language):
                total = alignment.score + _language_score(
                    tokens, topology, language, settings, history
                )
                totals[text] = max(total, totals.get(text, -np.inf))
    return {text: total for text, total in totals.items() if total > -np.inf}


Tokens = list[tuple[bool, Sequence[str], bool]]
"""For each token: whether a space comes before it, its graphemes, and whether it is spelled."""


def _tokenizations(letters: Sequence[str], language: LanguageModel) -> Iterator[Tokens]:
    if language.unit == "characters":
        yield [(False, [letter], False) for letter in letters]
        return
    if not letters:
        yield []
        return
    spaced = letters[0] == " "
    for stop in range(spaced + 1, len(letters) + 1):
        token = letters[spaced:stop]
        if token[-1] == " ":
            break
        for rest in _tokenizations(letters[stop:], language):
            if "".join(token) in language.ngram:
                yield [(spaced, token, False), *rest]
            if language.speller:
                yield [(spaced, token, True), *rest]


def _language_score(
    tokens: Tokens,
    topology: Topology,
    language: LanguageModel,
    settings: SearchSettings,
    history: Sequence[str],
) -> float:
    classes, spacing = spacing_table(topology, language)
    names = [
        UNKNOWN if spelled else "".join(letters).replace(" ", SPACE_TOKEN)
        for _, letters, spelled in tokens
    ]
    total = settings.lm_scale * language.ngram.log_probs([*history, *names])[len(history) :].sum()
    left = len(spacing) - 1
    for spaced, letters, spelled in tokens:
        right = classes[topology.unit_of_grapheme[letters[0]]]
        total += settings.lm_scale * spacing[left, right, int(spaced)] - settings.word_penalty
        left = left_row(spacing, classes[topology.unit_of_grapheme[letters[-1]]], spaced)
        if spelled and language.speller:
            log_prob = language.speller.log_probs([START, *letters, END])[1:].sum()
            total += settings.spelling_scale * log_prob - settings.unknown_penalty
    return float(total)
