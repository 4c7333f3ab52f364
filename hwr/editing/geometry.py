"""Points by baselines, in pixels of the scan."""

import math
from typing import NamedTuple

from hwr.document.page import Line
from hwr.document.shapes import Points, bounds

Point = tuple[float, float]


class Place(NamedTuple):
    """Where a point lies by a baseline."""

    along: float
    """From 0 at its start to 1 at its end."""
    below: float
    away: float
    """These two are in pixels."""


def place_by(baseline: Points, point: Point) -> Place:
    (ax, ay), (bx, by), (x, y) = baseline[0], baseline[-1], point
    length = math.hypot(bx - ax, by - ay) or 1
    dx, dy = (bx - ax) / length, (by - ay) / length
    along, below = ((x - ax) * dx + (y - ay) * dy) / length, (y - ay) * dx - (x - ax) * dy
    return Place(along, below, math.hypot(below, length * max(-along, along - 1, 0)))


def cut_at(baseline: Points, point: Point) -> tuple[Points, Points]:
    """The parts of a baseline on either side of a point. Beyond an end, one is empty."""
    at = place_by(baseline, point).along
    places = [place_by(baseline, corner).along for corner in baseline]
    count = sum(place < at for place in places)
    before, after = baseline[:count], baseline[count:]
    if not before or not after:
        return before, after
    share = (at - places[count - 1]) / (places[count] - places[count - 1] or 1)
    (ax, ay), (bx, by) = before[-1], after[0]
    cut = ax + share * (bx - ax), ay + share * (by - ay)
    return (*before, cut), (cut, *after)


def baseline_of(line: Line) -> Points:
    """A line that came with an outline alone gets a level one."""
    if line.baseline:
        return line.baseline
    left, top, right, bottom = bounds(line.polygon or ((0, 0),))
    return (left, bottom - (bottom - top) / 4), (right, bottom - (bottom - top) / 4)


def centre(points: Points) -> Point:
    left, top, right, bottom = bounds(points)
    return (left + right) / 2, (top + bottom) / 2


def contains(polygon: Points, point: Point) -> bool:
    x, y = point
    edges = zip(polygon, (*polygon[1:], polygon[0]), strict=True)
    crossings = (
        (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay)
        for (ax, ay), (bx, by) in edges
    )
    return sum(crossings) % 2 == 1
