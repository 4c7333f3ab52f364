"""Bringing a review page's corrections to the pages that they were made on.

A correction's ids only suggest its page. Its picture decides, so a correction still finds its
line after the files have moved or the lines have been found anew.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

import cv2
import numpy as np

from hwr.collection.inputs import read_collection
from hwr.document.page import Author, Line, Page
from hwr.document.results import typed, with_lines
from hwr.document.shapes import bounds, share_inside
from hwr.formats.folders import folded
from hwr.imaging.loading import load_image
from hwr.imaging.pictures import unpack_picture
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import Paths

if TYPE_CHECKING:
    from hwr.recognition.line_images import CutLine

_LEAST_LIKENESS = 0.85
_FILE_AND_PAGE = re.compile(r"(.*?)(?:\.\w{2,4})?(?:[#_]page0*(\d+))?(?:\.\w{2,4})?", re.DOTALL)


class Corrector:
    def __init__(self, pages: Sequence[Page]) -> None:
        """`pages` are those that files of corrections gave."""
        self.lines = [line for page in pages for line in page.lines]
        self._by_name: dict[str, list[int]] = {}
        places = ((page, line) for page in pages for line in page.lines)
        for number, (page, line) in enumerate(places):
            for name in {_name(page.id), _name(line.id)}:
                self._by_name.setdefault(name, []).append(number)

    def correct(self, page: Page) -> tuple[Page, set[int]]:
        """Return the page with its corrections, and their places in `lines`."""
        names = [page.id, *(line.id for line in page.lines if line.image)]
        if page.image:
            names += [page.image.name, f"{page.image.name}#page{page.image_index + 1}"]
        waiting = sorted({n for name in names for n in self._by_name.get(_name(name), ())})
        if not waiting or not page.images:
            return page, set()
        from hwr.recognition.cutting import Cutter  # It loads slowly, and most exports need none.

        grey = load_image(page.image, page.image_index, exact=True) if page.image else None
        if grey is not None:
            cut = Cutter(exact=True).cut_pixels(page, grey)
            page = cut.page.scaled_to(grey.shape[::-1])
            page = page if page.lines else replace(page, lines=tuple(x.line for x in cut.lines))
        else:
            cut = Cutter(exact=True).cut_page(page)
        pictures = {
            n: unpack_picture(self.lines[n].picture or b"", self.lines[n].id)[0] for n in waiting
        }
        places: dict[int, Line] = {}
        for lines in _cuttings(page, grey, cut.lines, [self.lines[n] for n in waiting]):
            for number in (number for number in waiting if number not in places):
                scores = [_likeness(pictures[number], other.pixels) for other in lines]
                if max(scores, default=0) >= _LEAST_LIKENESS:
                    places[number] = lines[int(np.argmax(scores))].line
            if len(places) == len(waiting):
                break
        lines_now = list(page.lines)
        for number in sorted(places, key=lambda n: _time(self.lines[n])):
            lines_now = _with_correction(lines_now, places[number], self.lines[number], page)
        return with_lines(page, lines_now), set(places)

    def unplaced(self, placed: set[int]) -> list[str]:
        return [
            f"{line.id}: its correction ({line.text or 'no text'}) fits no line of these scans"
            for number, line in enumerate(self.lines)
            if number not in placed
        ]


def read_corrections(paths: Paths, others: Sequence[Page] = ()) -> Corrector:
    """`others` are corrections that were among the inputs."""
    collection = read_collection(paths)
    if collection.problems:
        raise InputError(collection.problems[0])
    if collection.pages and not any(map(is_corrections, collection.pages)):
        raise InputError(f"{collection.pages[0].id}: is not a file that a review page saved")
    return Corrector([*others, *filter(is_corrections, collection.pages)])


def is_corrections(page: Page) -> bool:
    return any(line.picture is not None for line in page.lines)


def _name(id_: str) -> str:
    """The same for `a/book.pdf#page2` and `book_page0002.xml`."""
    parts = _FILE_AND_PAGE.fullmatch(folded(PureWindowsPath(id_).name))
    assert parts is not None
    return f"{parts[1]} {parts[2] or ''}"


def _time(line: Line) -> str:
    return line.author.time if line.author else ""


def _cuttings(
    page: Page, grey: Array | None, own: list["CutLine"], corrections: Sequence[Line]
) -> Iterator[list["CutLine"]]:
    """Lines that a correction may have been made on, the likeliest first."""
    from hwr.recognition.cutting import Cutter

    yield own
    if grey is not None:
        stated = tuple(
            Line("", None, None, x.polygon, x.baseline) for x in corrections if x.polygon
        )
        if stated:
            yield Cutter(exact=True).cut_pixels(Page("", stated), grey).lines
        # The first release saved no outlines, and had only this finder.
        yield Cutter(finder="classic", exact=True).cut_pixels(Page(""), grey).lines


def _likeness(picture: Array, pixels: Array) -> float:
    if abs(picture.shape[1] / len(picture) * len(pixels) / pixels.shape[1] - 1) > 0.1:
        return 0.0
    small = [cv2.resize(p, (160, 16), interpolation=cv2.INTER_AREA) for p in (picture, pixels)]
    # Without what all lines have in common, which is a darker band along the middle.
    one, other = (p - p.mean(axis=1, keepdims=True) for p in small)
    return float((one * other).sum() / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-9))


def _with_correction(lines: list[Line], place: Line, correction: Line, page: Page) -> list[Line]:
    """The correction takes the place of what it covers, unless a person has typed there since."""
    covered = [line for line in lines if line.id == place.id or _overlap(line, place)]
    covered = [line for line in covered if line.id == place.id] or covered
    if any(line.is_by_person and _time(line)[:19] > _time(correction)[:19] for line in covered):
        return lines
    if len(covered) == 1 and (covered[0].id == place.id or _overlap(place, covered[0], 0.8)):
        line = covered[0]
    else:  # The lines have been divided differently since, and a person's stay.
        top = bounds(place.polygon or ((0, 0),))[1]
        below = (x for x in lines if x.polygon and bounds(x.polygon)[1] >= top)
        neighbour = (
            next(iter(covered), None) or next(below, None) or (lines[-1] if lines else place)
        )
        name = f"{page.id}#corrected{len(lines) + 1}-{top}"
        line = Line(name, None, None, place.polygon, place.baseline, region=neighbour.region)
        at = lines.index(neighbour) if neighbour in lines else 0
        at += bool(not covered and neighbour.polygon and bounds(neighbour.polygon)[1] < top)
        lines = [*lines[:at], line, *lines[at:]]
        lines = [x for x in lines if x.is_by_person or x not in covered]
    new = typed(line, correction.text or "", correction.author or Author("edited"))
    return [new if other is line else other for other in lines]


def _overlap(line: Line, other: Line, least: float = 0.55) -> bool:
    return bool(
        line.polygon and other.polygon and share_inside(line.polygon, other.polygon) > least
    )
