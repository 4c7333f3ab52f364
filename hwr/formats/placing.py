"""A page made ready for the formats that say where everything lies."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from hwr.document.markup import Markup, UniqueNames
from hwr.document.page import Line, Page, Region, walk
from hwr.document.shapes import Points, bounds, rectangle
from hwr.document.transcription import Word
from hwr.formats.options import ExportOptions
from hwr.imaging.loading import scan_size
from hwr.support.errors import InputError
from hwr.support.files import relative_path

_LOOSE = "found_lines"


def image_of(page: Page) -> Path:
    if page.image:
        return page.image
    if len(page.lines) != 1 or page.lines[0].image is None:
        raise InputError(f"{page.id}: is not one image, which this format needs")
    return page.lines[0].image


def image_path(page: Page, options: ExportOptions) -> str:
    if page.layout and not page.image:
        return page.markup.name
    return relative_path(image_of(page), options.folder)


def models_of(page: Page) -> list[str]:
    """The names of the models whose text is on the page."""
    authors = (line.author for line in page.lines if line.author)
    return list(dict.fromkeys(author.name for author in authors if author.act == "read"))


def placed(page: Page, options: ExportOptions) -> Page:
    """In whole pixels, with a name and an outline for everything, and a region for each line."""
    width, height = map(round, page.size or scan_size(image_of(page), page.image_index))

    def whole(points: Points) -> Points | None:
        """The schemas have no use for a single point."""
        # This runs for every point of a page, and calls of min and max would triple its time.
        kept = [
            (
                0 if x < 0 else width if x > width else round(x),
                0 if y < 0 else height if y > height else round(y),
            )
            for x, y in points
        ]
        return tuple(kept) if len(kept) > 1 else None

    page, sheet = _with_regions(page.mapped(whole)), rectangle(0, 0, width, height)
    regions = tuple(_outlined(page, region, sheet) for region in page.regions)
    outlines = {region.markup.name: region.polygon for region in walk(regions)}
    lines = (_with_words(line, outlines[line.region]) for line in with_names(page).lines)
    # The tool that wrote the input knows the image by that name, so a plain name stays.
    name = page.markup.name
    name = name if name and PureWindowsPath(name).name == name else image_path(page, options)
    return replace(
        page,
        lines=tuple(lines),
        size=(width, height),
        number_in_volume=page.image_index + 1 if page.image_index else page.number_in_volume,
        regions=regions,
        markup=replace(page.markup, name=name),
    )


def outline(zone: Region | Line | Word) -> Points:
    """The polygon of a part of a placed page."""
    assert zone.polygon is not None
    return zone.polygon


def words_of(line: Line) -> Sequence[Word]:
    """Return the line's words if they spell its text, and otherwise the whole text as one."""
    text, words = line.transcription.text, line.transcription.words
    if " ".join(word.text for word in words).split() == text.split():
        return [word for word in words if word.text.strip()]
    markup, confidence = Markup(f"{line.markup.name}_text"), line.transcription.confidence
    whole = Word(text, (0, 0), bounds(outline(line)), confidence, (), (), line.polygon, markup)
    return [whole] if text else []


def _with_regions(page: Page) -> Page:
    if all(line.region for line in page.lines):
        return page
    lines = tuple(replace(line, region=line.region or _LOOSE) for line in page.lines)
    is_there = any(region.markup.name == _LOOSE for region in walk(page.regions))
    return replace(
        page, lines=lines, regions=page.regions + (Region(Markup(_LOOSE)),) * (not is_there)
    )


def _outlined(page: Page, region: Region, fallback: Points) -> Region:
    """Give a region without coordinates the box of its content, or its parent's outline."""
    polygon = region.polygon
    if polygon is None:
        inside = [part.polygon for part in walk([region])]
        inside += [line.polygon for part in walk([region]) for line in page.lines_of(part)]
        corners = [point for points in inside for point in points or ()]
        polygon = rectangle(*bounds(corners)) if corners else fallback
    regions = tuple(_outlined(page, child, polygon) for child in region.regions)
    return replace(region, polygon=polygon, regions=regions)


def with_names(page: Page) -> Page:
    names = UniqueNames()
    for zones in (walk(page.regions), page.lines):
        for zone in zones:
            names.claim(zone.markup.name)
    lines = (
        x if x.markup.name else replace(x, markup=replace(x.markup, name=names.claim(f"line{n}")))
        for n, x in enumerate(page.lines, 1)
    )
    return replace(page, lines=tuple(lines))


def _with_words(line: Line, fallback: Points | None) -> Line:
    name, polygon = line.markup.name, line.polygon or line.baseline or fallback
    words = tuple(
        replace(
            word,
            polygon=word.polygon or (rectangle(*word.box) if any(word.box) else polygon),
            markup=word.markup if word.markup.name else Markup(f"{name}_word{place}"),
        )
        for place, word in enumerate(line.transcription.words, 1)
    )
    text = replace(line.transcription, text=line.transcription.text or line.text or "", words=words)
    return replace(line, polygon=polygon, transcription=text)
