"""Cutting out lines whose places are known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hwr.document.page import Line, Page, walk
from hwr.document.shapes import Points
from hwr.imaging.cropping import band_around, crop_line, line_spacing, runs_leftwards, share_above
from hwr.recognition.line_images import CutLine, CutPage
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.text import is_right_to_left

MAX_LINES = 10_000
"""On one page. A crowded register has a tenth of that."""

# Bounds the memory that a small XML file can claim. Real pages stay below 3.
_MAX_OVERLAP = 20
_LEAST_TURN = 30
"""In degrees. Normalisation deals with less."""


def cut_lines(
    page: Page, grey: Array, lines: Sequence[Line], flipped: bool = False, reduce: bool = False
) -> CutPage:
    """`lines` are in pixels of uint8[H, W]. `flipped` reads them the other way up."""
    if len(lines) > MAX_LINES:
        raise InputError(f"{page.id}: has more than the limit of {MAX_LINES:,} lines")
    cut = CutPage(page, size=(grey.shape[1], grey.shape[0]))
    corner = np.array(grey.shape[::-1]) - 1
    # A baseline may leave the page and keep its slope, but not go to absurd lengths.
    baselines = [
        np.clip(line.baseline, -corner, 2 * corner).astype(float)
        if line.baseline and len(set(line.baseline)) > 1
        else None
        for line in lines
    ]
    spacing, pixels_left = None, _MAX_OVERLAP * grey.size
    turns, is_upside_down = _turns(page, lines), _is_upside_down(lines, baselines)
    for line, baseline in zip(lines, baselines, strict=True):
        if pixels_left < 0:
            cut.problems.append(
                f"{line.id}: is left out with all that follow, since the lines before it cover "
                f"the page more than {_MAX_OVERLAP} times"
            )
            break
        try:
            if line.polygon and np.ptp(line.polygon, axis=0).min() >= 2:
                polygon = np.array(line.polygon, float)
            elif baseline is not None:
                spacing = spacing or line_spacing([b for b in baselines if b is not None])
                polygon = band_around(baseline, spacing)
            else:
                raise InputError("has neither an outline nor a baseline")
            polygon = polygon.clip(0, corner)
            crop = crop_line(
                grey, polygon, baseline, turns[line.region], is_upside_down, flipped, reduce
            )
        except InputError as error:
            cut.problems.append(f"{line.id}: {error}")
            continue
        pixels_left -= round(crop.pixels.size * crop.frame.step**2)
        placed = replace(
            line,
            polygon=_points(polygon),
            baseline=None if baseline is None else _points(baseline.clip(0, corner)),
        )
        cut.lines.append(CutLine(placed, crop.pixels, crop.mask, crop.baseline_row, crop.frame))
    return cut


def _points(array: Array) -> Points:
    return tuple(map(tuple, array.tolist()))


def _turns(page: Page, lines: Sequence[Line]) -> dict[str, float]:
    """By region, the clockwise angle that makes a line without a baseline level."""
    sizes = [np.ptp(line.polygon, axis=0) for line in lines if line.polygon and not line.baseline]
    is_sideways = len(sizes) > 1 and np.median([tall / max(wide, 1) for wide, tall in sizes]) > 4
    usual = _angle(page.markup.attributes.get("orientation")) or 90.0 * is_sideways
    turns = dict.fromkeys((line.region for line in lines), usual)
    for region in walk(page.regions):
        stated = region.markup.attributes
        turn = _angle(stated.get("orientation")) + _angle(stated.get("readingOrientation"))
        turns.update({part.markup.name: turn for part in walk([region]) if turn})
    return turns


def _angle(stated: str | None) -> float:
    try:
        angle = (float(stated or 0) + 180) % 360 - 180
    except ValueError:
        return 0.0
    return angle if abs(angle) >= _LEAST_TURN else 0.0


def _is_upside_down(lines: Sequence[Line], baselines: Sequence[Array | None]) -> bool:
    """Whether the baselines that run leftwards do so for that, and not for their script."""
    shares = [
        share_above(baseline, np.array(line.polygon, float))
        for line, baseline in zip(lines, baselines, strict=True)
        if baseline is not None and line.polygon and runs_leftwards(baseline)
        if not is_right_to_left(line.text or "")
    ]
    return len(shares) > 1 and bool(np.mean(shares) > 0.52)
