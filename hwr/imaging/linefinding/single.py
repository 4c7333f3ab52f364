"""Telling the image of one line from a page."""

import numpy as np

from hwr.arrays import Array
from hwr.imaging.linefinding.sheet import PITCH, Sheet, make_sheet, resize, smooth, stroke_profiles
from hwr.imaging.linefinding.tracing import Trace, trace_lines

_GLANCE_ROWS = 48


def is_single_line(grey: Array) -> bool:
    """Say whether uint8[H, W] shows one line, perhaps with wide margins or bits of its neighbours."""
    height, width = grey.shape
    if height < 16 or (width > 3 * height and _is_one_band(grey)):
        return True
    sheet = make_sheet(grey)
    lines = trace_lines(sheet.ink)
    if not lines:
        return width > 2 * height or height < 200
    main = max(lines, key=lambda line: line.core(sheet.ink).sum())
    if len(sheet.ink) > max(20 * PITCH, len(main.x)):
        return False
    return not any(_is_another_line(line, main, sheet) for line in lines)


def _is_one_band(grey: Array) -> bool:
    """The quick test: do the strokes thin out steadily above and below one row?"""
    small = resize(grey, 1 / max(1, len(grey) // _GLANCE_ROWS))
    profile = smooth(stroke_profiles(small, 1), 0.1, len(small) / 40)[:, 0]
    from_above, from_below = np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])
    deepest_valley = (np.minimum(from_above, from_below[::-1]) - profile).max()
    return bool(deepest_valley <= 0.03 * profile.max())


def _is_another_line(line: Trace, main: Trace, sheet: Sheet) -> bool:
    apart = np.abs(line.y - np.interp(line.x, main.x, main.y)).mean() > 0.6 * PITCH
    y = sheet.to_image[1] @ (line.x.mean(), line.y.mean(), 1)
    room = min(y, sheet.image_size[1] - y) / sheet.to_image[1, 1]
    core = line.core(sheet.ink)
    dense = core.mean() > 0.5 * main.core(sheet.ink).mean()
    return bool(apart and dense and room > 0.3 * PITCH and len(line.x) > 2 * PITCH)
