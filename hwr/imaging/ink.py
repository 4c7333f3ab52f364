"""Contrast: how much ink each pixel holds, whatever the pen, the paper and the light."""

import cv2
import numpy as np

from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel, kernel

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
    inside = None if mask is None else mask.view(np.uint8)
    levels = _ink_levels(cv2.calcHist([darkness], [0], inside, [256], [0, 256]).ravel())
    if not levels[-1]:
        return None
    return np.asarray(cv2.LUT(darkness if mask is None else darkness * inside, levels))


@kernel
def _ink_levels(counts: Array) -> Array:
    """From the number of pixels of each darkness to its ink, float32[256]. All are 0 if blank."""
    levels, split = np.zeros(256, np.float32), _otsu_threshold(counts) + 1
    if split == 0:
        return levels
    paper_level = _quantile(counts, 0, split, 0.5)
    noise = paper_level - _quantile(counts, 0, split, 0.16)
    ink_level = _quantile(counts, split, 256, 0.8)
    contrast = ink_level - paper_level
    if contrast >= max(_LEAST_CONTRAST, _LEAST_SIGNAL_TO_NOISE * noise):
        floor = paper_level + min(max(0.09 * contrast, noise), 0.3 * contrast)
        for darkness in range(256):
            levels[darkness] = min(max((darkness - floor) / (ink_level - floor), 0.0), 1.0)
    return levels


@inner_kernel
def _otsu_threshold(counts: Array) -> int:
    """The last shade of the lower of the two classes that differ most; −1 if all is one shade."""
    total = moment = 0.0
    for shade in range(256):
        total, moment = total + counts[shade], moment + shade * float(counts[shade])
    threshold, most, lower, lower_moment = -1, 0.0, 0.0, 0.0
    for shade in range(256):
        lower, lower_moment = lower + counts[shade], lower_moment + shade * float(counts[shade])
        if 0 < lower < total:
            between = (moment * lower - lower_moment * total) ** 2 / (lower * (total - lower))
            if between > most:
                threshold, most = shade, between
    return threshold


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


@inner_kernel
def _quantile(counts: Array, start: int, stop: int, share: float) -> int:
    """Among the shades start:stop."""
    total = below = 0.0
    for shade in range(start, stop):
        total += counts[shade]
    for shade in range(start, stop):
        below += counts[shade]
        if below >= share * total:
            return shade
    return stop
