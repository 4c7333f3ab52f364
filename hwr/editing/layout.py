"""Changes to where lines and regions lie, and to their order. Pages are in pixels of their scan.

A line that moves keeps a person's text, and loses a model's, to be read again.
"""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from hwr.document import custom
from hwr.document.markup import Markup, Tag
from hwr.document.page import Author, Line, Page, Region, walk
from hwr.document.results import has_own_text, with_lines
from hwr.document.shapes import Points, bounds
from hwr.document.spans import spans_of, with_spans
from hwr.document.turning import turn_of
from hwr.editing.geometry import Point, baseline_of, centre, contains, cut_at, place_by
from hwr.editing.text import unread, written
from hwr.editing.versions import ConflictError, line_named
from hwr.imaging.cropping import band_around, line_spacing
from hwr.support.errors import InputError
from hwr.support.text import is_right_to_left

_MAIN_TEXT = "MainZone"


def without_line(page: Page, name: str) -> Page:
    line = line_named(page, name)
    return _without_emptied(page, [other for other in page.lines if other is not line])


def with_drawn_line(page: Page, baseline: Points) -> Page:
    """It follows or precedes the nearest line, in the region that it is drawn in."""
    middle = centre(baseline)
    holders = [r for r in text_regions(page) if r.polygon and contains(r.polygon, middle)]
    others = page.lines_of(holders[-1]) if holders else page.lines
    line, lines = moved_line(new_line(), baseline, None, spacing_of(page)), list(page.lines)
    if others:
        near = min(others, key=lambda other: place_by(baseline_of(other), middle).away)
        along, below, away = place_by(baseline_of(near), middle)
        is_after = along > 1 if abs(below) < away / 2 else below > 0
        lines.insert(lines.index(near) + is_after, replace(line, region=near.region))
        return mended(page, page.regions, lines)
    region = holders[-1] if holders else new_region(_MAIN_TEXT, None)
    regions = page.regions if holders else (*page.regions, region)
    return mended(page, regions, [*lines, replace(line, region=region.markup.name)])


def with_moved_end(page: Page, name: str, is_start: bool, point: Point) -> Page:
    line = line_named(page, name)
    before, after = cut_at(baseline_of(line), point)
    inner = after[bool(before) :] if is_start else before[: len(before) - bool(after)]
    if not inner:
        raise InputError("A line cannot end before it starts.")
    baseline = (point, *inner) if is_start else (*inner, point)
    return _replacing(page, line, [moved_line(line, baseline, None, spacing_of(page))])


def with_split_line(page: Page, name: str, point: Point, author: Author) -> Page:
    """A person's text is divided at the space that is nearest to the point."""
    line, spacing = line_named(page, name), spacing_of(page)
    text, halves = line.text or "", cut_at(baseline_of(line), point)
    if any(len(set(half)) < 2 for half in halves):
        raise InputError("Click inside the line.")
    share = place_by(baseline_of(line), point).along
    if is_right_to_left(text):
        halves, share = halves[::-1], 1 - share
    second = replace(new_line(), region=line.region)
    parts = [
        moved_line(x, half, None, spacing) for x, half in zip((line, second), halves, strict=True)
    ]
    if line.is_by_person:
        spaces = [-1, *(place for place, letter in enumerate(text + " ") if letter == " ")]
        at = min(spaces, key=lambda place: abs(place - share * len(text)))
        parts = [
            _with_text_of(part, [(line, start, stop)], author)
            for part, (start, stop) in zip(
                parts, [(0, max(at, 0)), (at + 1, len(text))], strict=True
            )
        ]
    return _replacing(page, line, parts)


def with_joined_lines(page: Page, name: str, other_name: str, author: Author) -> Page:
    line, other = line_named(page, name), line_named(page, other_name)
    left, right = baseline_of(line), baseline_of(other)
    if place_by(left, centre(right)).along <= 0.5:
        left, right = right, left
    if line is other or place_by(left, centre(right)).along < 1:
        raise InputError("Only lines that stand side by side can be joined.")
    rest = (point for point in right if place_by(left, point).along > 1)
    joined = moved_line(line, (*left, *rest), None, spacing_of(page))
    if line.is_by_person or other.is_by_person:
        joined = _with_text_of(joined, [(x, 0, len(x.text or "")) for x in (line, other)], author)
    return _without_emptied(
        page, [joined if x is line else x for x in page.lines if x is not other]
    )


