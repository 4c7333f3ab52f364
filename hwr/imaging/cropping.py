"""Cutting a line out of its page, straightened along its baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hwr.support.arrays import Array
from hwr.support.errors import InputError

MAX_LINE_LENGTH = 30_000
"""In pixels: twice the long side of an A2 page at 600 dpi, and below OpenCV's own limit."""

# How far writing reaches above and below its baseline, in line spacings.
_ASCENT, _DESCENT = 0.72, 0.33
_THICKNESS = 64
"""The mean height of an outline, in pixels, at which its writing is read as well as at any."""


@dataclass(frozen=True)
class LineFrame:
    """Where a crop lies on its page. Whole coordinates are the centres of pixels.

    Column x and row y show the point origin + x·along + (y + bend[x])·down, where `down` is
    `along` turned by a right angle. Both are longer than 1 if the crop is reduced.
    """

    origin: Array
    along: Array
    bend: Array

    def to_page(self, points: Array) -> Array:
        """Map float[n, 2] from (column, row) of the crop to (x, y) of the page."""
        x, y = np.asarray(points, float).reshape(-1, 2).T
        shift = np.interp(x, np.arange(len(self.bend)), self.bend)
        return self.origin + np.column_stack([x, y + shift]) @ _axes(self.along)

    @property
    def step(self) -> float:
        """Pixels of the page for one of the crop."""
        return float(np.hypot(*self.along))


@dataclass(frozen=True)
class Crop:
    pixels: Array
    mask: Array
    baseline_row: float | None
    frame: LineFrame


def crop_line(
    page: Array,
    polygon: Array,
    baseline: Array | None,
    turn: float = 0,
    is_upside_down: bool = False,
    flipped: bool = False,
    reduce: bool = False,
) -> Crop:
    """Cut out float[n, 2] `polygon`, which lies on the page, so that `baseline` becomes a row.

    Without a baseline, the line is turned clockwise by `turn` degrees. `is_upside_down` says how
    to take one that runs leftwards. `flipped` adds half a turn to all that. With `reduce`, large
    writing comes no larger than reading it needs.
    """
    if np.ptp(polygon, axis=0).min() < 2:
        raise InputError("has no area on the page")
    guide, angle = _oriented(baseline, polygon, is_upside_down), np.radians(turn)
    along = np.array([np.cos(angle), -np.sin(angle)]) if guide is None else _direction(guide)
    along = -along if flipped else along
    step = _step(polygon, along) if reduce else 1.0
    axes = _axes(along) / step
    outline = _subdivided(polygon, 4 * step) @ axes.T
    left = np.floor(outline[:, 0].min())
    columns = np.arange(left, np.ceil(outline[:, 0].max()) + 1)
    bend = np.zeros(len(columns))
    if guide is not None:
        bend = _bend(guide @ axes.T, columns, smoothing=np.ptp(outline[:, 1]) / 4)
    outline[:, 1] -= np.interp(outline[:, 0], columns, bend)
    top = np.floor(outline[:, 1].min() + 1e-6)
    height = int(np.ceil(outline[:, 1].max() - 1e-6) - top) + 1
    check_line_size(round(step * height), round(step * len(columns)))

    frame = LineFrame(np.array([left, top]) @ _axes(step * along), step * along, bend)
    pixels, on_page = _resample(page, frame, height, step)
    mask = np.zeros(pixels.shape, np.uint8)
    cv2.fillPoly(mask, [np.rint(outline - (left, top)).astype(np.int32)], 1)
    row = float(-top) if guide is not None and 0 <= -top < height else None
    return Crop(
        pixels, mask.view(bool) if on_page is None else mask.view(bool) & on_page, row, frame
    )


def check_line_size(height: int, width: int) -> None:
    if max(height, width) > MAX_LINE_LENGTH:
        raise InputError(f"is longer than the limit of {MAX_LINE_LENGTH:,} pixels for a line")


def band_around(baseline: Array, spacing: float) -> Array:
    """Return a polygon for a line of which only the baseline is known."""
    along = _direction(baseline)
    down = _axes(-along if runs_leftwards(baseline) else along)[1] * spacing
    return np.vstack([baseline - _ASCENT * down, (baseline + _DESCENT * down)[::-1]])


def line_spacing(baselines: Sequence[Array]) -> float:
    """Return the median distance from a baseline to the next one above or below it."""
    spans = np.array([(line[:, 0].min(), line[:, 0].max()) for line in baselines])
    levels = np.array([line[:, 1].mean() for line in baselines])
    gaps = []
    step = len(baselines) // 200 + 1
    for (left, right), level in zip(spans[::step], levels[::step], strict=True):
        distances = np.abs(levels - level)[(spans[:, 0] < right) & (spans[:, 1] > left)]
        if (distances > 4).any():
            gaps.append(distances[distances > 4].min())
    if gaps:
        return float(np.median(gaps))
    # A full line of handwriting is about a dozen spacings long.
    return max(float(np.ptp(line, axis=0).max()) for line in baselines) / 12


