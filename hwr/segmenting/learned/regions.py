"""Grouping lines into typed regions, in reading order."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hwr.segmenting.learned.order import Place, clusters, columns

MAIN, MARGIN, TABLE = "MainZone", "MarginTextZone", "TableZone"
_HEADS = ("RunningTitleZone", "NumberingZone")


class Group(NamedTuple):
    zone: str
    places: list[Place]
    table: int | None = None
    """Which of the page's tables it is."""


def arrange(places: Sequence[Place], members: Sequence[Sequence[int]]) -> list[Group]:
    """Margins follow the text that they stand beside. All else is read in its place.

    `members` has the numbers of each table's lines.
    """
    by_number = {place.number: place for place in places}
    tables = [Group(TABLE, [by_number[n] for n in own], i) for i, own in enumerate(members)]
    taken = {place.number for table in tables for place in table.places}
    rest = [place for place in places if place.number not in taken]
    body = [place for place in rest if place.zone != MARGIN] + [p for t in tables for p in t.places]
    margins = [p for p in rest if p.zone == MARGIN and _is_beside(p, body)]
    # A table takes part in the order as one line, and tables side by side are level.
    reaches = [[f(p.level for p in table.places) for f in (min, max)] for table in tables]
    stand_ins = [
        Place(
            -1 - n,
            min(p.left for p in t.places),
            max(p.right for p in t.places),
            min(top for top, bottom in reaches if bottom >= reaches[n][0]),
            TABLE,
        )
        for n, t in enumerate(tables)
    ]
    blocks = columns([place for place in rest if place not in margins] + stand_ins)
    notes: list[list[Group]] = [[] for _ in blocks] or [[]]
    for note in clusters(margins, reach=2.2):
        nearest = np.argmin([min(_distance(note[0], p) for p in block) for block in blocks] or [0])
        notes[nearest].append(Group(MARGIN, note))
    groups = []
    for block, beside in zip(blocks or [[]], notes, strict=True):
        for (zone, number), run in groupby(block, _kind):
            groups.append(tables[-1 - number] if number < 0 else Group(zone, list(run)))
        groups += beside
    return groups


def _kind(place: Place) -> tuple[str, int]:
    return place.zone if place.zone in _HEADS else MAIN, min(place.number, 0)


def _is_beside(place: Place, body: Sequence[Place]) -> bool:
    """A short line within the width of the text is an insertion or a paragraph's end."""
    middle = (place.left + place.right) / 2
    near = [p for p in body if abs(p.level - place.level) < 3 and p.right - p.left > 3]
    return bool(body) and sum(p.left < middle < p.right for p in near) <= len(near) / 4


def _distance(one: Place, other: Place) -> float:
    return max(one.left - other.right, other.left - one.right, 0) + abs(one.level - other.level)