def _with_text_of(line: Line, parts: Sequence[tuple[Line, int, int]], author: Author) -> Line:
    """Put together stretches of other lines' text, each with its spans."""
    text, spans = "", []
    for source, start, stop in parts:
        if piece := (source.text or "")[start:stop]:
            text += " " * bool(text)
            shift = len(text) - start
            spans += [
                s._replace(start=max(s.start, start) + shift, stop=min(s.stop, stop) + shift)
                for s in spans_of(source)
                if (s.start < stop and s.stop > start) or start <= s.start == s.stop <= stop
            ]
            text += piece
    if not text:
        return unread(line)
    sources = [source for source, _, _ in parts]
    line = with_spans(written(unread(line), text, [], author), spans)
    # Moving text is not checking it.
    authors = {source.author for source in sources}
    is_in_doubt = any(x.doubtful or not x.is_by_person for x in sources)
    if len(authors) == 1:
        return replace(line, author=authors.pop(), doubtful=is_in_doubt)
    return replace(line, doubtful=is_in_doubt or None in authors)


def with_reordered_line(page: Page, name: str, step: int) -> Page:
    """One step in reading order. At its region's edge, a line takes the whole region along."""
    line, lines = line_named(page, name), list(page.lines)
    at = lines.index(line)
    if not 0 <= at + step < len(lines):
        return page
    if (other := lines[at + step]).region == line.region:
        lines[at], lines[at + step] = other, line
        return mended(page, page.regions, lines)

    def swapped(siblings: Sequence[Region]) -> Iterable[Region]:
        holder = {part.markup.name: n for n, r in enumerate(siblings) for part in walk([r])}
        own, next_, regions = holder.get(line.region), holder.get(other.region), list(siblings)
        if own is not None and next_ is not None:
            regions[own], regions[next_] = regions[next_], regions[own]
        return regions

    return mended(page, changed_regions(page.regions, swapped), lines)


def with_drawn_region(page: Page, polygon: Points) -> Page:
    """It takes the lines whose middles lie inside, and their place in the order."""
    region = new_region(_MAIN_TEXT, polygon)
    inside = [x for x in page.lines if contains(polygon, centre(x.polygon or baseline_of(x)))]
    place = len(page.regions)
    for number, old in enumerate(page.regions if inside else ()):
        held = [line for part in walk([old]) for line in page.lines_of(part)]
        if inside[0] in held:
            place = number + (held[0] is not inside[0])
    names = {line.name for line in inside}
    lines = [replace(x, region=region.markup.name) if x.name in names else x for x in page.lines]
    regions = (*page.regions[:place], region, *page.regions[place:])
    return _without_emptied(replace(page, regions=regions), lines)


def with_region_type(page: Page, name: str, type_: str) -> Page:
    _region_named(page, name)

    def retyping(siblings: Sequence[Region]) -> Iterable[Region]:
        return (retyped(r, type_) if r.markup.name == name else r for r in siblings)

    return mended(page, changed_regions(page.regions, retyping), page.lines)


def without_region(page: Page, name: str) -> Page:
    region = _region_named(page, name)
    if region.regions or page.lines_of(region):
        raise ConflictError("Only a region without lines can be deleted.")
    regions = changed_regions(page.regions, lambda rs: (r for r in rs if r.markup.name != name))
    return mended(page, regions, page.lines)


def turned(page: Page, degrees: int) -> Page:
    """Say which clockwise turn makes the scan upright. Lines stay where they are on it."""
    old = turn_of(page)

    def following(siblings: Sequence[Region]) -> Iterable[Region]:
        for region in siblings:
            stated = dict(region.markup.attributes)
            if turn_of(region) == old:  # It only repeated the page's.
                stated.pop("orientation", None)
            yield replace(region, markup=replace(region.markup, attributes=stated))

    attributes = {**page.markup.attributes, "orientation": str(degrees - 360 * (degrees > 180))}
    markup = replace(page.markup, attributes=attributes)
    return replace(page, markup=markup, regions=changed_regions(page.regions, following))


