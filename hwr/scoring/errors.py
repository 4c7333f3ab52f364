"""Counting word and character errors, and how far the rates can be trusted."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from hwr.support.arrays import Array
from hwr.support.text import ATTACHED, LETTER, graphemes, normalize

Tokens = Literal["words", "punctuation"]

_LETTERS = f"[{LETTER}{ATTACHED}]"
_find_tokens = regex.compile(
    rf"""
      (?:Mrs?|Dr|St) \.                   # a title keeps its full stop
    | {_LETTERS}+ (?:
          [-'’] {_LETTERS}+               # well-known, isn't
        | [.,] \d+                        # 3.5, 10,000
        | \. \p{{Lu}} (?!{_LETTERS})      # B.B.C
      )*
    | \.+
    | \S \p{{M}}*
    """,
    regex.VERBOSE,
).findall

_RESAMPLES = 2000


class Edits(NamedTuple):
    """The fewest edits that turn a reference of `length` units into a hypothesis."""

    substitutions: int
    deletions: int
    insertions: int
    length: int


@dataclass(frozen=True)
class ErrorRate:
    """Errors in words, or in characters, over a whole reference."""

    substitutions: int
    deletions: int
    insertions: int
    length: int
    """The number of words or characters in the reference."""
    interval: tuple[float, float] | None
    """The 95% bootstrap interval of `percent`; None if there is only one line or page."""

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def percent(self) -> float:
        return 100 * self.errors / max(self.length, 1)


def split_units(text: str, tokens: Tokens = "words") -> tuple[list[str], list[str]]:
    """Return a text's words, and the graphemes of those words joined by single spaces."""
    text = normalize(text)
    words = text.split() if tokens == "words" else _find_tokens(text)
    return words, graphemes(" ".join(words))


def count_edits(reference: Sequence[str], hypothesis: Sequence[str]) -> Edits:
    tags = Counter(edit.tag for edit in Levenshtein.editops(reference, hypothesis))
    return Edits(tags["replace"], tags["delete"], tags["insert"], len(reference))


def edit_errors(reference: str, hypothesis: str, tokens: Tokens = "words") -> tuple[int, ...]:
    """Return word errors, reference words, character errors and reference characters."""
    words, characters = split_units(reference, tokens)
    read_words, read_characters = split_units(hypothesis, tokens)
    return (
        Levenshtein.distance(words, read_words),
        len(words),
        Levenshtein.distance(characters, read_characters),
        len(characters),
    )


def error_rates(pairs: Iterable[tuple[str, str]], tokens: Tokens = "words") -> tuple[float, float]:
    """Return the WER and the CER, in percent, of pairs of a reference and a hypothesis."""
    counts = np.array([edit_errors(*pair, tokens) for pair in pairs]).reshape(-1, 4).sum(axis=0)
    wer, cer = (100 * counts[::2] / np.maximum(counts[1::2], 1)).tolist()
    return wer, cer


def total(edits: Sequence[Edits], groups: Sequence[Hashable]) -> ErrorRate:
    """Add up the edits. Those of one group are resampled together for the interval."""
    numbers = dict(zip(dict.fromkeys(groups), count()))
    grouped = np.zeros((len(numbers), 4), np.int64)
    np.add.at(grouped, [numbers[group] for group in groups], edits)
    substitutions, deletions, insertions, length = grouped.sum(axis=0).tolist()
    interval = _interval(grouped[:, :3].sum(axis=1), grouped[:, 3]) if len(grouped) > 1 else None
    return ErrorRate(substitutions, deletions, insertions, length, interval)


def _interval(errors: Array, lengths: Array) -> tuple[float, float]:
    """Return the 2.5th and 97.5th percentiles of the rate over samples drawn with replacement."""
    random = np.random.default_rng(0)
    samples = (random.integers(len(errors), size=len(errors)) for _ in range(_RESAMPLES))
    rates = [100 * errors[sample].sum() / max(lengths[sample].sum(), 1) for sample in samples]
    low, high = np.percentile(rates, [2.5, 97.5]).tolist()
    return low, high
