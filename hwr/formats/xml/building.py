"""Building XML that is valid whatever the text and the input's ids."""

import html
import re

from lxml import etree

from hwr.document.markup import UniqueNames
from hwr.document.page import Page, walk
from hwr.document.shapes import Points
from hwr.formats.xml.parsing import Element

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# The letters on which all editions of XML agree, in the scripts that ids are written in.
_NOT_IN_ID = re.compile(r"[^-.0-9A-Z_a-zÀ-ÖØ-öø-ıΑ-ΡΣ-ώА-яא-תء-غف-ي一-龥]")
_SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"


class Ids(UniqueNames):
    """Hands out valid XML ids, changing only those that need it."""

    def claim(self, wanted: str) -> str:
        valid = _NOT_IN_ID.sub("_", wanted)
        return super().claim(valid if valid[:1].isalpha() or valid[:1] == "_" else f"_{valid}")

    def of_page(self, page: Page) -> dict[str, str]:
        """Regions and lines choose first, so that nothing new takes an id from them."""
        markups = [zone.markup for zones in (walk(page.regions), page.lines) for zone in zones]
        return {markup.name: self.claim(markup.name) for markup in markups}


def document(tag: str, namespace: str, schema: str) -> Element:
    root = etree.Element(f"{{{namespace}}}{tag}", nsmap={None: namespace, "xsi": _SCHEMA_INSTANCE})
    root.set(f"{{{_SCHEMA_INSTANCE}}}schemaLocation", f"{namespace} {schema}")
    return root


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """Append an element in the parent's namespace. Attributes that are None are left out."""
    element = etree.SubElement(parent, parent.tag[: parent.tag.find("}") + 1] + tag)
    if text is not None:
        element.text = legal(text)
    for name, value in attributes.items():
        if value is not None:
            element.set(name, legal(str(value)))
    return element


def serialize(root: Element, doctype: str | None = None) -> bytes:
    options = {"xml_declaration": True, "encoding": "UTF-8", "pretty_print": True}
    return bytes(etree.tostring(root, doctype=doctype, **options))


def points(polygon: Points, separator: str = ",") -> str:
    return " ".join([f"{x}{separator}{y}" for x, y in polygon])


def confidence(value: float) -> str | None:
    """Text that has no confidence is sure."""
    return None if value == 1 else f"{min(1.0, max(0.0, value)):.4f}"


def legal(text: str) -> str:
    return _FORBIDDEN.sub("\ufffd", text)


def escaped(text: str) -> str:
    """For XML that is written as text, a page at a time."""
    return html.escape(legal(text), quote=False).replace('"', "&quot;")
