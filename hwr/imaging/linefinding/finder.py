"""From a page's pixels to its lines' polygons and baselines."""

from hwr.arrays import Array
from hwr.corpus.records import Points
from hwr.imaging.linefinding.outlines import baseline, polygons
from hwr.imaging.linefinding.sheet import make_sheet
from hwr.imaging.linefinding.tracing import trace_lines


def find_lines(grey: Array) -> list[tuple[Points, Points]]:
    """Return the polygon and the baseline of each line in uint8[H, W], in reading order."""
    sheet = make_sheet(grey)
    if sheet is None or not (lines := trace_lines(sheet)):
        return []
    return [
        (sheet.image_points(polygon), sheet.image_points(baseline(line, sheet.ink)))
        for line, polygon in zip(lines, polygons(lines, sheet.ink), strict=True)
    ]
