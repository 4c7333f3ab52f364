"""Left-to-right models of graphemes, and their concatenation into the model of a line.

From a state, a path may stay, step to the next state, or skip one state at a cost. It never skips
a grapheme's first state. The white-space model has one state: it lies wherever the text has a
space, and may also open and close the line.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwr.support.arrays import Array

SPACE = 0
"""The unit, and the state, of white space."""


class Chain(NamedTuple):
    """The states of one line in order, with a margin of white space at each end."""

    states: Array
    skip: Array
    """The log score of reaching each position from two before it; −inf where that is forbidden."""
    unit_index: Array
    """Which of the line's units each position belongs to; the left margin is 0."""


@dataclass(frozen=True)
class Topology:
    alphabet: tuple[str, ...]
    """The graphemes, whose indices are called units. The first is the space."""
    lengths: tuple[int, ...]
    """The number of states of each unit."""
    skip_penalty: float
    variants: tuple[tuple[int, int], ...] = ()
    """Pairs of units, such as ſ and s. The search may write the first where it reads the second."""

    @cached_property
    def first_state(self) -> Array:
        """int32[units + 1]: unit u has the states from first_state[u] to first_state[u + 1] − 1."""
        return np.cumsum([0, *self.lengths]).astype(np.int32)

    @cached_property
    def unit_of_state(self) -> Array:
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    @cached_property
    def unit_of_grapheme(self) -> dict[str, int]:
        return {grapheme: unit for unit, grapheme in enumerate(self.alphabet)}

    @property
    def state_count(self) -> int:
        return sum(self.lengths)

    def units(self, graphemes: Sequence[str]) -> Array:
        return line_units(self.unit_of_grapheme, graphemes)

    def chain(self, units: Array) -> Chain:
        lengths = np.diff(self.first_state)[units]
        unit_index = np.repeat(np.arange(len(units), dtype=np.int32), lengths)
        offset = np.arange(len(unit_index)) - (np.cumsum(lengths) - lengths)[unit_index]
        skip = np.full(len(offset), -np.inf, np.float32)
        skip[1:][offset[:-1] > 0] = -self.skip_penalty
        return Chain(
            (self.first_state[units][unit_index] + offset).astype(np.int32), skip, unit_index
        )

    def divide_evenly(self, units: Array, bounds: Array, positions: Array) -> Array:
        """The state at each position if unit i shares bounds[i]:bounds[i + 1] among its states."""
        index = np.clip(np.searchsorted(bounds, positions, side="right") - 1, 0, len(units) - 1)
        share = (positions - bounds[index]) / np.maximum(bounds[index + 1] - bounds[index], 1e-6)
        lengths = np.diff(self.first_state)[units[index]]
        offset = np.clip(share * lengths, 0, lengths - 1).astype(np.int32)
        return np.asarray(self.first_state[units[index]] + offset)


def line_units(unit_of_grapheme: Mapping[str, int], graphemes: Sequence[str]) -> Array:
    """int32[len(graphemes) + 2], with both margins."""
    return np.array([SPACE, *map(unit_of_grapheme.__getitem__, graphemes), SPACE], np.int32)


def fit_lengths(
    units: Sequence[Array], bounds: Sequence[Array], unit_count: int, state_width: float
) -> tuple[int, ...]:
    """Give each grapheme a state for every `state_width` of its usual width, and at least two."""
    all_units = np.concatenate(units)
    widths = np.concatenate([np.diff(line) for line in bounds])
    typical = float(np.median(widths[all_units != SPACE]))
    # Three typical widths stand beside the measured ones, for the sake of rare graphemes.
    usual = [
        np.median([*widths[all_units == unit], *[typical] * 3]) for unit in range(1, unit_count)
    ]
    return (1, *(int(np.clip(round(width / state_width), 2, 12)) for width in usual))
