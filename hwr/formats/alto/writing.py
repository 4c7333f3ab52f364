"""ALTO, version 4.3."""

import re
from dataclasses import replace

from hwr.document import custom
from hwr.document.blocks import with_region_text
from hwr.document.custom import Group
from hwr.document.markup import DOUBTFUL, Tag
from hwr.document.page import Line, Page, Region, walk
from hwr.document.results import now
from hwr.document.shapes import Box, bounds, rectangle
from hwr.document.transcription import Word
from hwr.formats.alto.notes import STEP_ID, note
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.placing import image_path, models_of, outline, placed, words_of
from hwr.formats.xml import building as xml
from hwr.formats.xml.assembling import PATH_LABEL
from hwr.formats.xml.authorship import custom_of, status_of
from hwr.formats.xml.languages import LANGUAGE_NAMES, language_code
from hwr.formats.xml.parsing import Element, number
from hwr.formats.xml.tagging import STYLES, styles_of
from hwr.support.version import VERSION

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-3.xsd"
_TAG_ELEMENTS = ("LayoutTag", "StructureTag", "RoleTag", "NamedEntityTag", "OtherTag")
_LANGUAGE_CODE = re.compile("[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*")


def render(page: Page, options: ExportOptions) -> bytes:
    root = xml.document("alto", _NAMESPACE, _SCHEMA)
    writer = _Writer(placed(with_region_text(page), options))
    writer.add_description(root, options)
    writer.add_tags(root)
    writer.add_page(root)
    return xml.serialize(root)


