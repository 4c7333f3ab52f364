"""Reading PAGE XML, 2013 and 2019, with Transkribus's tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from hwr.document import custom
from hwr.document.markup import DOUBTFUL, Markup, Tag, UniqueNames
from hwr.document.page import Author, Line, Page, Region
from hwr.document.shapes import Points
from hwr.document.transcription import Reading, ScoreParts, Transcription
from hwr.formats.options import PROGRAM
from hwr.formats.xml import parsing as xml
from hwr.formats.xml.assembling import (
    LANGUAGE_NAMES,
    NUMBER_LABEL,
    PATH_LABEL,
    LayoutFile,
    cell_of,
    in_reading_order,
    with_text_of_regions,
    word,
)
from hwr.formats.xml.authorship import is_worked_on, with_author, with_status
from hwr.formats.xml.parsing import Element
from hwr.support.errors import InputError

# These mean the same in 2013 and 2019.
_KEPT_ATTRIBUTES = (
    "custom",
    "comments",
    "type",
    "orientation",
    "readingOrientation",
    "primaryLanguage",
    "production",
    "readingDirection",
)
_LANGUAGE_CODES = {name: code for code, name in LANGUAGE_NAMES.items()}
_TRANSKRIBUS_CELL = {"row": "rowIndex", "col": "columnIndex"}


def read_page_xml(root: Element) -> LayoutFile:
    bodies = root.findall("Page")
    if len(bodies) != 1:
        raise InputError(f"has {len(bodies) or 'no'} Page elements; export one file a page")
    [body], stated = bodies, root.find("Metadata/TranskribusMetadata")
    metadata = {item.get("name"): item.get("value", "") for item in root.iter("MetadataItem")}
    metadata |= {} if stated is None else stated.attrib
    lines: list[Line] = []
    regions = _regions(body, UniqueNames(), lines)
    number = xml.number(metadata.get(NUMBER_LABEL) or metadata.get("pageNr"))
    kept = {name: body.get(name) for name in ("custom", "orientation") if body.get(name)}
    if _is_from_first_release(root, body):
        author = Author("read", metadata.get("model", ""))
        lines = [replace(line, author=author) if _is_as_read(line) else line for line in lines]
    page = Page(
        "",
        tuple(lines),
        size=xml.size(body.get("imageWidth"), body.get("imageHeight")),
        number_in_volume=int(number or 1),
        regions=regions,
        markup=Markup(body.get("imageFilename", ""), attributes=kept),
        is_done=metadata.get("status") in ("DONE", "FINAL", "GT"),
    )
    order = [name for group in body.findall("ReadingOrder") for name in _references(group)]
    ordered = with_text_of_regions(in_reading_order(with_status(page), order))
    path = metadata.get(PATH_LABEL, "")
    return LayoutFile(ordered, "page", path, None, bool(number), is_worked_on(page))


def _is_from_first_release(root: Element, body: Element) -> bool:
    """Its `decode` named no author. Only its `align`, which writes a person's text, has glyphs."""
    is_ours = root.findtext("Metadata/Creator") == f"{PROGRAM} 0.1.0"
    return is_ours and not body.get("custom") and body.find(".//Glyph") is None


def _is_as_read(line: Line) -> bool:
    """Whether the line still agrees with its words, in both text and confidence."""
    read = line.transcription
    mean = sum(word.confidence for word in read.words) / max(len(read.words), 1)
    is_spelled = " ".join(word.text for word in read.words) == read.text
    return is_spelled and read.confidence < 1 and abs(mean - read.confidence) < 2e-4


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
            line.get("index")
            or custom.values_of(line.get("custom", ""), "readingOrder").get("index")
        )
        for line in lines
    ]
    if None in stated:
        return lines
    return [line for _, line in sorted(zip(stated, lines, strict=True), key=lambda p: p[0] or 0)]


def _cell(element: Element) -> dict[str, int]:
    role = element if element.tag == "TableCell" else element.find("Roles/TableCellRole")
    stated = {} if role is None else {_TRANSKRIBUS_CELL.get(k, k): v for k, v in role.items()}
    return cell_of(stated)


def _line(element: Element, region: str, ids: UniqueNames) -> Line:
    markup, text = _markup(element, ids, "line"), _text(element)
    words = tuple(
        word(_text(part), _points(part.find("Coords")), _markup(part, ids, f"{markup.name}_word"))
        for part in element.findall("Word")
    )
    spelled = " ".join(word.text for word in words if word.text)
    language = _LANGUAGE_CODES.get(element.get("primaryLanguage"), "")
    line = Line(
        markup.name,
        polygon=_points(element.find("Coords")),
        baseline=_points(element.find("Baseline")),
        doubtful=custom.values_of(element.get("custom", ""), DOUBTFUL).get("value") == "true",
        region=region,
        transcription=replace(text, text=text.text or spelled, words=words, language=language),
        markup=markup,
    )
    return with_author(line)


def _points(element: Element | None) -> Points | None:
    if element is None:
        return None
    listed = (f"{point.get('x')},{point.get('y')}" for point in element.iterchildren("Point"))
    return xml.points(element.get("points") or " ".join(listed))


def _text(element: Element) -> Transcription:
    versions = _by_index(element.iterchildren("TextEquiv"))
    contents = [_content(version) for version in versions]
    if not contents or not contents[0].strip():
        return Transcription()
    others = tuple(Reading(content, ScoreParts()) for content in contents[1:])
    return Transcription(contents[0], (), xml.confidence(versions[0].get("conf")), nbest=others)


def _content(version: Element) -> str:
    """As `findtext` would give it, which is slow for the thousands of words on a page."""
    texts = {child.tag: child.text for child in version}
    return texts.get("Unicode") or texts.get("PlainText") or ""


def _markup(element: Element, ids: UniqueNames, default_name: str) -> Markup:
    kept = {name: value for name, value in element.items() if name in _KEPT_ATTRIBUTES}
    label = kept.get("type")
    if stated := kept.get("custom"):
        kept["custom"] = custom.without(stated, custom.named(stated, DOUBTFUL))
        label = custom.values_of(stated, "structure").get("type") or label
    name, tags = ids.claim(element.get("id") or default_name), (Tag(label),) if label else ()
    return Markup(name, tags, {name: value for name, value in kept.items() if value})
