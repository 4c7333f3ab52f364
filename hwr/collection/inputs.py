"""Whatever a user names as data, read into pages."""

import logging
import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from hwr.collection import duplicates
from hwr.collection.arranging import Arrangement, arrange, in_order_of_scans
from hwr.collection.layouts import checked_text, on_image, page_of, with_image
from hwr.collection.pairing import OtherScanError, Pairing
from hwr.document.markup import Markup, UniqueNames
from hwr.document.page import Line, Page
from hwr.formats.corrections import Corrections, is_corrections
from hwr.formats.edition_files import DOCUMENTS_FILE, FETCHED_FILE, NAMES_FILE
from hwr.formats.folders import TRANSCRIPT_SUFFIX, Folders, is_clutter, is_image
from hwr.formats.iiif import is_iiif
from hwr.formats.listing import is_mets
from hwr.formats.manifest import Row, read_manifest
from hwr.imaging.loading import page_indexes
from hwr.support.errors import InputError
from hwr.support.files import Paths, listed, path_resolver, read_text

if TYPE_CHECKING:
    from hwr.formats.xml.assembling import LayoutFile

log = logging.getLogger(__name__)

_MAX_TRANSCRIPT_BYTES = 1 << 20
_NO_PAGE = Page("")
_UNREADABLE = {
    ".xlsx": "save it as CSV or tab-separated text",
    ".xls": "save it as CSV or tab-separated text",
    ".ods": "save it as CSV or tab-separated text",
    ".html": "if it is a review page, open it and use the file that it saves",
}
MAY_HOLD_SCANS = {
    ".zip": "name the zip itself, or unpack it",
    **dict.fromkeys([".7z", ".rar", ".tar", ".tgz"], "unpack it first"),
    **dict.fromkeys([".djvu", ".djv", ".jxl", ".psd", ".jb2", ".sid"], "save it as TIFF or JPEG"),
    **dict.fromkeys([".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf"], "save it as JPEG"),
}
_BESIDE_SCANS = (".txt", ".hwr", ".index", ".finder", ".md", ".html", ".hocr", ".jsonl")


@dataclass
class Collection:
    pages: list[Page] = field(default_factory=list)
    """In the order of the input, with unique ids."""
    problems: list[str] = field(default_factory=list)
    """A message for each file or row that was left out."""
    manifests: list[Path] = field(default_factory=list)
    """Every file that was tried as a manifest or as corrections."""
    arrangement: Arrangement = field(default_factory=lambda: arrange([]))


def read_collection(
    paths: Paths,
    *,
    need_images: bool = True,
    with_content: bool = True,
    with_documents: bool = True,
    ignored: Container[Path] = (),
) -> Collection:
    """Read manifests, images (with any `.gt.txt`), PAGE, ALTO, PDF, corrections, zips, folders,
    METS and IIIF. The last two may be web addresses.

    No pixel is read. Without `need_images`, as for scoring, text needs no image. Without
    `with_content`, layouts are only listed, for `layouts.with_content` to read one at a time.
    Without `with_documents`, pages are not filed, and nothing is fetched.
    Files in `ignored` are read only if they are named.
    """
    paths = listed(paths)
    reader = _Reader(need_images, with_content, ignored, list(map(Path, paths)))
    for path in paths:
        if not (with_documents and reader.add_listing(os.fspath(path))):
            reader.add(os.fspath(path))
    collection = reader.finish()
    if with_documents:
        places = [*map(Path, paths), *reader.shown], reader.mets_files, reader.shown
        collection.arrangement = arrange(collection.pages, *places)
        collection.pages = collection.arrangement.pages
        collection.problems += collection.arrangement.problems
    return collection


