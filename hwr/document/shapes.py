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
