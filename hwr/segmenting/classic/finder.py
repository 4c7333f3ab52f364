"""From a page's pixels to its lines' polygons and baselines."""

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