class _Reader:
    def __init__(
        self, need_images: bool, with_content: bool, ignored: Container[Path], inputs: list[Path]
    ) -> None:
        self._need_images, self._with_content, self._ignored = need_images, with_content, ignored
        self._manifests: list[Path] = []
        self._folders, self._real = Folders(), path_resolver()
        self._real_folder = cache(os.path.realpath)
        self._pairing = Pairing(self._folders, inputs)
        self._corrections = Corrections()
        self._problems: list[str] = []
        self._pages: list[Page] = []
        self._seen: set[str] = set()
        # Pages, by index, from images that lay in a folder: a layout or manifest may claim them.
        self._loose: set[int] = set()
        self._line_images: dict[str, Path | None] = {}
        self._layouts: dict[Path, LayoutFile] = {}
        self._checked = partial(checked_text, self._problems)
        self.mets_files: list[Path] = []
        self.shown: dict[Path, str] = {}
        """The names of the folders that zips were unpacked into."""

    def add_listing(self, name: str) -> bool:
        """Add the pages of METS or IIIF, by file or address. False if the input is neither."""
        address, path = re.sub(r"(?i)^(https?:)[/\\]+", r"\1//", name), Path(name)
        is_address = address.lower().startswith(("http://", "https://"))
        if not is_address and (not os.path.isfile(name) or is_image(path)):  # noqa: PTH113
            return False
        if not (is_address or is_iiif(path) or is_mets(path)):
            return False
        from hwr.collection.fetching import fetch, local_pages  # httpx loads slowly.

        self._manifests.append(path)
        try:
            if not is_address and is_mets(path) and (pages := local_pages(path, self._problems)):
                self.mets_files.append(path)
                for scan, layouts in pages:
                    self._add_listed_page(scan, layouts)
                return True
            folders, problems = fetch(address.replace(" ", "%20") if is_address else name)
        except InputError as error:
            folders, problems = [], [str(error)]
        self._problems += problems
        for folder in folders:
            self._add_folder(folder, Path(folder.name))
        return True

    def add(self, name: str) -> None:
        path = Path(name)
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for overlong names)
            self._add_folder(path, path)
        elif not os.path.exists(name):  # noqa: PTH110
            self._problems.append(f"{name}: no such file or folder")
        elif path.suffix.lower() == ".zip":
            self._add_zip(path)
        elif not (is_clutter(path) and (path.name.startswith("._") or not is_image(path))):
            self._pages += self._read_once(path, name, named=True)

    def finish(self) -> Collection:
        claimed = {
            picture
            for index, page in enumerate(self._pages if self._loose else ())
            if index not in self._loose
            for picture in self._pictures(page)
        }
        ids = UniqueNames()
        pages = [
            replace(page, id=ids.claim(page.id))
            for index, page in enumerate(self._pages)
            if index not in self._loose or claimed.isdisjoint(self._pictures(page))
        ]
        return Collection(
            self._corrections.without_outdated(pages), self._problems, self._manifests
        )

    def _place(self, path: Path) -> str:
        """Two links to one file are two inputs; two routes to one link are not."""
        folder, name = os.path.split(path)
        return os.path.join(self._real_folder(folder), name)  # noqa: PTH118

    def _pictures(self, page: Page) -> list[tuple[str, int]]:
        return [(self._real(image), page.image_index) for image in page.images]

    def _add_listed_page(self, scan: Path | None, layouts: list[Path]) -> None:
        """Of the layouts, one that a person has worked on here counts, or else the first."""
        pages = [
            p for path in layouts for p in self._read_once(path, str(path), named=True, scan=scan)
        ]
        worked_on = [
            page for page in pages if page.layout and self._layouts[page.layout].is_worked_on
        ]
        self._pages += (worked_on or pages)[:1]
        if scan and not pages and not layouts:
            self._pages += self._read_once(scan, str(scan), named=True)

    def _add_zip(self, path: Path) -> None:
        from hwr.collection.zips import unpacked

        self._manifests.append(path)
        try:
            self.shown[folder := unpacked(path)] = path.stem
            self._add_folder(folder, path)
        except InputError as error:
            self._problems.append(str(error))

    def _add_folder(self, folder: Path, shown: Path) -> None:
        """Its files are named as if they lay in `shown`."""
        problems, is_repeat = len(self._problems), False
        found: list[tuple[Page, bool]] = []
        others, workspaces, scanned = [], [], list[int]()
        for path in self._folders.walk(folder, self._problems):
            suffix = path.suffix.lower()
            if path in self._ignored or (
                _is_transcript(path) and self._folders.image_of_transcript(path)
            ):
                continue
            name = str(path if folder is shown else shown / path.relative_to(folder))
            is_listing = suffix in (".xml", ".tsv", ".csv", *MAY_HOLD_SCANS) or is_corrections(path)
            if is_image(path) or _is_transcript(path) or is_listing:
                is_repeat = is_repeat or self._place(path) in self._seen
                read = self._read_once(path, name, named=False)
                is_scanned = (is_image(path) or suffix == ".xml") and not any(
                    p.lines and not p.layout for p in read
                )
                scanned += range(len(found), len(found) + len(read) * is_scanned)
                found += [(page, is_image(path)) for page in read]
                workspaces += [path] if path.name.lower() == "mets.xml" else []
            elif (
                suffix not in _BESIDE_SCANS
                and path.parent.suffix != ".checkpoints"
                and path.name not in (DOCUMENTS_FILE, FETCHED_FILE, NAMES_FILE)
            ):
                others.append(name)
        by_name = [found[place] for place in scanned]
        for place, index in zip(scanned, in_order_of_scans([p for p, _ in by_name]), strict=True):
            found[place] = by_name[index]
        pages, first = [page for page, _ in found], len(self._pages)
        left_out = duplicates.repeated_layouts(pages, self._layouts)
        left_out |= duplicates.superseded_layouts(
            [page for page in pages if page.layout not in left_out], self._layouts
        )
        for mets in workspaces:
            with suppress(InputError):  # It has been reported as damaged.
                left_out |= duplicates.earlier_stages(
                    mets, [p for p in pages if p.layout not in left_out]
                )
        for page, loose in found:
            if (page.layout or page.image) not in left_out:
                self._loose.update([len(self._pages)] * loose)
                self._pages.append(page)
        duplicates.warn_of_shared_images(self._pages[first:])
        if others:
            more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
            log.info(
                "Not read, as neither scans nor transcripts: %s%s", ", ".join(others[:3]), more
            )
        if not found and not is_repeat and len(self._problems) == problems:
            self._problems.append(f"{shown}: holds no images, manifests, PAGE or ALTO files")

    def _read_once(
        self, path: Path, name: str, *, named: bool, scan: Path | None = None
    ) -> list[Page]:
        """`scan` is the one that a METS file gives a layout."""
        place = self._place(path)
        if place in self._seen:
            return []
        self._seen.add(place)
        try:
            if scan:
                return self._read_layout(path, name, named=named, scan=scan)
            return self._read(path, name, named=named)
        except InputError as error:
            self._problems.append(str(error))
            return []

    def _read(self, path: Path, name: str, *, named: bool) -> list[Page]:
        """`named` files were asked for; others only lay in a folder, and may be anything."""
        suffix = path.suffix.lower()
        if is_image(path):
            return self._read_image(path, name)
        if _is_transcript(path):
            image = self._folders.image_of_transcript(path)
            if image:
                return self._read_once(image, str(image), named=True)
            if self._need_images:
                raise InputError(f"{name}: has no image beside it")
            return [Page(name, (Line(name, self._checked(name, _transcript(path))),))]
        if suffix == ".xml":
            return self._read_layout(path, name, named=named)
        self._manifests.append(path)
        if suffix == ".json":
            return list(_grouped(self._corrections.read(path, self._checked), None))
        if advice := _UNREADABLE.get(suffix) or MAY_HOLD_SCANS.get(suffix):
            raise InputError(f"{name}: cannot be read as it is; {advice}")
        return self._read_manifest(path, named=named)

    def _read_image(self, path: Path, name: str) -> list[Page]:
        indexes = page_indexes(path)
        if len(indexes) > 1:
            return [
                Page(f"{name}#page{number}", image=path, image_index=index, number_in_file=number)
                for number, index in enumerate(indexes, 1)
            ]
        if transcript := self._folders.transcript_of(path):
            text = _transcript(transcript)
            if "\n" not in text:
                return [Page(name, (Line(name, self._checked(name, text), path),))]
            log.warning("%s: has several lines, so it is not used as a transcript", transcript)
        return [Page(name, image=path, image_index=index) for index in indexes]

    def _read_layout(
        self, path: Path, name: str, *, named: bool, scan: Path | None = None
    ) -> list[Page]:
        from hwr.formats.xml.reading import read_layout  # lxml loads slowly.

        layout = read_layout(path, self._with_content)
        if layout is None:
            self.mets_files += [path] * is_mets(path)
            if named and path.name.lower() not in ("mets.xml", "metadata.xml"):
                raise InputError(f"{name}: is XML, but neither PAGE nor ALTO")
            return []
        self._layouts[path] = layout._replace(page=_NO_PAGE)
        page = page_of(layout, path, name, self._checked)
        try:
            if scan and not page.scan_digest and len(page_indexes(scan)) == 1:
                return [on_image(page, layout, scan, 0)]
            return [with_image(page, layout, self._pairing)]
        except InputError as error:
            if self._need_images:
                raise
            if isinstance(error, OtherScanError):
                log.warning("%s", error)
            return [page]

    def _read_manifest(self, path: Path, *, named: bool) -> list[Page]:
        try:
            rows, problems = read_manifest(path)
        except InputError:
            # A CSV file among scans is as likely a catalogue as a manifest.
            if named or path.suffix.lower() != ".csv":
                raise
            log.warning("%s: is not a manifest, and is left out", path)
            return []
        images = [self._folders.find(path.parent, row.name) for row in rows]
        if not named and not any(images) and not any(is_image(Path(row.name)) for row in rows):
            return []
        if not rows and not problems:
            raise InputError(f"{path}: has no rows")
        if self._need_images and rows and not any(images):
            raise InputError(
                f"{path}: none of its images exists, as {path.parent / rows[0].name[:200]} in row "
                f"{rows[0].number}; a row is a path relative to the manifest, a tab and the text"
            )
        self._problems += problems
        is_list = all(row.text is None for row in rows)
        pages, lines = [], []
        for row, image in zip(rows, images, strict=True):
            if image is None and self._need_images:
                self._problems.append(f"{path}: row {row.number}: no such image: {row.name[:200]}")
            elif is_list and image and (is_image(image) or image.suffix.lower() == ".xml"):
                pages += self._read_listed(image, row.name)
            else:
                lines.append((row.page, self._line(path, row, image)))
        return pages + list(_grouped(lines, path))

    def _read_listed(self, path: Path, name: str) -> list[Page]:
        try:
            return self._read(path, self._unambiguous(name, path), named=True)
        except InputError as error:
            self._problems.append(str(error))
            return []

    def _line(self, manifest: Path, row: Row, image: Path | None) -> Line:
        text = row.text and self._checked(f"{manifest}: row {row.number}", row.text)
        return Line(self._unambiguous(row.name, image), text, image)

    def _unambiguous(self, name: str, image: Path | None) -> str:
        """Two manifests may each have a 001.png of their own; the later is named in full."""
        first = self._line_images.setdefault(name, image)
        return name if image is None or first == image else str(image)


def _is_transcript(path: Path) -> bool:
    return path.name.lower().endswith(TRANSCRIPT_SUFFIX)


def _transcript(path: Path) -> str:
    return read_text(path, _MAX_TRANSCRIPT_BYTES).strip()


def _grouped(lines: list[tuple[str, Line]], manifest: Path | None) -> Iterator[Page]:
    for page, members in groupby(lines, key=lambda pair: pair[0]):
        if page:
            yield Page(
                page, tuple(line for _, line in members), markup=Markup(page), manifest=manifest
            )
        else:
            yield from (Page(line.id, (line,)) for _, line in members)
