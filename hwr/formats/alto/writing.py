"""ALTO, version 4.3."""

from hwr.document.layout import DOUBTFUL, PATH_LABEL, Layout, Region, Tag, TextLine, Zone, bounds
from hwr.document.results import RecognizedPage
from hwr.formats.merging import merged_layout, outline, words_of
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.xml import building as xml
from hwr.formats.xml.parsing import Element
from hwr.support.version import VERSION

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-3.xsd"
_TAG_ELEMENTS = ("LayoutTag", "StructureTag", "RoleTag", "NamedEntityTag", "OtherTag")


def render(page: RecognizedPage, options: ExportOptions) -> bytes:
    layout = merged_layout(page, options)
    root = xml.document("alto", _NAMESPACE, _SCHEMA)
    writer = _Writer(layout)
    writer.add_description(root, options)
    writer.add_tags(root)
    writer.add_page(root)
    return xml.serialize(root)


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._ids = xml.Ids()
        # What the input named chooses first, so that nothing new takes an id from it.
        zones = (*layout.all_regions(), *layout.lines())
        self._names = {id(zone): self._ids.claim(zone.id) for zone in zones}
        words = (word for line in layout.lines() for word in line.words)
        self._doubt = next((t for t in layout.tags if t.label == DOUBTFUL), Tag(DOUBTFUL))
        used = (tag for zone in (*zones, *words) for tag in self._tags_of(zone))
        self._tags: dict[Tag, str] = {
            tag: self._ids.claim(tag.id or f"tag{number}")
            for number, tag in enumerate(dict.fromkeys((*layout.tags, *used)), 1)
        }

    def add_description(self, root: Element, options: ExportOptions) -> None:
        description = xml.add(root, "Description")
        xml.add(description, "MeasurementUnit", "pixel")
        source = xml.add(description, "sourceImageInformation")
        xml.add(source, "fileName", self._layout.image_name)
        path = self._layout.image_path
        xml.add(source, "fileIdentifier", path, fileIdentifierLocation=PATH_LABEL)
        step = xml.add(description, "Processing", ID=self._ids.claim("recognition"))
        xml.add(step, "processingDateTime", xml.now())
        xml.add(step, "processingStepSettings", f"model: {options.model}")
        software = xml.add(step, "processingSoftware")
        xml.add(software, "softwareName", PROGRAM)
        xml.add(software, "softwareVersion", VERSION)

    def add_tags(self, root: Element) -> None:
        if not self._tags:
            return
        tags = xml.add(root, "Tags")
        for tag, name in self._tags.items():
            kind = tag.element if tag.element in _TAG_ELEMENTS else "OtherTag"
            xml.add(tags, kind, ID=name, LABEL=tag.label, DESCRIPTION=tag.description or None)

    def add_page(self, root: Element) -> None:
        assert self._layout.size is not None
        size = dict(zip(("WIDTH", "HEIGHT"), self._layout.size, strict=True))
        page = xml.add(
            xml.add(root, "Layout"),
            "Page",
            ID=self._ids.claim("page"),
            PHYSICAL_IMG_NR=self._layout.image_number,
            **size,
        )
        self._add_regions(xml.add(page, "PrintSpace", HPOS=0, VPOS=0, **size), self._layout.regions)

    def _add_regions(self, parent: Element, regions: tuple[Region, ...]) -> None:
        # Most readers of ALTO take the order of the file for the reading order.
        for region in self._layout.in_reading_order(regions):
            if region.kind == "TextRegion":
                block = self._add_zone(parent, "TextBlock", region)
                for line in region.lines or _text_as_line(region):
                    self._add_line(block, line)
                # A TextBlock cannot hold other blocks.
                self._add_regions(parent, region.regions)
            elif region.regions or region.kind in ("TableRegion", "UnknownRegion"):
                kind = "table" if region.kind == "TableRegion" else None
                block = self._add_zone(parent, "ComposedBlock", region, TYPE=kind)
                self._add_regions(block, region.regions)
            elif region.kind == "SeparatorRegion":
                self._add_zone(parent, "GraphicalElement", region)
            else:
                self._add_zone(parent, "Illustration", region)

    def _add_line(self, block: Element, line: TextLine) -> None:
        baseline = line.baseline and xml.points(line.baseline, " ")
        element = self._add_zone(block, "TextLine", line, BASELINE=baseline)
        words = words_of(line)
        if not words:
            # The schema wants a String in every line.
            xml.add(element, "String", CONTENT="", **_box(line))
        for number, word in enumerate(words):
            assert word.text is not None
            if number:
                xml.add(element, "SP")
            string = xml.add(
                element,
                "String",
                ID=self._ids.claim(word.id),
                CONTENT=word.text.content,
                WC=xml.confidence(word.text.confidence),
                TAGREFS=self._references(word),
                **_box(word),
            )
            for alternative in word.text.alternatives:
                xml.add(string, "ALTERNATIVE", alternative)
            for glyph in word.glyphs:
                # A Glyph holds one code point, so a letter and its marks share a box.
                for character in glyph.text.content if glyph.text else "":
                    xml.add(string, "Glyph", CONTENT=character, **_box(glyph))

    def _add_zone(self, parent: Element, kind: str, zone: Zone, **attributes: object) -> Element:
        name = self._names.get(id(zone)) or self._ids.claim(zone.id)
        references = self._references(zone)
        element = xml.add(parent, kind, ID=name, TAGREFS=references, **attributes, **_box(zone))
        xml.add(xml.add(element, "Shape"), "Polygon", POINTS=xml.points(outline(zone), " "))
        return element

    def _references(self, zone: Zone) -> str | None:
        return " ".join(self._tags[tag] for tag in self._tags_of(zone)) or None

    def _tags_of(self, zone: Zone) -> tuple[Tag, ...]:
        is_doubtful = isinstance(zone, TextLine) and zone.doubtful
        return (*zone.tags, self._doubt) if is_doubtful else zone.tags


def _text_as_line(region: Region) -> list[TextLine]:
    """ALTO has no text outside lines, so a region's own transcript becomes one."""
    line = TextLine(id=f"{region.id}_line", polygon=region.polygon, text=region.text)
    return [line] if region.text and not region.regions else []


def _box(zone: Zone) -> dict[str, float]:
    left, top, right, bottom = bounds(outline(zone))
    return {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
