"""Where a line's writing lies, how tall and wide it is, and how it leans.

Everything is measured on the flanks of strokes, the horizontal derivative of the ink. They do not
depend on the width of the pen, and ruled lines and underlining have none.
"""

from typing import NamedTuple

import cv2
import numpy as np

from hwr.arrays import Array
from hwr.jit import kernel

_SKEWS = np.linspace(-0.12, 0.12, 13)
_SLANTS = np.linspace(-0.8, 1.4, 23)
_LEAST_RISE = 0.2
_CENTER_SMOOTHING = 9.0
"""The standard deviation of the window that follows the centre line, in spreads."""


class Flanks(NamedTuple):
    """The pixels on the sides of strokes.

    Across one side of a stroke `rise` adds up to 1 on the left and −1 on the right, however faint
    the stroke is, and however little paper shows between it and the next.
    """

    x: Array
    y: Array
    rise: Array


def find_flanks(ink: Array) -> Flanks:
    return Flanks(*_flanks(ink))


@kernel
def _flanks(ink: Array) -> tuple[Array, Array, Array]:
    height, width = ink.shape
    xs, ys = np.empty(height * (width + 1), np.int32), np.empty(height * (width + 1), np.int32)
    rises = np.empty(height * (width + 1), np.float32)
    count = 0
    for y in range(height):
        before, climb, first = 0.0, 0.0, count
        for x in range(width + 2):
            here = ink[y, x] if x < width else 0.0
            rise, before = here - before, here
            if climb != 0 and rise * climb <= 0:
                if abs(climb) < _LEAST_RISE:
                    count = first
                for i in range(first, count):
                    rises[i] /= abs(climb)
                climb, first = 0.0, count
            if rise != 0:
                xs[count], ys[count], rises[count] = min(x, width - 1), y, rise
                climb += rise
                count += 1
    return xs[:count].copy(), ys[:count].copy(), rises[:count].copy()


def rough_center(flanks: Flanks, width: int) -> tuple[Array, float]:
    """Return the straight line float[width] along which ink is densest, and the spread about it."""
    weight = np.abs(flanks.rise)
    x = flanks.x - width / 2
    band = max(float(flanks.y.std()) / 3, 1.0)
    skew = _sharpest(_SKEWS, _sharpness(flanks.y / band, x / band, weight, _SKEWS))
    # A word or two say little about skew.
    length = float(x.std()) / band
    skew *= length**2 / (length**2 + 20**2)
    height = flanks.y - skew * x
    middle = _weighted_quantile(height, weight, 0.5)
    spread = _weighted_quantile(np.abs(height - middle), weight, 0.6)
    return middle + skew * (np.arange(width) - width / 2), max(spread, 1.0)


def follow_center(flanks: Flanks, center: Array, spread: float) -> tuple[Array, float]:
    """Bend `center` towards the body of the letters; return it and the mean distance from it."""
    weight = np.abs(flanks.rise)
    for _ in range(2):
        offset = flanks.y - center[flanks.x]
        near = weight / (1 + (offset / (1.8 * spread)) ** 2) ** 2
        mass = _smooth(np.bincount(flanks.x, near, len(center)), spread)
        moment = _smooth(np.bincount(flanks.x, near * offset, len(center)), spread)
        center = center + moment / (mass + 0.02 * mass.max())
    distance = np.abs(flanks.y - center[flanks.x])
    # What lies far out belongs to a neighbouring line more often than to this one.
    own = weight / (1 + (distance / (4.5 * spread)) ** 6)
    return center, max(float(np.average(distance, weights=own)), 1.0)


def find_slant(flanks: Flanks, center: Array, spread: float) -> float:
    """The shear dx/dy, positive to the right, that stands the most flanks upright."""
    height = center[flanks.x] - flanks.y
    cell = spread / 3
    return _sharpest(_SLANTS, _sharpness(flanks.x / cell, height / cell, flanks.rise, _SLANTS))


def stroke_pitch(flanks: Flanks, center: Array, spread: float) -> float:
    """The mean distance in pixels between strokes that cross the centre line within a word."""
    offset = (flanks.y - center[flanks.x]) / (0.55 * spread)
    near = np.abs(flanks.rise) * np.exp(-0.5 * offset**2) / (0.55 * spread * np.sqrt(2 * np.pi))
    crossings = np.bincount(flanks.x, near, len(center)) / 2
    window = 2 * round(1.25 * spread) + 1
    written = np.count_nonzero(np.convolve(crossings, np.ones(window)) > 0.2)
    # A short line leans on the pitch that is usual for its height.
    usual_strokes, usual_pitch = 8.0, 1.6 * spread
    return float((written + usual_strokes * usual_pitch) / (crossings.sum() + usual_strokes))


@kernel
def _sharpness(position: Array, lever: Array, weight: Array, shears: Array) -> Array:
    """For each shear s, the energy of the smoothed histogram of position − s·lever."""
    margin = np.abs(lever).max() * np.abs(shears).max() + 2
    origin = position.min() - margin
    profile = np.empty(int(position.max() + margin - origin) + 2)
    energy = np.zeros(len(shears))
    for s, shear in enumerate(shears):
        profile[:] = 0
        for i in range(len(position)):
            place = position[i] - shear * lever[i] - origin
            cell = int(place)
            profile[cell] += weight[i] * (cell + 1 - place)
            profile[cell + 1] += weight[i] * (place - cell)
        for cell in range(len(profile) - 1):
            energy[s] += (profile[cell] + profile[cell + 1]) ** 2
    return energy


def _sharpest(shears: Array, energy: Array) -> float:
    """The centre of the peak, which moves smoothly with the image where the maximum would jump."""
    weight = (energy / max(energy.max(), 1e-9)) ** 16 + 1e-12
    return float(np.average(shears, weights=weight))


def _smooth(values: Array, spread: float) -> Array:
    window = (2 * round(_CENTER_SMOOTHING * spread) + 1, 1)
    row = values[None]
    for _ in range(3):
        row = cv2.blur(row, window, borderType=cv2.BORDER_CONSTANT)
    return row[0]


def _weighted_quantile(values: Array, weights: Array, share: float) -> float:
    least = values.min()
    counts = np.cumsum(np.bincount((4 * (values - least) + 0.5).astype(np.intp), weights))
    return float(least + np.searchsorted(counts, share * counts[-1]) / 4)
