"""Layouts that do not fit their images as they stand."""

from dataclasses import replace

import cv2
import numpy as np

from hwr.document.page import Line, Page
from hwr.document.shapes import Points
from hwr.imaging.cropping import band_around, line_spacing
from hwr.imaging.loading import exif_orientation
from hwr.recognition.line_images import CutLine, CutPage
from hwr.support.arrays import Array
from hwr.support.errors import InputError

# Rescaling rounds each side to whole pixels; a larger change of shape is a crop or a turn.
_SHAPE_TOLERANCE = 0.03
_SURVEY_SIDE = 800
_THIN = 0.4
"""Of the spacing. Only outlines that are lower than this are suspected of hiding ink."""


def upright(page: Page, grey: Array) -> Page:
    """The page, laid as its image is shown. Some programs measure on the pixels as they are
    stored, without the turn that the camera noted."""
    size = grey.shape[::-1]
    orientation = (
        exif_orientation(page.image, page.image_index) if page.image and page.layout else 1
    )
    choices = [page, _as_shown(page, orientation, size)] if orientation > 1 else [page]
    fitting = [choice for choice in choices if _has_shape(choice, size)]
    if not fitting:
        assert page.size is not None
        raise InputError(
            f"{page.id}: describes a page of {page.size[0]:g} × {page.size[1]:g}, but "
            f"{page.image} is {size[0]} × {size[1]}; was it turned or cropped after the export?"
        )
    if page.size and page.size[0] > size[0] and _lies_within(page, size):
        # The scan may have been reduced together with the outlines, but not the stated size.
        fitting.append(replace(page, size=size))
    return (
        max(fitting, key=lambda choice: _ink_held(choice, grey)) if len(fitting) > 1 else fitting[0]
    )


def _has_shape(page: Page, size: tuple[int, ...]) -> bool:
    width, height = page.size or size
    return abs(size[0] / width / (size[1] / height) - 1) <= _SHAPE_TOLERANCE


def _lies_within(page: Page, size: tuple[int, ...]) -> bool:
    points = [point for line in page.lines for point in line.polygon or line.baseline or ()]
    return bool(points) and bool((np.max(points, axis=0) <= np.multiply(size, 1.02)).all())


def _as_shown(page: Page, orientation: int, shown: tuple[int, ...]) -> Page:
    is_transposed = orientation > 4
    width, height = (page.size or shown[:: -1 if is_transposed else 1])[
        :: -1 if is_transposed else 1
    ]

    def move(points: Points) -> Points:
        points = tuple((y, x) for x, y in points) if is_transposed else points
        across, down = orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8)
        return tuple((width - x if across else x, height - y if down else y) for x, y in points)

    return replace(page.mapped(move), size=(width, height))


def _ink_held(page: Page, grey: Array) -> float:
    """The mean strength of strokes in the lines' cores."""
    scale = min(_SURVEY_SIDE / max(grey.shape), 1)
    small = cv2.resize(grey, None, None, scale, scale, cv2.INTER_AREA)
    strokes = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8))
    mask = np.zeros_like(small)
    for line in page.scaled_to(small.shape[::-1]).lines:
        points = np.clip(line.polygon or line.baseline or [(0, 0)], -1e6, 1e6).astype(np.int32)
        if line.polygon:
            cv2.fillPoly(mask, [points], 1)
        else:
            cv2.polylines(mask, [points], False, 1, 7)
    return float(cv2.mean(strokes, mask)[0])


def widened(cut: CutPage) -> list[Line] | None:
    """The lines with new outlines, if their own run through the letters."""
    lines = [item for item in cut.lines if item.line.baseline and item.mask is not None]
    if len(lines) < 2:
        return None
    spacing = line_spacing([np.array(item.line.baseline) for item in lines])
    longest = sorted(lines, key=lambda item: item.size[0])[-5:]
    height = float(np.median([item.size[1] for item in longest]))
    if height > _THIN * spacing or np.median([_ink_at_edge(item) for item in longest]) < 0.6:
        return None

    def band(line: Line) -> Points | None:
        if not line.baseline:
            return line.polygon
        outline = band_around(np.array(line.baseline), min(spacing, 5 * height))
        return tuple(map(tuple, outline.tolist()))

    return [replace(item.line, polygon=band(item.line)) for item in cut.lines]


def _ink_at_edge(line: CutLine) -> float:
    """Along the top of the outline, against that inside it."""
    assert line.mask is not None
    is_ink = line.pixels <= cv2.threshold(line.pixels, 0, 1, cv2.THRESH_OTSU)[0]
    columns = np.flatnonzero(line.mask.any(axis=0))
    if not len(columns):
        return 0.0
    top = is_ink[line.mask.argmax(axis=0)[columns], columns]
    return float(top.mean() / max(is_ink[line.mask].mean(), 1e-6))
