"""Whether the hyphen at a line's end belongs to the word: "well-known", but "har-bour"."""

from hwr.language.model import LanguageModel
from hwr.language.ngram import END, START
from hwr.language.tokens import tokenize
from hwr.support.text import graphemes

_CONTEXT = 2
"""Tokens on either side."""
_LEAST_LEAD = 1.0
"""Most words that a line breaks have no hyphen of their own."""
_UNKNOWN_LETTER = -3.0


def is_compound(model: LanguageModel, before: str, head: str, tail: str, after: str) -> bool:
    """Whether ln P(before head-tail after) exceeds ln P(before headtail after) by a margin."""
    left, right = tokenize(before)[-_CONTEXT:], tokenize(after)[:_CONTEXT]
    apart, joined = (
        _log_prob(model, [*left, *tokenize(f"{head}{hyphen}{tail}"), *right])
        for hyphen in ("-", "")
    )
    return apart > joined + _LEAST_LEAD


def _log_prob(model: LanguageModel, tokens: list[str]) -> float:
    if model.unit == "characters":
        return float(model.ngram.log_probs(graphemes("".join(tokens))).sum())
    # A word is the same word at the start of a sentence.
    tokens = [t if t in model.ngram or t.lower() not in model.ngram else t.lower() for t in tokens]
    unknown = (token for token in tokens if token not in model.ngram)
    return float(model.ngram.log_probs(tokens).sum()) + sum(_spelling(model, t) for t in unknown)


def _spelling(model: LanguageModel, word: str) -> float:
    if model.speller is None:
        return _UNKNOWN_LETTER * len(word)
    return float(model.speller.log_probs([START, *graphemes(word), END])[1:].sum())
