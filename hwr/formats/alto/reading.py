"""Reading ALTO, versions 2 to 4."""

from collections.abc import Iterator

from hwr.document.layout import (
    DOUBTFUL,
    PATH_LABEL,
    Layout,
    Region,
    Tag,
    Text,
    TextLine,
    UniqueNames,
    Zone,
    bounds,
    rectangle,
)
from hwr.document.page import Points
from hwr.formats.xml import parsing as xml
from hwr.formats.xml.parsing import Element
from hwr.support.errors import InputError

_UNITS_PER_INCH = {"pixel": None, "mm10": 254, "inch1200": 1200}
_KINDS = {
    "TextBlock": "TextRegion",
    "Illustration": "ImageRegion",
    "GraphicalElement": "SeparatorRegion",
    "ComposedBlock": "UnknownRegion",
}


def read_alto(root: Element) -> Layout:
    pages = root.findall("Layout/Page")
    if len(pages) != 1:
        raise InputError(f"has {len(pages)} Page elements; export one file a page")
    page = pages[0]
    unit = (root.findtext("Description/MeasurementUnit") or "").strip().lower() or "pixel"
    if unit not in _UNITS_PER_INCH:
        raise InputError(f"measures in {unit!r}, not in pixel, mm10 or inch1200")
    tags = {
        tag.get("ID"): Tag(tag.get("LABEL"), tag.get("ID"), tag.tag, tag.get("DESCRIPTION", ""))
        for tag in root.findall("Tags/*[@ID][@LABEL]")
    }
    references = root.findall("ReadingOrder//ElementRef")
    return Layout(
        format="alto",
        image_name=(root.findtext("Description/sourceImageInformation/fileName") or "").strip(),
        image_path=root.findtext(f".//fileIdentifier[@fileIdentifierLocation='{PATH_LABEL}']", ""),
        image_number=int(xml.number(page.get("PHYSICAL_IMG_NR")) or 1),
        size=xml.size(page.get("WIDTH"), page.get("HEIGHT")),
        units_per_inch=_UNITS_PER_INCH[unit],
        regions=tuple(_Reader(tags).regions(page)),
        reading_order=tuple(id_ for entry in references for id_ in entry.get("REF", "").split()),
        tags=tuple(tags.values()),
    )


class _Reader:
    def __init__(self, tags: dict[str, Tag]) -> None:
        self._declared = tags
        self._ids = UniqueNames()

    def regions(self, parent: Element) -> Iterator[Region]:
        for element in parent:
            if element.tag in _KINDS:
                yield self._region(element)
            elif element.tag.endswith(("Margin", "PrintSpace")):
                yield from self.regions(element)

    def _region(self, element: Element) -> Region:
        is_table = element.get("TYPE", "").lower() == "table"
        return Region(
            id=self._ids.claim(element.get("ID") or "region"),
            kind="TableRegion" if is_table else _KINDS[element.tag],
            polygon=_outline(element),
            tags=self._tags(element),
            lines=tuple(self._line(line) for line in element.findall("TextLine")),
            regions=tuple(self.regions(element)),
        )

    def _line(self, element: Element) -> TextLine:
        id_ = self._ids.claim(element.get("ID") or "line")
        strings = element.findall("String")
        words = tuple(self._word(string, id_) for string in strings)
        corners = tuple(point for word in words for point in word.polygon or ())
        polygon = _outline(element) or (rectangle(*bounds(corners)) if corners else None)
        content = _content(element)
        # eScriptorium and Transkribus put the whole line into one String.
        whole = words[0].text if len(words) == 1 else None
        text = Text(content, whole.confidence, whole.alternatives) if whole else Text(content)
        tags = self._tags(element)
        return TextLine(
            id=id_,
            polygon=polygon,
            baseline=_baseline(element.get("BASELINE"), polygon),
            text=text if content.strip() else None,
            tags=tuple(tag for tag in tags if tag.label != DOUBTFUL),
            words=words if content.strip() else (),
            doubtful=any(tag.label == DOUBTFUL for tag in tags),
        )

    def _word(self, string: Element, line_id: str) -> Zone:
        content = string.get("CONTENT", "")
        following = string.getnext()
        if following is not None and following.tag == "HYP":
            content += _hyphen(following)
        others = tuple(other.text or "" for other in string.findall("ALTERNATIVE"))
        return Zone(
            id=self._ids.claim(string.get("ID") or f"{line_id}_word"),
            polygon=_outline(string),
            text=Text(content, xml.confidence(string.get("WC")), others),
            tags=self._tags(string),
        )

    def _tags(self, element: Element) -> tuple[Tag, ...]:
        references = element.get("TAGREFS", "").split()
        return tuple(self._declared[id_] for id_ in references if id_ in self._declared)


def _content(line: Element) -> str:
    # Where a line has SP elements, Strings without one between them are parts of one word.
    gap = " " if line.find("SP") is None else ""
    text = ""
    for part in line:
        if part.tag == "String":
            text += (gap if text else "") + part.get("CONTENT", "")
        elif part.tag == "SP":
            text += " "
        elif part.tag == "HYP":
            text = text.rstrip() + _hyphen(part)
    return text


def _hyphen(element: Element) -> str:
    """Return the visible sign for a HYP, which some tools give as a soft hyphen or a number."""
    content = element.get("CONTENT", "")
    return "-" if content in ("", "\xad") or content.isdigit() else content


def _outline(element: Element) -> Points | None:
    shape = element.find("Shape/Polygon")
    polygon = None if shape is None else xml.points(shape.get("POINTS"))
    if polygon and len(polygon) > 2:
        return polygon
    left, top = xml.number(element.get("HPOS")), xml.number(element.get("VPOS"))
    size = xml.size(element.get("WIDTH"), element.get("HEIGHT"))
    if left is None or top is None or size is None:
        return None
    return rectangle(left, top, left + size[0], top + size[1])


def _baseline(text: str | None, polygon: Points | None) -> Points | None:
    """Read a list of points or, as before ALTO 4.2, the height of a level baseline."""
    level = xml.number(text)
    if level is None or polygon is None:
        return xml.points(text)
    left, top, right, bottom = bounds(polygon)
    return ((left, level), (right, level)) if top <= level <= bottom else None
