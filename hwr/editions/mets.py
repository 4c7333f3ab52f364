"""METS: for each document a folder with `mets.xml`, its scans and their ALTO files."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import replace

from lxml import etree

from hwr.document.filing import FIELDS, Document
from hwr.document.names import entry_for
from hwr.document.page import Page
from hwr.editions.edition import Edition, EditionWriter, Published, checking_of
from hwr.editions.folder import EditionFolder, Part
from hwr.exporting.writers import FORMATS
from hwr.formats.options import PROGRAM, ExportOptions
from hwr.formats.xml.building import add, legal, serialize
from hwr.formats.xml.languages import language_tag
from hwr.formats.xml.parsing import Element
from hwr.imaging.loading import exif_orientation, load_scan, page_indexes
from hwr.support.errors import InputError
from hwr.support.version import VERSION

_METS, _MODS = "http://www.loc.gov/METS/", "http://www.loc.gov/mods/v3"
_XLINK, _INSTANCE = "http://www.w3.org/1999/xlink", "http://www.w3.org/2001/XMLSchema-instance"
_SCHEMAS = (
    f"{_METS} http://www.loc.gov/standards/mets/mets.xsd "
    f"{_MODS} http://www.loc.gov/standards/mods/v3/mods-3-7.xsd"
)
_MEDIA_TYPES = {
    **{".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".jp2": "image/jp2"},
    **{".tif": "image/tiff", ".tiff": "image/tiff", ".xml": "text/xml"},
}
_RELATORS = {"author": "aut", "recipient": "rcp"}
_LOCATION = {"Repository": "physicalLocation", "shelfmark": "shelfLocator"}


def prepare(page: Page, folder: EditionFolder) -> Part:
    if page.image is None:
        raise InputError(f"{page.id}: has no scan, which METS needs")
    suffix, content = _scan(page)
    home, number = page.filing.document.id, page.filing.number
    files = {f"images/{number:04}{suffix}": content}
    scan = f"{home}/{next(iter(files))}"
    folder.write(scan, content)
    if page.lines:
        markup = replace(page.markup, name=f"../images/{number:04}{suffix}")
        page = replace(page, image=folder.path / scan, image_index=0, markup=markup)
        options = ExportOptions(folder.path / home / "alto")
        alto = FORMATS["alto"].render(replace(page, number_in_volume=number), options)
        folder.write(f"{home}/alto/{number:04}.xml", alto)
        files[f"alto/{number:04}.xml"] = alto
    listed = [[name, len(data), hashlib.sha256(data).hexdigest()] for name, data in files.items()]
    return {"files": [f"{home}/{name}" for name in files], "listed": listed, **checking_of(page)}


def publish(edition: Edition, folder: EditionFolder) -> None:
    for document, pages in edition.documents:
        namespaces = {"mets": _METS, "mods": _MODS, "xlink": _XLINK, "xsi": _INSTANCE}
        root = etree.Element(f"{{{_METS}}}mets", nsmap=namespaces, OBJID=document.id)
        root.set("LABEL", legal(document.title))
        root.set(f"{{{_INSTANCE}}}schemaLocation", _SCHEMAS)
        agent = add(
            add(root, "metsHdr"), "agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE"
        )
        add(agent, "name", f"{PROGRAM} {VERSION}")
        data = add(add(add(root, "dmdSec", ID="DMD"), "mdWrap", MDTYPE="MODS"), "xmlData")
        _describe(etree.SubElement(data, f"{{{_MODS}}}mods"), document, edition)
        _add_files(root, pages, edition.base_url and f"{edition.base_url}{document.id}/")
        _add_structure(root, document, pages)
        folder.write(f"{document.id}/mets.xml", serialize(root))


def _scan(page: Page) -> tuple[str, bytes]:
    """The scan's own file, unless a viewer could not show that as ALTO's coordinates have it."""
    assert page.image is not None
    suffix, is_alone = page.image.suffix.lower(), len(page_indexes(page.image)) == 1
    if suffix in _MEDIA_TYPES and is_alone and exif_orientation(page.image) == 1:
        return suffix, page.image.read_bytes()
    image, stream = load_scan(page.image, page.image_index), io.BytesIO()
    image.save(stream, "PNG" if image.mode == "1" else "JPEG", quality=92)
    return ".png" if image.mode == "1" else ".jpg", stream.getvalue()


def _describe(mods: Element, document: Document, edition: Edition) -> None:
    fields = document.fields
    add(add(mods, "titleInfo"), "title", document.title)
    for role, code in _RELATORS.items():
        for person in document.persons(role):
            entry = entry_for(edition.names.values(), "person", person)
            name = add(mods, "name", type="personal", valueURI=(entry and entry.link) or None)
            add(name, "namePart", person)
            add(add(name, "role"), "roleTerm", code, type="code", authority="marcrelator")
    if fields.keys() & {"date", "place"}:
        _add_origin(add(mods, "originInfo"), document)
    for language in document.persons("language"):
        terms = add(mods, "language")
        add(terms, "languageTerm", language, type="text")
        if code := language_tag(language):
            add(terms, "languageTerm", code, type="code", authority="rfc5646")
    if fields.keys() & _LOCATION.keys():
        location = add(mods, "location")
        for label in (label for label in _LOCATION if label in fields):
            add(location, _LOCATION[label], fields[label])
    if "Rights" in fields:
        add(mods, "accessCondition", fields["Rights"], type="use and reproduction")
    for label in (label for label in fields if label not in (*FIELDS, *_LOCATION, "Rights")):
        add(mods, "note", fields[label], displayLabel=label)
    add(add(add(mods, "relatedItem", type="host"), "titleInfo"), "title", edition.title)


def _add_origin(origin: Element, document: Document) -> None:
    if "place" in document.fields:
        add(add(origin, "place"), "placeTerm", document.fields["place"], type="text")
    if "date" in document.fields:
        add(origin, "dateCreated", document.fields["date"])
    if dating := document.dating:
        start, end, _ = dating
        ends = [(None, start)] if start == end else [("start", start), ("end", end)]
        doubt = "questionable" if dating.is_uncertain else None
        for point, day in (pair for pair in ends if pair[1]):
            add(origin, "dateCreated", day, encoding="w3cdtf", point=point, qualifier=doubt)


def _add_files(root: Element, pages: Sequence[Published], base: str) -> None:
    section = add(root, "fileSec")
    for place, use in enumerate(("DEFAULT", "FULLTEXT")):
        having = [page for page in pages if len(page.part["listed"]) > place]
        group = add(section, "fileGrp", USE=use) if having else None
        for page in having:
            name, size, checksum = page.part["listed"][place]
            kind = _MEDIA_TYPES[f".{name.rpartition('.')[2]}"]
            stated = {
                "MIMETYPE": kind,
                "SIZE": size,
                "CHECKSUM": checksum,
                "CHECKSUMTYPE": "SHA-256",
            }
            file = add(group, "file", ID=f"{use}_{page.filing.number:04}", **stated)
            add(file, "FLocat", LOCTYPE="URL").set(f"{{{_XLINK}}}href", base + name)


def _add_structure(root: Element, document: Document, pages: Sequence[Published]) -> None:
    kind = "letter" if "recipient" in document.fields else "manuscript"
    logical = add(root, "structMap", TYPE="LOGICAL")
    add(logical, "div", ID="LOGICAL", TYPE=kind, LABEL=document.title, DMDID="DMD")
    sequence = add(add(root, "structMap", TYPE="PHYSICAL"), "div", ID="PAGES", TYPE="physSequence")
    links = add(root, "structLink")
    for order, (filing, part) in enumerate(pages, 1):
        id_ = f"PAGE_{filing.number:04}"
        page = add(sequence, "div", ID=id_, TYPE="page", ORDER=order, ORDERLABEL=filing.page_name)
        for use, _ in zip(("DEFAULT", "FULLTEXT"), part["listed"], strict=False):
            add(page, "fptr", FILEID=f"{use}_{filing.number:04}")
        add(links, "smLink", **{f"{{{_XLINK}}}from": "LOGICAL", f"{{{_XLINK}}}to": id_})


WRITER = EditionWriter(prepare, publish, needs_boxes=True, depends_on_filing=True)
