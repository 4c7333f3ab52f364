"""Reading METS: the pages' order, labels and files, and the documents' descriptions."""

import re
from collections.abc import Iterator
from pathlib import Path

from hwr.formats.folders import is_image_suffix
from hwr.formats.listing import ListedDocument, ListedPage, described
from hwr.formats.xml.parsing import Element, number, parse

_XLINK = "{http://www.w3.org/1999/xlink}"
_STAGES = (r"(?<![A-Z])GT(?![A-Z])|CORR", "OCR|HTR|REC")
"""In the names of OCR-D's groups of files, the more finished first."""
_QUALITIES = ("MAX|MASTER|ORIGINAL|ARCHIV", "DEFAULT|^-?IMG$|IMAGE", "^(?!.*(THUMB|MIN|PREVIEW))")
_DOCUMENT_TYPES = ("letter", "document", "item", "file")
_ROLES = {
    **dict.fromkeys(["aut", "cre", "author", "creator", "sender", "wam", ""], "author"),
    **dict.fromkeys(["rcp", "addressee", "recipient"], "recipient"),
}
_MODS = {
    "title": "titleInfo[not(@type)][1]/title",
    "shelfmark": "location//shelfLocator",
    "place": "originInfo[1]/place/placeTerm[not(@type='code')]",
    "language": "language/languageTerm[1]",
    "Repository": "location/physicalLocation",
    "Abstract": "abstract",
    "Rights": "accessCondition",
    "Identifier": "identifier",
}
_DUBLIN_CORE = (
    "title", "creator", "date", "language", "identifier", "description", "subject", "rights",
)  # fmt: skip
_TRANSKRIBUS = {"title": "title", "author": "author", "writer": "author", "desc": "Description"}


def files_of_pages(path: Path) -> list[list[Path]]:
    """For each page, all the files that are versions of it."""
    mets = _Mets(parse(path))
    return [[path.parent / _link(file) for file in mets.files_of(page)] for page in mets.pages]


def read_mets(path: Path, fallback_title: str) -> list[ListedDocument]:
    """Of a page's versions, its best scan and its most finished layout are listed."""
    return _Mets(parse(path)).documents(fallback_title)


def stage_of(group: str) -> list[bool]:
    """Sorts a group's or folder's name by how finished its layouts are."""
    return [bool(re.search(stage, group.upper().removeprefix("OCR-D"))) for stage in _STAGES]


class _Mets:
    def __init__(self, root: Element) -> None:
        self._root = root = next(root.iter("mets"), root)  # A harvest wraps it.
        self._by_id = {element.get("ID"): element for element in root.xpath(".//*[@ID]")}
        maps = {kind.get("TYPE", "").upper(): kind for kind in root.findall("structMap")[::-1]}
        self._logical = maps.get("LOGICAL")
        candidates = [maps["PHYSICAL"]] if "PHYSICAL" in maps else root.findall("structMap")
        self._physical = next((m for m in candidates if m.find(".//fptr") is not None), None)
        self.pages = [] if self._physical is None else list(_leaves(self._physical))

    def files_of(self, page: Element) -> list[Element]:
        files = (self._by_id.get(id_) for id_ in page.xpath("fptr//@FILEID"))
        return [file for file in files if file is not None and _link(file)]

    def documents(self, fallback_title: str) -> list[ListedDocument]:
        if self._physical is None:
            return []
        tops = [m.find("div") for m in (self._logical, self._physical) if m is not None]
        tops = [top for top in tops if top is not None]
        owners = self._owners()
        found: dict[Element | None, ListedDocument] = {}
        for page in self.pages:
            if (owner := owners.get(page)) not in found:
                divisions = tops if owner is None else [owner]
                fields = [pair for div in divisions for pair in self._fields(div)]
                if owner is None and not fields:
                    fields = [pair for s in self._root.findall("dmdSec")[:1] for pair in _fields(s)]
                labelled = [*divisions, self._root]
                label = next(filter(None, (div.get("LABEL") for div in labelled)), fallback_title)
                found[owner] = ListedDocument(described("", fields, label), [])
            if (listed := self._page(page)).scan or listed.layout:
                found[owner].pages.append(listed)
        return [listed for listed in found.values() if listed.pages]

    def _owners(self) -> dict[Element, Element]:
        """The pages of each part that is a document of its own, as a letter in a bundle is."""
        parts = self._root.xpath("structMap/div//div[@TYPE]")
        parts = [part for part in parts if part.get("TYPE").lower() in _DOCUMENT_TYPES]
        linked: dict[str, list[Element]] = {}
        for link in self._root.iter("smLink"):
            if (page := self._by_id.get(link.get(f"{_XLINK}to"))) is not None:
                linked.setdefault(link.get(f"{_XLINK}from"), []).append(page)
        return {
            page: part
            for part in parts
            for page in (*part.iterdescendants("div"), *linked.get(part.get("ID"), ()))
        }

    def _fields(self, division: Element) -> Iterator[tuple[str, str]]:
        for id_ in f"{division.get('DMDID', '')} {division.get('ADMID', '')}".split():
            if (section := self._by_id.get(id_)) is not None:
                yield from _fields(section)

    def _page(self, page: Element) -> ListedPage:
        files = self.files_of(page)
        scans, layouts = list(filter(_is_scan, files)), list(filter(_is_layout, files))
        scan = max(scans, key=_quality) if scans else None
        layout = max(layouts[::-1], key=lambda f: stage_of(_group(f))) if layouts else None
        label = (page.get("ORDERLABEL", "").strip(" -") or page.get("LABEL", "")).strip()
        return ListedPage(_link(scan), label, _link(layout))


