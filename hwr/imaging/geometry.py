"""Where a line's writing lies, how tall and wide it is, and how it leans.

Everything is measured on the flanks of strokes, the horizontal derivative of the ink. They do not
depend on the width of the pen, and ruled lines and underlining have none.

Each step is one kernel: in NumPy it would be dozens of short calls, at each of which threads wait
for the GIL.
"""

from typing import NamedTuple

import numpy as np

from hwr.support.arrays import Array
from hwr.support.jit import inner_kernel, kernel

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
    return xs[:count], ys[:count], rises[:count]


@kernel
def rough_center(flanks: Flanks, width: int) -> tuple[Array, float]:
    """Return the straight line float[width] along which ink is densest, and the spread about it."""
    x, y, rise = flanks
    band = max(_deviation(y) / 3, 1.0)
    height, lever, weight = np.empty(len(x)), np.empty(len(x)), np.empty(len(x))
    for i in range(len(x)):
        height[i], lever[i], weight[i] = y[i], x[i] - width / 2, abs(rise[i])
    skew = _sharpest_shear(height, lever, weight, _SKEWS, band)
    # A word or two say little about skew.
    length = _deviation(x) / band
    skew *= length**2 / (length**2 + 20**2)

    for i in range(len(x)):
        height[i] -= skew * lever[i]
    middle = _weighted_quantile(height, weight, 0.5)
    for i in range(len(x)):
        height[i] = abs(height[i] - middle)
    center = np.empty(width)
    for column in range(width):
        center[column] = middle + skew * (column - width / 2)
    return center, max(_weighted_quantile(height, weight, 0.6), 1.0)


@kernel
def follow_center(flanks: Flanks, center: Array, spread: float) -> float:
    """Bend `center`, in place, towards the body of the letters. Returns the mean distance to it."""
    x, y, rise = flanks
    for _ in range(2):
        mass, moment = np.zeros(len(center)), np.zeros(len(center))
        for i in range(len(x)):
            offset = y[i] - center[x[i]]
            near = abs(rise[i]) / (1 + (offset / (1.8 * spread)) ** 2) ** 2
            mass[x[i]] += near
            moment[x[i]] += near * offset
        reach = round(_CENTER_SMOOTHING * spread)
        for _ in range(3):
            mass, moment = _window_sums(mass, reach), _window_sums(moment, reach)
        damping = 0.02 * _range(mass)[1]
        for column in range(len(center)):
            center[column] += moment[column] / (mass[column] + damping)

    total = weighted = 0.0
    for i in range(len(x)):
        distance = abs(y[i] - center[x[i]])
        # What lies far out belongs to a neighbouring line more often than to this one.
        own = abs(rise[i]) / (1 + (distance / (4.5 * spread)) ** 6)
        total, weighted = total + own, weighted + own * distance
    return max(weighted / total, 1.0)


@kernel
def find_slant(flanks: Flanks, center: Array, spread: float) -> tuple[float, float, float]:
    """Return the shear dx/dy, positive to the right, that stands the most flanks upright, and
    where the writing then begins and ends."""
    x, y, rise = flanks
    place, height, weight = np.empty(len(x)), np.empty(len(x)), np.empty(len(x))
    for i in range(len(x)):
        place[i], height[i], weight[i] = x[i], center[x[i]] - y[i], rise[i]
    slant = _sharpest_shear(place, height, weight, _SLANTS, spread / 3)
    for i in range(len(x)):
        place[i] -= slant * height[i]
    left, right = _range(place)
    return slant, left, right


@kernel
def stroke_pitch(flanks: Flanks, center: Array, spread: float) -> float:
    """The mean distance in pixels between strokes that cross the centre line within a word."""
    x, y, rise = flanks
    reach = round(1.25 * spread)
    crossings, strokes = np.zeros(len(center) + 2 * reach), 0.0
    for i in range(len(x)):
        offset = (y[i] - center[x[i]]) / (0.55 * spread)
        share = np.exp(-0.5 * offset**2) / (0.55 * spread * np.sqrt(2 * np.pi))
        crossings[x[i] + reach] += share * abs(rise[i]) / 2
        strokes += share * abs(rise[i]) / 2
    written = 0
    for nearby in _window_sums(crossings, reach):
        written += nearby > 0.2
    # A short line leans on the pitch that is usual for its height.
    usual_strokes, usual_pitch = 8.0, 1.6 * spread
    return (written + usual_strokes * usual_pitch) / (strokes + usual_strokes)


@kernel
def _sharpest_shear(
    position: Array, lever: Array, weight: Array, shears: Array, cell_size: float
) -> float:
    """The shear s with the most energy in the smoothed histogram of position − s·lever."""
    (first, last), (back, forth) = _range(position), _range(lever)
    margin = max(-back, forth) * max(-shears[0], shears[-1]) + 2 * cell_size
    origin, cells_a_pixel = first - margin, 1 / cell_size
    cells = int((last + margin - origin) * cells_a_pixel) + 2
    profiles, energy = np.zeros((len(shears), cells)), np.zeros(len(shears))
    # With the shears innermost, no sum has to wait for the one before it.
    for i in range(len(position)):
        start, arm, whole = position[i], lever[i], weight[i]
        for s in range(len(shears)):
            place = (start - shears[s] * arm - origin) * cells_a_pixel
            # Unsigned indices spare the check for negative ones.
            cell = np.uint32(np.int32(place))
            beyond = whole * (place - np.floor(place))
            profiles[s, cell] += whole - beyond
            profiles[s, np.uint32(cell + 1)] += beyond
    for s in range(len(shears)):
        for left in range(cells - 1):
            energy[s] += (profiles[s, left] + profiles[s, left + 1]) ** 2
    # The centre of the peak moves smoothly with the image, where the maximum would jump.
    peak, total, weighted = max(_range(energy)[1], 1e-9), 0.0, 0.0
    for s in range(len(shears)):
        share = (energy[s] / peak) ** 16 + 1e-12
        total, weighted = total + share, weighted + share * shears[s]
    return weighted / total


@kernel
def _window_sums(values: Array, reach: int) -> Array:
    """The sum of each value and of those within `reach` of it."""
    running, sums = np.zeros(len(values) + 1), np.empty(len(values))
    for i in range(len(values)):
        running[i + 1] = running[i] + values[i]
    for i in range(len(values)):
        sums[i] = running[min(i + reach + 1, len(values))] - running[max(i - reach, 0)]
    return sums


@kernel
def _weighted_quantile(values: Array, weights: Array, share: float) -> float:
    """To a quarter of a pixel."""
    least, most = _range(values)
    counts, wanted = np.zeros(int(4 * (most - least)) + 2), 0.0
    for i in range(len(values)):
        counts[int(4 * (values[i] - least) + 0.5)] += weights[i]
        wanted += share * weights[i]
    quarters = 0
    while wanted > counts[quarters]:
        wanted, quarters = wanted - counts[quarters], quarters + 1
    return least + quarters / 4


@inner_kernel
def _range(values: Array) -> tuple[float, float]:
    least = most = values[0]
    for i in range(len(values)):
        least, most = min(least, values[i]), max(most, values[i])
    return least, most


@inner_kernel
def _deviation(values: Array) -> float:
    total = squares = 0.0
    for i in range(len(values)):
        total, squares = total + values[i], squares + float(values[i]) ** 2
    return max(squares / len(values) - (total / len(values)) ** 2, 0.0) ** 0.5
