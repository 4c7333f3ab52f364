"""Bring a line of any size, skew and slant to the one shape that the models know."""

from dataclasses import dataclass

import cv2
import numpy as np

from hwr.imaging import geometry
from hwr.imaging.ink import find_ink, without_padding
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.jit import inner_kernel, kernel

NORMALIZER = 1
"""Models record this version. Once released, a version must always give the same pixels."""

ROWS = 32
COLUMN_MULTIPLE = 4
MAX_COLUMNS = 20_000
"""About 1,500 characters."""

_MARGIN = 8
_COLUMNS_PER_STROKE = 7.0
_WORKING_SPREAD = 8.0
"""Larger writing is first reduced to this spread in pixels: more would only cost time."""


@dataclass(frozen=True)
class NormalizedLine:
    """A line's ink, uint8[ROWS, columns] with 0 for paper, and the way back to its pixels."""

    ink: Array
    left: float
    step: float
    slant: float
    center: Array
    spread: float
    scale: tuple[float, float]
    """Pixels of the original for each pixel of the copy on which the rest was measured."""
    origin: tuple[int, int]
    """Where that copy begins in the original."""

    def to_image(self, columns: Array, rows: Array) -> Array:
        """Map positions in `ink` to (x, y) in the original image, float[n, 2]."""
        along = self.left + self.step * columns
        height = self.spread * _row_heights(rows)
        x = along - self.slant * height
        y = np.interp(along, np.arange(len(self.center)), self.center) + height
        (across, down), (left, top) = self.scale, self.origin
        return np.stack([(x + 0.5) * across + (left - 0.5), (y + 0.5) * down + (top - 0.5)], -1)

    def outlines(self, spans: Array) -> Array:
        """For each (start, stop) of columns, points of the original image whose bounds cover the
        ink there: float[spans, points, 2]."""
        columns, rows = _extremes(self.ink, spans)
        return self.to_image(columns, rows)


@kernel
def _extremes(ink: Array, spans: Array) -> tuple[Array, Array]:
    """The outer corners of each row's first and last ink in each span, as columns and rows.

    A span without ink gets two corners of the letters' body. Unused places repeat the first.
    """
    columns, rows = np.empty((len(spans), 4 * ROWS)), np.empty((len(spans), 4 * ROWS))
    for index in range(len(spans)):
        start, stop = max(spans[index, 0], 0), min(spans[index, 1], ink.shape[1])
        filled = 0
        for row in range(ROWS):
            first, last = stop, -1
            for column in range(start, stop):
                if ink[row, column] > 64:
                    first, last = min(first, column), column
            for corner in range(4 if last >= 0 else 0):
                columns[index, filled] = first - 0.7 if corner < 2 else last + 0.7
                rows[index, filled] = row - 0.7 if corner % 2 else row + 0.7
                filled += 1
        if not filled:
            columns[index, 0], columns[index, 1] = start, stop - 1
            rows[index, 0], rows[index, 1] = ROWS // 3, 2 * ROWS // 3
            filled = 2
        for unused in range(filled, 4 * ROWS):
            columns[index, unused], rows[index, unused] = columns[index, 0], rows[index, 0]
    return columns, rows


def _row_heights(rows: Array) -> Array:
    """Distance below the centre line in spreads. Rows are densest where most of the ink is."""
    position = (2 * rows + 1) / ROWS - 1
    return position * (3.3 + 1.5 * position * position)


_SAMPLE_HEIGHTS = _row_heights(np.arange(ROWS)[:, None] + (-0.25, 0.25))


