"""ALTO, version 4.3."""

from hwr.document.markup import DOUBTFUL, Markup, Tag
from hwr.document.page import Line, Page, Region, walk
from hwr.document.shapes import Box, bounds
from hwr.document.transcription import Transcription, Word
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.placing import image_path, outline, placed, words_of
from hwr.formats.xml import building as xml
from hwr.formats.xml.assembling import PATH_LABEL
from hwr.formats.xml.parsing import Element
from hwr.support.version import VERSION

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-3.xsd"
_TAG_ELEMENTS = ("LayoutTag", "StructureTag", "RoleTag", "NamedEntityTag", "OtherTag")


def render(page: Page, options: ExportOptions) -> bytes:
    root = xml.document("alto", _NAMESPACE, _SCHEMA)
    writer = _Writer(placed(page, options))
    writer.add_description(root, options)
    writer.add_tags(root)
    writer.add_page(root)
    return xml.serialize(root)


class _Writer:
    def __init__(self, page: Page) -> None:
        self._page, self._ids = page, xml.Ids()
        self._names, declared = self._ids.of_page(page), page.markup.tags
        words = [word for line in page.lines for word in line.transcription.words]
        self._doubt = next((tag for tag in declared if tag.label == DOUBTFUL), Tag(DOUBTFUL))
        zones: list[Region | Line | Word] = [*walk(page.regions), *page.lines, *words]
        used = (tag for zone in zones for tag in self._tags_of(zone))
        self._tags: dict[Tag, str] = {
            tag: self._ids.claim(tag.id or f"tag{number}")
            for number, tag in enumerate(dict.fromkeys((*declared, *used)), 1)
        }

    def add_description(self, root: Element, options: ExportOptions) -> None:
        description = xml.add(root, "Description")
        xml.add(description, "MeasurementUnit", "pixel")
        source = xml.add(description, "sourceImageInformation")
        xml.add(source, "fileName", self._page.markup.name)
        path = image_path(self._page, options)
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
        assert self._page.size is not None
        size = dict(zip(("WIDTH", "HEIGHT"), self._page.size, strict=True))
        page = xml.add(
            xml.add(root, "Layout"),
            "Page",
            ID=self._ids.claim("page"),
            PHYSICAL_IMG_NR=self._page.number_in_volume,
            **size,
        )
        self._add_regions(xml.add(page, "PrintSpace", HPOS=0, VPOS=0, **size), self._page.regions)

    def _add_regions(self, parent: Element, regions: tuple[Region, ...]) -> None:
        # Most readers of ALTO take the order of the file for the reading order.
        for region in regions:
            if region.kind == "TextRegion":
                block = self._add_zone(parent, "TextBlock", region)
                for line in self._page.lines_of(region) or _text_as_line(region):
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

    def _add_line(self, block: Element, line: Line) -> None:
        baseline = line.baseline and xml.points(line.baseline, " ")
        element = self._add_zone(block, "TextLine", line, BASELINE=baseline)
        words = words_of(line)
        if not words:
            # The schema wants a String in every line.
            xml.add(element, "String", CONTENT="", **_box(bounds(outline(line))))
        for number, word in enumerate(words):
            if number:
                xml.add(element, "SP")
            string = xml.add(
                element,
                "String",
                ID=self._ids.claim(word.markup.name),
                CONTENT=word.text,
                WC=xml.confidence(word.confidence),
                TAGREFS=self._references(word),
                **_box(bounds(outline(word))),
            )
            for alternative in word.alternatives:
                xml.add(string, "ALTERNATIVE", alternative)
            for glyph in word.characters:
                # A Glyph holds one code point, so a letter and its marks share a box.
                for character in glyph.text:
                    xml.add(string, "Glyph", CONTENT=character, **_box(glyph.box))

    def _add_zone(self, parent: Element, kind: str, zone: Region | Line, **more: object) -> Element:
        name = self._names.get(zone.markup.name) or self._ids.claim(zone.markup.name)
        box = _box(bounds(outline(zone)))
        element = xml.add(parent, kind, ID=name, TAGREFS=self._references(zone), **more, **box)
        xml.add(xml.add(element, "Shape"), "Polygon", POINTS=xml.points(outline(zone), " "))
        return element

    def _references(self, zone: Region | Line | Word) -> str | None:
        return " ".join(self._tags[tag] for tag in self._tags_of(zone)) or None

    def _tags_of(self, zone: Region | Line | Word) -> tuple[Tag, ...]:
        is_doubtful = isinstance(zone, Line) and zone.doubtful
        return (*zone.markup.tags, self._doubt) if is_doubtful else zone.markup.tags


def _text_as_line(region: Region) -> list[Line]:
    """ALTO has no text outside lines, so a region's own transcript becomes one."""
    text, markup = Transcription(region.text), Markup(f"{region.markup.name}_line")
    line = Line("", polygon=region.polygon, transcription=text, markup=markup)
    return [line] if region.text and not region.regions else []


def _box(box: Box) -> dict[str, int]:
    return {"HPOS": box[0], "VPOS": box[1], "WIDTH": box[2] - box[0], "HEIGHT": box[3] - box[1]}
