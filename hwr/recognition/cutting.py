"""From a page's record to the pixels of its lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import cv2
import numpy as np

from hwr.document.page import Line, Page, Region, walk
from hwr.document.shapes import Points
from hwr.imaging.cropping import LineFrame, band_around, check_line_size, crop_line, line_spacing
from hwr.imaging.loading import load_image
from hwr.imaging.pictures import unpack_picture
from hwr.segmenting.classic.finder import find_lines
from hwr.segmenting.single import is_single_line
from hwr.support.arrays import Array
from hwr.support.errors import InputError

BareImage = Literal["auto", "line", "page"]
"""What an image without a layout file is taken for. Users give it as `--layout`."""
Finder = Callable[[Array], list[tuple[Points, Points]]]
"""From uint8[H, W] to each line's outline and baseline, in reading order."""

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
    page: Page
    lines: list[CutLine] = field(default_factory=list)
    size: tuple[int, int] | None = None
    """Width and height of the image; None if it is unreadable or the lines have several."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Cutter:
    bare_image: BareImage = "auto"
    finder: Finder = find_lines

    def cut_page(self, page: Page) -> CutPage:
        """Return the page's lines in reading order, and a problem for each that cannot be had."""
        if page.image is None:
            return _load_lines(page)
        try:
            return self.cut_pixels(page, load_image(page.image, page.image_index))
        except InputError as error:
            return CutPage(page, problems=[str(error)])

    def cut_pixels(self, page: Page, grey: Array) -> CutPage:
        """`grey` is the page's image, uint8[H, W]."""
        if page.lines:
            return _cut_lines(page, grey, _in_pixels(page, grey).lines)
        kind = "page" if page.layout else self.bare_image
        if kind == "line" or (kind == "auto" and is_single_line(grey)):
            return CutPage(page, [_whole(Line(page.id), grey)], _size(grey))
        prefix = f"{page.id}-" if page.number_in_file else f"{page.id}#"
        regions = list(walk(page.scaled_to(_size(grey)).regions))
        lines = [
            Line(f"{prefix}line{n}", None, None, polygon, baseline, region=_home(polygon, regions))
            for n, (polygon, baseline) in enumerate(self.finder(grey), 1)
        ]
        return _cut_lines(page, grey, lines)


def _home(polygon: Points, regions: Sequence[Region]) -> str:
    """The name of the text region that holds the line's middle."""
    middle = tuple(np.mean([np.min(polygon, axis=0), np.max(polygon, axis=0)], axis=0))
    for region in reversed(regions):
        outline = np.array(region.polygon or [(-1, -1)], np.float32)
        if region.kind == "TextRegion" and cv2.pointPolygonTest(outline, middle, False) >= 0:
            return region.markup.name
    return ""


def _size(grey: Array) -> tuple[int, int]:
    return grey.shape[1], grey.shape[0]


def _whole(line: Line, grey: Array) -> CutLine:
    try:
        check_line_size(*grey.shape)
    except InputError as error:
        raise InputError(f"{line.id}: {error}") from error
    return CutLine(line, grey)


def _load_lines(page: Page) -> CutPage:
    cut = CutPage(page)
    for line in page.lines:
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


def _in_pixels(page: Page, grey: Array) -> Page:
    width, height = _size(grey)
    if page.size and abs(width / page.size[0] / (height / page.size[1]) - 1) > _SHAPE_TOLERANCE:
        raise InputError(
            f"{page.id}: describes a page of {page.size[0]:g} × {page.size[1]:g}, but "
            f"{page.image} is {width} × {height}; was it turned or cropped after the export?"
        )
    return page.scaled_to((width, height))


def _cut_lines(page: Page, grey: Array, lines: Sequence[Line]) -> CutPage:
    cut = CutPage(page, size=_size(grey))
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