def is_the_finder_s(page: Page) -> bool:
    """Whether nothing is lost if the page's lines are found anew."""
    has_work = any(line.is_by_person or spans_of(line) for line in page.lines)
    return not (has_work or page.is_mended or page.origin)


def text_regions(page: Page) -> list[Region]:
    return [region for region in walk(page.regions) if region.kind == "TextRegion"]


def new_line(name: str = "") -> Line:
    name = name or f"line_{uuid.uuid4().hex[:8]}"
    return Line(name, markup=Markup(name))


def new_region(type_: str, polygon: Points | None, name: str = "") -> Region:
    markup = Markup(name or f"region_{uuid.uuid4().hex[:8]}")
    return retyped(Region(markup, polygon), type_)


def retyped(region: Region, type_: str) -> Region:
    if type_ == region.type:
        return region
    old = region.markup
    attributes = {key: value for key, value in old.attributes.items() if key != "type"}
    stated = custom.without(old.custom, custom.named(old.custom, "structure"))
    return replace(
        region, markup=Markup(old.name, (Tag(type_),) * bool(type_), attributes).with_custom(stated)
    )


def moved_line(line: Line, baseline: Points | None, polygon: Points | None, spacing: float) -> Line:
    """Without a polygon, it gets a band around its baseline."""
    if polygon is None and baseline and len(set(baseline)) > 1:
        polygon = tuple(map(tuple, band_around(np.array(baseline), spacing).tolist()))
    if polygon is None:
        raise InputError("A line needs a baseline or an outline.")
    if (line.baseline, line.polygon) == (baseline, polygon):
        return line
    words = replace(line.transcription, words=())
    line = replace(line, transcription=words) if line.is_by_person else unread(line)
    return replace(line, baseline=baseline, polygon=polygon)


def spacing_of(page: Page) -> float:
    """For a new line's outline: as high as the page's other lines are."""
    baselines = [np.array(x.baseline) for x in page.lines if x.baseline and len(x.baseline) > 1]
    boxes = [bounds(line.polygon) for line in page.lines if line.polygon]
    if not boxes:
        return max(page.size or (1000, 1000)) / 30
    height = np.median([min(right - left, bottom - top) for left, top, right, bottom in boxes])
    return float(min(height, line_spacing(baselines) if len(baselines) > 2 else np.inf))


def mended(page: Page, regions: Sequence[Region], lines: Iterable[Line]) -> Page:
    """The page with this layout. Lines come in the order of their regions, and then as given."""
    places = {region.markup.name: place for place, region in enumerate(walk(regions))}
    ordered = sorted(lines, key=lambda line: places[line.region])
    return with_lines(replace(page, regions=tuple(regions), is_mended=True), ordered)


def changed_regions(
    regions: Sequence[Region], change: Callable[[Sequence[Region]], Iterable[Region]]
) -> tuple[Region, ...]:
    """Apply `change` to each set of siblings, from the innermost out."""
    inner = [
        replace(r, regions=changed_regions(r.regions, change)) if r.regions else r for r in regions
    ]
    return tuple(change(inner))


def _replacing(page: Page, old: Line, new: Sequence[Line]) -> Page:
    return mended(page, page.regions, [y for x in page.lines for y in (new if x is old else [x])])


def _without_emptied(page: Page, lines: Sequence[Line]) -> Page:
    """A region that has lost its last line goes too, unless a table or its own text needs it."""
    emptied = {line.region for line in page.lines} - {line.region for line in lines}

    def kept(siblings: Sequence[Region]) -> Iterable[Region]:
        for r in siblings:
            if (
                r.markup.name not in emptied
                or r.cell
                or r.regions
                or (r.text and has_own_text(page, r))
            ):
                yield r

    return mended(page, changed_regions(page.regions, kept), lines)


def _region_named(page: Page, name: str) -> Region:
    if (region := next((r for r in walk(page.regions) if r.markup.name == name), None)) is None:
        raise ConflictError("That region is no longer on the page.")
    return region
