"""Reading PAGE XML, 2013 and 2019, with Transkribus's tables."""

import re
from collections.abc import Iterable, Iterator

from hwr.document.layout import (
    DOUBTFUL,
    NUMBER_LABEL,
    PATH_LABEL,
    Layout,
    Region,
    Tag,
    Text,
    TextLine,
    UniqueNames,
    Zone,
)
from hwr.document.page import Points
from hwr.formats.xml import parsing as xml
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


def read_page_xml(root: Element) -> Layout:
    page = root.find("Page")
    if page is None:
        raise InputError("has no Page element")
    order = page.find("ReadingOrder")
    metadata = {item.get("name"): item.get("value", "") for item in root.iter("MetadataItem")}
    return Layout(
        format="page",
        image_name=page.get("imageFilename", ""),
        image_path=metadata.get(PATH_LABEL, ""),
        image_number=int(xml.number(metadata.get(NUMBER_LABEL)) or 1),
        size=xml.size(page.get("imageWidth"), page.get("imageHeight")),
        regions=_regions(page, UniqueNames()),
        reading_order=() if order is None else tuple(_references(order)),
    )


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


def _regions(parent: Element, ids: UniqueNames) -> tuple[Region, ...]:
    children = (child for child in parent if child.tag.endswith(("Region", "TableCell")))
    return tuple(_region(child, ids) for child in children)


def _region(element: Element, ids: UniqueNames) -> Region:
    return Region(
        id=ids.claim(element.get("id") or "region"),
        kind="TextRegion" if element.tag == "TableCell" else element.tag,
        polygon=_points(element.find("Coords")),
        text=_text(element),
        tags=_tags(element),
        attributes=_attributes(element),
        lines=tuple(_line(line, ids) for line in _lines_in_order(element)),
        regions=_regions(element, ids),
        cell=_cell(element),
    )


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


def _line(element: Element, ids: UniqueNames) -> TextLine:
    id_ = ids.claim(element.get("id") or "line")
    words = tuple(
        Zone(
            id=ids.claim(word.get("id") or f"{id_}_word"),
            polygon=_points(word.find("Coords")),
            text=_text(word),
            attributes=_attributes(word),
        )
        for word in element.findall("Word")
    )
    spelled = " ".join(word.text.content for word in words if word.text)
    return TextLine(
        id=id_,
        polygon=_points(element.find("Coords")),
        baseline=_points(element.find("Baseline")),
        text=_text(element) or (Text(spelled) if spelled else None),
        tags=_tags(element),
        attributes=_attributes(element),
        words=words,
        doubtful=custom_value(element.get("custom", ""), DOUBTFUL, "value") == "true",
    )


def _points(element: Element | None) -> Points | None:
    if element is None:
        return None
    listed = " ".join(f"{point.get('x')},{point.get('y')}" for point in element.findall("Point"))
    return xml.points(element.get("points") or listed)


def _text(element: Element) -> Text | None:
    versions = _by_index(element.findall("TextEquiv"))
    contents = [v.findtext("Unicode") or v.findtext("PlainText") or "" for v in versions]
    if not contents or not contents[0].strip():
        return None
    return Text(contents[0], xml.confidence(versions[0].get("conf")), tuple(contents[1:]))


def _tags(element: Element) -> tuple[Tag, ...]:
    label = custom_value(element.get("custom", ""), "structure", "type") or element.get("type")
    return (Tag(label),) if label else ()


def _attributes(element: Element) -> dict[str, str]:
    kept = {name: element.get(name) for name in _KEPT_ATTRIBUTES}
    kept["custom"] = _DOUBT.sub("", kept["custom"] or "")
    return {name: value for name, value in kept.items() if value}
