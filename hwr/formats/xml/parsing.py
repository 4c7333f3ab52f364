"""Parsing XML safely, and the numbers in it leniently."""

from pathlib import Path
from typing import TypeAlias

from lxml import etree

from hwr.document.shapes import Points
from hwr.support.errors import InputError
from hwr.support.files import read_bytes

Element: TypeAlias = etree._Element

MAX_XML_BYTES = 64 << 20
SAFE_PARSING = {"resolve_entities": False, "load_dtd": False, "no_network": True}

_LARGEST = 1e9
_SEPARATORS = str.maketrans(",;()", "    ")


def parse(
    path: Path, with_content: bool = True, xml: bytes | None = None, with_words: bool = True
) -> Element:
    """Return the root, without namespaces, so that every version of a format reads alike.

    `xml` stands in for the file's bytes. Without `with_words`, PAGE's words are dropped if they
    say nothing that their lines do not.
    """
    parser = etree.XMLParser(**SAFE_PARSING, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring((xml or read_bytes(path, MAX_XML_BYTES)).lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: the XML is damaged: {error.msg}") from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and (declarations.entities() or list(root.iter(etree.Entity))):
        raise InputError(f"{path}: uses XML entities, which are never expanded")
    for page in () if with_content else list(root.iter("{*}Page")):
        del page[:]
    if not with_words and not _have_words_more(root):
        etree.strip_elements(root, "{*}Word")
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    return root


def _have_words_more(root: Element) -> bool:
    """Whether any has a tag or a style, or stands in a line that lacks a text of its own."""
    query = (
        "boolean(//p:TextLine[p:Word][not(normalize-space(p:TextEquiv))]"
        " | //p:Word[p:TextStyle or contains(@custom, 'offset')])"
    )
    namespace = etree.QName(root).namespace
    return not namespace or bool(root.xpath(query, namespaces={"p": namespace}))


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
