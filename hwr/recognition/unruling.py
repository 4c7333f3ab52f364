"""Clearing a table's cells of the rules between its columns.

A rule beside a number is as much ink as the number. It is read as a 1, and it upsets the measures
of size and slant by which a line is normalised.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from hwr.document.grids import grids_of, tables_of
from hwr.document.page import Line, Page
from hwr.imaging.cropping import band_around
from hwr.support.arrays import Array

# Lengths are in heights of a line.
_REACH, _SHORTEST_RULE, _TALLEST_OUTLINE = 0.45, 1.8, 1.6


def without_rules(page: Page, grey: Array, lines: Sequence[Line]) -> tuple[Array, list[Line]]:
    """A copy of uint8[H, W] with paper in the rules' place, and the lines, whose outlines no longer
    run up and down the empty cell. `lines` are in its pixels."""
    if not tables_of(page):
        return grey, list(lines)
    grids = grids_of(replace(page.scaled_to(grey.shape[::-1]), lines=tuple(lines)))
    sizes = {line.id: size for grid in grids for line in grid.lines if (size := _size(line))}
    if not sizes:
        return grey, list(lines)
    lengths, heights = np.transpose(list(sizes.values()))
    height, clean = float(np.median(heights[lengths >= np.quantile(lengths, 0.7)])), grey.copy()
    for grid in grids:
        for edge in grid.corners.swapaxes(0, 1):
            _erase(clean, edge[0], edge[-1], height)

    def fitted(line: Line) -> Line:
        if line.id not in sizes or sizes[line.id][1] < _TALLEST_OUTLINE * height:
            return line
        outline = band_around(np.array(line.baseline, float), 1.25 * height)
        return replace(line, polygon=tuple(map(tuple, outline.tolist())))

    return clean, list(map(fitted, lines))


def _size(line: Line) -> tuple[float, float] | None:
    """Its length and its mean height."""
    if not line.polygon or not line.baseline:
        return None
    if (length := float(np.hypot(*np.subtract(line.baseline[-1], line.baseline[0])))) < 2:
        return None
    outline = np.array(line.polygon, np.float32)
    extent = np.ptp(outline @ np.subtract(line.baseline[-1], line.baseline[0])) / length
    return length, cv2.contourArea(outline) / max(extent, length)


def _erase(grey: Array, start: Array, stop: Array, height: float) -> None:
    """In place. What is darker than the rule around it is writing, and stays."""
    if abs(stop[0] - start[0]) > abs(stop[1] - start[1]):
        grey, start, stop = grey.T, start[::-1], stop[::-1]
    top, bottom = sorted((start[1], stop[1]))
    y = np.arange(max(int(top - height), 0), min(int(bottom + height), len(grey)))
    reach = int(np.clip(_REACH * height, 2, 200))
    if bottom - top < 1 or len(y) < 3 * height or height < 4:
        return
    middle = np.rint(start[0] + (y - start[1]) * (stop[0] - start[0]) / (stop[1] - start[1]))
    x = (middle.astype(int)[:, None] + np.arange(-reach, reach + 1)).clip(0, grey.shape[1] - 1)
    strip = grey[y[:, None], x]
    down, across = (
        np.ones((round(_SHORTEST_RULE * height) | 1, 1)),
        np.ones((1, 3 + 2 * (reach > 16))),
    )
    rule = cv2.morphologyEx(cv2.erode(strip, across), cv2.MORPH_CLOSE, down)
    paper = cv2.blur(rule.max(axis=1, keepdims=True), (1, len(down)))
    is_rule = (rule < 0.9 * paper) & (strip > 0.7 * rule - 25)
    grey[y[:, None], x] = np.where(is_rule, paper, strip)
