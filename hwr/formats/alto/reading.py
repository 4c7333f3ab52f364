"""Reading ALTO, versions 2 to 4."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hwr.document import custom
from hwr.document.custom import Group
from hwr.document.hyphens import WHOLE_WORD
from hwr.document.markup import DOUBTFUL, Markup, Tag, UniqueNames
from hwr.document.page import Line, Page, Region
from hwr.document.shapes import Points, bounds, rectangle
from hwr.document.transcription import Character, Reading, ScoreParts, Transcription, Word
from hwr.formats.alto.notes import STEP_ID, attributes_in
from hwr.formats.xml import parsing as xml
from hwr.formats.xml.assembling import (
    PATH_LABEL,
    LayoutFile,
    cell_of,
    in_reading_order,
    unread_in,
    word,
)
from hwr.formats.xml.authorship import is_worked_on, with_author, with_status
from hwr.formats.xml.languages import LANGUAGE_NAMES, language_code
from hwr.formats.xml.parsing import Element
from hwr.formats.xml.tagging import STYLES, with_tags_in_place
from hwr.support.errors import InputError
from hwr.support.text import HYPHENS

_UNITS_PER_INCH = {"pixel": None, "mm10": 254, "inch1200": 1200}
_KINDS = {
    "TextBlock": "TextRegion",
    "Illustration": "ImageRegion",
    "GraphicalElement": "SeparatorRegion",
    "ComposedBlock": "UnknownRegion",
}
_UNREAD = {"ParagraphStyle": "paragraphs' styles"}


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
    reader, number = _Reader(root, tags), xml.number(pages[0].get("PHYSICAL_IMG_NR"))
    regions, attributes = tuple(reader.regions(pages[0])), reader.attributes(pages[0])
    if reader.turn:
        attributes.setdefault("orientation", f"{reader.turn:g}")
    has_fonts = any(set(s.keys()) - {"ID", "FONTSTYLE"} for s in root.findall("Styles/TextStyle"))
    unread = unread_in(root, _UNREAD) + ("fonts and colours",) * has_fonts
    order = _reading_order(root)
    page = Page(
        "",
        tuple(_in_order(reader.lines, order)),
        size=xml.size(pages[0].get("WIDTH"), pages[0].get("HEIGHT")),
        number_in_volume=int(number or 1),
        regions=regions,
        markup=Markup(image.strip(), tuple(tags.values()), attributes, unread),
    )
    holders = {line.id: line.region for line in page.lines}
    path = root.findtext(f".//fileIdentifier[@fileIdentifierLocation='{PATH_LABEL}']", "")
    ordered = in_reading_order(
        with_status(page), list(dict.fromkeys(holders.get(x, x) for x in order))
    )
    return LayoutFile(
        ordered, "alto", path, _UNITS_PER_INCH[unit], bool(number), is_worked_on(page)
    )


def _reading_order(root: Element) -> list[str]:
    """The ids of blocks or lines, as `ReadingOrder` or, in older files, `IDNEXT` chains them."""
    entries = root.findall("ReadingOrder//ElementRef")
    order = [name for entry in entries for name in entry.get("REF", "").split()]
    blocks = [] if order else list(root.iter(*_KINDS))
    following = {block.get("ID"): block.get("IDNEXT") for block in blocks}
    followers = set(following.values())
    for name in [name for name in following if name not in followers and len(followers) > 1]:
        while name in following:
            order.append(name)
            name = following.pop(name)
    return order


def _in_order(lines: list[Line], order: Sequence[str]) -> list[Line]:
    ranks = {name: rank for rank, name in enumerate(order)}
    return sorted(lines, key=lambda line: ranks.get(line.id, len(ranks)))


class _Reader:
    def __init__(self, root: Element, tags: dict[str, Tag]) -> None:
        steps = root.findall(f"Description/Processing[@ID='{STEP_ID}']/processingStepDescription")
        notes = ((step.text or "").partition(" ") for step in steps)
        self._notes = {id_: text for id_, _, text in notes}
        self._fonts = {s.get("ID"): s.get("FONTSTYLE", "") for s in root.findall("Styles/*")}
        self._declared, self._ids = tags, UniqueNames()
        self.lines: list[Line] = []
        turns = {xml.number(block.get("ROTATION")) for block in root.iter("TextBlock")}
        stated = self.attributes(root.find("Layout/Page")).get("orientation")
        self.turn = xml.number(stated) if stated else turns.pop() if len(turns) == 1 else None
        """The page's. ALTO states it on every block."""

    def regions(self, parent: Element) -> Iterator[Region]:
        # The regions inside a text region follow it, and each names it as its parent.
        found = list(self._blocks(parent))
        by_name = {region.markup.name: region for region, _ in found}
        for region, holder in reversed(found):
            if holder in by_name and holder != region.markup.name:
                inside = (by_name.pop(region.markup.name), *by_name[holder].regions)
                by_name[holder] = replace(by_name[holder], regions=inside)
        yield from by_name.values()

    def _blocks(self, parent: Element) -> Iterator[tuple[Region, str]]:
        for element in parent:
            if element.tag in _KINDS:
                yield self._block(element)
            elif element.tag.endswith(("Margin", "PrintSpace")):
                yield from self._blocks(element)

    def _block(self, element: Element) -> tuple[Region, str]:
        markup = self._markup(element, "region")
        self.lines += [self._line(line, markup.name) for line in element.findall("TextLine")]
        attributes, role = dict(markup.attributes), custom.named(markup.custom, "cell")
        is_table = element.get("TYPE", "").lower() == "table" and element.tag != "TextBlock"
        kind = attributes.pop("kind", "TableRegion" if is_table else _KINDS[element.tag])
        holder, turn = attributes.pop("parent", ""), xml.number(element.get("ROTATION"))
        if turn is not None and turn != self.turn:
            attributes["orientation"] = f"{turn:g}"
        markup = replace(markup, attributes=attributes)
        markup = markup.with_custom(custom.without(markup.custom, role))
        inside, cell = tuple(self.regions(element)), cell_of(role[0].values if role else {})
        return Region(markup, _outline(element), kind, inside, cell=cell), holder

    def _line(self, element: Element, region: str) -> Line:
        markup, strings = self._markup(element, "line"), element.findall("String")
        stated = (element.get("LANG"), *(zone.get("LANG") for zone in element.iterancestors()))
        spoken = {string.get("LANG") for string in strings}
        shared = spoken.pop() if len(spoken) == 1 else None
        older = element.getparent().get("language")
        language = language_code(next(filter(None, (stated[0], shared, *stated, older)), ""))
        words = tuple(self._word(string, markup.name, language) for string in strings)
        polygon = _outline(element) or _around(words)
        attributes, chances = dict(markup.attributes), [w.confidence for w in words] or [1.0]
        confidence = sum(chances) / len(chances)
        confidence = xml.confidence(attributes.pop("conf")) if "conf" in attributes else confidence
        text = Transcription(_content(element), words, confidence, language=language)
        if len(words) == 1:  # eScriptorium and Transkribus put the whole line into one String.
            others = tuple(Reading(other, ScoreParts()) for other in words[0].alternatives)
            text = replace(text, nbest=others)
        tags = tuple(tag for tag in markup.tags if tag.label != DOUBTFUL)
        line = Line(
            markup.name,
            polygon=polygon,
            baseline=_baseline(element.get("BASELINE"), polygon),
            doubtful=tags != markup.tags,
            region=region,
            transcription=text if text.text.strip() else Transcription(language=language),
            markup=_with_whole_word(replace(markup, tags=tags, attributes=attributes), strings),
        )
        own = [s for zone in (element, element.getparent()) for s in self._styles(zone)]
        return with_author(with_tags_in_place(line, own, [self._styles(s) for s in strings]))

    def _word(self, string: Element, line: str, usual: str) -> Word:
        """`usual` is the line's language."""
        others = tuple(Reading(a.text or "", ScoreParts()) for a in string.iter("ALTERNATIVE"))
        text = Transcription(_spelled(string), (), xml.confidence(string.get("WC")), nbest=others)
        markup, code = self._markup(string, f"{line}_word"), language_code(string.get("LANG"))
        if code in LANGUAGE_NAMES and code != usual:
            attributes = {**markup.attributes, "language": LANGUAGE_NAMES[code]}
            markup = replace(markup, attributes=attributes)
        return word(text, _outline(string), markup, _glyphs(string))

    def _styles(self, element: Element) -> list[str]:
        fonts = [self._fonts.get(name, "") for name in element.get("STYLEREFS", "").split()]
        stated = " ".join([element.get("STYLE", ""), *fonts]).split()
        return [style for style, name in STYLES.items() if name in stated] if stated else []

    def _markup(self, element: Element, default_name: str) -> Markup:
        references = element.get("TAGREFS", "").split()
        tags = tuple(self._declared[id_] for id_ in references if id_ in self._declared)
        return Markup(
            self._ids.claim(element.get("ID") or default_name), tags, self.attributes(element)
        )

    def attributes(self, element: Element) -> dict[str, str]:
        """Under PAGE's names."""
        text = self._notes.get(element.get("ID"))
        return attributes_in(text) if text else {}


