"""The learned finder: from a page's pixels to its lines and regions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from hwr.document.grids import as_region
from hwr.document.markup import Markup, Tag
from hwr.document.page import Line, Page, Region
from hwr.document.shapes import Points
from hwr.segmenting.classic.outlines import polygons, simplify
from hwr.segmenting.classic.tracing import Trace
from hwr.segmenting.learned import network
from hwr.segmenting.learned.baselines import trace_baselines
from hwr.segmenting.learned.clutter import without_scales, without_scraps, without_show_through
from hwr.segmenting.learned.fold import parted_at_fold
from hwr.segmenting.learned.network import LINE_HEIGHT, ZONE_STEP, ZONES, LayoutNetwork, Maps
from hwr.segmenting.learned.order import Place, in_rows
from hwr.segmenting.learned.regions import MARGIN, TABLE, Group, arrange
from hwr.segmenting.tables.finding import Table
from hwr.segmenting.tables.mending import ends_of, with_tables
from hwr.support.arrays import Array

_FIRST_PIXELS, _MOST_PIXELS = 300_000, 6_000_000
_TOLERANCES = (0.14, 0.25, np.inf)
"""How far from the network's own size the writing may be, as a logarithm, at each look."""
_PITCH, _RISE = 1.1, 0.2
"""In heights of a line: the pitch for its outline, and how far its middle is above its baseline."""
_ALONG = np.linspace(0, 1, 7)[1:-1, None]
_WITHOUT_TEXT = {"StampZone": "GraphicRegion", "GraphicZone": "ImageRegion"}


class _Found(NamedTuple):
    """In pixels of the page as the network saw it."""

    baseline: Array
    polygon: Array
    is_level: bool


@dataclass(frozen=True)
class LearnedFinder:
    network: LayoutNetwork

    def __call__(self, grey: Array, regions: Sequence[Region], right_to_left: bool) -> Page:
        small, maps = self._look(grey)
        stretch = np.divide(grey.shape, small.shape)[::-1]
        owners = np.zeros(small.shape, np.int32)
        for number, region in enumerate(regions, 1):
            outline = (np.array(region.polygon) / stretch).clip(-1e6, 1e6)
            cv2.fillPoly(owners, [outline.round().astype(np.int32)], number)
        found, tables = _lines(small, maps, owners if regions else None, right_to_left)
        places = _places(found, maps, right_to_left)

        def points(array: Array) -> Points:
            inside = (
                ((array + 0.5) * stretch - 0.5).round().clip(0, np.subtract(grey.shape[::-1], 1))
            )
            return tuple((x, y) for x, y in inside.tolist())

        def lines(members: Sequence[Place], region: str) -> list[Line]:
            shapes = (found[place.number] for place in members)
            return [
                Line("", None, None, points(s.polygon), points(s.baseline), region=region)
                for s in shapes
            ]

        if regions:
            homes = [_at(owners, line.baseline.mean(axis=0) - (0, 2)) for line in found]
            by_region = (
                lines(in_rows([p for p in places if homes[p.number] == number]), region.markup.name)
                for number, region in enumerate(regions, 1)
            )
            return Page("", tuple(line for members in by_region for line in members))
        level = [p for p in places if found[p.number].is_level]
        groups = arrange(level, [table.numbers for table in tables])
        groups += [Group(MARGIN, [p]) for p in places if not found[p.number].is_level]
        made, ordered = [], []
        for number, (zone, members, index) in enumerate(groups, 1):
            markup = Markup(f"region{number}", (Tag(zone),))
            own = lines(members, markup.name)
            if index is None:
                region = Region(markup, _hull(own))
            else:
                by_number = dict(zip((p.number for p in members), own, strict=True))
                corners = (tables[index].corners + 0.5) * stretch - 0.5
                region, own = as_region(tables[index].grid(markup, corners, by_number))
            made.append(region)
            ordered += own
        for zone, outline in _pictures(maps):
            markup = Markup(f"region{len(made) + 1}", (Tag(zone),))
            made.append(Region(markup, points(outline), _WITHOUT_TEXT[zone]))
        return Page("", tuple(ordered), regions=tuple(made))

    def _look(self, grey: Array) -> tuple[Array, Maps]:
        """The network also says how large the writing is, and looks again if that is far off."""
        scale, most = min(np.sqrt(_FIRST_PIXELS / grey.size), 1), np.sqrt(_MOST_PIXELS / grey.size)
        halves = [grey]
        for tolerance in _TOLERANCES:
            maps = self.network(small := _scaled(halves, scale))
            weights = maps.lines[::2, ::2, network.LEVEL] > 0.5
            size = float(np.median(maps.size[weights])) if weights.sum() > 8 else None
            # Seeing nothing, or very little, may mean that the writing is tiny.
            better = min(scale * (2 if size is None else np.exp(-size)), most, 3)
            if abs(np.log(better / scale)) < tolerance or (
                size is None and tolerance > _TOLERANCES[0]
            ):
                break
            scale = better
        return small, maps


