"""PAGE XML, version 2019-07-15, or 2013-07-15 as eScriptorium and Transkribus take it."""

import math
import re
from collections.abc import Sequence
from typing import Literal

from hwr.document import custom
from hwr.document.custom import Group
from hwr.document.markup import DOUBTFUL, Markup
from hwr.document.page import Line, Page, Region, walk
from hwr.document.results import now
from hwr.document.shapes import Points, bounds, rectangle
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.page_xml.groups import LANGUAGE_GROUP, with_labels, without_derived
from hwr.formats.placing import image_path, models_of, outline, placed
from hwr.formats.xml import building as xml
from hwr.formats.xml.assembling import NUMBER_LABEL, PATH_LABEL
from hwr.formats.xml.authorship import custom_of, status_of
from hwr.formats.xml.languages import LANGUAGE_NAMES
from hwr.formats.xml.parsing import Element
from hwr.formats.xml.tagging import styles_of
from hwr.support.text import is_right_to_left
from hwr.support.version import VERSION

Program = Literal["escriptorium", "transkribus"] | None

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/{}-07-15"
_KINDS = re.compile(
    "(Text|Image|LineDrawing|Graphic|Table|Chart|Map|Separator|Maths|Chem|Music|Advert|Noise|"
    "Custom)Region"
)
# The values of `type` that the schema allows. Any other goes into `custom`.
_TYPES = {
    "TextRegion": "paragraph|heading|caption|header|footer|page-number|drop-capital|credit|"
    "floating|signature-mark|catch-word|marginalia|footnote(-continued)?|endnote|TOC-entry|"
    "list-label|other",
    "GraphicRegion": "logo|letterhead|decoration|frame|handwritten-annotation|stamp|signature|"
    "barcode|paper-grow|punch-hole|other",
    "ChartRegion": "bar|line|pie|scatter|surface|other",
    "CustomRegion": ".+",
}
_TRANSKRIBUS_CELL = {"rowIndex": "row", "columnIndex": "col", "header": "label"}


def render(page: Page, options: ExportOptions, program: Program = None) -> bytes:
    page = placed(page, options)
    namespace = _NAMESPACE.format(2013 if program else 2019)
    root = xml.document("PcGts", namespace, f"{namespace}/pagecontent.xsd")
    metadata = xml.add(root, "Metadata")
    xml.add(metadata, "Creator", f"{PROGRAM} {VERSION}")
    xml.add(metadata, "Created", now())
    xml.add(metadata, "LastChange", now())
    if not program:
        _add_items(metadata, page, options)
    assert page.size is not None
    width, height = page.size
    attributes = {**page.markup.attributes, "custom": status_of(page)}
    body = xml.add(
        root,
        "Page",
        imageFilename=page.markup.name,
        imageWidth=width,
        imageHeight=height,
        **attributes,
    )
    writer = _Writer(page, program)
    writer.add_reading_order(body)
    writer.add_regions(body, page.regions)
    return xml.serialize(root)


def _add_items(metadata: Element, page: Page, options: ExportOptions) -> None:
    for model in models_of(page):
        xml.add(metadata, "MetadataItem", type="processingStep", name="model", value=model)
    image = {PATH_LABEL: image_path(page, options), NUMBER_LABEL: page.number_in_volume}
    for name, value in image.items():
        xml.add(metadata, "MetadataItem", type="imageProperties", name=name, value=value)
    for name, value in page.filing.citation if options.headings else ():
        xml.add(metadata, "MetadataItem", type="other", name=f"filing: {name}", value=value)


