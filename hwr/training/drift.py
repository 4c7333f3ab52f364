"""Judging a round of self-training by lines that it did not learn from."""

import math
from collections.abc import Sequence

from hwr.scoring.errors import error_rates
from hwr.support.text import logical_order
from hwr.training.pseudo_labels import Reading

_MOST_SHRINKAGE = 0.03
_LEAST_GAIN = 0.05
"""Under the wrong language, the disagreement fell by less than half of this share."""


def true_errors(truths: Sequence[str], readings: Sequence[Reading]) -> float:
    """A CER."""
    return error_rates(zip(truths, (logical_order(r.text) for r in readings), strict=True))[1]


def disagreement(readings: Sequence[Reading]) -> float:
    """The CER of what the network sees against what the search makes of it."""
    return error_rates((reading.text, reading.greedy) for reading in readings)[1]


def badness(readings: Sequence[Reading], first: Sequence[Reading]) -> float:
    """Stands in for the CER where there are no transcripts: the `disagreement`, or infinity.

    A network could also agree with the search by seeing less, or by drifting off with it. So the
    text may not shrink, nor move further from the `first` readings than their own disagreement: a
    hard hand has much room, and an easy one little. A slight gain counts as none.
    """
    old, new = ([reading.text for reading in part] for part in (first, readings))
    before, after = disagreement(first), disagreement(readings)
    has_shrunk = sum(map(len, new)) <= (1 - _MOST_SHRINKAGE) * sum(map(len, old))
    if has_shrunk or error_rates(zip(old, new, strict=True))[1] > before:
        return math.inf
    return after if after < (1 - _LEAST_GAIN) * before else before
