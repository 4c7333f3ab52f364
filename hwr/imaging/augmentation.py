"""Random variations of a normalised line: other hands, other pens, other paper."""

import cv2
import numpy as np

from hwr.support.arrays import Array

_COLUMNS_PER_KNOT = 14
"""About a letter: the warp changes letters' proportions without tearing them."""


def augment(
    ink: Array, columns: int, rng: np.random.Generator, strength: float = 1.0
) -> tuple[Array, Array]:
    """Vary uint8[rows, any columns] and stretch it to `columns`.

    Returns the new ink, and for each of its columns the position in the old ink that it shows.
    """
    varied, origins = _warp(ink, columns, rng, strength)
    varied = _change_pen(varied, rng, strength)
    if rng.random() < 0.15 * strength:
        _add_neighbors(varied, rng)
    if rng.random() < 0.15 * strength:
        _add_rules(varied, rng)
    if rng.random() < 0.2 * strength:
        varied = _add_paper(varied, rng)
    if rng.random() < 0.03 * strength:
        _add_crossing(varied, rng)
    if rng.random() < 0.3 * strength:
        _mask(varied, rng)
    return varied, origins


def _field(shape: tuple[int, ...], knots: tuple[int, int], rng: np.random.Generator) -> Array:
    """Smooth noise of about unit deviation, float32[shape]."""
    coarse = rng.standard_normal(knots, np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC))


