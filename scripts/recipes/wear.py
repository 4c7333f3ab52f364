"""What age, thin paper and microfilm do to a page, before its lines are cut and normalised."""

import cv2
import numpy as np

from hwr.support.arrays import Array


def worn(grey: Array, rng: np.random.Generator) -> Array:
    """From uint8[H, W] to the same. The page's own writing serves as that of its back."""
    page = grey
    if rng.random() < 0.5:
        page = _under(page, cv2.blur(_shifted(grey[:, ::-1], rng), (5, 5)), rng.uniform(0.15, 0.5))
    if rng.random() < 0.1:
        crossing = np.pad(np.rot90(grey), [(0, max(grey.shape))] * 2, "wrap")
        page = _under(page, crossing[: len(grey), : grey.shape[1]], rng.uniform(0.3, 0.8))
    if rng.random() < 0.5:
        scale = rng.uniform(0.35, 0.8)
        small = cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        page = cv2.resize(small, grey.shape[::-1])
    return _filmed(page, rng) if rng.random() < 0.5 else page


def _shifted(grey: Array, rng: np.random.Generator) -> Array:
    return np.roll(grey, rng.integers(-60, 60, 2), axis=(0, 1))


def _under(page: Array, other: Array, strength: float) -> Array:
    """Ink darkens what lies over it in proportion."""
    paper = np.median(other[::8, ::8])
    shares = 1 - strength * np.maximum(1 - np.arange(256) / paper, 0)
    return cv2.multiply(page, cv2.LUT(other, (255 * shares).astype(np.uint8)), scale=1 / 255)


def _filmed(page: Array, rng: np.random.Generator) -> Array:
    """Film has few greys: hairlines burn out, or strokes clog."""
    ink, paper = np.quantile(page[::8, ::8], (0.01, 0.6))
    middle, width = ink + (paper - ink) * rng.uniform(0.45, 0.75), (paper - ink) / rng.uniform(2, 4)
    levels = 135 + 100 * np.tanh((np.arange(256) - middle) / max(width, 1))
    return cv2.LUT(page, levels.astype(np.uint8))
