"""What the header and the text both write: elements, dates, languages and pointers to names."""

import re

from hwr.document.dates import Dating
from hwr.document.names import Name
from hwr.formats.xml.building import escaped
from hwr.formats.xml.languages import language_tag
from hwr.support.text import slug

NAME_ELEMENTS = {"person": "persName", "place": "placeName", "organization": "orgName"}


def element(tag: str, content: str = "", /, **attributes: object) -> str:
    """`content` is XML. Empty attributes are left out, and `xml_id` is `xml:id`."""
    stated = "".join(
        f' {name.replace("xml_", "xml:")}="{escaped(str(value))}"'
        for name, value in attributes.items()
        if value
    )
    return f"<{tag}{stated}>{content}</{tag}>" if content else f"<{tag}{stated}/>"


def text_element(tag: str, text: str, /, **attributes: object) -> str:
    """Nothing, if there is no text."""
    return element(tag, escaped(text), **attributes) if text else ""


def date_attributes(dating: Dating | None) -> dict[str, str]:
    if dating is None:
        return {}
    start, end, is_uncertain = dating
    ends = {"when": start} if start == end else {"notBefore": start, "notAfter": end}
    return ends | {"cert": "low" * is_uncertain}


def language(stated: str) -> dict[str, str]:
    return {"xml_lang": language_tag(stated)}


def word(text: str) -> str:
    """For an attribute such as `type`, which allows no space."""
    return re.sub(r"[^\w:#.-]+", "_", text.strip())


def id_of(name: Name) -> str:
    """The kind keeps it apart from the ids of pages and lines."""
    return f"{name.kind}-{slug(name.id.removeprefix(f'{name.kind}-'))}"