class _Writer:
    def __init__(self, page: Page) -> None:
        self._page, self._ids = page, xml.Ids()
        self._names, declared = self._ids.of_page(page), page.markup.tags
        self._page_id = self._ids.claim("page")
        words = [word for line in page.lines for word in line.transcription.words]
        self._doubt = next((tag for tag in declared if tag.label == DOUBTFUL), Tag(DOUBTFUL))
        zones: list[Region | Line | Word] = [*walk(page.regions), *page.lines, *words]
        used = (tag for zone in zones for tag in self._tags_of(zone))
        self._tags: dict[Tag, str] = {
            tag: self._ids.claim(tag.id or f"tag{place}")
            for place, tag in enumerate(dict.fromkeys((*declared, *used)), 1)
        }

    def add_description(self, root: Element, options: ExportOptions) -> None:
        description = xml.add(root, "Description")
        xml.add(description, "MeasurementUnit", "pixel")
        source = xml.add(description, "sourceImageInformation")
        xml.add(source, "fileName", self._page.markup.name)
        path = image_path(self._page, options)
        xml.add(source, "fileIdentifier", path, fileIdentifierLocation=PATH_LABEL)
        for name, value in self._page.filing.citation if options.headings else ():
            xml.add(source, "documentIdentifier", value, documentIdentifierLocation=name)
        step = xml.add(description, "Processing", ID=self._ids.claim("recognition"))
        xml.add(step, "processingDateTime", now())
        if models := models_of(self._page):
            xml.add(step, "processingStepSettings", f"model: {', '.join(models)}")
        software = xml.add(step, "processingSoftware")
        xml.add(software, "softwareName", PROGRAM)
        xml.add(software, "softwareVersion", VERSION)
        self._notes = xml.add(description, "Processing", ID=self._ids.claim(STEP_ID))
        self._add_note(self._page_id, note(status_of(self._page), self._page.markup.attributes))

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
            ID=self._page_id,
            PHYSICAL_IMG_NR=self._page.number_in_volume,
            **size,
        )
        self._add_regions(xml.add(page, "PrintSpace", HPOS=0, VPOS=0, **size), self._page.regions)

    def _add_regions(self, parent: Element, regions: tuple[Region, ...], holder: str = "") -> None:
        """`holder` is the id of a TextBlock that should hold them, and cannot."""
        # Most readers of ALTO take the order of the file for the reading order.
        for region in regions:
            name = self._names[region.markup.name]
            cell = Group("cell", {k: str(v) for k, v in region.cell.items()}) if region.cell else ""
            is_plain = region.kind in ("TextRegion", "TableRegion")
            more = {"kind": "" if is_plain else region.kind, "parent": holder}
            stated = custom.joined(region.markup.custom, cell)
            self._add_note(name, note(stated, {**region.markup.attributes, **more}))
            if region.kind == "TextRegion":
                turns = {**self._page.markup.attributes, **region.markup.attributes}
                turn = number(turns.get("orientation"))
                block = self._add_zone(parent, "TextBlock", region, ROTATION=turn)
                for line in self._page.lines_of(region):
                    self._add_line(block, line)
                self._add_regions(parent, region.regions, name)
            elif region.regions or region.kind in ("TableRegion", "UnknownRegion"):
                kind = "table" if region.kind == "TableRegion" else None
                block = self._add_zone(parent, "ComposedBlock", region, TYPE=kind)
                self._add_regions(block, region.regions)
            elif region.kind == "SeparatorRegion":
                self._add_zone(parent, "GraphicalElement", region)
            else:
                self._add_zone(parent, "Illustration", region)

    def _add_line(self, block: Element, line: Line) -> None:
        read, words = line.transcription, words_of(line)
        element = self._add_zone(
            block,
            "TextLine",
            line,
            BASELINE=line.baseline and xml.points(line.baseline, " "),
            LANG=read.language if _LANGUAGE_CODE.fullmatch(read.language) else None,
            CS="true" if line.author and line.is_by_person else None,
        )
        mean = sum(word.confidence for word in words) / len(words) if words else read.confidence
        more = {"conf": f"{read.confidence:.4f}" if abs(mean - read.confidence) > 1e-4 else ""}
        self._add_note(element.get("ID"), note(custom_of(line), {**line.markup.attributes, **more}))
        if not words:
            # The schema wants a String in every line.
            xml.add(element, "String", CONTENT="", **_box(bounds(outline(line))))
        others = [reading.text for reading in read.nbest if reading.text != read.text]
        for place, (word, styles) in enumerate(zip(words, styles_of(line, words)[1], strict=True)):
            if place:
                xml.add(element, "SP")
            is_whole = len(words) == 1 and others
            self._add_word(
                element, replace(word, alternatives=tuple(others)) if is_whole else word, styles
            )

    def _add_word(self, line: Element, word: Word, styles: list[str]) -> None:
        name, attributes = self._ids.claim(word.markup.name), dict(word.markup.attributes)
        code = language_code(attributes.get("language"))
        string = xml.add(
            line,
            "String",
            ID=name,
            CONTENT=word.text,
            WC=xml.confidence(word.confidence),
            TAGREFS=self._references(word),
            STYLE=" ".join(STYLES[style] for style in styles) or None,
            LANG=code if code in LANGUAGE_NAMES else None,
            **_box(bounds(outline(word))),
        )
        self._add_note(name, note(word.markup.custom, attributes))
        if word.polygon != rectangle(*bounds(outline(word))):
            xml.add(xml.add(string, "Shape"), "Polygon", POINTS=xml.points(outline(word), " "))
        for alternative in word.alternatives:
            xml.add(string, "ALTERNATIVE", alternative)
        for glyph in word.characters:
            # A Glyph holds one code point, so a letter and its marks share a box.
            for character in glyph.text:
                xml.add(string, "Glyph", CONTENT=character, **_box(glyph.box))

    def _add_note(self, name: str, text: str) -> None:
        if text:
            xml.add(self._notes, "processingStepDescription", f"{name} {text}")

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


def _box(box: Box) -> dict[str, int]:
    return {"HPOS": box[0], "VPOS": box[1], "WIDTH": box[2] - box[0], "HEIGHT": box[3] - box[1]}
