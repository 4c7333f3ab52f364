"""Text as tokens with the punctuation apart, and the spaces that put it together again.

"John's dog, a well-known one..."  ->  John  's  dog  ,  a  well  -  known  one  ...
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import regex

from hwr.support.arrays import Array
from hwr.support.text import ATTACHED, LETTER, graphemes

_LETTER = rf"[{LETTER}\p{{M}}]"
_ATTACHED = f"[{ATTACHED}]"
_INSIDE = f"[{LETTER}{ATTACHED}]"
_FINAL_S = rf"['’]s(?!{_INSIDE})"
_RUN = rf"{_LETTER}{_INSIDE}*"
_TOKEN = rf"{_RUN}(?:(?!{_FINAL_S})['’]{_RUN})*|{_FINAL_S}|(?:\.+|[^ ]){_ATTACHED}*"
_find_tokens = regex.compile(_TOKEN).findall
_starts_with_letter = regex.compile(_LETTER).match

LETTERS = ""
"""The spacing class of all letters and digits. Any other grapheme is a class of its own."""

_PRIOR_COUNT = 1.0
_BACKGROUND_COUNT = 3.0


def tokenize(text: str) -> list[str]:
    """Split normalised text into words, numbers and marks of punctuation."""
    return [text] if text.isalnum() else _find_tokens(text)


def is_word(token: str) -> bool:
    """Whether a token or grapheme starts with a letter or digit."""
    return _starts_with_letter(token) is not None


@lru_cache(maxsize=1024)
def edge_classes(token: str) -> tuple[str, str]:
    """Return the spacing classes of a token's first and last graphemes."""
    if token.isalnum():
        return LETTERS, LETTERS
    parts = graphemes(token)
    return _spacing_class(parts[0]), _spacing_class(parts[-1])


def after_space(left_class: str) -> str:
    """The class of a token that has a space before it.

    It tells an opening quotation mark from a closing one, and a dash from a hyphen.
    """
    return left_class if left_class == LETTERS else " " + left_class


def _spacing_class(grapheme: str) -> str:
    return LETTERS if is_word(grapheme) else grapheme


@dataclass(frozen=True)
class Spacing:
    """P(space | class that ends the left token, class that starts the right token)."""

    counts: Mapping[tuple[str, str], tuple[float, float]] = field(default_factory=dict)
    """For a left and a right class, how often they met without a space and with one."""

    def backed_by(self, background: "Spacing") -> "Spacing":
        """Keep these habits where they are known, and follow the background's elsewhere."""
        counts = dict(self.counts)
        for pair, (joined, spaced) in background.counts.items():
            weight = _BACKGROUND_COUNT / max(joined + spaced, _BACKGROUND_COUNT)
            own = counts.get(pair, (0.0, 0.0))
            counts[pair] = own[0] + weight * joined, own[1] + weight * spaced
        return Spacing(counts)

    def table(self, alphabet: Sequence[str]) -> tuple[Array, Array]:
        """Return each grapheme's class, int32[A], and log P, float32[left, right, has a space].

        Class 0 is that of letters and digits, between which a space is certain. Of C classes, c
        has the row C + c on the left if a space came before it. A pair's counts are smoothed
        towards the product of what each side prefers beside any neighbour.
        """
        ids = {LETTERS: 0}
        # A model of format 2 took some letters for signs, and has counted them as such.
        signs = {sign.strip() for pair in self.counts for sign in pair}
        names = (
            grapheme if grapheme in signs else _spacing_class(grapheme) for grapheme in alphabet
        )
        classes = [ids.setdefault(name, len(ids)) for name in names]
        as_left: dict[str, Array] = defaultdict(lambda: np.ones(2))
        as_right: dict[str, Array] = defaultdict(lambda: np.ones(2))
        for (left, right), seen in self.counts.items():
            if (left, right) == (LETTERS, LETTERS):
                continue
            # One vote a neighbour, however frequent: the prior is for pairs that are rare.
            vote = 2 * np.array(seen) / max(sum(seen), 1.0)
            as_left[left] += vote
            as_right[right] += vote
        # A class that was seen in only one of its two places is taken to behave alike in the other.
        lefts = [left if left in as_left else after_space(left) for left in ids]
        lefts += [after_space(left) if after_space(left) in as_left else left for left in ids]
        unseen = (0.0, 0.0)
        counts = np.array([[self.counts.get((x, y), unseen) for y in ids] for x in lefts], float)
        prior = np.array([[as_left[left] * as_right[right] for right in ids] for left in lefts])
        counts += _PRIOR_COUNT * prior / prior.sum(axis=2, keepdims=True)
        log_prob = np.log(counts / counts.sum(axis=2, keepdims=True))
        log_prob[[0, len(ids)], 0] = -np.inf, 0.0
        return np.array(classes, np.int32), log_prob.astype(np.float32)