def _around(words: Sequence[Word]) -> Points | None:
    corners = [point for word in words for point in word.polygon or ()]
    return rectangle(*bounds(corners)) if corners else None


def _glyphs(string: Element) -> list[Character]:
    """A letter and its marks share a box."""
    glyphs: list[Character] = []
    for glyph in string.iterchildren("Glyph"):
        text, corners = glyph.get("CONTENT", ""), _outline(glyph)
        if glyphs and text and unicodedata.combining(text[0]):
            glyphs[-1] = replace(glyphs[-1], text=glyphs[-1].text + text)
        elif corners:
            glyphs.append(Character(text, bounds(corners)))
    return glyphs


def _with_whole_word(markup: Markup, strings: Sequence[Element]) -> Markup:
    """`SUBS_CONTENT` says whether a word that is broken at the line's end has a hyphen itself."""
    is_broken = strings and strings[-1].get("SUBS_TYPE") == "HypPart1"
    if not is_broken or not (whole := strings[-1].get("SUBS_CONTENT")):
        return markup
    return markup.with_custom(custom.joined(markup.custom, Group(WHOLE_WORD, {"text": whole})))


def _content(line: Element) -> str:
    # Where a line has SP elements, Strings without one between them are parts of one word.
    gap = " " if line.find("SP") is None else ""
    text = ""
    for part in line:
        if part.tag == "String":
            text += (gap if text else "") + _spelled(part)
        elif part.tag == "SP":
            text += " "
        elif part.tag == "HYP":
            text = _hyphenated(text.rstrip(), part.get("CONTENT", ""))
    return text


def _spelled(string: Element) -> str:
    """The first part of a broken word ends in its hyphen, even where no HYP follows."""
    content, following = string.get("CONTENT", ""), string.getnext()
    if following is not None and following.tag == "SP":
        following = following.getnext()
    if following is not None and following.tag == "HYP":
        return _hyphenated(content, following.get("CONTENT", ""))
    is_broken = string.get("SUBS_TYPE") == "HypPart1" and following is None
    return _hyphenated(content, "") if is_broken and content else content


def _hyphenated(text: str, sign: str) -> str:
    """Tools give a HYP as a soft hyphen or a number, and some repeat it in the String before."""
    if text[-1:] in HYPHENS:
        return text
    return text + ("-" if sign in ("", "\xad") or sign.isdigit() else sign)


def _outline(element: Element) -> Points | None:
    shape = element.find("Shape/Polygon") if len(element) else None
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
