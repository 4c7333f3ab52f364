"""Sets of hypotheses, in which two with the same future are merged into the better one."""

from typing import NamedTuple

import numpy as np

from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel

HYPOTHESIS = np.dtype(
    [
        # These four decide its future.
        ("history", np.int32),  # The n-gram's state.
        ("place", np.int32),  # A node of the prefix tree, GAP, or ~(the speller's state).
        ("state", np.uint32),  # The HMM state; on leaving a grapheme, its unit.
        ("letters", np.int32),  # A hash of the token's graphemes so far, and of a space before.
        ("score", np.float32),
        ("language", np.float32),  # The n-gram's log probability in `score` for this token.
        ("origin", np.int32),  # The lattice node at which the token began.
        ("spelling", np.int32),  # The last entry of a spelled word in the lattice's letters, or −1.
    ]
)
GAP = 0
"""The place of white space between tokens."""

_HISTOGRAM_BINS = 64


class HypothesisSet(NamedTuple):
    items: Array
    """HYPOTHESIS[capacity], in order of arrival."""
    slots: Array
    """An open hash table of indices into `items`, −1 where free."""
    slot_of: Array
    size: Array
    """int64[1]. It reaches the capacity only when something was lost."""


def empty_set(capacity: int) -> HypothesisSet:
    slots = np.full(2 << (capacity - 1).bit_length(), -1, np.int32)
    items = np.zeros(capacity, HYPOTHESIS)
    return HypothesisSet(items, slots, np.zeros(capacity, np.uint32), np.zeros(1, np.int64))


@inner_kernel
def find_or_add(
    group: HypothesisSet, history: int, place: int, state: int, letters: int
) -> np.uint32:
    """The index of the hypothesis with this future; a new one starts with a score of −inf."""
    mask = len(group.slots) - 1
    mixed = (history * 7919 + letters) * 0x9E3779B1 + (place * 61 + state) * 0x85EBCA6B
    slot = (mixed ^ (mixed >> 17)) & mask
    # Unsigned indices spare the check for negative ones.
    while group.slots[np.uint32(slot)] >= 0:
        found = np.uint32(group.slots[np.uint32(slot)])
        item = group.items[found]
        if (item.history, item.place, item.state, item.letters) == (history, place, state, letters):
            return found
        slot = (slot + 1) & mask
    index = np.uint32(group.size[0])
    if index == len(group.items):
        return np.uint32(index - 1)
    group.slots[np.uint32(slot)], group.slot_of[index], group.size[0] = index, slot, index + 1
    item = group.items[index]
    item.history, item.place, item.state, item.letters = history, place, state, letters
    item.score = -np.inf
    return index


@inner_kernel
def is_full(group: HypothesisSet) -> bool:
    return bool(group.size[0] == len(group.items))


@inner_kernel
def clear(group: HypothesisSet) -> None:
    for index in range(group.size[0]):
        group.slots[group.slot_of[index]] = -1
    group.size[0] = 0


@inner_kernel
def best_index(group: HypothesisSet) -> int:
    best, most = 0, group.items[0].score
    for index in range(group.size[0]):
        if group.items[index].score > most:
            best, most = index, group.items[index].score
    return best


def empty_histogram() -> Array:
    return np.zeros(_HISTOGRAM_BINS, np.int64)


@inner_kernel
def beam_for_at_most(
    group: HypothesisSet, best: float, beam: float, most: int, histogram: Array
) -> float:
    """Narrow `beam` until about `most` hypotheses lie within it."""
    if group.size[0] <= most:
        return beam
    worst = best
    for index in range(group.size[0]):
        worst = min(worst, group.items[index].score)
    beam = min(beam, best - worst + 1e-3)
    for step in range(_HISTOGRAM_BINS):
        histogram[step] = 0
    for index in range(group.size[0]):
        behind = (best - group.items[index].score) * (_HISTOGRAM_BINS / beam)
        if behind < _HISTOGRAM_BINS:
            histogram[int(behind)] += 1
    for step in range(_HISTOGRAM_BINS):
        most -= histogram[step]
        if most <= 0:
            return beam * (step + 1) / _HISTOGRAM_BINS
    return beam
