"""Pages that lie on their side or upside down."""

from collections.abc import Callable, Sequence

import numpy as np

from hwr.document.page import Page, Region
from hwr.document.shapes import Points


def turning(quarters: int, size: Sequence[float]) -> Callable[[Points], Points]:
    """Where points go when their image is turned clockwise."""

    def turned(points: Points) -> Points:
        width, height = size
        for _ in range(quarters % 4):
            points, width, height = tuple((height - 1 - y, x) for x, y in points), height, width
        return points

    return turned


def turn_of(zone: Page | Region) -> int:
    """The right angles, in degrees clockwise, that are stated to make it upright."""
    try:
        return round(float(zone.markup.attributes.get("orientation", 0)) / 90) % 4 * 90
    except (ValueError, OverflowError):
        return 0


def quarters_to_level(page: Page) -> int:
    """By how many right angles a page must be turned clockwise for most baselines to run right."""
    lengths = [0.0] * 4
    for line in page.lines:
        if line.baseline:
            run, fall = np.subtract(line.baseline[-1], line.baseline[0])
            lengths[round(np.arctan2(-fall, run) / (np.pi / 2)) % 4] += np.hypot(run, fall)
    return int(np.argmax(lengths))
