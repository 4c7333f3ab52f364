"""Telling languages apart by their letters, with a small n-gram for each."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import regex

from hwr.language.kneser_ney import estimate
from hwr.language.ngram import MARKERS, NgramModel
from hwr.language.pruning import prune
from hwr.language.texts import SPACE_TOKEN, Text
from hwr.support.arrays import Array

_ORDER, _ENTRIES = 4, 12_000
_WORD = regex.compile(r"\p{L}+")


def letters_of(text: str) -> list[str]:
    """Capitals, numbers and punctuation say more about the kind of text than its language."""
    return [letter for word in _WORD.findall(text.lower()) for letter in (*word, SPACE_TOKEN)]


def build_profile(lines: Iterable[str], alphabet: Iterable[str], order: int = _ORDER) -> NgramModel:
    vocabulary = sorted({*letters_of("".join(alphabet)), *MARKERS})
    text = Text.of(letter for line in lines for letter in letters_of(line))
    return prune(estimate(vocabulary, text.encode(vocabulary), order), _ENTRIES)


def likelihoods(profiles: Mapping[str, NgramModel], text: str) -> dict[str, float]:
    """log P(letters | language), the likeliest language first."""
    letters = letters_of(text) or [SPACE_TOKEN]
    found = {code: float(profile.log_probs(letters).sum()) for code, profile in profiles.items()}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def line_likelihoods(profiles: Mapping[str, NgramModel], lines: Sequence[str]) -> dict[str, Array]:
    """log P(a line's letters | language, the lines before it), float[lines] for each language."""
    spelled = list(map(letters_of, lines))
    letters = [letter for line in spelled for letter in line]
    owners = np.repeat(np.arange(len(lines)), list(map(len, spelled)))
    return {
        code: np.bincount(owners, profile.log_probs(letters), len(lines))
        for code, profile in profiles.items()
    }