def normalize_line(grey: Array, mask: Array | None = None) -> NormalizedLine | None:
    """Normalise contrast, skew, slant and size of a uint8[H, W] line. None if it is blank."""
    grey, origin = without_padding(grey) if mask is None else (grey, (0, 0))
    ink = find_ink(grey, mask)
    if ink is None:
        return None
    flanks = geometry.find_flanks(ink)
    if len(flanks.x) < 8:
        return None
    center, spread = geometry.rough_center(flanks, ink.shape[1])
    if spread > 1.25 * _WORKING_SPREAD:
        size = np.ceil(np.array(ink.shape[::-1]) * _WORKING_SPREAD / spread).astype(int)
        ink = cv2.resize(ink, tuple(size), interpolation=cv2.INTER_AREA)
        flanks = geometry.find_flanks(ink)
        if len(flanks.x) < 8:
            return None
        center, spread = geometry.rough_center(flanks, ink.shape[1])
    spread = geometry.follow_center(flanks, center, spread)
    slant, first, last = geometry.find_slant(flanks, center, spread)
    step = geometry.stroke_pitch(flanks, center, spread) / _COLUMNS_PER_STROKE

    columns = int((last - first) / step) + 2 * _MARGIN
    columns += -columns % COLUMN_MULTIPLE
    if columns > MAX_COLUMNS:
        raise InputError("too long for one line of writing (over about 1,500 characters)")
    left = first - _MARGIN * step
    scale = (grey.shape[1] / ink.shape[1], grey.shape[0] / ink.shape[0])
    sampled = _darken(_resample(ink, columns, left, step, slant, center, spread))
    return NormalizedLine(sampled, left, step, slant, center, spread, scale, origin)


@kernel
def _resample(
    ink: Array, columns: int, left: float, step: float, slant: float, center: Array, spread: float
) -> Array:
    """Sample the ink twice as finely as needed and average, so that thin strokes are not missed."""
    alongs, middles = np.empty(2 * columns), np.empty(2 * columns)
    for half_column in range(2 * columns):
        along = alongs[half_column] = left + step * (half_column / 2 - 0.25)
        inside = min(max(along, 0.0), len(center) - 1.0)
        before, after = center[int(inside)], center[min(int(inside) + 1, len(center) - 1)]
        middles[half_column] = before + (inside - int(inside)) * (after - before)
    sampled = np.zeros((ROWS, columns), np.float32)
    for half_row in range(2 * ROWS):
        height, row = spread * _SAMPLE_HEIGHTS[half_row // 2, half_row % 2], sampled[half_row // 2]
        for half_column in range(2 * columns):
            x, y = alongs[half_column] - slant * height, middles[half_column] + height
            row[np.uint64(half_column >> 1)] += _interpolate(ink, x, y) / 4
    return sampled


@inner_kernel
def _interpolate(ink: Array, x: float, y: float) -> float:
    """Bilinear, with paper all around the image."""
    height, width = ink.shape
    if 0 <= x < width - 1 and 0 <= y < height - 1:
        column, row = np.uint32(np.int32(x)), np.uint32(np.int32(y))
        beside, under = np.uint32(column + 1), np.uint32(row + 1)
        across, down = np.float32(x - np.floor(x)), np.float32(y - np.floor(y))
        upper = ink[row, column] + across * (ink[row, beside] - ink[row, column])
        lower = ink[under, column] + across * (ink[under, beside] - ink[under, column])
        return float(upper + down * (lower - upper))
    if not (-1 < x < width and -1 < y < height):
        return 0.0
    right, bottom = int(x + 1), int(y + 1)
    to_left, to_right = (right - x) * (right > 0), (x + 1 - right) * (right < width)
    to_top, to_bottom = (bottom - y) * (bottom > 0), (y + 1 - bottom) * (bottom < height)
    x0, x1 = np.uint64(right - (right > 0)), np.uint64(right - (right == width))
    y0, y1 = np.uint64(bottom - (bottom > 0)), np.uint64(bottom - (bottom == height))
    above = to_left * ink[y0, x0] + to_right * ink[y0, x1]
    return to_top * above + to_bottom * (to_left * ink[y1, x0] + to_right * ink[y1, x1])


def _darken(ink: Array) -> Array:
    """Bring back to black what a fine pen, or a pencil that fades for a word or two, left grey."""
    peaks = ink.max(axis=0)
    usual = max(float(np.sort(peaks)[int(0.85 * len(peaks))]), 0.3)
    nearby = cv2.blur(cv2.dilate(peaks[None], np.ones((1, 41), np.uint8)), (21, 1))
    return np.asarray(cv2.convertScaleAbs(ink * (255 / np.clip(nearby, 0.6 * usual, usual))))
