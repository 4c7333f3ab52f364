"""From a page's record to the pixels of its lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from hwr.document.page import Line, Page, Points
from hwr.imaging.cropping import LineFrame, band_around, check_line_size, crop_line, line_spacing
from hwr.imaging.loading import load_image
from hwr.imaging.pictures import unpack_picture
from hwr.support.arrays import Array
from hwr.support.errors import InputError

LayoutChoice = Literal["auto", "line", "page"]

# Rescaling rounds each side to whole pixels; a larger change of shape is a crop or a turn.
_SHAPE_TOLERANCE = 0.03
# Bounds the memory that a small XML file can claim. Real pages stay below 3.
_MAX_OVERLAP = 20


@dataclass(frozen=True)
class CutLine:
    line: Line
    """With its coordinates in pixels of the page's image."""
    pixels: Array
    """uint8[h, w], straightened along the baseline."""
    mask: Array | None = None
    """bool[h, w], true inside the line's polygon. The pixels outside are the page's own."""
    baseline_row: float | None = None
    frame: LineFrame | None = None
    """None when the line is a whole image."""

    def to_page(self, points: Array) -> Array:
        """Map float[n, 2] from (column, row) of `pixels` to (x, y) of the image that was read."""
        return np.asarray(points, float) if self.frame is None else self.frame.to_page(points)


@dataclass
class CutPage:
    lines: list[CutLine] = field(default_factory=list)
    size: tuple[int, int] | None = None
    """Width and height of the image; None if it is unreadable or the lines have several."""
    problems: list[str] = field(default_factory=list)


def cut_page(page: Page, layout: LayoutChoice = "auto") -> CutPage:
    """Return the page's lines in reading order, and a problem for each that cannot be had.

    `layout` says whether a bare image is one line or a page of them.
    """
    if page.image is None:
        return _load_lines(page.lines)
    try:
        grey = load_image(page.image, page.image_index)
        if page.lines:
            return _cut_lines(grey, _in_pixels(page, grey))
        return _cut_bare(grey, page, "page" if page.layout else layout)
    except InputError as error:
        return CutPage(problems=[str(error)])


def cut_image(grey: Array, name: str, layout: LayoutChoice = "auto") -> CutPage:
    """Cut a bare uint8[H, W] image that is already in memory."""
    return _cut_bare(grey, Page(name), layout)


def _cut_bare(grey: Array, page: Page, layout: LayoutChoice) -> CutPage:
    from hwr.segmenting import find_lines, is_single_line

    if layout == "line" or (layout == "auto" and is_single_line(grey)):
        return CutPage([_whole(Line(page.id), grey)], _size(grey))
    prefix = f"{page.id}-" if page.number_in_file else f"{page.id}#"
    lines = [
        Line(f"{prefix}line{number}", polygon=polygon, baseline=baseline)
        for number, (polygon, baseline) in enumerate(find_lines(grey), 1)
    ]
    return _cut_lines(grey, lines)


def _size(grey: Array) -> tuple[int, int]:
    return grey.shape[1], grey.shape[0]


def _whole(line: Line, grey: Array) -> CutLine:
    try:
        check_line_size(*grey.shape)
    except InputError as error:
        raise InputError(f"{line.id}: {error}") from error
    return CutLine(line, grey)


def _load_lines(lines: Sequence[Line]) -> CutPage:
    cut = CutPage()
    for line in lines:
        try:
            cut.lines.append(_load_line(line))
        except InputError as error:
            cut.problems.append(str(error))
    return cut


def _load_line(line: Line) -> CutLine:
    if line.picture is not None:
        pixels, mask = unpack_picture(line.picture, line.id)
        return CutLine(line, pixels, mask)
    if line.image is None:
        raise InputError(f"{line.id}: has no image")
    return _whole(line, load_image(line.image))


def _in_pixels(page: Page, grey: Array) -> list[Line]:
    width, height = _size(grey)
    if page.size is None or page.size == (width, height):
        return list(page.lines)
    across, down = width / page.size[0], height / page.size[1]
    if abs(across / down - 1) > _SHAPE_TOLERANCE:
        raise InputError(
            f"{page.id}: describes a page of {page.size[0]:g} × {page.size[1]:g}, but "
            f"{page.image} is {width} × {height}; was it turned or cropped after the export?"
        )

    def scaled(points: Points | None) -> Points | None:
        return points and tuple((x * across, y * down) for x, y in points)

    return [
        replace(line, polygon=scaled(line.polygon), baseline=scaled(line.baseline))
        for line in page.lines
    ]


def _cut_lines(grey: Array, lines: Sequence[Line]) -> CutPage:
    cut = CutPage(size=_size(grey))
    corner = np.array(_size(grey)) - 1
    # A baseline may leave the page and keep its slope, but not go to absurd lengths.
    baselines = [
        np.clip(line.baseline, -corner, 2 * corner).astype(float)
        if line.baseline and len(set(line.baseline)) > 1
        else None
        for line in lines
    ]
    spacing = None
    pixels_left = _MAX_OVERLAP * grey.size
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
            crop = crop_line(grey, polygon, baseline)
        except InputError as error:
            cut.problems.append(f"{line.id}: {error}")
            continue
        pixels_left -= crop.pixels.size
        placed = replace(
            line,
            polygon=_points(polygon),
            baseline=None if baseline is None else _points(baseline.clip(0, corner)),
        )
        cut.lines.append(CutLine(placed, crop.pixels, crop.mask, crop.baseline_row, crop.frame))
    return cut


def _points(array: Array) -> Points:
    return tuple((x, y) for x, y in array.tolist())