def _step(polygon: Array, along: Array) -> float:
    """Pixels of the page for one of the crop."""
    thickness = cv2.contourArea(polygon.astype(np.float32)) / max(np.ptp(polygon @ along), 1)
    step = float(thickness / _THICKNESS)
    return step if step > 1.1 else 1.0


def _axes(along: Array) -> Array:
    return np.array([along, (-along[1], along[0])])


def _direction(baseline: Array) -> Array:
    chord = baseline[-1] - baseline[0]
    length = np.hypot(*chord)
    return chord / length if length else np.array([1.0, 0.0])


def runs_leftwards(baseline: Array) -> bool:
    run, fall = baseline[-1] - baseline[0]
    return bool(run < -abs(fall))


def share_above(baseline: Array, polygon: Array) -> float:
    """How much of the outline's depth lies above the baseline, taken the way that it runs."""
    axes = _axes(_direction(baseline))
    outline, guide = _subdivided(polygon) @ axes.T, baseline @ axes.T
    depths = outline[:, 1] - _bend(guide, outline[:, 0], smoothing=0)
    return float(-depths[depths < 0].sum() / max(np.abs(depths).sum(), 1e-9))


def _oriented(baseline: Array | None, polygon: Array, is_upside_down: bool) -> Array | None:
    """Return the baseline from the line's left end to its right, or None if it is no guide."""
    if baseline is None:
        return None
    if np.hypot(*(baseline[-1] - baseline[0])) < max(2, np.ptp(polygon[:, 0]) / 5):
        return None
    if not runs_leftwards(baseline):
        return baseline
    # Drawn from right to left: an upside-down line has most of its outline on the far side of
    # the baseline, while a line in a right-to-left script has not.
    least = 0.4 if is_upside_down else 0.6
    return baseline if share_above(baseline, polygon) > least else baseline[::-1]


def _subdivided(polygon: Array, step: float = 4.0) -> Array:
    """Add points along the edges, so that they bend with the baseline."""
    closed = np.vstack([polygon, polygon[:1]])
    corners = np.concatenate([[0], np.hypot(*np.diff(closed, axis=0).T).cumsum()])
    places = np.union1d(corners, np.arange(0, corners[-1], max(step, corners[-1] / 20_000)))
    return np.column_stack([np.interp(places, corners, closed[:, axis]) for axis in (0, 1)])


def _bend(guide: Array, columns: Array, smoothing: float) -> Array:
    """Return the baseline's depth at each column, without the jitter of its points."""
    guide = guide[np.argsort(guide[:, 0], kind="stable")]
    depths = np.interp(columns, guide[:, 0], guide[:, 1])
    if len(guide) == 2 or not smoothing:
        return depths
    return cv2.blur(depths[None], (2 * int(smoothing) + 1, 1), borderType=cv2.BORDER_REPLICATE)[0]


def _resample(
    page: Array, frame: LineFrame, height: int, step: float
) -> tuple[Array, Array | None]:
    """Return the crop's pixels, and which of them lie on the page, unless all do."""
    columns = np.arange(len(frame.bend))
    axes = _axes(frame.along)
    first_row = (frame.origin + np.column_stack([columns, frame.bend]) @ axes).astype(np.float32)
    fall = axes[1].astype(np.float32)
    rows = np.arange(height, dtype=np.float32)[:, None]
    x, y = (first_row[:, axis].copy() + rows * fall[axis] for axis in (0, 1))
    (x0, x1), (y0, y1) = ((p[[0, -1]].min(), p[[0, -1]].max()) for p in (x, y))
    on_page = None
    if min(x0, y0) <= -1 or x1 >= page.shape[1] or y1 >= page.shape[0]:
        on_page = (x > -1) & (x < page.shape[1]) & (y > -1) & (y < page.shape[0])
    left, top = max(0, int(x0) - 2), max(0, int(y0) - 2)
    window = page[top : int(y1) + 4, left : int(x1) + 4]
    check_line_size(*window.shape)
    x -= left
    y -= top
    # Sampling alone would miss fine strokes, and averaging whole pixels is quick.
    if 1 < (whole := round(step)) <= min(window.shape):
        down, across = (side // whole for side in window.shape)
        even = window[: whole * down, : whole * across]
        window = cv2.resize(even, (across, down), interpolation=cv2.INTER_AREA)
        x, y = ((places - (whole - 1) / 2) / whole for places in (x, y))
    smoothness = cv2.INTER_CUBIC if step == 1 else cv2.INTER_LINEAR
    return cv2.remap(window, x, y, smoothness, borderMode=cv2.BORDER_REPLICATE), on_page