def _warp(
    ink: Array, columns: int, rng: np.random.Generator, strength: float
) -> tuple[Array, Array]:
    rows = len(ink)
    knots = columns // _COLUMNS_PER_KNOT + 2
    height = (np.arange(rows, dtype=np.float32) - (rows - 1) / 2)[:, None]

    def drift(deviation: float, letters: int) -> Array:
        return strength * deviation * _field((1, columns), (1, knots // letters + 2), rng)

    along = np.cumsum(np.exp(drift(0.12, 2)))
    along = (
        along * np.float32(ink.shape[1] / along[-1]) - np.float32(ink.shape[1] / columns + 1) / 2
    )
    shear = strength * rng.normal(0, 0.12) + drift(0.08, 4)
    zoom = np.exp(strength * rng.normal(0, 0.08) + drift(0.06, 3))
    lift = strength * rng.normal(0, 0.6) + drift(0.7, 4)
    wobble = strength * rng.uniform(0.2, 1.0)
    x = along + shear * height + wobble * _field((rows, columns), (4, 2 * knots), rng)
    y = (
        (rows - 1) / 2
        + lift
        + zoom * height
        + wobble * _field((rows, columns), (4, 2 * knots), rng)
    )
    if rng.random() < 0.25 * strength:
        y += _flattening(rows, columns, rng)
    return cv2.remap(ink, x, y, cv2.INTER_CUBIC), along + 0.5


def _flattening(rows: int, columns: int, rng: np.random.Generator) -> Array:
    """Shifts float32[rows, columns] that press the small letters down here and there, as haste
    does, and leave the tall ones their height."""
    above = np.linspace(1, -1, rows, dtype=np.float32)[:, None] + 0.2
    haste = 0.5 + 0.5 * _field((1, columns), (1, columns // (2 * _COLUMNS_PER_KNOT) + 2), rng)
    return np.asarray(-12 * above * np.exp(-((above / 0.5) ** 2)) * haste.clip(0, 1.2))


def _change_pen(ink: Array, rng: np.random.Generator, strength: float) -> Array:
    """Thicker or thinner strokes, harder or softer edges, and ink that fades along the line."""
    if rng.random() < 0.4 * strength:
        change = cv2.dilate if rng.random() < 0.5 else cv2.erode
        share = rng.uniform(0.3, 1.0 if change is cv2.dilate else 0.7)
        ink = cv2.addWeighted(ink, 1 - share, change(ink, np.ones((2, 2), np.uint8)), share, 0)
    if rng.random() < 0.1 * strength:
        ink = cv2.GaussianBlur(ink, (3, 3), rng.uniform(0.5, 0.9))
    levels = np.linspace(0, 1, 256) ** np.exp(strength * rng.normal(0, 0.25))
    if rng.random() < 0.1 * strength:  # Nearly black and white, as from a binarised scan.
        levels = (levels - rng.uniform(0.1, 0.25)) * 2.5
    gain = 255 * np.exp(strength * rng.normal(0.05, 0.12))
    ink = cv2.LUT(ink, np.clip(gain * levels, 0, 255).astype(np.uint8))
    if rng.random() < 0.25 * strength:
        pressure = 0.85 + 0.25 * _field(ink.shape, (5, ink.shape[1] // 8 + 2), rng)
        ink = cv2.convertScaleAbs(ink * np.maximum(pressure, 0.25))
    return ink


def _add_neighbors(ink: Array, rng: np.random.Generator) -> None:
    """Let this line's own descenders hang in from above, and its ascenders rise from below."""
    rows, columns = ink.shape
    other = np.roll(ink, rng.integers(columns), axis=1)
    above, below = rng.integers(3, rows // 3, 2)
    np.maximum(ink[:above], other[-above:], out=ink[:above])
    np.maximum(ink[-below:], other[:below], out=ink[-below:])


def _add_rules(ink: Array, rng: np.random.Generator) -> None:
    """Ruled or squared paper, bent and slanted as normalisation leaves it."""
    rows, columns = ink.shape
    heights = np.arange(rows, dtype=np.float32)[:, None]
    bend = _field((1, columns), (1, columns // 150 + 2), rng)
    darkness, width = rng.uniform(40, 230), rng.uniform(0.7, 1.4)
    places = [rng.uniform(0.58, 0.85) * rows]
    if rng.random() < 0.4:
        places.append(rng.uniform(0.0, 0.4) * rows)
    for place in places:
        rule = np.maximum(1 - np.abs(heights - place - bend) / width, 0)
        np.maximum(ink, (darkness * rule).astype(np.uint8), out=ink)
    if rng.random() < 0.25:
        pitch = rng.uniform(14, 40)
        along = np.arange(columns, dtype=np.float32) + rng.normal(0, 0.3) * heights
        rule = np.maximum(1 - np.abs(along % pitch - pitch / 2) / width, 0)
        np.maximum(ink, (0.5 * darkness * rule).astype(np.uint8), out=ink)


def _add_paper(ink: Array, rng: np.random.Generator) -> Array:
    """Grain, specks, and writing that shows through from the back."""
    grain = _field(ink.shape, (len(ink) * 2 // 3, ink.shape[1] * 2 // 3 + 1), rng)
    dirt = np.maximum(grain - rng.uniform(0.3, 2.0), 0) * rng.uniform(15, 70)
    if rng.random() < 0.3:
        back = np.roll(ink[:, ::-1], rng.integers(len(ink)), axis=0)
        dirt += cv2.blur(back, (3, 3)) * np.float32(rng.uniform(0.1, 0.55))
    return np.asarray(cv2.convertScaleAbs(ink + dirt))


def _add_crossing(ink: Array, rng: np.random.Generator) -> None:
    """Writing at right angles over this, by which letter writers saved postage."""
    rows, columns = ink.shape
    darkness, pitch = rng.uniform(0.4, 0.9), int(rng.integers(rows + 8, 3 * rows))
    for left in range(int(rng.integers(pitch)), columns - rows, pitch):
        start = rng.integers(columns - rows)
        piece = (darkness * np.rot90(ink[:, start : start + rows])).astype(np.uint8)
        np.maximum(ink[:, left : left + rows], piece, out=ink[:, left : left + rows])


def _mask(ink: Array, rng: np.random.Generator) -> None:
    """Blot or fade stretches of up to a letter, so that its neighbours must tell what it was."""
    for left in rng.integers(ink.shape[1], size=ink.shape[1] // 150 + 1):
        stretch = ink[:, left : left + rng.integers(3, _COLUMNS_PER_KNOT)]
        if rng.random() < 0.5:
            stretch[:] = stretch.mean(axis=1, keepdims=True)
        else:
            stretch //= 4