def _scaled(halves: list[Array], scale: float) -> Array:
    """`halves` starts with the page, and keeps its reductions, which are quick to make."""
    size = [max(round(side * scale), 1) for side in halves[0].shape[::-1]]
    while min(halves[-1].shape[1] / size[0], len(halves[-1]) / size[1]) >= 3:
        height, width = (side // 2 for side in halves[-1].shape)
        even = halves[-1][: 2 * height, : 2 * width]
        halves.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
    source = next((half for half in reversed(halves) if half.shape[1] >= size[0]), halves[0])
    return cv2.resize(source, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def _at(image: Array, point: Array) -> Array:
    x, y = np.clip(point, 0, np.subtract(image.shape[1::-1], 1)).astype(int)
    return image[y, x]


def _lines(
    grey: Array, maps: Maps, owners: Array | None, right_to_left: bool
) -> tuple[list[_Found], list[Table]]:
    """Lines that run up or down the page are traced on a turned copy. The level ones come first."""
    darkness = network.darkness_levels(grey)[grey]
    ink = cv2.morphologyEx(darkness, cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8)).clip(0, 1)
    height, width = (network.LINE_STEP * side for side in maps.lines.shape[:2])
    padding = (0, height - len(ink)), (0, width - ink.shape[1])
    in_table = maps.zones[..., ZONES.index(TABLE)].repeat(2, axis=0).repeat(2, axis=1)
    found, tables = [], list[Table]()
    for way, quarters in (network.LEVEL, 0), (network.UPWARDS, 1), (network.DOWNWARDS, 3):
        if maps.lines[..., way].max() < 0.6:
            continue

        def turned(image: Array, quarters: int = quarters) -> Array:
            return np.ascontiguousarray(np.rot90(image, -quarters))

        own, ends = (turned(maps.lines[..., channel]) for channel in (way, network.ENDS))
        traces = trace_baselines(own, ends, turned(in_table))
        traces = [t for t in traces if len(t.x) > (2.5 * LINE_HEIGHT if quarters else 1)]
        own_ink = turned(np.pad(ink, padding))
        traces = without_show_through(traces, own_ink)
        if owners is not None:
            traces = list(_within_regions(traces, turned(np.pad(owners, padding))))
        elif not quarters:
            traces = parted_at_fold(without_scales(without_scraps(traces, ink), darkness), ink)
            traces = [t for t in traces if _zone(ends_of([t])[0], maps) != "StampZone"]
            traces, tables = with_tables(
                traces, darkness, own_ink, lambda ends: _zone(ends, maps) == TABLE, right_to_left
            )
        sizes = turned(maps.size)
        logs = [_at(sizes, np.array([t.x.mean(), t.y.mean()]) / ZONE_STEP) for t in traces]
        heights = LINE_HEIGHT * np.exp(np.clip(logs, -0.4, 0.8))
        middles = [Trace(t.x, t.y - _RISE * h) for t, h in zip(traces, heights, strict=True)]
        outlines = polygons(middles, own_ink, list(_PITCH * heights), unit=0.5)
        for trace, outline in zip(traces, outlines, strict=True):
            shapes = [simplify(np.column_stack(trace), 0.7), outline]
            if quarters == 1:
                shapes = [np.column_stack([s[:, 1], height - 1 - s[:, 0]]) for s in shapes]
            elif quarters == 3:
                shapes = [np.column_stack([width - 1 - s[:, 1], s[:, 0]]) for s in shapes]
            found.append(_Found(shapes[0], shapes[1], not quarters))
    return found, tables


def _within_regions(traces: Sequence[Trace], owners: Array) -> Iterator[Trace]:
    """Cut a line where it passes from one region into another."""
    for trace in traces:
        homes = Trace(trace.x, trace.y - 2).band(owners, 0, 0)[0]
        names, counts = np.unique(homes[homes > 0], return_counts=True)
        for name in names[counts >= min(LINE_HEIGHT, max(len(homes) / 2, 2))]:
            first, last = np.flatnonzero(homes == name)[[0, -1]]
            yield trace.part(first, last + 1)


def _places(found: Sequence[_Found], maps: Maps, right_to_left: bool) -> list[Place]:
    """Level by the slope that the long lines have."""
    ends = np.array([line.baseline[[0, -1]] for line in found]).reshape(-1, 2, 2) / LINE_HEIGHT
    chords = np.array(
        [b - a for (a, b), line in zip(ends, found, strict=True) if line.is_level] or [(1, 0)]
    )
    long = chords[chords[:, 0] >= np.median(chords[:, 0])]
    slope = float(np.median(long[:, 1] / long[:, 0]))
    x, y = ends[..., 0] + slope * ends[..., 1], ends[..., 1] - slope * ends[..., 0]
    x = np.sort(-x if right_to_left else x, axis=1)
    return [
        Place(n, x[n, 0], x[n, 1], y[n].mean(), _zone(line.baseline, maps))
        for n, line in enumerate(found)
    ]


def _zone(baseline: Array, maps: Maps) -> str:
    along = (baseline[0] + _ALONG * (baseline[-1] - baseline[0]) - (0, 3)) / ZONE_STEP
    height, width = maps.size.shape
    columns, rows = np.minimum(np.maximum(along, 0), (width - 1, height - 1)).astype(int).T
    return ZONES[1 + int(maps.zones[rows, columns, 1:].sum(axis=0).argmax())]


def _pictures(maps: Maps) -> Iterator[tuple[str, Array]]:
    for zone in _WITHOUT_TEXT:
        mask = (maps.zones[..., ZONES.index(zone)] > 0.5).view(np.uint8)
        for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if cv2.contourArea(contour) * ZONE_STEP**2 > (1.5 * LINE_HEIGHT) ** 2:
                yield zone, (cv2.convexHull(contour)[:, 0] + 0.5) * ZONE_STEP


def _hull(lines: Sequence[Line]) -> Points:
    corners = np.array([point for line in lines for point in line.polygon or ()], np.float32)
    return tuple((x, y) for x, y in cv2.convexHull(corners)[:, 0].tolist())
