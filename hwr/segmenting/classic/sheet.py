"""Turning a scan into a sheet: its ink alone, level, and at one size whatever the resolution."""

from typing import NamedTuple

import cv2
import numpy as np

from hwr.document.shapes import Points
from hwr.support.arrays import Array

PITCH = 32
"""Pixels from line to line on a sheet of closely spaced writing: the unit of every length here."""

_SURVEY_PIXELS = 1_000_000
_MAX_SHEET_PIXELS = 8_000_000
_STRIPS = 32
_SLOPES = np.tan(np.radians(sorted(np.arange(-10, 10.1, 0.5), key=abs)))
_FAINTEST_INK = 0.025 * 255


class Sheet(NamedTuple):
    ink: Array
    """float32[H, W], from 0 for paper, ruling and borders to 1 for writing."""
    to_image: Array
    """float[2, 3], the affine map from the sheet's (x, y) to the image's."""
    image_size: tuple[int, int]

    def edge_distance(self, x: Array, y: Array) -> Array:
        """Return how far inside the image each point of the sheet lies, in the sheet's pixels."""
        mapped = self.to_image @ np.array([x, y, np.ones(len(x))])
        room = np.minimum(mapped, np.array(self.image_size)[:, None] - 1 - mapped).min(axis=0)
        return room / np.hypot(*self.to_image[0, :2])

    def image_points(self, points: Array) -> Points:
        """Map float[N, 2] to whole pixels inside the image."""
        mapped = points @ self.to_image[:, :2].T + self.to_image[:, 2]
        inside = np.clip(np.rint(mapped), 0, np.subtract(self.image_size, 1))
        return tuple((x, y) for x, y in inside.tolist())


