"""PAGE XML, version 2019-07-15 or, for a page that needs nothing newer, 2013-07-15."""

import re
from collections.abc import Sequence

from hwr.document import custom
from hwr.document.custom import Group
from hwr.document.markup import DOUBTFUL, Markup
from hwr.document.page import Line, Page, Region, walk
from hwr.document.results import now
from hwr.document.shapes import Points, rectangle
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.placing import image_path, models_of, outline, placed
from hwr.formats.xml import building as xml
from hwr.formats.xml.assembling import LANGUAGE_NAMES, NUMBER_LABEL, PATH_LABEL
from hwr.formats.xml.authorship import custom_of, status_of
from hwr.formats.xml.parsing import Element
from hwr.support.text import is_right_to_left
from hwr.support.version import VERSION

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


def render(page: Page, options: ExportOptions, year: int = 2019) -> bytes:
    page = placed(page, options)
    namespace = _NAMESPACE.format(year)
    root = xml.document("PcGts", namespace, f"{namespace}/pagecontent.xsd")
    metadata = xml.add(root, "Metadata")
    xml.add(metadata, "Creator", f"{PROGRAM} {VERSION}")
    xml.add(metadata, "Created", now())
    xml.add(metadata, "LastChange", now())
    if year > 2013:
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
    writer = _Writer(page, year)
    writer.add_reading_order(body)
    for region in page.regions:
        writer.add_region(body, region)
    return xml.serialize(root)


def _add_items(metadata: Element, page: Page, options: ExportOptions) -> None:
    for model in models_of(page):
        xml.add(metadata, "MetadataItem", type="processingStep", name="model", value=model)
    image = {PATH_LABEL: image_path(page, options), NUMBER_LABEL: page.number_in_volume}
    for name, value in image.items():
        xml.add(metadata, "MetadataItem", type="imageProperties", name=name, value=value)


class _Writer:
    def __init__(self, page: Page, year: int) -> None:
        self._page, self._year, self._ids = page, year, xml.Ids()
        self._names = self._ids.of_page(page)

    def add_reading_order(self, body: Element) -> None:
        if regions := [region.markup.name for region in walk(self._page.regions)]:
            order = xml.add(body, "ReadingOrder")
            group = xml.add(order, "OrderedGroup", id=self._ids.claim("reading_order"))
            for index, name in enumerate(regions):
                xml.add(group, "RegionRefIndexed", index=index, regionRef=self._names[name])

    def add_region(self, parent: Element, region: Region) -> None:
        kind = region.kind if _KINDS.fullmatch(region.kind) else "UnknownRegion"
        element = self._add_zone(parent, kind, region.markup, outline(region))
        if region.cell:
            xml.add(xml.add(element, "Roles"), "TableCellRole", **region.cell)
        for child in region.regions:
            self.add_region(element, child)
        for line in self._page.lines_of(region):
            self._add_line(element, line)
        if kind == "TextRegion":
            _add_text(element, region.text)

    def _add_line(self, parent: Element, line: Line) -> None:
        doubt = Group(DOUBTFUL, {"value": "true"}) if line.doubtful else ""
        markup = line.markup.with_custom(custom.joined(doubt, custom_of(line)))
        element = self._add_zone(parent, "TextLine", markup, outline(line))
        text, words = line.transcription.text, line.transcription.words
        if language := LANGUAGE_NAMES.get(line.transcription.language):
            element.set("primaryLanguage", language)
        if line.baseline:
            xml.add(element, "Baseline", points=xml.points(line.baseline))
        if is_right_to_left(text) and self._year > 2013:
            element.set("readingDirection", "right-to-left")
        # ALTO's single String for a whole line is not a word.
        for word in () if len(words) == 1 and len(text.split()) > 1 else words:
            written = self._add_zone(element, "Word", word.markup, outline(word))
            for place, glyph in enumerate(word.characters, 1):
                markup = Markup(f"{word.markup.name}_glyph{place}")
                _add_text(
                    self._add_zone(written, "Glyph", markup, rectangle(*glyph.box)), glyph.text
                )
            _add_text(written, word.text, word.confidence, word.alternatives)
        others = [reading.text for reading in line.transcription.nbest if reading.text != text]
        _add_text(element, text, line.transcription.confidence, others)

    def _add_zone(self, parent: Element, kind: str, markup: Markup, polygon: Points) -> Element:
        name = (
            self._ids.claim(markup.name) if kind in ("Word", "Glyph") else self._names[markup.name]
        )
        element = xml.add(parent, kind, id=name, **_attributes(kind, markup))
        xml.add(element, "Coords", points=xml.points(polygon))
        return element


def _attributes(kind: str, markup: Markup) -> dict[str, str]:
    """Return the input's attributes, with the zone's tag as its `type` or inside `custom`."""
    attributes = dict(markup.attributes)
    stated = attributes.pop("type", "")
    if kind in _TYPES and re.fullmatch(_TYPES[kind], stated):
        attributes["type"] = stated
    stated = markup.custom
    for tag in markup.tags[:1]:
        if tag.label not in (
            attributes.get("type"),
            custom.values_of(stated, "structure").get("type"),
        ):
            others = custom.without(stated, custom.named(stated, "structure"))
            attributes["custom"] = custom.joined(others, Group("structure", {"type": tag.label}))
    return {name: value for name, value in attributes.items() if value}


def _add_text(
    parent: Element, text: str, confidence: float = 1, others: Sequence[str] = ()
) -> None:
    for index, content in enumerate((text, *others) if text else ()):
        stated = None if index else xml.confidence(confidence)
        version = xml.add(parent, "TextEquiv", index=index if others else None, conf=stated)
        xml.add(version, "Unicode", content)