def _leaves(parent: Element) -> Iterator[Element]:
    divisions = parent.findall("div")
    orders = [number(division.get("ORDER")) for division in divisions]
    if None not in orders:
        divisions.sort(key=lambda division: number(division.get("ORDER")) or 0)
    for division in divisions:
        inside = list(_leaves(division))
        yield from inside or ([division] if division.find("fptr") is not None else [])


def _link(file: Element | None) -> str:
    place = None if file is None else file.find("FLocat")
    return "" if place is None else place.get(f"{_XLINK}href") or place.get("LOCREF", "")


def _group(file: Element) -> str:
    return str(file.getparent().get("USE") or file.getparent().get("ID", ""))


def _is_scan(file: Element) -> bool:
    is_image = is_image_suffix(Path(_link(file)).suffix) and not _link(file).endswith(".pdf")
    return is_image or file.get("MIMETYPE", "").startswith("image/")


def _is_layout(file: Element) -> bool:
    is_xml = _link(file).lower().endswith(".xml") or "xml" in file.get("MIMETYPE", "")
    return is_xml and "tei" not in f"{file.get('MIMETYPE', '')} {_group(file)}".lower()


def _quality(file: Element) -> list[bool]:
    name = _group(file).upper().removeprefix("OCR-D")
    return [bool(re.search(quality, name)) for quality in _QUALITIES]


def _fields(section: Element) -> Iterator[tuple[str, str]]:
    if (mods := next(section.iter("mods"), None)) is not None:
        yield from _mods_fields(mods)
    elif (stated := next(section.iter("trpDocMetadata"), None)) is not None:
        yield from ((name, stated.findtext(tag, "")) for tag, name in _TRANSKRIBUS.items())
    else:
        yield from ((e.tag.title(), e.text or "") for e in section.iter(*_DUBLIN_CORE))


def _mods_fields(mods: Element) -> Iterator[tuple[str, str]]:
    for name, path in _MODS.items():
        yield from ((name, element.text or "") for element in mods.xpath(path))
    dates = mods.xpath("originInfo[1]/dateCreated") or mods.xpath("originInfo[1]/dateIssued")
    written = [date.text for date in dates if date.text and not date.get("point")]
    yield "date", written[0] if written else "/".join(date.text or "" for date in dates)
    for name in mods.findall("name"):
        role = (name.findtext("role/roleTerm") or "").strip().lower()
        parts = (part.text for part in name.findall("namePart") if part.get("type") != "date")
        person = name.findtext("displayForm") or ", ".join(filter(None, parts))
        yield _ROLES.get(role, "Contributor"), person
    yield from (
        (note.get("displayLabel", "Note"), note.text or "") for note in mods.findall("note")
    )
