"""Contrast: how much ink each pixel holds, whatever the pen, the paper and the light."""

from bisect import bisect_left
from itertools import accumulate

import cv2
import numpy as np

from hwr.support.arrays import Array

_LEAST_CONTRAST = 8
"""Grey levels by which ink must be darker than white paper."""
_LEAST_SIGNAL_TO_NOISE = 3.3
_GRAIN_IN_FAINT_INK = 0.3
_PAPER_GRID_ROWS = 8
_LEAST_LINE_HEIGHT = 16


def find_ink(grey: Array, mask: Array | None = None) -> Array | None:
    """Return ink from 0 to 1 as float32[H, W], or None for blank paper.

    Paper and ink are estimated inside `mask` alone, and all outside it is paper.
    """
    if mask is not None:
        if not mask.any():
            return None
        grey = cv2.copyTo(grey, mask.view(np.uint8), np.full_like(grey, _median(grey, mask)))
    ink = _from_darkness(255 - cv2.divide(grey, _paper(grey), scale=255), mask)
    if ink is None and (faint := _from_darkness(_darkness_below_median(grey), mask)) is not None:
        return np.maximum(faint - _GRAIN_IN_FAINT_INK, 0) / (1 - _GRAIN_IN_FAINT_INK)
    return ink


def without_padding(grey: Array) -> tuple[Array, tuple[int, int]]:
    """Cut off borders of one flat shade, which are no sample of the paper. Returns the rest's left
    and top too. A word or less stays as it is, since too little paper might be left."""
    rest, left, top = grey, 0, 0
    while rest.size and any(map(_is_flat, (rest[0], rest[-1], rest[:, 0], rest[:, -1]))):
        rows, columns = (np.flatnonzero(np.ptp(rest, axis=axis)) for axis in (1, 0))
        if not len(rows) or not len(columns):
            return grey, (0, 0)
        rest = rest[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        left, top = left + int(columns[0]), top + int(rows[0])
    is_line = len(rest) >= _LEAST_LINE_HEIGHT and rest.shape[1] > 3 * len(rest)
    return (rest, (left, top)) if is_line else (grey, (0, 0))


def _median(grey: Array, mask: Array) -> int:
    """Rounded down. Counting is several times quicker than sorting."""
    below = cv2.calcHist([grey], [0], mask.view(np.uint8), [256], [0, 256]).cumsum(dtype=int)
    return int(below.searchsorted([(below[-1] + 1) // 2, below[-1] // 2 + 1]).sum()) // 2


def _is_flat(edge: Array) -> bool:
    pixels = edge.tobytes()
    return pixels.count(pixels[0]) == len(pixels)


def _from_darkness(darkness: Array, mask: Array | None) -> Array | None:
    inside = darkness if mask is None else darkness[mask][None]
    threshold = int(cv2.threshold(inside, 0, 255, cv2.THRESH_OTSU)[0])
    counts = cv2.calcHist([inside], [0], None, [256], [0, 256]).ravel().tolist()
    if not any(counts[: threshold + 1]):  # All is of one shade.
        return None
    paper_level = _quantile(counts[: threshold + 1], 0.5)
    noise = paper_level - _quantile(counts[: threshold + 1], 0.16)
    ink_level = threshold + 1 + _quantile(counts[threshold + 1 :], 0.8)
    contrast = ink_level - paper_level
    if contrast < max(_LEAST_CONTRAST, _LEAST_SIGNAL_TO_NOISE * noise):
        return None
    floor = paper_level + min(max(0.09 * contrast, noise), 0.3 * contrast)
    levels = np.clip((np.arange(256) - floor) / (ink_level - floor), 0, 1).astype(np.float32)
    ink: Array = cv2.LUT(darkness, levels)
    return ink if mask is None else cv2.copyTo(ink, mask.view(np.uint8))


def _paper(grey: Array) -> Array:
    """The brightness of the paper under each pixel: a coarse copy with the strokes closed over."""
    height, width = grey.shape
    cell = max(height / _PAPER_GRID_ROWS, 2.0)
    grid = (max(round(width / cell), 1), max(round(height / cell), 1))
    coarse = cv2.resize(
        cv2.dilate(grey, np.ones((3, 3), np.uint8)), grid, None, 0, 0, cv2.INTER_AREA
    )
    coarse = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    return np.maximum(cv2.resize(cv2.blur(coarse, (3, 3)), (width, height)), 1)


def _darkness_below_median(grey: Array) -> Array:
    """A slower second look, for pencil as faint as the grain, or paper beside a white edge."""
    smooth = cv2.GaussianBlur(grey, (5, 5), 1)
    paper = cv2.medianBlur(smooth, min(max(len(grey) // 3, 3), 101) | 1)
    # The offset keeps the lighter half of the grain, by which noise is measured.
    return np.asarray(cv2.addWeighted(paper, 1, smooth, -1, 32))


def _quantile(counts: list[float], share: float) -> int:
    return bisect_left(list(accumulate(counts)), share * sum(counts))
