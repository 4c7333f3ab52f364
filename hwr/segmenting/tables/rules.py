"""The ruled lines of a page that is scaled to `LINE_HEIGHT` pixels a line."""

from typing import NamedTuple

import cv2
import numpy as np

from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.support.arrays import Array

_STRIP = LINE_HEIGHT
_SLOPES = np.linspace(-0.09, 0.09, 61)
_FAINTEST, _CLEAR = 0.03, 0.1
"""Against the darkness of the ink. A rule counts from the first, and in full from the second."""
_WIDEST_BREAK = 3
"""In strips."""


class Rule(NamedTuple):
    """It runs down its image. For a level rule, that is the transposed page."""

    place: float
    """Its x at half the image's height."""
    slope: float
    start: float
    stop: float
    strength: float


def find_rules(darkness: Array, shortest: float, tilt: float = 0) -> list[Rule]:
    """The straight thin lines down float32[H, W], from the left.

    What no stroke of writing is long enough to be is summed in strips, and the strips are sheared
    against each other. A rule is a peak over place and slope, which lies near `tilt`.
    """
    count, width = len(darkness) // _STRIP, darkness.shape[1]
    if count < 3:
        return []
    ridges = cv2.morphologyEx(cv2.blur(darkness, (1, 5)), cv2.MORPH_TOPHAT, np.ones((1, 9)))
    long = cv2.erode(cv2.dilate(ridges, np.ones((1, 3))), np.ones((3 * _STRIP // 2 + 1, 1)))
    # The erosion has shortened each rule, which is no ridge either where another crosses it.
    strips = cv2.dilate(long[:: _STRIP // 4], np.ones((7, 3)))[2::4][:count]
    presence = ((strips - _FAINTEST) / (_CLEAR - _FAINTEST)).clip(0, 1)
    heights = (np.arange(count) + 0.5) * _STRIP - len(darkness) / 2
    # The strength breaks the ties along a rule's flat top.
    votes = presence + 0.3 * cv2.blur(strips, (3, 1)).clip(0, 1)
    slopes = tilt + _SLOPES
    sums = np.array([_sheared(votes, slope, heights[0]).sum(axis=0) for slope in slopes])
    best, rules = sums.max(axis=0), []
    peaks = np.flatnonzero((best >= cv2.dilate(best[None], np.ones((1, 7)))[0]) & (best > 2))
    for x in peaks[np.argsort(-best[peaks])]:
        slope = slopes[sums[:, x].argmax()]
        path = np.arange(count), np.rint(x + slope * heights).astype(int).clip(0, width - 1)
        held = _longest_run(np.flatnonzero(presence[path] > 0.3))
        if len(held) * _STRIP >= shortest and len(held) > 0.6 * (np.ptp(held) + 1):
            ends = float(held[0] * _STRIP), float((held[-1] + 1) * _STRIP)
            strength = float(np.median(strips[path][held]))
            rules.append(Rule(float(x), float(slope), *ends, strength))
            for step in range(-5, 6):  # Or a steeper line would borrow its votes.
                presence[path[0], (path[1] + step).clip(0, width - 1)] = 0
    return sorted(rules)


def _sheared(strips: Array, slope: float, first_height: float) -> Array:
    move = np.array([[1, slope * _STRIP, slope * first_height], [0, 1, 0]])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(strips, move, strips.shape[::-1], flags=flags))


def _longest_run(indices: Array) -> Array:
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > _WIDEST_BREAK + 1) + 1)
    return max(runs, key=len)