class _Writer:
    def __init__(self, page: Page, program: Program) -> None:
        self._page, self._program, self._ids = page, program, xml.Ids()
        self._names = self._ids.of_page(page)

    def add_reading_order(self, body: Element) -> None:
        regions = self._page.regions if self._program else list(walk(self._page.regions))
        if regions:
            order = xml.add(body, "ReadingOrder")
            group = xml.add(order, "OrderedGroup", id=self._ids.claim("reading_order"))
            for index, region in enumerate(regions):
                name = self._names[region.markup.name]
                xml.add(group, "RegionRefIndexed", index=index, regionRef=name)

    def add_regions(self, parent: Element, regions: Sequence[Region]) -> None:
        for index, region in enumerate(regions):
            kind = region.kind if _KINDS.fullmatch(region.kind) else "UnknownRegion"
            polygon, corners = outline(region), None
            if region.cell and self._program == "transkribus":
                kind, (polygon, corners) = "TableCell", _with_corners(polygon)
            markup = _in_place(region.markup, index)
            element = self._add_zone(parent, kind, markup, polygon)
            if region.cell and not corners:
                xml.add(xml.add(element, "Roles"), "TableCellRole", **region.cell)
            self.add_regions(element, region.regions)
            for place, line in enumerate(self._page.lines_of(region)):
                self._add_line(element, line, place)
            if kind in ("TextRegion", "TableCell"):
                _add_text(element, region.text)
            if corners:
                for name, value in region.cell.items():
                    element.set(_TRANSKRIBUS_CELL.get(name, name), str(value))
                xml.add(element, "CornerPts", corners)

    def _add_line(self, parent: Element, line: Line, index: int) -> None:
        text, words = line.transcription.text, line.transcription.words
        code = line.transcription.language
        markup = _in_place(
            line.markup.with_custom(custom_of(line)),
            index,
            Group(DOUBTFUL, {"value": "true"}) if line.doubtful else "",
            Group(LANGUAGE_GROUP, {"code": code}) if code and code not in LANGUAGE_NAMES else "",
        )
        element = self._add_zone(parent, "TextLine", markup, outline(line))
        if code in LANGUAGE_NAMES:
            element.set("primaryLanguage", LANGUAGE_NAMES[code])
        if line.baseline:
            xml.add(element, "Baseline", points=xml.points(line.baseline))
        if is_right_to_left(text) and not self._program:
            element.set("readingDirection", "right-to-left")
        # ALTO's single String for a whole line is not a word.
        words = () if len(words) == 1 and len(words[0].text.split()) > 1 else words
        line_styles, word_styles = styles_of(line, words)
        for word, styles in zip(words, word_styles, strict=True):
            written = self._add_zone(element, "Word", word.markup, outline(word))
            for place, glyph in enumerate(word.characters, 1):
                markup = Markup(f"{word.markup.name}_glyph{place}")
                _add_text(
                    self._add_zone(written, "Glyph", markup, rectangle(*glyph.box)), glyph.text
                )
            _add_text(written, word.text, word.confidence, word.alternatives)
            _add_styles(written, styles)
        others = [reading.text for reading in line.transcription.nbest if reading.text != text]
        _add_text(element, text, line.transcription.confidence, others)
        _add_styles(element, line_styles)

    def _add_zone(self, parent: Element, kind: str, markup: Markup, polygon: Points) -> Element:
        name = (
            self._ids.claim(markup.name) if kind in ("Word", "Glyph") else self._names[markup.name]
        )
        attributes = _attributes(kind, markup)
        if self._program == "transkribus" and "custom" in attributes:
            attributes["custom"] = custom.strictly_escaped(attributes["custom"])
        element = xml.add(parent, kind, id=name, **attributes)
        xml.add(element, "Coords", points=xml.points(polygon))
        return element


def _in_place(markup: Markup, index: int, *groups: Group | str) -> Markup:
    """Transkribus sorts lines and regions by their height unless each states its place."""
    place = Group("readingOrder", {"index": str(index)})
    return markup.with_custom(custom.joined(place, *groups, without_derived(markup.custom)))


def _with_corners(polygon: Points) -> tuple[Points, str]:
    """A cell's outline from its top left corner downwards, and the indexes of its four corners."""
    left, top, right, bottom = bounds(polygon)
    box = (left, top), (left, bottom), (right, bottom), (right, top)
    for points in (polygon, polygon[::-1]):
        nearest = [min(points, key=lambda point: math.dist(point, corner)) for corner in box]
        first = points.index(nearest[0])
        points = points[first:] + points[:first]
        indexes = list(map(points.index, nearest))
        if indexes == sorted(set(indexes)):
            return points, " ".join(map(str, indexes))
    return box, "0 1 2 3"


def _attributes(kind: str, markup: Markup) -> dict[str, str]:
    """Return the input's attributes, with the zone's tags as its `type` or inside `custom`."""
    if not markup.attributes and not markup.tags:  # As with nearly every word.
        return {}
    attributes = dict(markup.attributes)
    stated = attributes.pop("type", "")
    if kind in _TYPES and re.fullmatch(_TYPES[kind], stated):
        attributes["type"] = stated
    labels = [tag.label for tag in markup.tags]
    attributes["custom"] = with_labels(markup.custom, labels, attributes.get("type", ""))
    return {name: value for name, value in attributes.items() if value}


def _add_styles(parent: Element, styles: Sequence[str]) -> None:
    if styles:
        xml.add(parent, "TextStyle", **dict.fromkeys(styles, "true"))


def _add_text(
    parent: Element, text: str, confidence: float = 1, others: Sequence[str] = ()
) -> None:
    for index, content in enumerate((text, *others) if text else ()):
        stated = None if index else xml.confidence(confidence)
        version = xml.add(parent, "TextEquiv", index=index if others else None, conf=stated)
        xml.add(version, "Unicode", content)
