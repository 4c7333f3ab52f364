"""Lines that got a large model's words only because the words had nowhere else to go.

Invented text ends up on show-through and stains, which any text fits about as well.
"""

from collections.abc import Sequence
from statistics import median

from rapidfuzz.distance import Levenshtein

from hwr.aligning.contests import letters_of
from hwr.aligning.dividing import Piece, spot
from hwr.aligning.matching import Matcher
from hwr.support.arrays import Array

_LEAST_LEAD = 0.2
"""As a share of the usual lead on that page, which depends on the hand."""
_LEAST_LIKENESS = 0.25


def without_flukes(
    matcher: Matcher, shares: Sequence[list[Piece]], lines: Sequence[Array], ours: Sequence[str]
) -> list[list[Piece]]:
    """A fluke fits hardly better than nonsense, and is nothing like our own reading there."""
    words = [[piece.text for piece in pieces] for pieces in shares]
    leads = {at: _lead(matcher, own, lines[at]) for at, own in enumerate(words) if own}
    least = _LEAST_LEAD * median(leads.values() or [0])

    def is_fluke(at: int) -> bool:
        theirs = letters_of("".join(words[at]))
        likeness = Levenshtein.normalized_similarity(theirs, letters_of(ours[at]))
        return len(theirs) > 1 and leads[at] < least and likeness < _LEAST_LIKENESS

    return [pieces if pieces and not is_fluke(at) else [] for at, pieces in enumerate(shares)]


def _lead(matcher: Matcher, words: Sequence[str], scores: Array) -> float:
    """What a frame gains by the words, over the same words spelled backwards."""
    backwards = [word[::-1] for word in words]
    return (spot(matcher, words, scores)[0] - spot(matcher, backwards, scores)[0]) / len(scores)
