"""Reading PAGE XML, 2013 and 2019, with Transkribus's tables."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hwr.document.markup import DOUBTFUL, Markup, Tag, UniqueNames
from hwr.document.page import Line, Page, Region
from hwr.document.shapes import Points
from hwr.document.transcription import Reading, ScoreParts, Transcription
from hwr.formats.xml import parsing as xml
from hwr.formats.xml.assembling import NUMBER_LABEL, PATH_LABEL, LayoutFile, in_reading_order, word
from hwr.formats.xml.parsing import Element
from hwr.support.errors import InputError

# These mean the same in 2013 and 2019.
_KEPT_ATTRIBUTES = (
    "custom",
    "comments",
    "type",
    "orientation",
    "primaryLanguage",
    "production",
    "readingDirection",
)
_ESCAPE = re.compile(r"\\u(00[2-7][0-9a-fA-F])")
_DOUBT = re.compile(rf"\s*\b{DOUBTFUL}\s*\{{[^{{}}]*\}}")
_TRANSKRIBUS_CELL = {"row": "rowIndex", "col": "columnIndex"}


def read_page_xml(root: Element) -> LayoutFile:
    body = root.find("Page")
    if body is None:
        raise InputError("has no Page element")
    metadata = {item.get("name"): item.get("value", "") for item in root.iter("MetadataItem")}
    lines: list[Line] = []
    regions = _regions(body, UniqueNames(), lines)
    page = Page(
        "",
        tuple(lines),
        size=xml.size(body.get("imageWidth"), body.get("imageHeight")),
        number_in_volume=int(xml.number(metadata.get(NUMBER_LABEL)) or 1),
        regions=regions,
        markup=Markup(body.get("imageFilename", "")),
    )
    order = [name for group in body.findall("ReadingOrder") for name in _references(group)]
    return LayoutFile(in_reading_order(page, order), "page", metadata.get(PATH_LABEL, ""))


def _references(group: Element) -> Iterator[str]:
    for member in _by_index(group):
        if reference := member.get("regionRef"):
            yield reference
        yield from _references(member)


def _by_index(elements: Iterable[Element]) -> list[Element]:
    """Sort by `index`; those without one come last, in the order of the file."""

    def index(element: Element) -> float:
        value = xml.number(element.get("index"))
        return float("inf") if value is None else value

    return sorted(elements, key=index)


def custom_value(custom: str, group: str, key: str) -> str | None:
    """Read a value from a `custom` attribute such as `structure {type:heading;}`."""
    match = re.search(rf"\b{group}\s*\{{(?:[^{{}}]*;)?\s*{key}:([^;{{}}]*)", custom)
    # Transkribus escapes the characters of this syntax as Java does.
    return match and _ESCAPE.sub(lambda code: chr(int(code[1], 16)), match[1].strip())


def _regions(parent: Element, ids: UniqueNames, lines: list[Line]) -> tuple[Region, ...]:
    """Their lines are added to `lines`."""
    regions = []
    for element in (child for child in parent if child.tag.endswith(("Region", "TableCell"))):
        markup, own = _markup(element, ids, "region"), _lines_in_order(element)
        lines += [_line(line, markup.name, ids) for line in own]
        kind = "TextRegion" if own or element.tag == "TableCell" else element.tag
        polygon, inside = _points(element.find("Coords")), _regions(element, ids, lines)
        regions.append(Region(markup, polygon, kind, inside, _text(element).text, _cell(element)))
    return tuple(regions)


def _lines_in_order(region: Element) -> list[Element]:
    lines = region.findall("TextLine")
    stated = [
        xml.number(
            line.get("index") or custom_value(line.get("custom", ""), "readingOrder", "index")
        )
        for line in lines
    ]
    if None in stated:
        return lines
    return [line for _, line in sorted(zip(stated, lines, strict=True), key=lambda p: p[0] or 0)]


def _cell(element: Element) -> dict[str, int]:
    role = element if element.tag == "TableCell" else element.find("Roles/TableCellRole")
    stated = {} if role is None else {_TRANSKRIBUS_CELL.get(k, k): v for k, v in role.items()}
    names = ("rowIndex", "columnIndex", "rowSpan", "colSpan")
    cell = {name: int(v) for name in names if (v := xml.number(stated.get(name))) is not None}
    return cell if "rowIndex" in cell and "columnIndex" in cell else {}


def _line(element: Element, region: str, ids: UniqueNames) -> Line:
    markup, text = _markup(element, ids, "line"), _text(element)
    words = tuple(
        word(_text(part), _points(part.find("Coords")), _markup(part, ids, f"{markup.name}_word"))
        for part in element.findall("Word")
    )
    spelled = " ".join(word.text for word in words if word.text)
    return Line(
        markup.name,
        polygon=_points(element.find("Coords")),
        baseline=_points(element.find("Baseline")),
        doubtful=custom_value(element.get("custom", ""), DOUBTFUL, "value") == "true",
        region=region,
        transcription=replace(text, text=text.text or spelled, words=words),
        markup=markup,
    )


def _points(element: Element | None) -> Points | None:
    if element is None:
        return None
    listed = " ".join(f"{point.get('x')},{point.get('y')}" for point in element.findall("Point"))
    return xml.points(element.get("points") or listed)


def _text(element: Element) -> Transcription:
    versions = _by_index(element.findall("TextEquiv"))
    contents = [v.findtext("Unicode") or v.findtext("PlainText") or "" for v in versions]
    if not contents or not contents[0].strip():
        return Transcription()
    others = tuple(Reading(content, ScoreParts()) for content in contents[1:])
    return Transcription(contents[0], (), xml.confidence(versions[0].get("conf")), nbest=others)


def _markup(element: Element, ids: UniqueNames, default_name: str) -> Markup:
    kept = {name: value for name, value in element.items() if name in _KEPT_ATTRIBUTES}
    kept["custom"] = _DOUBT.sub("", kept.get("custom", ""))
    label = custom_value(kept["custom"], "structure", "type") or kept.get("type")
    name, tags = ids.claim(element.get("id") or default_name), (Tag(label),) if label else ()
    return Markup(name, tags, {name: value for name, value in kept.items() if value})
