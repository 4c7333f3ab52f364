"""The words that people have typed, as additions to a language model."""

from collections.abc import Iterable

from hwr.language.model import LanguageModel
from hwr.language.tokens import tokenize
from hwr.support.text import HYPHENS, visual_order

_LEAST_LETTERS = 3


def typed_words(lines: Iterable[str]) -> set[str]:
    """In visual order, without numbers and the halves of broken words."""
    words, is_continued = set(), False
    for line in lines:
        tokens, is_broken = tokenize(line), line[-1:] in HYPHENS
        whole = tokens[is_continued : len(tokens) - 2 * is_broken]
        words |= {visual_order(t) for t in whole if len(t) >= _LEAST_LETTERS and t[0].isalpha()}
        is_continued = is_broken
    return words


def worth_adding(language: LanguageModel, words: Iterable[str]) -> set[str]:
    """The names, and the other words that the model lacks, as far as it can write them."""
    if language.unit != "words":
        return set()
    letters, ngram = set("".join(language.alphabet())), language.ngram
    new = (w for w in words if w not in ngram or (w[0].isupper() and w.lower() not in ngram))
    return {word for word in new if letters.issuperset(word)}
