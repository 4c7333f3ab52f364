"""What the line finder learns from: varied cuttings of pages, and the maps that it should draw."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hwr.document.page import Page, Region, walk
from hwr.segmenting.classic.sheet import resize
from hwr.segmenting.learned import network
from hwr.segmenting.learned.network import LINE_HEIGHT, LINE_STEP, ZONE_STEP, ZONES
from hwr.support.arrays import Array

UNKNOWN_ZONE = 255
SIDE = 256
_STORED_HEIGHT = 1.25 * LINE_HEIGHT
_ALIASES = {
    "main": "MainZone",
    "paragraph": "MainZone",
    "margin": "MarginTextZone",
    "marginalia": "MarginTextZone",
    "heading": "RunningTitleZone",
    "header": "RunningTitleZone",
    "title": "RunningTitleZone",
    "numbering": "NumberingZone",
    "page-number": "NumberingZone",
    "stamp": "StampZone",
    "sealzone": "StampZone",
    "tableregion": "TableZone",
    "imageregion": "GraphicZone",
} | {zone.lower(): zone for zone in ZONES}
_FRACTION_BITS = 4


class Example(NamedTuple):
    grey: Array
    line_height: float
    baselines: Sequence[Array]
    zones: Sequence[tuple[int, Array]] | None
    """Each an index in `ZONES` and an outline, the uppermost last. None if they have no types."""


class Cutting(NamedTuple):
    darkness: Array
    lines: Array
    zones: Array
    size: float


def zone_of(region: Region) -> int:
    names = [*(tag.label.split(":")[0].split("#")[0] for tag in region.markup.tags), region.kind]
    found = [_ALIASES[name.lower()] for name in names if name.lower() in _ALIASES]
    return ZONES.index(found[0]) if found else UNKNOWN_ZONE


def example(page: Page, grey: Array) -> Example | None:
    """None for a page without baselines."""
    page = page.scaled_to((grey.shape[1], grey.shape[0]))
    stamps = {r.markup.name for r in walk(page.regions) if zone_of(r) == ZONES.index("StampZone")}
    lines = [x for x in page.lines if len(set(x.baseline or ())) > 1 and x.region not in stamps]
    baselines = [np.array(line.baseline, np.float32) for line in lines]
    heights = [
        cv2.contourArea(np.array(line.polygon, np.float32)) / cv2.arcLength(baseline, False)
        for line, baseline in zip(lines, baselines, strict=True)
        if line.polygon
    ]
    if not heights or (height := float(np.median(heights))) < 4:
        return None
    scale = min(_STORED_HEIGHT / height, 1)
    cells = {
        cell.markup.name
        for r in walk(page.regions)
        if r.kind == "TableRegion"
        for cell in r.regions
    }
    regions = [r for r in walk(page.regions) if r.polygon and r.markup.name not in cells]
    zones = [(zone_of(region), np.array(region.polygon, np.float32) * scale) for region in regions]
    zones.sort(key=lambda zone: -cv2.contourArea(zone[1]))
    is_typed = any(kind != UNKNOWN_ZONE for kind, _ in zones)
    scaled = [baseline * scale for baseline in baselines]
    return Example(resize(grey, scale), height * scale, scaled, zones if is_typed else None)


def cutting(source: Example, rng: np.random.Generator) -> Cutting:
    size = rng.normal(0, 0.2) + (rng.random() < 0.1) * rng.uniform(-0.5, 0.8)
    angle = rng.normal(0, 2) + (rng.random() < 0.05) * rng.choice([-90, 90])
    middle = rng.random(2) * source.grey.shape[::-1]
    if source.baselines and rng.random() < 0.7:
        baseline = source.baselines[int(rng.integers(len(source.baselines)))]
        middle = baseline[rng.choice([0, -1])] + rng.normal(0, 0.15 * SIDE, 2)
    scale = np.exp(size) * LINE_HEIGHT / source.line_height
    move = cv2.getRotationMatrix2D((0, 0), angle, scale)
    move[0] *= np.exp(rng.normal(0.02, 0.15))
    move[:, 2] = SIDE / 2 - move[:, :2] @ middle
    levels = network.darkness_levels(source.grey)
    outside = float(rng.choice([float(np.abs(levels).argmin()), rng.uniform(0, 255)], p=[0.7, 0.3]))
    dark = levels[cv2.warpAffine(source.grey, move, (SIDE, SIDE), borderValue=outside)]

    def moved(points: Array) -> Array:
        return np.asarray(points @ move[:, :2].T + move[:, 2])

    zones = np.full((SIDE // ZONE_STEP,) * 2, UNKNOWN_ZONE * (source.zones is None), np.uint8)
    for kind, outline in source.zones or ():
        cv2.fillPoly(zones, [_fixed(moved(outline), ZONE_STEP)], kind, shift=_FRACTION_BITS)
    lines = _line_maps([moved(line) for line in source.baselines], LINE_HEIGHT * np.exp(size))
    return Cutting(_worn(dark, rng), lines, zones, size)


def _fixed(points: Array, step: int) -> Array:
    return np.asarray(np.rint(((points + 0.5) / step - 0.5) * 2**_FRACTION_BITS), np.int32)


def _line_maps(baselines: Sequence[Array], height: float) -> Array:
    maps = np.zeros((network.LINE_MAPS, SIDE // LINE_STEP, SIDE // LINE_STEP), np.uint8)
    ends = []
    for points in baselines:
        if (points.max(axis=0) < 0).any() or (points.min(axis=0) > SIDE).any():
            continue
        run, fall = chord = points[-1] - points[0]
        way = (
            network.LEVEL
            if abs(run) >= abs(fall)
            else network.UPWARDS
            if fall < 0
            else network.DOWNWARDS
        )
        cv2.polylines(maps[way], [_fixed(points, LINE_STEP)], False, 1, 2, shift=_FRACTION_BITS)
        across = 0.2 * height * np.array([-fall, run]) / max(np.hypot(*chord), 1)
        ends += [
            _fixed(np.array([end - across, end + across]), LINE_STEP) for end in points[[0, -1]]
        ]
    cv2.polylines(maps[network.ENDS], ends, False, 1, 2, shift=_FRACTION_BITS)
    return maps.transpose(1, 2, 0).astype(np.float32)


def _ruling(rng: np.random.Generator) -> Array:
    """Ruled, dotted or squared paper, which means nothing."""
    rows, columns = np.ogrid[:SIDE, :SIDE]
    is_squared, slope, width = rng.random() < 0.4, rng.normal(0, 0.01), rng.uniform(0.7, 1.8)
    pitch = rng.uniform(5, 16) if is_squared else rng.uniform(12, 32)

    def rules(places: Array) -> Array:
        return np.asarray(1 - np.abs((places + rng.uniform(0, pitch)) % pitch - 2) / width).clip(0)

    level = rules(rows + slope * columns)
    if is_squared:
        return np.maximum(level, rules(columns - slope * rows)) * rng.uniform(0.05, 0.3)
    dots = np.sin(columns * rng.uniform(1, 2.5)) * (rng.random() < 0.4)
    return np.asarray(level * (1 + dots) * rng.uniform(0.08, 0.5))


def _worn(dark: Array, rng: np.random.Generator) -> Array:
    if rng.random() < 0.2:  # Writing from the back.
        back = np.roll(dark[:, ::-1], rng.integers(SIDE), axis=0).clip(0, 1)
        dark = dark + np.float32(rng.uniform(0.05, 0.3)) * cv2.blur(back, (3, 3))
    if rng.random() < 0.2:
        dark = dark + _ruling(rng)
    if rng.random() < 0.2:
        dark = cv2.GaussianBlur(dark, (3, 3), rng.uniform(0.4, 0.9))
    shade = cv2.resize(
        rng.standard_normal((3, 3), np.float32), dark.shape, None, 0, 0, cv2.INTER_CUBIC
    )
    grain = rng.uniform(0, 0.04) * rng.standard_normal(dark.shape, np.float32)
    return np.asarray(
        np.exp(rng.normal(-0.05, 0.3)) * dark + rng.uniform(0, 0.15) * shade + grain, np.float32
    )