def make_sheet(grey: Array) -> Sheet | None:
    """Measure the skew and the size of the writing in uint8[H, W], if any, and undo both."""
    height, width = grey.shape
    survey = resize(grey, min(1.0, np.sqrt(_SURVEY_PIXELS / grey.size)))
    strips = stroke_profiles(survey, _STRIPS)
    slope, strips = _level(strips, survey.shape[1])
    pitch = _pitch(strips, *survey.shape)
    if pitch is None:
        return None
    pitch *= height / len(survey)

    scaled = resize(grey, min(PITCH / pitch, np.sqrt(_MAX_SHEET_PIXELS / grey.size)))
    turn, size = _rotation(scaled.shape, slope)
    darkness = _darkness(scaled, PITCH // 3)
    grain = max(_FAINTEST_INK, 1.2 * float(np.median(darkness[::3, ::3])))
    ink = _ink(cv2.warpAffine(darkness, turn, size), grain)
    stretch = np.array([width / scaled.shape[1], height / scaled.shape[0]])
    to_image = cv2.invertAffineTransform(turn) * stretch[:, None]
    to_image[:, 2] += (stretch - 1) / 2
    return Sheet(ink, to_image, (width, height))


def resize(grey: Array, scale: float) -> Array:
    size = [max(1, round(side * scale)) for side in grey.shape[::-1]]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def smooth(values: Array, across: float, down: float) -> Array:
    """Blur float32[H, W] by a Gaussian with these deviations, taking all outside it as zero."""
    kernels = [cv2.getGaussianKernel(2 * int(3 * s) + 1, s, cv2.CV_32F) for s in (across, down)]
    return cv2.sepFilter2D(values, -1, *kernels, borderType=cv2.BORDER_CONSTANT)


def stroke_profiles(grey: Array, strips: int) -> Array:
    """Return float32[H, strips]: how much of each row of each vertical strip is edges of strokes.

    Only changes along the row count, so ruled lines and underlining do not.
    """
    darkness = _darkness(grey, max(15, round(np.sqrt(grey.size) / 50)))
    edges = cv2.convertScaleAbs(cv2.Sobel(darkness, cv2.CV_16S, 1, 0), alpha=0.25)
    # Dotted ruling changes along the row too, but is thinner than a letter's strokes are tall.
    edges = cv2.erode(cv2.dilate(edges, np.ones((1, 3), np.uint8)), np.ones((5, 1), np.uint8))
    noise = max(0.6 * _FAINTEST_INK, 2.5 * float(np.median(edges[::3, ::3])))
    strokes = np.clip(edges.astype(np.float32) - noise, 0, 40)
    profiles = cv2.resize(strokes, (strips, len(strokes)), interpolation=cv2.INTER_AREA)
    # Upright ruling adds the same to every row.
    return np.maximum(profiles - np.sort(profiles, axis=0)[len(profiles) // 5], 0)


def _darkness(grey: Array, reach: int) -> Array:
    """Return uint8[H, W], 255 (1 − grey / paper), where paper is the lightest within `reach`."""
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((reach | 1, reach | 1), np.uint8))
    # What is far darker than the page may be the table under it, whose grain would pass for ink.
    page = int(np.percentile(paper[::8, ::8], 80))
    darkness = cv2.divide(paper - grey, np.maximum(paper, int(0.8 * page)), scale=255)
    border = (paper < 0.25 * page).astype(np.uint8)
    darkness[cv2.dilate(border, np.ones((5, 5), np.uint8)) > 0] = 0
    return darkness


def _level(strips: Array, width: int) -> tuple[float, Array]:
    """Return the slope at which the strips' profiles agree best, and the profiles so aligned."""
    height, count = strips.shape
    middles = (np.arange(count) - (count - 1) / 2) * width / count
    room = int(_SLOPES.max() * width / 2) + 1
    padded = np.pad(strips, ((2 * room, 2 * room), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded.T.copy(), height + 2 * room, axis=1)

    def aligned(slope: float) -> Array:
        return windows[np.arange(count), room + np.rint(slope * middles).astype(int)]

    slope = max(_SLOPES, key=lambda slope: np.square(aligned(slope).sum(axis=0)).sum())
    return slope, aligned(slope).T


def _pitch(strips: Array, height: int, width: int) -> float | None:
    """Return the size of the writing, as the distance between lines if they were closely spaced.

    The energy of σ² ∂²/∂y² of a profile blurred by σ peaks at σ = period / (π √2). Unlike an
    autocorrelation, it has a peak for one line too, and for lines that are unevenly spaced.
    """
    length = 2 * len(strips)
    pitches = np.geomspace(8, max(length, 16), 100)
    phases = 2 * np.square(np.outer(pitches, np.fft.rfftfreq(length)))
    filters = np.square(phases) * np.exp(-phases)
    # The root keeps a few dense lines, such as a printed heading, from outvoting the rest.
    narrow, wide = (
        np.fft.rfft(np.sqrt(profiles), length, axis=0)
        for profiles in (strips, strips.reshape(len(strips), -1, 4).sum(axis=2))
    )

    def energy(one: Array, other: Array) -> Array:
        return filters @ (one * other.conj()).real.sum(axis=1)

    # Writing runs on into the next strip; specks and the paper's grain do not.
    runs_on = energy(narrow[:, 1:], narrow[:, :-1]) > 0.25 * energy(narrow, narrow)
    strength = energy(wide, wide) / pitches**0.25
    rising = np.r_[False, np.diff(strength) > 0, False]
    peaks = np.flatnonzero(rising[:-1] & ~rising[1:] & runs_on & (pitches < width))
    # Paragraphs and whole pages make peaks too, so the first clear peak is taken, unless a
    # stronger one follows closely: then the first is that of small print.
    for peak in peaks:
        later = strength[peak:]
        before_higher = later[np.maximum.accumulate(later) <= later[0]]
        clear = len(before_higher) == len(later) or before_higher.min() < 0.9 * later[0]
        rivals = peaks[(peaks > peak) & (pitches[peaks] < min(4 * pitches[peak], height))]
        if clear and (strength[rivals] < later[0]).all():
            return pitches[peak]
    return None


def _rotation(shape: tuple[int, ...], slope: float) -> tuple[Array, tuple[int, int]]:
    """Return the affine map that levels `slope`, and the size that holds the turned image."""
    height, width = shape
    turn = cv2.getRotationMatrix2D((0, 0), np.degrees(np.arctan(slope)), 1)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
    turn[:, 2] = PITCH - corners.min(axis=0)
    columns, rows = np.ptp(corners, axis=0).astype(int) + 2 * PITCH
    return turn, (int(columns), int(rows))


def _ruling(darkness: Array, upright: bool) -> Array:
    """Return the darkness that runs straight for longer than any stroke of a letter."""
    length = 2 * PITCH + 1
    along, aside = ((length, 1), (1, 3)) if upright else ((1, length), (3, 1))
    # Widening lets a rule be a little askew, and blurring lets it be a little broken.
    widened = cv2.blur(cv2.dilate(darkness, np.ones(aside, np.uint8)), aside)
    return cv2.morphologyEx(widened, cv2.MORPH_OPEN, np.ones(along, np.uint8))


def _ink(darkness: Array, grain: float) -> Array:
    """Subtract the ruling, and scale the rest so that faint writing counts nearly as bold does."""
    across, down = _ruling(darkness, upright=False), _ruling(darkness, upright=True)
    # Rules add up where they cross, but both hold the paper's own shade.
    shade = float(np.median(np.minimum(across[::8, ::8], down[::8, ::8])))
    marks = cv2.addWeighted(darkness, 1, cv2.addWeighted(across, 1, down, 1, -shade), -1.3, 0)
    # A grid leaves crumbs, which on an empty page would be the boldest marks there are.
    grain = max(grain, min(1.5 * (np.percentile(down[::8], 92) - shade), 3 * _FAINTEST_INK))
    sample = marks[::2, ::2]
    bold = np.percentile(sample[sample > grain], 80) if sample.max() > grain else 0
    faint, full = float(max(grain, 0.2 * bold)), float(max(2 * grain, 0.6 * bold))
    return np.clip((marks.astype(np.float32) - faint) / (full - faint), 0, 1)
