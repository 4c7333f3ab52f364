"""What METS, IIIF and our own file have in common: documents, and the files of their pages."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hwr.document.filing import Document, field_name
from hwr.support.text import normalize, slug


class ListedPage(NamedTuple):
    """Files are given by their paths from the listing's folder, or by their web addresses."""

    scan: str
    label: str = ""
    layout: str = ""
    image_index: int = 0
    """Which page of a multi-page TIFF or PDF."""
    digest: str = ""
    service: str = ""
    """The address of an IIIF image service that has the scan."""


class ListedDocument(NamedTuple):
    document: Document
    pages: list[ListedPage]


def is_mets(path: Path) -> bool:
    """Known by its start, so that a folder's layouts need not be parsed for it."""
    try:
        with path.open("rb") as stream:
            head = stream.read(4096).replace(b"\0", b"")
    except OSError:
        return False
    head = re.sub(rb"<!--.*?-->", b"", head, flags=re.DOTALL)
    return re.match(rb"[^<]*(<[?!][^>]*>\s*)*<(\w+:)?(mets|OAI-PMH)[\s>]", head) is not None


def described(title: str, fields: Iterable[tuple[str, str]], fallback: str) -> Document:
    """A document from a catalogue's labels and values. Repeated fields are joined."""
    values: dict[str, list[str]] = {}
    for label, value in fields:
        if (value := normalize(value)) and (name := field_name(label)):
            values.setdefault(name, []).append(value)
    stated = {name: "; ".join(dict.fromkeys(found)) for name, found in values.items()}
    title = normalize(title) or stated.get("title") or fallback
    if (other := stated.pop("title", title)) != title:
        stated["Other title"] = other
    return Document(slug(title), title, stated)
