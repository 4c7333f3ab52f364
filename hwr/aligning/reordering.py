"""Giving a page the reading order of its transcript, where that is to be believed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import cv2
import numpy as np

from hwr.document.markup import UniqueNames
from hwr.document.page import Line, Page, Region, walk
from hwr.editing.layout import new_region

_MOST_JUMPS, _LINES_A_JUMP = 6, 2
"""A transcript with more jumps than these allow has read straight across the columns."""


def in_transcript_order(
    page: Page, known: Sequence[Line], added: Sequence[Line], places: Mapping[str, int]
) -> Page:
    """The page with these lines. `places` has, by id, the number of a line's first word.

    A line without a place stays behind the one that it followed. A table keeps its order.
    """
    names = UniqueNames()
    regions = {names.claim(region.markup.name): region for region in walk(page.regions)}
    margins = [new_region("MarginTextZone", x.polygon, names.claim("margin")) for x in added]
    added = [replace(x, region=r.markup.name) for x, r in zip(added, margins, strict=True)]
    keys, place = dict(places), -1
    for line in known:
        place = keys.setdefault(line.id, place)
    ranks = np.argsort([keys[line.id] for line in known], kind="stable")
    jumps = np.count_nonzero(np.diff(ranks) != 1)
    lines = [*known, *added]
    is_plain = all(x.region in regions for x in known) and not any(r.regions for r in page.regions)
    if not is_plain or jumps > max(_MOST_JUMPS, len(known) / _LINES_A_JUMP):
        return replace(page, lines=tuple(lines), regions=(*page.regions, *margins))

    regions |= {region.markup.name: region for region in margins}
    lines.sort(key=lambda line: keys[line.id])
    runs = [(name, list(run)) for name, run in groupby(lines, lambda line: line.region)]
    ordered: list[Line] = []
    parts: dict[str, Region] = {}
    for name, run in runs:
        region = regions[name]
        if sum(name == other for other, _ in runs) > 1:
            name = names.claim(name) if name in parts else name
            region = replace(region, markup=replace(region.markup, name=name), text="")
            corners = np.array([point for line in run for point in line.polygon or ()], "f")
            hull = tuple((x, y) for x, y in cv2.convexHull(corners)[:, 0].tolist())
            region = replace(region, polygon=hull)
        parts[name] = region
        ordered += [replace(line, region=name) for line in run]
    others = (region for region in page.regions if region.markup.name not in parts)
    return replace(page, lines=tuple(ordered), regions=(*parts.values(), *others))
