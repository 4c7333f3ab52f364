"""Any text as a chain of states, and scores that forgive text that does not match its ink."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwr.hmm.topology import SPACE, Chain, Topology
from hwr.language.texts import substitutions
from hwr.support.arrays import Array
from hwr.support.text import graphemes

FLOOR = 6.0
"""The most that a frame can cost, so that the rest of a line outweighs a mistake."""
_WILDCARD_MISFIT = 0.7
_WILDCARD_STATES = 2


class Spelling(NamedTuple):
    chain: Chain
    first_unit: Array
    """int[graphemes + 1]: where each grapheme begins among the chain's units."""


class Matcher:
    """A model's HMMs, and one more that stands for any character."""

    def __init__(self, topology: Topology) -> None:
        self._known = topology.unit_of_grapheme
        self._substitutions = substitutions(self._known)
        self.topology = Topology(
            (*topology.alphabet, ""), (*topology.lengths, _WILDCARD_STATES), topology.skip_penalty
        )

    def spell(self, letters: Sequence[str]) -> Spelling:
        units = [self._units(letter) for letter in letters]
        flat = np.array([SPACE, *(unit for part in units for unit in part), SPACE])
        return Spelling(self.topology.chain(flat), np.cumsum([1, *map(len, units)]))

    def _units(self, letter: str) -> list[int]:
        """The grapheme itself, or the likest that the model has: e for é, oe for œ."""
        if letter in self._known:
            return [self._known[letter]]
        parts = unicodedata.normalize("NFKD", letter)
        bare = "".join(part for part in parts if not unicodedata.combining(part))
        for text in (letter, bare, bare.swapcase()):
            likest = graphemes(text.translate(self._substitutions).replace(" ", ""))
            if likest and all(other in self._known for other in likest):
                return [self._known[other] for other in likest]
        return [len(self._known)]


def forgiving(scores: Array) -> Array:
    """Return log(exp(score − the frame's best) + exp(−FLOOR)), with the wildcard's states added."""
    relative = np.maximum(scores - scores.max(axis=1, keepdims=True), -4 * FLOOR)
    floored = np.log(np.exp(relative) + np.float32(np.exp(-FLOOR)))
    wildcard = np.full((len(scores), _WILDCARD_STATES), -_WILDCARD_MISFIT * FLOOR, np.float32)
    return np.hstack([floored, wildcard], dtype=np.float32)
