"""Recognised text merged into its page's layout, for the formats that describe a page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

import cv2
import numpy as np

from hwr.collection.inputs import read_layout
from hwr.document.layout import Layout, Region, Text, TextLine, Zone, bounds, rectangle
from hwr.document.page import Page, Points
from hwr.document.results import RecognizedLine, RecognizedPage
from hwr.formats.options import ExportOptions
from hwr.imaging.loading import load_scan
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import relative_path

AnyZone = TypeVar("AnyZone", bound=Zone)

# Transkribus marks up stretches of a line's text; they mean nothing once that is replaced.
_TEXT_SPAN = re.compile(r"\b[\w-]+ *\{[^{}]*\boffset:[^{}]*\} *")


def image_of(page: Page) -> Path:
    if page.image:
        return page.image
    if len(page.lines) != 1 or page.lines[0].image is None:
        raise InputError(f"{page.id}: is not one image, which this format needs")
    return page.lines[0].image


def merged_layout(result: RecognizedPage, options: ExportOptions) -> Layout:
    """Return the layout to write: in whole pixels of the image, every zone with an outline."""
    page, image = result.page, image_of(result.page)
    size = result.size or load_scan(image, page.image_index).size
    source = (read_layout(page.layout) if page.layout else None) or Layout()
    merger = _Merger(result, size, options.replace_text)
    regions = merger.regions(source.regions)
    if not source.lines():
        regions = merger.with_found_lines(regions)
    path = relative_path(image, options.folder)
    # The tool that wrote the input knows the image by that name, so a plain name stays.
    is_plain = source.image_name and PureWindowsPath(source.image_name).name == source.image_name
    return replace(
        source,
        image_name=source.image_name if is_plain else path,
        image_path=path,
        image_number=page.image_index + 1 if page.image_index else source.image_number,
        size=size,
        units_per_inch=None,
        regions=tuple(merger.outlined(region, merger.whole_page) for region in regions),
    )


def outline(zone: Zone) -> Points:
    """Return the polygon of a zone of a merged layout."""
    assert zone.polygon is not None
    return zone.polygon


def words_of(line: TextLine) -> Sequence[Zone]:
    """Return the line's words if they spell its text, and otherwise the whole text as one."""
    if line.text is None:
        return ()
    spelled = " ".join(word.text.content if word.text else "" for word in line.words)
    if spelled.split() == line.text.content.split():
        return [word for word in line.words if word.text and word.text.content.strip()]
    return [Zone(id=f"{line.id}_text", polygon=line.polygon, text=line.text)]


