"""Grouping lines into typed regions, in reading order."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hwr.segmenting.learned.order import Place, clusters, columns, in_rows
from hwr.segmenting.learned.tables import Cells, cells

MAIN, MARGIN, TABLE = "MainZone", "MarginTextZone", "TableZone"
_HEADS = ("RunningTitleZone", "NumberingZone")
_LEAST_TABLE_LINES = 8


class Group(NamedTuple):
    zone: str
    places: list[Place]
    cells: Cells = {}  # noqa: RUF012


def arrange(places: Sequence[Place]) -> list[Group]:
    """Margins follow the text that they stand beside. All else is read in its place."""
    tables = list(_tables(places))
    taken = {place.number for table in tables for place in table.places}
    rest = [place for place in places if place.number not in taken]
    body = [place for place in rest if place.zone != MARGIN] + [p for t in tables for p in t.places]
    margins = [p for p in rest if p.zone == MARGIN and _is_beside(p, body)]
    # A table takes part in the order as one line.
    stand_ins = [
        Place(
            -1 - n,
            min(p.left for p in t.places),
            max(p.right for p in t.places),
            t.places[0].level,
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


def _tables(places: Sequence[Place]) -> Iterator[Group]:
    """A table takes in all that lies within its bounds, whatever the network took that for."""
    marked = sorted((place for place in places if place.zone == TABLE), key=lambda p: p.level)
    breaks = np.flatnonzero(np.diff([place.level for place in marked]) > 8) + 1
    for start, stop in zip([0, *breaks], [*breaks, len(marked)], strict=True):
        if len(part := marked[start:stop]) >= _LEAST_TABLE_LINES:
            left, right = min(p.left for p in part), max(p.right for p in part)
            top, bottom = part[0].level - 0.4, part[-1].level + 0.4
            inside = [
                p
                for p in places
                if top < p.level < bottom and left < (p.left + p.right) / 2 < right
            ]
            if 2 * len(part) > len(inside) and (found := cells(inside)):
                yield Group(TABLE, [p for cell in found.values() for p in in_rows(cell)], found)


def _is_beside(place: Place, body: Sequence[Place]) -> bool:
    """A short line within the width of the text is an insertion or a paragraph's end."""
    middle = (place.left + place.right) / 2
    near = [p for p in body if abs(p.level - place.level) < 3 and p.right - p.left > 3]
    return bool(body) and sum(p.left < middle < p.right for p in near) <= len(near) / 4


def _distance(one: Place, other: Place) -> float:
    return max(one.left - other.right, other.left - one.right, 0) + abs(one.level - other.level)
