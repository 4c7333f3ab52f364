"""Which program a layout file comes from, and what that says of its text."""

import re
from dataclasses import replace

from hwr.document.page import UNKNOWN_PROGRAM, Author, Line, Page
from hwr.formats.options import PROGRAM
from hwr.formats.xml.parsing import Element

_FIRST_RELEASE = f"{PROGRAM} 0.1.0"
_PLATFORMS = {
    "Transkribus": "transkribus|read-coop|pylaia|citlab",
    "eScriptorium": "escriptorium|esc_dummypage",
}
_RECOGNIZERS = _PLATFORMS | {
    name: name for name in ("kraken", "Tesseract", "Loghi", "Calamari", "ABBYY", "OCR-D", "PERO")
}


def with_origin(page: Page, root: Element) -> Page:
    """Our own files state their page's origin themselves, except those of the first release."""
    names = (
        e.text or "" for tag in ("softwareName", "softwareVersion") for e in _in_head(root, tag)
    )
    creator = (root.findtext("Metadata/Creator") or " ".join(names)).strip()
    signs = [creator, *(e.tag for e in _in_head(root, "TranskribusMetadata"))]
    signs += [element.get("ID", "") for element in root.findall("Layout/Page")]
    known = (n for n, sign in _RECOGNIZERS.items() if re.search(sign, " ".join(signs), re.I))
    if program := next(known, ""):
        # These two store a scan anew, so a digest that they pass on is not their scan's.
        digest = "" if program in _PLATFORMS else page.scan_digest
        return replace(page, origin=program, scan_digest=digest)
    if creator == _FIRST_RELEASE:
        return _of_first_release(page, root)
    if creator.partition(" ")[0] == PROGRAM:
        return page
    is_guessed = any(not x.author and x.transcription.confidence < 1 for x in page.lines)
    return replace(page, origin="a recogniser" if is_guessed else page.origin or UNKNOWN_PROGRAM)


def _in_head(root: Element, tag: str) -> list[Element]:
    heads = [*root.findall("Metadata"), *root.findall("Description")]
    return [element for head in heads for element in head.iter(tag)]


def _of_first_release(page: Page, root: Element) -> Page:
    """Its `decode` named no author. Only its `align`, which writes a person's text, has glyphs."""
    if root.find(".//Glyph") is not None:
        return page
    items = (item.get("value") for item in root.findall("Metadata/MetadataItem[@name='model']"))
    settings = root.findtext("Description/Processing/processingStepSettings", "")
    author = Author("read", next(items, None) or settings.removeprefix("model: "))
    lines = (
        replace(x, author=author) if not x.author and _is_as_read(x) else x for x in page.lines
    )
    return replace(page, lines=tuple(lines))


def _is_as_read(line: Line) -> bool:
    """Whether the line still agrees with its words, in both text and confidence."""
    read = line.transcription
    mean = sum(word.confidence for word in read.words) / max(len(read.words), 1)
    is_spelled = " ".join(word.text for word in read.words) == read.text
    return is_spelled and read.confidence < 1 and abs(mean - read.confidence) < 2e-4
