"""From a page's pixels to its lines' polygons and baselines."""

from collections.abc import Sequence

import cv2
import numpy as np

from hwr.document.page import Line, Page, Region
from hwr.document.shapes import Points
from hwr.segmenting.classic.outlines import baseline, polygons
from hwr.segmenting.classic.sheet import make_sheet
from hwr.segmenting.classic.tracing import trace_lines
from hwr.support.arrays import Array


def find_lines(grey: Array) -> list[tuple[Points, Points]]:
    """Return the polygon and the baseline of each line in uint8[H, W], in reading order."""
    sheet = make_sheet(grey)
    if sheet is None or not (lines := trace_lines(sheet)):
        return []
    return [
        (sheet.image_points(polygon), sheet.image_points(baseline(line, sheet.ink)))
        for line, polygon in zip(lines, polygons(lines, sheet.ink), strict=True)
    ]


def find_layout(grey: Array, regions: Sequence[Region], right_to_left: bool) -> Page:
    """A `Finder`. It makes no regions of its own, and always reads columns from the left."""
    if not regions:
        return Page("", tuple(Line("", None, None, *found) for found in find_lines(grey)))
    lines = []
    for region in regions:
        outline = np.array(region.polygon).clip(0, grey.shape[::-1]).astype(np.int32)
        left, top, width, height = cv2.boundingRect(outline)
        window = grey[top : top + height, left : left + width]
        if window.size:
            inside = cv2.fillPoly(np.zeros_like(window), [outline - (left, top)], 1)
            for found in find_lines(np.where(inside, window, np.uint8(np.median(window)))):
                polygon, base = (tuple((x + left, y + top) for x, y in points) for points in found)
                lines.append(Line("", None, None, polygon, base, region=region.markup.name))
    return Page("", tuple(lines))
