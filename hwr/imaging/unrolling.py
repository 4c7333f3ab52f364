"""Cutting a line out of its page as kraken does, since its models expect those very pixels.

All outside the outline is black. The places at which coordinates are truncated follow kraken 7.
"""

from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from hwr.support.arrays import Array

_MOST_CORNERS, _TOLERANCE = 50, 2.0
"""An outline with more corners is simplified, by so many pixels."""
_BILINEAR = Image.Resampling.BILINEAR


def unrolled(page: Image.Image, outline: Array, baseline: Array) -> Image.Image | None:
    """The inside of `outline`, with `baseline` made level. Both are int[n, 2], in reading
    direction and on the page. None if nothing is left."""
    baseline = baseline[np.append(True, np.diff(baseline, axis=0).any(axis=1))]
    if len(baseline) < 2:
        return None
    corner, far_corner = outline.min(axis=0), outline.max(axis=0) + 1
    patch = page.crop((*corner.tolist(), *far_corner.tolist()))
    if len(baseline) == 2:
        level = _turned(_masked(patch, outline - corner), baseline[1] - baseline[0])
    else:
        smooth = _rounded(_simplified(outline) if len(outline) > _MOST_CORNERS else outline)
        extent = _along_and_below(smooth, baseline) + baseline[0]
        low, high = extent.min(axis=0).astype(int), extent.max(axis=0).astype(int)
        size = tuple((high - low + 1).tolist())
        mesh = _mesh(baseline - corner, baseline[0] - low, *size)
        level = _masked(patch, smooth - corner).transform(
            size, Image.Transform.MESH, mesh, _BILINEAR
        )
    return level.crop(box) if (box := level.getbbox()) else None


def _masked(patch: Image.Image, outline: Array) -> Image.Image:
    mask, inside = Image.new("L", patch.size), Image.new(patch.mode, patch.size)
    ImageDraw.Draw(mask).polygon(outline.astype(int).ravel().tolist(), fill=255)
    inside.paste(patch, mask=mask)
    return inside


def _turned(patch: Image.Image, chord: Array) -> Image.Image:
    cos, sin = chord / np.hypot(*chord)
    turn = np.array([[cos, -sin], [sin, cos]])
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * np.subtract(patch.size, 1) @ turn
    size = np.rint(np.ptp(corners, axis=0) + 1).astype(int).tolist()
    matrix = np.column_stack([turn, turn @ corners.min(axis=0)]).ravel().tolist()
    return patch.transform(tuple(size), Image.Transform.AFFINE, matrix, _BILINEAR)


def _simplified(points: Array) -> Array:
    """Douglas and Peucker's method. OpenCV's keeps other corners."""
    is_kept, spans = np.zeros(len(points), bool), [(0, len(points) - 1)]
    is_kept[[0, -1]] = True
    while spans:
        first, last = spans.pop()
        chord, between = points[last] - points[first], points[first + 1 : last] - points[first]
        nearest = (between @ chord / max(chord @ chord, 1)).clip(0, 1)[:, None] * chord
        distances = np.hypot(*(between - nearest).T)
        if distances.max(initial=0) > _TOLERANCE:
            is_kept[farthest := first + 1 + int(distances.argmax())] = True
            spans += [(first, farthest), (farthest, last)]
    return points[is_kept]


def _rounded(points: Array) -> Array:
    """One round of Chaikin's corner cutting. An open outline keeps its ends."""
    ends = np.stack([points[:-1], points[1:]], axis=1)
    quarters = (0.75 * ends + 0.25 * ends[:, ::-1]).reshape(-1, 2)
    is_closed = (points[0] == points[-1]).all()
    return quarters if is_closed else np.vstack([points[0], quarters, points[-1]])


def _segments(baseline: Array) -> tuple[Array, Array, Array]:
    """Each one's direction and its downward normal, and the distance to each point."""
    lengths = np.hypot(*np.diff(baseline, axis=0).T)
    along = np.diff(baseline, axis=0) / lengths[:, None]
    return along, along[:, ::-1] * (-1, 1), np.append(0, lengths.cumsum())


def _along_and_below(points: Array, baseline: Array) -> Array:
    """float[n, 2]: where each point lies by the segment of the baseline that is beside it."""
    along, down, reached = _segments(baseline)
    offsets = points[:, None] - baseline[:-1]
    runs, depths = (offsets * along).sum(axis=2), (offsets * down).sum(axis=2)
    beside, each = np.maximum(-runs, runs - np.diff(reached)).argmin(axis=1), range(len(points))
    return np.column_stack([reached[beside] + runs[each, beside], depths[each, beside]])


def _mesh(baseline: Array, start: Array, width: int, height: int) -> list[tuple[tuple, tuple]]:
    """Upright strips of the result, each with the four corners of its source.

    The baseline begins at `start` in the result. Its corners are rounded off by parabolas.
    """
    along, down, reached = _segments(baseline)
    rows = np.array([[-start[1]], [height - start[1]]])
    ribs = [(0, (baseline[0] - start[0] * along[0] + rows * down[0]).astype(int))]
    for at in range(1, len(baseline) - 1):
        arms = baseline[[at - 1, at + 1]] - baseline[at]
        arms = arms / np.maximum(2, np.hypot(*arms.T) / (height / 3))[:, None]
        before, after = np.hypot(*arms.T)
        steps = max(1, round((before + after) / (height / 6)))
        for share in np.arange(steps + 1) / steps:
            early, late = (1 - share) ** 2, share**2
            normal = (1 - share) * down[at - 1] + share * down[at]
            point = baseline[at] + early * arms[0] + late * arms[1]
            ends = (point + rows * (normal / (np.hypot(*normal) or 1))).astype(int)
            column = int(start[0] + reached[at] - early * before + late * after)
            if column != ribs[-1][0] and (ends != ribs[-1][1]).any(axis=1).all():
                ribs.append((column, ends))
    end = baseline[-1] + (width - reached[-1] - start[0]) * along[-1]
    ribs.append((width, end + rows * down[-1]))
    return [
        ((left, 0, right, height), (*near.ravel().tolist(), *far[::-1].ravel().tolist()))
        for (left, near), (right, far) in pairwise(ribs)
        if right > left
    ]
