"""Parsing XML safely, and the numbers in it leniently."""

import re
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from hwr.document.shapes import Points
from hwr.support.errors import InputError
from hwr.support.files import read_bytes

Element: TypeAlias = etree._Element

MAX_XML_BYTES = 64 << 20
SAFE_PARSING = {"resolve_entities": False, "load_dtd": False, "no_network": True}

_PAGE_START = re.compile(rb"""<Page(\s+[\w:]+=("[^"]*"|'[^']*'))*\s*>""")
_TEXT = re.compile(rb"\s*<TextEquiv[^<>]*>\s*(<PlainText/>\s*)?<Unicode>\s*[^\s<]")
_LARGEST = 1e9
_SEPARATORS = str.maketrans(",;()", "    ")


def parse(
    path: Path, with_content: bool = True, xml: bytes | None = None, with_shapes: bool = True
) -> Element:
    """Return the root, without namespaces, so that every version of a format reads alike.

    `xml` stands in for the file's bytes. Without `with_shapes`, outlines are dropped, and so are
    PAGE's words if they say nothing that their lines do not.
    """
    parser = etree.XMLParser(**SAFE_PARSING, remove_comments=True, remove_pis=True)
    xml = (xml or read_bytes(path, MAX_XML_BYTES)).lstrip()
    xml = xml if with_shapes else _without_words(xml)
    try:
        root = etree.fromstring(xml if with_content else _without_page_content(xml), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: the XML is damaged: {error.msg}") from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and (declarations.entities() or list(root.iter(etree.Entity))):
        raise InputError(f"{path}: uses XML entities, which are never expanded")
    for page in () if with_content else list(root.iter("{*}Page")):
        del page[:]
    if not with_shapes:
        etree.strip_elements(root, "{*}Coords", "{*}Baseline", "{*}Shape")
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    return root


def _without_page_content(xml: bytes) -> bytes:
    """Cut out what a lone Page holds, which is most of the file, so that it need not be parsed."""
    start, end = _PAGE_START.search(xml), xml.rfind(b"</Page>")
    is_plain = start and start.end() < end and b"<!" not in xml[: start.end()]
    if not start or not is_plain or xml.find(b"<Page ", start.end(), end) >= 0:
        return xml
    return xml[: start.end()] + xml[end:]


def _without_words(xml: bytes) -> bytes:
    """Cut out the words of each line that has its own text, unless one has a tag or a style."""
    if b"<!" in xml:  # A comment or CDATA may hold anything.
        return xml
    lines = xml.split(b"</TextLine>")
    for place, line in enumerate(lines[:-1]):
        start, end = max(line.find(b"<Word "), 0), line.rfind(b"</Word>") + len(b"</Word>")
        words = line[start:end]
        if (
            start
            and _TEXT.match(line, end)
            and b"TextStyle" not in words
            and b"offset" not in words
        ):
            lines[place] = line[:start] + line[end:]
    return b"</TextLine>".join(lines)


def number(text: str | None) -> float | None:
    """Return None for anything but a number of a size that a page could hold."""
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if abs(value) < _LARGEST else None


def points(text: str | None) -> Points | None:
    """Read `x,y x,y`, `x y x y` or `(x, y) (x, y)`; None if it is none of them."""
    try:
        values = list(map(float, (text or "").translate(_SEPARATORS).split()))
    except ValueError:
        return None
    if not values or len(values) % 2 or not sum(map(abs, values)) < _LARGEST:
        return None
    return tuple(zip(values[::2], values[1::2], strict=True))


def size(width: str | None, height: str | None) -> tuple[float, float] | None:
    across, down = number(width) or 0, number(height) or 0
    return (across, down) if across >= 1 and down >= 1 else None


def confidence(text: str | None) -> float:
    value = number(text)
    return value if value is not None and 0 <= value <= 1 else 1.0
