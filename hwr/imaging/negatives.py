"""Light writing on a dark ground, as on microfilm and photostats."""

import cv2
import numpy as np

from hwr.support.arrays import Array

_WORKING_SIDE = 1200
_LEAST_SHEET = 0.2
"""A dark patch is no sheet unless it holds a square of this share of the scan's shorter side."""
_CELL = 40
_LEAST_WRITTEN_CELLS = 24
_STROKE_CONTRAST = 30


def as_positive(grey: Array) -> Array:
    """Invert a negative, or the sheets on a scan that are negatives. Both are uint8[H, W]."""
    middle, dark_share = _midtone(grey)
    if dark_share >= 0.25 and _is_negative(grey, middle, dark_share):
        grey, middle = 255 - grey, 255 - middle
    return _with_sheets_inverted(grey, middle) if _has_dark_sheet(grey, middle) else grey


def sample(pixels: Array) -> Array:
    step = max(1, int((pixels.size / 20_000) ** 0.5))
    return pixels[::step, ::step]


def _midtone(grey: Array) -> tuple[int, float]:
    """The shade halfway between the extremes, and the share of the pixels that are no lighter."""
    counts = np.bincount(sample(grey).ravel(), minlength=256).cumsum()
    darkest, lightest = np.searchsorted(counts, counts[-1] * np.array([0.002, 0.998]))
    middle = int(darkest + lightest) // 2
    return middle, counts[middle] / counts[-1]


def _ground_and_strokes(grey: Array) -> tuple[Array, Array, Array]:
    """At a working size: the ground, where that is even, and how much lighter each pixel is."""
    scale = min(1.0, _WORKING_SIDE / max(grey.shape))
    size = max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale))
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    window = int(np.clip(min(size) // 2, 9, 21)) | 1
    # A median filter keeps borders and shadows, and removes strokes.
    ground = cv2.medianBlur(small, window)
    # It also rounds a border's corners, so places where the ground changes are left out.
    even = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, np.ones((window, window), np.uint8)) < 40
    return ground, even, (small.astype(np.float32) - ground).clip(-60, 60)


def _are_light(strokes: Array, least_ratio: float) -> bool:
    return bool(np.sum(strokes[strokes > 0] ** 2) > least_ratio * np.sum(strokes[strokes < 0] ** 2))


def _is_negative(grey: Array, middle: int, dark_share: float) -> bool:
    """Whether the thin strokes are lighter than what surrounds them."""
    ground, even, strokes = _ground_and_strokes(grey)
    # Without broad dark ground there is only dense writing, whose gaps look like light strokes.
    least_ground, least_ratio = (0.02, 1.5) if dark_share > 0.5 else (0.2, 3)
    has_ground = np.mean(even & (ground <= middle)) >= least_ground
    return bool(has_ground) and _are_light(strokes[even], least_ratio)


def _has_dark_sheet(grey: Array, middle: int) -> bool:
    """A quick look, which spares most scans the slow one."""
    dark = cv2.medianBlur((sample(grey) <= middle).view(np.uint8), 5)
    return min(grey.shape) > 5 * _CELL and bool(_broad(dark).any())


def _broad(mask: Array) -> Array:
    """The middles of the sheet-sized squares that fit into uint8[H, W]."""
    square = np.ones((max(round(_LEAST_SHEET * min(mask.shape)), 1),) * 2, np.uint8)
    return cv2.erode(mask, square, borderType=cv2.BORDER_CONSTANT, borderValue=0).view(bool)


def _with_sheets_inverted(grey: Array, middle: int) -> Array:
    ground, even, strokes = _ground_and_strokes(grey)
    dark = (ground <= middle).view(np.uint8)
    labels = cv2.connectedComponents(dark)[1]
    inverted = np.zeros_like(dark)
    for label in np.unique(labels[_broad(dark)]):
        inside = even & (labels == label)
        if _are_light(strokes[inside], 3) and _is_written(inside & (strokes > _STROKE_CONTRAST)):
            inverted |= _without_blots(labels == label)
    if not inverted.any():
        return grey
    size = grey.shape[::-1]
    positive = np.where(cv2.resize(inverted, size, interpolation=cv2.INTER_NEAREST), ~grey, grey)
    # The sheet's edge is known to a few pixels, which would stay as a dark line.
    seam = cv2.morphologyEx(inverted, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8))
    reach = 8 * round(len(grey) / len(seam)) + 1
    closed = cv2.morphologyEx(positive, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    return np.where(cv2.resize(seam, size, interpolation=cv2.INTER_NEAREST), closed, positive)


def _is_written(strokes: Array) -> bool:
    """Whether strokes cover a block, as writing does and a ruler or a frame's number does not."""
    rows, columns = (side // _CELL for side in strokes.shape)
    cells = strokes[: rows * _CELL, : columns * _CELL].reshape(rows, _CELL, columns, _CELL)
    marked = np.pad(cells.mean(axis=(1, 3)) > 0.01, 1).view(np.uint8)
    crowded = cv2.boxFilter(marked, -1, (5, 5), normalize=False) >= 13
    return bool(np.sum(crowded & marked) >= _LEAST_WRITTEN_CELLS)


def _without_blots(sheet: Array) -> Array:
    """Bold letters survive the median filter, and leave holes in the sheet."""
    window = np.ones((_CELL + 1, _CELL + 1), np.uint8)
    return np.asarray(cv2.morphologyEx(sheet.view(np.uint8), cv2.MORPH_CLOSE, window))
