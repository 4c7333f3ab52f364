"""Bringing what a IIIF manifest or a METS file lists into a folder, to be read from there."""

import hashlib
import io
import os
import re
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from lxml import etree
from PIL import Image
from platformdirs import user_cache_path

from hwr.collection.naming import safe_stem
from hwr.document.names import is_web_address
from hwr.formats.edition_files import FETCHED_FILE, DocumentsFile, documents_json
from hwr.formats.folders import Folders, is_image
from hwr.formats.iiif import MAX_MANIFEST_BYTES, is_iiif, largest_image, read_iiif
from hwr.formats.listing import ListedDocument, ListedPage, is_mets
from hwr.formats.mets import read_mets
from hwr.formats.xml.parsing import MAX_XML_BYTES, SAFE_PARSING
from hwr.imaging.loading import MAX_PAGES, MAX_PIXELS
from hwr.support.digests import scan_digest
from hwr.support.errors import InputError
from hwr.support.files import PathLike, make_folder, write_bytes
from hwr.support.progress import progress
from hwr.support.web import BusyError, Downloader

MAX_MANIFESTS, MAX_IMAGE_BYTES = 1_000, 256 << 20

_SOURCE_FILE = ".hwr-source"
_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tif", "JPEG2000": ".jp2", "WEBP": ".webp"}


class Fetched(NamedTuple):
    folders: list[Path]
    """One for each manifest, with its pages and a documents file."""
    problems: list[str]


def fetch(source: str, into: PathLike | None = None, is_trusted: bool = True) -> Fetched:
    """`source` is an address or a file. What an earlier call fetched is not fetched again.

    Without `into`, the folders are in the user's cache. A file that is not trusted, such as one
    that was uploaded, can name no other file.
    """
    is_remote = is_web_address(source)
    with closing(Downloader(source if is_remote else None)) as downloader:
        top = Path(into or user_cache_path("hwr", False) / "fetched")
        fetcher = _Fetcher(downloader, top, is_trusted and not is_remote)
        fetcher.run(source if is_remote else os.path.realpath(source), source)
    return Fetched(fetcher.folders, fetcher.problems)


def local_pages(mets: Path, problems: list[str]) -> list[tuple[Path | None, list[Path]]]:
    """Each page's scan and layouts on this computer. Empty if some must be fetched.

    Beside the layout that is listed, hwr may have saved one of its own.
    """
    folders, pages, missing = Folders(), [], []
    for listed in (page for _, own in read_mets(mets, "") for page in own):
        scan, layout = (file_for(link, mets, folders) for link in (listed.scan, listed.layout))
        lost = [
            link
            for link, file in ((listed.scan, scan), (listed.layout, layout))
            if link and not file
        ]
        if any(map(is_web_address, lost)):
            return []
        missing += [f"{mets}: lists {link}, which is not there" for link in lost]
        pages.append((scan, layout))
    problems += missing
    stems = {file.with_suffix("") for page in pages for file in page if file}

    def layouts(scan: Path | None, layout: Path | None) -> list[Path]:
        seconds = (file.with_name(f"{file.stem}-2.xml") for file in (scan, layout) if file)
        ours = [file for file in seconds if file.with_suffix("") not in stems]
        found = dict.fromkeys([layout, scan and scan.with_suffix(".xml"), *ours])
        return [file for file in found if file and file.is_file()]

    return [(scan, layouts(scan, layout)) for scan, layout in pages]


def file_for(link: str, listing: Path, folders: Folders) -> Path | None:
    """The file on this computer that a link in a listing means.

    A web address means one only if its folder and name lie with the listing, as in our exports.
    """
    if not is_web_address(link):
        return folders.find(listing.parent, re.sub(r"^file:(//)?", "", link)) if link else None
    tail = unquote(urlsplit(link).path).split("/")[-2:]
    places = (top.joinpath(*tail) for top in (listing.parent, listing.parent.parent))
    return next((path for path in places if ".." not in tail and os.path.isfile(path)), None)  # noqa: PTH113


