"""Where a hypothesis differs from its reference, and what is confused most often."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class Stretch(NamedTuple):
    """Units of the reference, and those that were read in their place."""

    wanted: Sequence[str]
    read: Sequence[str]

    @property
    def is_right(self) -> bool:
        return self.wanted == self.read


def stretches(reference: Sequence[str], hypothesis: Sequence[str]) -> Iterator[Stretch]:
    """Cut both into stretches that are, by turns, all right and all wrong."""
    steps = Levenshtein.opcodes(reference, hypothesis)
    for _, group in groupby(steps, lambda step: step.tag == "equal"):
        run = list(group)
        yield Stretch(
            reference[run[0].src_start : run[-1].src_end],
            hypothesis[run[0].dest_start : run[-1].dest_end],
        )


def confusions(reference: Sequence[str], hypothesis: Sequence[str]) -> Counter[tuple[str, str]]:
    """Count each edit as the unit wanted and the unit read, with "" where there is none."""
    return Counter(
        (
            "" if edit.tag == "insert" else reference[edit.src_pos],
            "" if edit.tag == "delete" else hypothesis[edit.dest_pos],
        )
        for edit in Levenshtein.editops(reference, hypothesis)
    )
