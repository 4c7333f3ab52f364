"""What a line finder is, and those that users can name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2

from hwr.document.page import Page, Region
from hwr.document.turning import turning
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike, size_and_time

Finder = Callable[[Array, Sequence[Region], bool], Page]
"""From uint8[H, W] to a page of lines without ids, in reading order.

Given text regions, it finds the lines of each, and otherwise it may make regions. The flag says
that the writing runs from right to left.
"""

BUNDLED_FINDER = Path(__file__).parent / "learned" / "bundled.finder"


def finder_path(name: PathLike) -> Path | None:
    if name in ("classic", "learned"):
        return BUNDLED_FINDER if name == "learned" else None
    if not Path(name).is_file():
        raise InputError(f"--finder {name}: is no file, and neither learned nor classic")
    return Path(name)


def load_finder(name: PathLike) -> Finder:
    path = finder_path(name)
    return _load(path, path and size_and_time(path))


@lru_cache(maxsize=3)
def _load(path: Path | None, _state: object) -> Finder:
    from hwr.segmenting.classic.finder import find_layout
    from hwr.segmenting.learned.finder import LearnedFinder
    from hwr.segmenting.learned.network import LayoutNetwork

    return LearnedFinder(LayoutNetwork.load(path)) if path else find_layout


def find_turned(
    finder: Finder, grey: Array, regions: Sequence[Region], right_to_left: bool, quarters: int
) -> Page:
    """Search the page turned clockwise by right angles. Coordinates stay those of `grey`."""
    if not (quarters := quarters % 4):
        return finder(grey, regions, right_to_left)
    turned = cv2.rotate(grey, _ROTATIONS[quarters])
    given = Page("", regions=tuple(regions)).mapped(turning(quarters, grey.shape[::-1]))
    found = finder(turned, given.regions, right_to_left).mapped(
        turning(-quarters, turned.shape[::-1])
    )
    return replace(
        found, markup=replace(found.markup, attributes={"orientation": _ANGLES[quarters]})
    )


_ROTATIONS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}
_ANGLES = ("0", "90", "180", "-90")
