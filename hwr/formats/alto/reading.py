"""Reading ALTO, versions 2 to 4."""

from collections.abc import Iterator
from dataclasses import replace

from hwr.document import custom
from hwr.document.markup import DOUBTFUL, Markup, Tag, UniqueNames
from hwr.document.page import Line, Page, Region
from hwr.document.shapes import Points, bounds, rectangle
from hwr.document.transcription import Reading, ScoreParts, Transcription, Word
from hwr.formats.xml import parsing as xml
from hwr.formats.xml.assembling import (
    AUTHORS_ID,
    PATH_LABEL,
    LayoutFile,
    cell_of,
    in_reading_order,
    word,
)
from hwr.formats.xml.authorship import is_worked_on, with_author, with_status
from hwr.formats.xml.parsing import Element
from hwr.support.errors import InputError
from hwr.support.text import HYPHENS

_UNITS_PER_INCH = {"pixel": None, "mm10": 254, "inch1200": 1200}
_KINDS = {
    "TextBlock": "TextRegion",
    "Illustration": "ImageRegion",
    "GraphicalElement": "SeparatorRegion",
    "ComposedBlock": "UnknownRegion",
}


def read_alto(root: Element) -> LayoutFile:
    pages = root.findall("Layout/Page")
    if len(pages) != 1:
        raise InputError(f"has {len(pages)} Page elements; export one file a page")
    unit = (root.findtext("Description/MeasurementUnit") or "").strip().lower() or "pixel"
    if unit not in _UNITS_PER_INCH:
        raise InputError(f"measures in {unit!r}, not in pixel, mm10 or inch1200")
    tags = {
        tag.get("ID"): Tag(tag.get("LABEL"), tag.get("ID"), tag.tag, tag.get("DESCRIPTION", ""))
        for tag in root.findall("Tags/*[@ID][@LABEL]")
    }
    image = root.findtext("Description/sourceImageInformation/fileName") or ""
    steps = root.findall(f"Description/Processing[@ID='{AUTHORS_ID}']/processingStepDescription")
    customs = {id_: rest for id_, _, rest in ((step.text or "").partition(" ") for step in steps)}
    reader, number = _Reader(tags, customs), xml.number(pages[0].get("PHYSICAL_IMG_NR"))
    regions = tuple(reader.regions(pages[0]))
    page = Page(
        "",
        tuple(reader.lines),
        size=xml.size(pages[0].get("WIDTH"), pages[0].get("HEIGHT")),
        number_in_volume=int(number or 1),
        regions=regions,
        markup=Markup(image.strip(), tuple(tags.values()), reader.attributes(pages[0])),
    )
    order = " ".join(entry.get("REF", "") for entry in root.findall("ReadingOrder//ElementRef"))
    path = root.findtext(f".//fileIdentifier[@fileIdentifierLocation='{PATH_LABEL}']", "")
    ordered = in_reading_order(with_status(page), order.split())
    return LayoutFile(
        ordered, "alto", path, _UNITS_PER_INCH[unit], bool(number), is_worked_on(page)
    )


class _Reader:
    def __init__(self, tags: dict[str, Tag], customs: dict[str, str]) -> None:
        self._declared, self._customs, self._ids = tags, customs, UniqueNames()
        self.lines: list[Line] = []

    def regions(self, parent: Element) -> Iterator[Region]:
        for element in parent:
            if element.tag in _KINDS:
                markup = self._markup(element, "region")
                is_table = element.get("TYPE", "").lower() == "table"
                self.lines += [
                    self._line(line, markup.name) for line in element.findall("TextLine")
                ]
                kind = (
                    "TableRegion"
                    if is_table and element.tag != "TextBlock"
                    else _KINDS[element.tag]
                )
                inside, role = tuple(self.regions(element)), custom.named(markup.custom, "cell")
                markup = markup.with_custom(custom.without(markup.custom, role))
                stated = role[0].values if role else {}
                yield Region(markup, _outline(element), kind, inside, cell=cell_of(stated))
            elif element.tag.endswith(("Margin", "PrintSpace")):
                yield from self.regions(element)

    def _line(self, element: Element, region: str) -> Line:
        markup = self._markup(element, "line")
        words = tuple(self._word(string, markup.name) for string in element.findall("String"))
        corners = [point for word in words for point in word.polygon or ()]
        polygon = _outline(element) or (rectangle(*bounds(corners)) if corners else None)
        chances = [word.confidence for word in words] or [1.0]
        confidence, language = sum(chances) / len(chances), element.get("LANG", "")
        text = Transcription(_content(element), words, confidence, language=language)
        if len(words) == 1:  # eScriptorium and Transkribus put the whole line into one String.
            others = tuple(Reading(other, ScoreParts()) for other in words[0].alternatives)
            text = replace(text, nbest=others)
        line = Line(
            markup.name,
            polygon=polygon,
            baseline=_baseline(element.get("BASELINE"), polygon),
            doubtful=any(tag.label == DOUBTFUL for tag in markup.tags),
            region=region,
            transcription=text if text.text.strip() else Transcription(),
            markup=replace(markup, tags=tuple(t for t in markup.tags if t.label != DOUBTFUL)),
        )
        return with_author(line)

    def _word(self, string: Element, line: str) -> Word:
        content = string.get("CONTENT", "")
        following = string.getnext()
        if following is not None and following.tag == "HYP":
            content = _hyphenated(content, following)
        others = tuple(Reading(a.text or "", ScoreParts()) for a in string.findall("ALTERNATIVE"))
        text = Transcription(content, (), xml.confidence(string.get("WC")), nbest=others)
        return word(text, _outline(string), self._markup(string, f"{line}_word"))

    def _markup(self, element: Element, default_name: str) -> Markup:
        references = element.get("TAGREFS", "").split()
        tags = tuple(self._declared[id_] for id_ in references if id_ in self._declared)
        return Markup(
            self._ids.claim(element.get("ID") or default_name), tags, self.attributes(element)
        )

    def attributes(self, element: Element) -> dict[str, str]:
        """Under PAGE's names."""
        stated = {
            "custom": self._customs.get(element.get("ID")),
            "orientation": element.get("ROTATION"),
        }
        return {name: value for name, value in stated.items() if value}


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
            text = _hyphenated(text.rstrip(), part)
    return text


def _hyphenated(text: str, sign: Element) -> str:
    """Tools give a HYP as a soft hyphen or a number, and some repeat it in the String before."""
    content = sign.get("CONTENT", "")
    if text[-1:] in HYPHENS:
        return text
    return text + ("-" if content in ("", "\xad") or content.isdigit() else content)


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
