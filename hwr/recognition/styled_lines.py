"""Cutting lines once more, in the way that an added model was trained on."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from hwr.imaging.ink import find_ink
from hwr.imaging.loading import load_scan
from hwr.imaging.negatives import as_positive
from hwr.imaging.scaling import LineStyle, ScaledLine, scaled_line
from hwr.imaging.unrolling import unrolled
from hwr.recognition.line_images import CutLine, CutPage
from hwr.support.files import size_and_time

_LEVEL = 0.05
"""The slope up to which a line's upright box is mostly its own."""


def styled_line(style: LineStyle, page: CutPage, cut: CutLine) -> ScaledLine | None:
    """None if the line is blank."""
    if (ink := find_ink(cut.pixels, cut.mask)) is None:
        return None
    return scaled_line(style, _from_file(style, page, cut) or _as_cut(style, cut), ink)


def _from_file(style: LineStyle, page: CutPage, cut: CutLine) -> Image.Image | None:
    """In colour, which our own cutting has left behind."""
    line, path = cut.line, cut.line.image or page.page.image
    if path is None or line.picture is not None:
        return None
    scan = _scan(path, 0 if line.image else page.page.image_index, size_and_time(path))
    if cut.frame is None:
        return scan if scan.size == cut.pixels.shape[::-1] else None
    outline, along = np.array(line.polygon).astype(int), cut.frame.along
    if style.cut != "outline":
        box = (*outline.min(axis=0).tolist(), *outline.max(axis=0).tolist())
        return scan.crop(box) if abs(along[1]) < _LEVEL * along[0] else None
    if line.baseline is None or cut.baseline_row is None:
        return unrolled(scan, outline, np.array([(0, 0), 1000 * along]).astype(int))
    baseline = np.array(line.baseline).astype(int)
    return unrolled(
        scan, outline, baseline[:: 1 if (baseline[-1] - baseline[0]) @ along > 0 else -1]
    )


def _as_cut(style: LineStyle, cut: CutLine) -> Image.Image:
    is_masked = style.cut == "outline" and cut.mask is not None
    return Image.fromarray(cut.pixels * cut.mask if is_masked else cut.pixels)  # type: ignore[operator]


@lru_cache(maxsize=4)
def _scan(path: Path, index: int, _state: object) -> Image.Image:
    scan = load_scan(path, index)
    positive = as_positive(grey := np.asarray(scan.convert("L")))
    return scan if positive is grey and scan.mode != "1" else Image.fromarray(positive)