class _Fetcher:
    def __init__(self, downloader: Downloader, into: Path, reads_files: bool) -> None:
        self._downloader, self._into, self._reads_files = downloader, into, reads_files
        self._files = Folders()
        self.folders: list[Path] = []
        self.problems: list[str] = []

    def run(self, source: str, name: str) -> None:
        queue = [source]
        for number, listing in enumerate(queue):  # Collections add to it.
            try:
                if number == MAX_MANIFESTS:
                    raise BusyError(f"{name}: holds more than {MAX_MANIFESTS:,} manifests")
                members = self._add(listing, listing if number else name)
                queue += [member for member in members if member not in queue]
            except BusyError as error:
                self.problems.append(f"{error}; the rest is not fetched now")
                return
            except InputError as error:
                self.problems.append(str(error))

    def _add(self, source: str, name: str) -> list[str]:
        """Fetch a manifest's pages, or return a collection's members."""
        with tempfile.TemporaryDirectory() as scratch:
            path, base = Path(source), source
            if is_web_address(source):
                content, base = self._downloader.get(source, MAX_MANIFEST_BYTES)
                (path := Path(scratch, "manifest")).write_bytes(content)
            if not is_iiif(path) and not is_mets(path):
                raise InputError(
                    f"{name}: is neither a IIIF manifest nor METS. If it is a library's page "
                    "for the item, look there for its IIIF link"
                )
            found = read_iiif(path, name) if is_iiif(path) else read_mets(path, Path(name).stem)
            identity = source if is_web_address(source) else scan_digest(path)
        if isinstance(found, ListedDocument):
            found = [found]
        if not found or not all(isinstance(item, str) or item.pages for item in found):
            raise InputError(f"{name}: lists no pages")
        if documents := [item for item in found if isinstance(item, ListedDocument)]:
            self._add_documents(documents, base, identity, name)
        members = []
        for link in (item for item in found if isinstance(item, str)):
            try:
                members.append(str(self._located(link, base)))
            except InputError as error:
                self.problems.append(f"{name}: {error}")
        return members

    def _add_documents(
        self, documents: list[ListedDocument], base: str, identity: str, name: str
    ) -> None:
        pages = [page for _, listed in documents for page in listed]
        if len(pages) > MAX_PAGES:
            raise InputError(f"{name}: has more than the limit of {MAX_PAGES:,} pages")
        folder = self._folder(documents[0].document.title, identity)
        there = {path.stem: path for path in folder.iterdir() if is_image(path)}
        fetched: dict[int, ListedPage] = {}
        try:
            for number, page in enumerate(progress("Fetching", len(pages), pages), 1):
                # The checksum tells a page from the one that had its number in an older manifest.
                link = (page.service or page.scan).encode(errors="replace")
                stem = f"{number:04}-{hashlib.sha256(link).hexdigest()[:6]}"
                try:
                    scan, content = there.get(stem), b""
                    if scan is None:
                        suffix, content = self._scan(page, base)
                        scan = folder / f"{stem}{suffix}"
                    try:  # It comes first, or a workbench would read the scan meanwhile.
                        self._add_layout(page.layout, base, scan)
                    finally:
                        if content:
                            write_bytes(scan, content)
                        digest = scan_digest(scan)
                        fetched[id(page)] = ListedPage(scan.name, page.label, digest=digest)
                except BusyError:
                    raise
                except InputError as error:
                    label = f" ({page.label})" if page.label else ""
                    self.problems.append(f"{name}: page {number}{label}: {error}")
        finally:
            kept = [
                ListedDocument(document, [fetched[id(p)] for p in listed if id(p) in fetched])
                for document, listed in documents
            ]
            write_bytes(folder / FETCHED_FILE, documents_json(DocumentsFile(kept)))
            if fetched:
                self.folders.append(folder)
            elif len(list(folder.iterdir())) == 2:  # It has only our two notes.
                shutil.rmtree(folder, ignore_errors=True)

    def _folder(self, title: str, identity: str) -> Path:
        """The one that an earlier run filled from this source, under any name, or a new one."""
        mark = hashlib.sha256(identity.encode(errors="replace")).hexdigest().encode()
        for note in self._into.glob(f"*/{_SOURCE_FILE}"):
            with suppress(OSError):
                if note.read_bytes() == mark:
                    return note.parent
        stem = safe_stem(title[:60].replace(": ", " - ")).rstrip(". ")
        folder, number = self._into / stem, 1
        while folder.exists():
            folder = self._into / f"{stem}-{(number := number + 1)}"
        make_folder(folder)
        write_bytes(folder / _SOURCE_FILE, mark)
        return folder

    def _add_layout(self, link: str, base: str, scan: Path) -> None:
        if link and not (path := scan.with_suffix(".xml")).exists():
            write_bytes(path, _for_scan(self._content(link, base, MAX_XML_BYTES), scan, link))

    def _scan(self, page: ListedPage, base: str) -> tuple[str, bytes]:
        """The suffix that fits the image, and its bytes."""
        if not page.scan and not page.service:
            raise InputError("has no image")
        content = None
        if page.service:
            try:
                service = str(self._located(page.service, base))
                info, _ = self._downloader.get(f"{service}/info.json", 1 << 20)
                address = largest_image(service, info, MAX_PIXELS)
                content, _ = self._downloader.get(address, MAX_IMAGE_BYTES)
            except InputError as error:
                if isinstance(error, BusyError) or not page.scan:
                    raise
        content = content or self._content(page.scan, base, MAX_IMAGE_BYTES)
        try:
            with Image.open(io.BytesIO(content), formats=list(_SUFFIXES)) as image:
                return _SUFFIXES.get(image.format or "", ".jpg"), content
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise InputError(f"{page.scan or page.service}: is no image that hwr reads") from error

    def _content(self, link: str, base: str, limit: int) -> bytes:
        place = self._located(link, base)
        return (
            place.read_bytes() if isinstance(place, Path) else self._downloader.get(place, limit)[0]
        )

    def _located(self, link: str, base: str) -> Path | str:
        """A file only if the link stands in a file of the user's, and otherwise a web address."""
        try:
            if is_web_address(base):
                link = urljoin(base, link).replace(" ", "%20")
            elif self._reads_files and (path := file_for(link, Path(base), self._files)):
                return path
        except ValueError as error:
            raise InputError(f"{link[:200]}: is no web address") from error
        if is_web_address(link.replace(" ", "%20")):
            return link.replace(" ", "%20")
        cause = (
            "is not fetched, as it is no web address" if is_web_address(base) else "is not found"
        )
        raise InputError(f"{link[:200]}: {cause}")


def _for_scan(content: bytes, scan: Path, link: str) -> bytes:
    """The layout, naming this scan and no other file on this computer."""
    try:
        root = etree.fromstring(content.lstrip(), etree.XMLParser(**SAFE_PARSING))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{link}: the XML is damaged: {error.msg}") from error
    if etree.QName(root).localname.lower() not in ("alto", "pcgts"):
        raise InputError(f"{link}: is XML, but neither PAGE nor ALTO")
    for element in root.iter("{*}fileName", "{*}fileIdentifier"):
        element.text = scan.name
    for element in root.iter(etree.Element):
        if element.get("imageFilename") is not None:
            element.set("imageFilename", scan.name)
    etree.strip_elements(root, "{*}MetadataItem")
    for element in root.iter("{*}TranskribusMetadata"):
        etree.strip_attributes(element, *(name for name in element.attrib if name != "status"))
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8"))
