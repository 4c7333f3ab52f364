"""Telling the image of one line from a page."""

import numpy as np

from hwr.segmenting.classic.sheet import PITCH, Sheet, make_sheet, resize, smooth, stroke_profiles
from hwr.segmenting.classic.tracing import Trace, trace_lines, valley_depths
from hwr.support.arrays import Array

_GLANCE_ROWS = 48


def is_single_line(grey: Array) -> bool:
    """Say whether uint8[H, W] is one line, even with wide margins or bits of its neighbours."""
    height, width = grey.shape
    if height < 16 or (width > 3 * height and _is_one_band(grey)):
        return True
    sheet = make_sheet(grey)
    if sheet is None or not (lines := trace_lines(sheet)):
        return width > 2 * height or height < 200
    lines = [line for line in lines if not _is_cut_off(line, sheet)] or lines
    main = max(lines, key=lambda line: line.core(sheet.ink).sum())
    if len(sheet.ink) > max(20 * PITCH, len(main.x)):
        return False
    return not any(_is_another_line(line, main, sheet) for line in lines)


def _is_one_band(grey: Array) -> bool:
    """The quick test: do the strokes thin out steadily above and below one row?"""
    small = resize(grey, 1 / max(1, len(grey) // _GLANCE_ROWS))
    # Over the whole width, the lines of a skewed snippet would run into one band.
    profiles = smooth(stroke_profiles(small, 4), 0.1, len(small) / 40)
    return bool(valley_depths(profiles).max() < 0.12 * profiles.max())


def _is_another_line(line: Trace, main: Trace, sheet: Sheet) -> bool:
    distance = np.abs(line.y - np.interp(line.x, main.x, main.y)).mean()
    dense = line.core(sheet.ink).mean() > 0.35 * main.core(sheet.ink).mean()
    if len(line.x) > 4 * PITCH:
        return bool(dense and distance > 0.6 * PITCH)
    # Something short may be a descender's loop; a paragraph's last word starts at the margin.
    # That is the right one in some scripts, but above the line's end it is a quotation mark.
    at_right = line.x[-1] > main.x[-1] - PITCH / 2 and line.y.mean() > main.y.mean()
    at_margin = at_right or line.x[0] < main.x[0] + PITCH / 2
    return bool(dense and at_margin and len(line.x) > PITCH and distance > 0.8 * PITCH)


def _is_cut_off(line: Trace, sheet: Sheet) -> bool:
    """Tell whether the image's edge runs through the line's small letters."""
    band = line.band(sheet.ink, PITCH // 2, PITCH // 2)
    rows = line.y + np.arange(-(PITCH // 2), PITCH // 2 + 1)[:, None]
    room = sheet.edge_distance(np.tile(line.x, len(rows)), rows.ravel()).reshape(rows.shape)
    at_edge = band[(room >= 0) & (room < 2)].sum() / 2
    return bool(at_edge > 0.4 * band.sum(axis=1).max())
