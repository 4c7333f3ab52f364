"""What a region is for, whether its type is in SegmOnto's words or in PAGE's."""

import re
from typing import Literal

Role = Literal[
    "text", "heading", "caption", "margin", "footnote", "header", "footer", "pageNum", "catch",
    "sig", "stamp",
]  # fmt: skip
"""Those of the page's furniture are named as TEI names the types of `fw`."""

FURNITURE = ("header", "footer", "pageNum", "catch", "sig")

_ROLES: dict[Role, str] = {
    "heading": "heading head title headingline",
    "caption": "caption",
    "margin": "margintextzone marginalia margin",
    "footnote": "footnote footnote-continued endnote",
    "header": "runningtitlezone header",
    "footer": "footer",
    "pageNum": "numberingzone page-number",
    "catch": "catch-word catchwords",
    "sig": "quiremarkszone signature-mark",
    "stamp": "stampzone sealzone",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}


def role_of(type_: str) -> Role:
    """SegmOnto writes `Type:subtype#number`. A subtype that we know says more than its type."""
    words = re.split(r"[:#]", type_.casefold())
    is_main = words[0] in ("mainzone", "customzone")
    role = _ROLE_OF.get(words[0], "text")
    finer = _ROLE_OF.get(words[1], role) if words[1:] else role
    return finer if is_main or finer in ("footnote", "catch") else role
