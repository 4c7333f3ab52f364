"""Parts of lines, and the lines that the finder has drawn across two columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np

from hwr.document.page import Line
from hwr.document.shapes import Points
from hwr.recognition.line_images import CutLine
from hwr.support.arrays import Array

_REACH = 2.0
"""In heights of a line: how far above or below it the two columns must show."""


def part_of(cut: CutLine, start: int, stop: int, id_: str) -> CutLine:
    """Some columns of a line that was cut from a page, as a line with its own outline."""
    assert cut.frame is not None and cut.mask is not None
    origin = cut.frame.origin + start * cut.frame.along
    frame = replace(cut.frame, origin=origin, bend=cut.frame.bend[start:stop])
    mask = np.ascontiguousarray(cut.mask[:, start:stop])

    def points(array: Array) -> Points:
        return tuple((x, y) for x, y in frame.to_page(array).round().clip(0).tolist())

    columns = np.linspace(0, mask.shape[1] - 1, 2 + mask.shape[1] // 16).astype(int)
    top, bottom = mask.argmax(axis=0), len(mask) - 1 - mask[::-1].argmax(axis=0)
    corners = np.vstack([np.c_[columns, top[columns]], np.c_[columns, bottom[columns]][::-1]])
    outline = cv2.approxPolyDP(corners.astype(np.float32), 1, True)[:, 0]
    row, along = cut.baseline_row, np.append(columns[:-1:4], columns[-1])
    baseline = None if row is None else points(np.c_[along, np.full(len(along), row)])
    line = Line(id_, polygon=points(outline), baseline=baseline, region=cut.line.region)
    return CutLine(line, cut.pixels[:, start:stop], mask, row, frame)


def gutter_in(cut: CutLine, others: Sequence[CutLine]) -> int | None:
    """The column at which a line crosses the gap between two that stand side by side near it."""
    if cut.frame is None or cut.baseline_row is None:
        return None
    along, (height, width) = cut.frame.along, cut.pixels.shape
    axes = np.array([along, (-along[1], along[0])]) / cut.frame.step**2
    start = cut.to_page(np.array([0, cut.baseline_row]))
    ends = [
        (np.array(x.line.baseline)[[0, -1]] - start) @ axes.T for x in others if x.line.baseline
    ]
    near = [
        (left, right, (y + far_y) / 2)
        for (left, y), (right, far_y) in ends
        if abs(y + far_y) < 2 * _REACH * height and width / 4 < right - left < 2 * width / 3
    ]
    for (_, end, level), (begin, _, other_level) in permutations(near, 2):
        middle = (end + begin) / 2
        is_beside = abs(level - other_level) < height and -height < begin - end < width / 4
        if is_beside and width / 4 < middle < 3 * width / 4:
            low, high = sorted((round(end), round(begin)))
            low, high = max(low - height // 2, 1), min(high + height // 2, width - 1)
            paper = cv2.blur(cut.pixels.mean(axis=0)[None], (height // 4 + 1, 1))[0]
            return low + int(paper[low:high].argmax())
    return None
