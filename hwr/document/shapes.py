"""Outlines and boxes."""

from collections.abc import Iterable

Points = tuple[tuple[float, float], ...]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom in pixels of the image that was read; the last two are exclusive."""


def rectangle(left: float, top: float, right: float, bottom: float) -> Points:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def bounds(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys))


def share_inside(points: Points, other: Points) -> float:
    """How much of one outline's area lies inside another."""
    import cv2
    import numpy as np

    left, top, right, bottom = bounds(points)
    far_left, far_top, far_right, far_bottom = bounds(other)
    if max(left, far_left) >= min(right, far_right) or max(top, far_top) >= min(bottom, far_bottom):
        return 0.0
    masks, scale = np.zeros((2, 64, 64), np.uint8), 63 / np.array([right - left, bottom - top])
    for mask, outline in zip(masks, (points, other), strict=True):
        corners = (np.subtract(outline, (left, top)) * scale).clip(-1e6, 1e6)
        cv2.fillPoly(mask, [corners.round().astype(np.int32)], 1)
    return float((masks[0] & masks[1]).sum() / max(masks[0].sum(), 1))