class _Merger:
    def __init__(self, result: RecognizedPage, size: tuple[int, int], replace_text: bool) -> None:
        self._result = result
        self._by_id = {item.line.id: item for item in result.lines}
        self._size = size
        self._scale = np.divide(size, result.page.size or size)
        self._replace_text = replace_text
        self._prefix = result.page.id
        if result.page.lines:
            self._prefix = result.page.lines[0].id.rpartition("#")[0]
        self.whole_page = rectangle(0, 0, *size)

    def regions(self, regions: tuple[Region, ...]) -> tuple[Region, ...]:
        return tuple(self._region(region) for region in regions)

    def with_found_lines(self, regions: tuple[Region, ...]) -> tuple[Region, ...]:
        """Put each line into the text region that holds its middle, or into a new one."""
        homes: dict[str | None, list[TextLine]] = {}
        candidates = [r for top in regions for r in top.walk() if r.kind == "TextRegion"]
        for number, item in enumerate(self._result.lines, 1):
            polygon = self._whole(item.line.polygon) or self.whole_page
            baseline = self._whole(item.line.baseline)
            line = TextLine(id=f"line{number}", polygon=polygon, baseline=baseline)
            home = next((r.id for r in reversed(candidates) if _holds(r, polygon)), None)
            homes.setdefault(home, []).append(self._filled(line, item))

        def settled(region: Region) -> Region:
            lines = tuple(homes.get(region.id, ()))
            return replace(region, lines=lines, regions=tuple(map(settled, region.regions)))

        extra = (Region(id="found_lines", lines=tuple(homes[None])),) if None in homes else ()
        return (*map(settled, regions), *extra)

    def outlined(self, region: Region, fallback: Points) -> Region:
        """Give a zone without coordinates the box of its content, or its parent's outline."""
        inside = [zone for part in region.walk() for zone in (part, *part.lines)]
        corners = tuple(point for zone in inside for point in zone.polygon or ())
        polygon = region.polygon or (rectangle(*bounds(corners)) if corners else fallback)
        lines = []
        for line in region.lines:
            shape = line.polygon or line.baseline or polygon
            words = tuple(replace(word, polygon=word.polygon or shape) for word in line.words)
            lines.append(replace(line, polygon=shape, words=words))
        regions = tuple(self.outlined(child, polygon) for child in region.regions)
        return replace(region, polygon=polygon, lines=tuple(lines), regions=regions)

    def _region(self, region: Region) -> Region:
        lines = tuple(self._line(line) for line in region.lines)
        text = region.text
        before, after = ([line.text for line in group] for group in (region.lines, lines))
        # A region's text repeats that of its lines, unless it is the only transcript.
        if text and before != after and (self._replace_text or any(before)):
            text = Text("\n".join(part.content if part else "" for part in after))
        return replace(
            self._placed(region),
            kind="TextRegion" if lines else region.kind,
            text=text,
            lines=lines,
            regions=self.regions(region.regions),
        )

    def _line(self, source: TextLine) -> TextLine:
        line = replace(
            self._placed(source),
            baseline=self._whole(source.baseline, self._scale),
            words=tuple(map(self._placed, source.words)),
        )
        item = self._by_id.get(f"{self._prefix}#{source.id}")
        if item is None:
            return line
        line = replace(line, polygon=line.polygon or self._whole(item.line.polygon))
        return line if line.text and not self._replace_text else self._filled(line, item)

    def _filled(self, line: TextLine, item: RecognizedLine) -> TextLine:
        result = item.transcription
        others = tuple(reading.text for reading in result.nbest if reading.text != result.text)
        words = tuple(
            Zone(
                id=f"{line.id}_word{number}",
                polygon=self._whole(rectangle(*word.box)),
                text=Text(word.text, word.confidence, word.alternatives),
                glyphs=tuple(
                    Zone(
                        id=f"{line.id}_word{number}_glyph{place}",
                        polygon=self._whole(rectangle(*character.box)),
                        text=Text(character.text),
                    )
                    for place, character in enumerate(word.characters, 1)
                ),
            )
            for number, word in enumerate(result.words, 1)
        )
        text = Text(result.text, result.confidence, others) if result.text else None
        attributes = dict(line.attributes)
        if "custom" in attributes:
            attributes["custom"] = _TEXT_SPAN.sub("", attributes["custom"]).strip()
        # The doubt was about the text that the line came with.
        doubtful = item.line.doubtful and item.line.text == result.text
        return replace(line, text=text, words=words, attributes=attributes, doubtful=doubtful)

    def _placed(self, zone: AnyZone) -> AnyZone:
        return replace(zone, polygon=self._whole(zone.polygon, self._scale))

    def _whole(self, points: Points | None, scale: Array | float = 1) -> Points | None:
        """Round to pixels on the page. The schemas have no use for a single point."""
        if points is None or len(points) < 2:
            return None
        pixels = np.rint(np.multiply(points, scale)).clip(0, self._size).astype(int)
        return tuple((x, y) for x, y in pixels.tolist())


def _holds(region: Region, polygon: Points) -> bool:
    if region.polygon is None:
        return False
    left, top, right, bottom = bounds(polygon)
    middle = (left + right) / 2, (top + bottom) / 2
    return bool(cv2.pointPolygonTest(np.array(region.polygon, np.float32), middle, False) >= 0)
