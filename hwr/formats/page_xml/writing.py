"""PAGE XML, version 2019-07-15."""

import re

from hwr.document.layout import (
    DOUBTFUL,
    NUMBER_LABEL,
    PATH_LABEL,
    Layout,
    Region,
    Text,
    TextLine,
    Zone,
)
from hwr.document.results import RecognizedPage
from hwr.formats.merging import merged_layout, outline
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.page_xml.reading import custom_value
from hwr.formats.xml import building as xml
from hwr.formats.xml.parsing import Element
from hwr.support.text import is_right_to_left
from hwr.support.version import VERSION

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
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


def render(page: RecognizedPage, options: ExportOptions) -> bytes:
    layout = merged_layout(page, options)
    root = xml.document("PcGts", _NAMESPACE, f"{_NAMESPACE}/pagecontent.xsd")
    _add_metadata(root, layout, options)
    assert layout.size is not None
    width, height = layout.size
    body = xml.add(
        root, "Page", imageFilename=layout.image_name, imageWidth=width, imageHeight=height
    )
    writer = _Writer(layout)
    writer.add_reading_order(body)
    for region in layout.regions:
        writer.add_region(body, region)
    return xml.serialize(root)


def _add_metadata(root: Element, layout: Layout, options: ExportOptions) -> None:
    metadata = xml.add(root, "Metadata")
    xml.add(metadata, "Creator", f"{PROGRAM} {VERSION}")
    xml.add(metadata, "Created", xml.now())
    xml.add(metadata, "LastChange", xml.now())
    xml.add(metadata, "MetadataItem", type="processingStep", name="model", value=options.model)
    for name, value in ((PATH_LABEL, layout.image_path), (NUMBER_LABEL, layout.image_number)):
        xml.add(metadata, "MetadataItem", type="imageProperties", name=name, value=value)


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._ids = xml.Ids()
        # Regions and lines choose first, so that no new word takes an id from them.
        zones = (*layout.all_regions(), *layout.lines())
        self._names = {id(zone): self._ids.claim(zone.id) for zone in zones}

    def add_reading_order(self, body: Element) -> None:
        listed = set(self._layout.reading_order)
        regions = [r for r in self._layout.all_regions() if r.lines or r.id in listed]
        if regions:
            order = xml.add(body, "ReadingOrder")
            group = xml.add(order, "OrderedGroup", id=self._ids.claim("reading_order"))
            for index, region in enumerate(regions):
                xml.add(group, "RegionRefIndexed", index=index, regionRef=self._names[id(region)])

    def add_region(self, parent: Element, region: Region) -> None:
        kind = region.kind if _KINDS.fullmatch(region.kind) else "UnknownRegion"
        element = self._add_zone(parent, kind, region)
        if region.cell:
            xml.add(xml.add(element, "Roles"), "TableCellRole", **region.cell)
        for child in region.regions:
            self.add_region(element, child)
        for line in region.lines:
            self._add_line(element, line)
        if kind == "TextRegion":
            _add_text(element, region.text)

    def _add_line(self, parent: Element, line: TextLine) -> None:
        element = self._add_zone(parent, "TextLine", line)
        if line.doubtful:
            element.set("custom", f"{element.get('custom', '')} {DOUBTFUL} {{value:true;}}".strip())
        if line.baseline:
            xml.add(element, "Baseline", points=xml.points(line.baseline))
        if line.text and is_right_to_left(line.text.content):
            element.set("readingDirection", "right-to-left")
        # ALTO's single String for a whole line is not a word.
        is_whole = len(line.words) == 1 and line.text and len(line.text.content.split()) > 1
        for word in () if is_whole else line.words:
            written = self._add_zone(element, "Word", word)
            for glyph in word.glyphs:
                _add_text(self._add_zone(written, "Glyph", glyph), glyph.text)
            _add_text(written, word.text)
        _add_text(element, line.text)

    def _add_zone(self, parent: Element, kind: str, zone: Zone) -> Element:
        name = self._names.get(id(zone)) or self._ids.claim(zone.id)
        element = xml.add(parent, kind, id=name, **_attributes(kind, zone))
        xml.add(element, "Coords", points=xml.points(outline(zone)))
        return element


def _attributes(kind: str, zone: Zone) -> dict[str, str]:
    """Return the input's attributes, with the zone's tag as its `type` or inside `custom`."""
    attributes = dict(zone.attributes)
    stated = attributes.pop("type", "")
    if kind in _TYPES and re.fullmatch(_TYPES[kind], stated):
        attributes["type"] = stated
    custom = attributes.get("custom", "")
    for tag in zone.tags[:1]:
        if tag.label not in (attributes.get("type"), custom_value(custom, "structure", "type")):
            label = re.sub("[;{}]", lambda match: f"\\u{ord(match[0]):04x}", tag.label)
            attributes["custom"] = f"{custom} structure {{type:{label};}}".strip()
    return {name: value for name, value in attributes.items() if value}


def _add_text(parent: Element, text: Text | None) -> None:
    if text is None:
        return
    for index, content in enumerate((text.content, *text.alternatives)):
        version = xml.add(
            parent,
            "TextEquiv",
            index=index if text.alternatives else None,
            conf=None if index else xml.confidence(text.confidence),
        )
        xml.add(version, "Unicode", content)
