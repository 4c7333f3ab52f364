"""Whatever a user names as data, read into pages."""

import logging
import os
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from hwr.collection import duplicates
from hwr.collection.layouts import checked_text, page_of, with_image
from hwr.collection.pairing import OtherScanError, Pairing
from hwr.document.markup import Markup, UniqueNames
from hwr.document.page import Line, Page
from hwr.formats.corrections import Corrections, is_corrections
from hwr.formats.folders import TRANSCRIPT_SUFFIX, Folders, is_clutter, is_image
from hwr.formats.manifest import Row, read_manifest
from hwr.imaging.loading import page_indexes
from hwr.support.errors import InputError
from hwr.support.files import Paths, listed, read_text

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


def read_collection(
    paths: Paths,
    *,
    need_images: bool = True,
    with_content: bool = True,
    ignored: Container[Path] = (),
) -> Collection:
    """Read manifests, images (with any `.gt.txt`), PAGE, ALTO, PDF, corrections, zips, folders.

    No pixel is read. Without `need_images`, as for scoring, text needs no image. Without
    `with_content`, layouts are only listed, for `layouts.with_content` to read one at a time.
    Files in `ignored` are read only if they are named.
    """
    paths = listed(paths)
    reader = _Reader(need_images, with_content, ignored, list(map(Path, paths)))
    for path in paths:
        reader.add(os.fspath(path))
    return reader.finish()


class _Reader:
    def __init__(
        self, need_images: bool, with_content: bool, ignored: Container[Path], inputs: list[Path]
    ) -> None:
        self._need_images, self._with_content, self._ignored = need_images, with_content, ignored
        self._manifests: list[Path] = []
        self._folders = Folders()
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
            for picture in _pictures(page)
        }
        ids = UniqueNames()
        pages = [
            replace(page, id=ids.claim(page.id))
            for index, page in enumerate(self._pages)
            if index not in self._loose or claimed.isdisjoint(_pictures(page))
        ]
        return Collection(
            self._corrections.without_outdated(pages), self._problems, self._manifests
        )

    def _add_zip(self, path: Path) -> None:
        from hwr.collection.zips import unpacked

        self._manifests.append(path)
        try:
            self._add_folder(unpacked(path), path)
        except InputError as error:
            self._problems.append(str(error))

    def _add_folder(self, folder: Path, shown: Path) -> None:
        """Its files are named as if they lay in `shown`."""
        problems, is_repeat = len(self._problems), False
        found: list[tuple[Page, bool]] = []
        others, workspaces = [], []
        for path in self._folders.walk(folder, self._problems):
            suffix = path.suffix.lower()
            if path in self._ignored or (
                _is_transcript(path) and self._folders.image_of_transcript(path)
            ):
                continue
            name = str(path if folder is shown else shown / path.relative_to(folder))
            is_listing = suffix in (".xml", ".tsv", ".csv", *MAY_HOLD_SCANS) or is_corrections(path)
            if is_image(path) or _is_transcript(path) or is_listing:
                is_repeat = is_repeat or _place(path) in self._seen
                found += [(p, is_image(path)) for p in self._read_once(path, name, named=False)]
                workspaces += [path] if path.name.lower() == "mets.xml" else []
            elif suffix not in _BESIDE_SCANS and path.parent.suffix != ".checkpoints":
                others.append(name)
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

    def _read_once(self, path: Path, name: str, *, named: bool) -> list[Page]:
        place = _place(path)
        if place in self._seen:
            return []
        self._seen.add(place)
        try:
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

    def _read_layout(self, path: Path, name: str, *, named: bool) -> list[Page]:
        from hwr.formats.xml.reading import read_layout  # lxml loads slowly.

        layout = read_layout(path, self._with_content)
        if layout is None:
            if named and path.name.lower() not in ("mets.xml", "metadata.xml"):
                raise InputError(f"{name}: is XML, but neither PAGE nor ALTO")
            return []
        self._layouts[path] = layout._replace(page=_NO_PAGE)
        page = page_of(layout, path, name, self._checked)
        try:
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


def _place(path: Path) -> str:
    """Two links to one file are two inputs; two routes to one link are not."""
    return str(path.parent.resolve() / path.name)


def _is_transcript(path: Path) -> bool:
    return path.name.lower().endswith(TRANSCRIPT_SUFFIX)


def _transcript(path: Path) -> str:
    return read_text(path, _MAX_TRANSCRIPT_BYTES).strip()


def _pictures(page: Page) -> list[tuple[str, int]]:
    return [(os.path.realpath(image), page.image_index) for image in page.images]


def _grouped(lines: list[tuple[str, Line]], manifest: Path | None) -> Iterator[Page]:
    for page, members in groupby(lines, key=lambda pair: pair[0]):
        if page:
            yield Page(
                page, tuple(line for _, line in members), markup=Markup(page), manifest=manifest
            )
        else:
            yield from (Page(line.id, (line,)) for _, line in members)
