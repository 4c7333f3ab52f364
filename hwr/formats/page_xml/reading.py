"""Reading PAGE XML, 2013 and 2019, with Transkribus's tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from hwr.document import custom
from hwr.document.markup import DOUBTFUL, Markup, Tag, UniqueNames
from hwr.document.page import Author, Line, Page, Region
from hwr.document.shapes import Points, bounds
from hwr.document.transcription import Character, Reading, ScoreParts, Transcription, Word
from hwr.formats.options import PROGRAM
from hwr.formats.page_xml.groups import LANGUAGE_GROUP, labels_in, without_derived
from hwr.formats.xml import parsing as xml
from hwr.formats.xml.assembling import (
    NUMBER_LABEL,
    PATH_LABEL,
    LayoutFile,
    cell_of,
    in_reading_order,
    unread_in,
    with_text_of_regions,
    word,
)
from hwr.formats.xml.authorship import is_worked_on, with_author, with_status
from hwr.formats.xml.languages import LANGUAGE_NAMES, language_code
from hwr.formats.xml.parsing import Element
from hwr.formats.xml.tagging import STYLES, with_tags_in_place
from hwr.support.errors import InputError

# These mean the same in 2013 and 2019.
_KEPT_ATTRIBUTES = {
    *("custom", "comments", "type", "orientation", "readingOrientation", "production"),
    *("primaryLanguage", "secondaryLanguage", "language", "readingDirection", "textLineOrder"),
    *("continuation", "align", "indented"),
}
_UNREAD = {
    **dict.fromkeys(["Border", "PrintSpace"], "the page's borders"),
    **dict.fromkeys(["UserDefined", "Labels"], "labels and user-defined attributes"),
    **{"Relations": "relations between regions", "Layers": "layers", "Grid": "tables' grids"},
    "AlternativeImage": "alternative images",
}
_TRANSKRIBUS_CELL = {"row": "rowIndex", "col": "columnIndex", "label": "header"}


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
    kept = {name: value for name, value in body.items() if value and name in _KEPT_ATTRIBUTES}
    has_fonts = any(set(style.keys()) - set(STYLES) for style in body.iter("TextStyle"))
    unread = unread_in(body, _UNREAD) + ("fonts and colours",) * has_fonts
    if _is_from_first_release(root, body):
        author = Author("read", metadata.get("model", ""))
        lines = [replace(line, author=author) if _is_as_read(line) else line for line in lines]
    page = Page(
        "",
        tuple(lines),
        size=xml.size(body.get("imageWidth"), body.get("imageHeight")),
        number_in_volume=int(number or 1),
        regions=regions,
        markup=Markup(body.get("imageFilename", ""), attributes=kept, unread=unread),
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

    listed = list(elements)
    return sorted(listed, key=index) if len(listed) > 1 else listed


def _regions(parent: Element, ids: UniqueNames, lines: list[Line]) -> tuple[Region, ...]:
    """Their lines are added to `lines`."""
    regions = []
    children = [child for child in parent if child.tag.endswith(("Region", "TableCell"))]
    for element in _in_stated_order(children):
        markup, own = _markup(element, ids, "region"), _in_stated_order(element.findall("TextLine"))
        around = [element, *element.iterancestors()] if own else []
        language = next(filter(None, (zone.get("primaryLanguage") for zone in around)), "")
        styles = [style for zone in around for style in _styles(zone)]
        lines += [_line(line, markup.name, ids, language, styles) for line in own]
        kind = "TextRegion" if own or element.tag == "TableCell" else element.tag
        polygon, inside = _points(element.find("Coords")), _regions(element, ids, lines)
        regions.append(Region(markup, polygon, kind, inside, _text(element).text, _cell(element)))
    return tuple(regions)


def _in_stated_order(zones: list[Element]) -> list[Element]:
    stated = [
        xml.number(
            zone.get("index")
            or custom.values_of(zone.get("custom", ""), "readingOrder").get("index")
        )
        for zone in zones
    ]
    if None in stated:
        return zones
    return [zone for _, zone in sorted(zip(stated, zones, strict=True), key=lambda p: p[0] or 0)]


def _cell(element: Element) -> dict[str, int]:
    role = element if element.tag == "TableCell" else element.find("Roles/TableCellRole")
    stated = {} if role is None else {_TRANSKRIBUS_CELL.get(k, k): v for k, v in role.items()}
    return cell_of(stated)


def _line(element: Element, region: str, ids: UniqueNames, usual: str, styles: list[str]) -> Line:
    """`usual` and `styles` are the language and styles of its region."""
    markup, text = _markup(element, ids, "line"), _text(element)
    parts = list(element.iterchildren("Word"))
    words = tuple(_word(part, _markup(part, ids, f"{markup.name}_word")) for part in parts)
    spelled = " ".join(word.text for word in words if word.text)
    code = custom.values_of(element.get("custom", ""), LANGUAGE_GROUP).get("code")
    language = language_code(element.get("primaryLanguage") or code or usual)
    if language in LANGUAGE_NAMES:  # The transcription has it.
        kept = {k: v for k, v in markup.attributes.items() if k != "primaryLanguage"}
        markup = Markup(markup.name, markup.tags, kept)
    line = Line(
        markup.name,
        polygon=_points(_child(element, "Coords")),
        baseline=_points(_child(element, "Baseline")),
        doubtful=custom.values_of(element.get("custom", ""), DOUBTFUL).get("value") == "true",
        region=region,
        transcription=Transcription(
            text.text or spelled, words, text.confidence, nbest=text.nbest, language=language
        ),
        markup=markup,
    )
    has_styles = next(element.iter("TextStyle"), None) is not None
    word_styles = [_styles(part) if has_styles else [] for part in parts]
    return with_author(with_tags_in_place(line, styles + _styles(element), word_styles))


def _word(element: Element, markup: Markup) -> Word:
    glyphs = (
        Character(_text(glyph).text, bounds(corners))
        for glyph in element.iterchildren("Glyph")
        if (corners := _points(_child(glyph, "Coords")))
    )
    return word(_text(element), _points(_child(element, "Coords")), markup, glyphs)


def _child(element: Element, tag: str) -> Element | None:
    """As `find` would give it, which is slow for the thousands of words on a page."""
    return next(element.iterchildren(tag), None)


def _styles(element: Element) -> list[str]:
    style = _child(element, "TextStyle")
    return [] if style is None else [name for name in STYLES if style.get(name) in ("true", "1")]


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
    labels = labels_in(kept.get("custom", ""), kept.get("type", ""))
    kept["custom"] = without_derived(kept.get("custom", ""))
    name, tags = ids.claim(element.get("id") or default_name), tuple(map(Tag, labels))
    return Markup(name, tags, {name: value for name, value in kept.items() if value})
