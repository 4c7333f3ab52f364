"""Whatever a user names as data, read into pages."""

import logging
import os
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from hwr.document.markup import DOUBTFUL, UniqueNames
from hwr.document.page import Line, Page
from hwr.formats.corrections import Corrections, is_corrections
from hwr.formats.folders import TRANSCRIPT_SUFFIX, Folders, is_clutter, is_image
from hwr.formats.manifest import Row, read_manifest
from hwr.formats.xml.assembling import LayoutFile
from hwr.imaging.loading import page_indexes, size_in_inches
from hwr.support.errors import InputError
from hwr.support.files import Paths, listed, read_text
from hwr.support.text import normalize

log = logging.getLogger(__name__)

MAX_TRANSCRIPT_LENGTH = 2_000
"""In characters, for one line."""

_MAX_TRANSCRIPT_BYTES = 1 << 20
_UNREADABLE = {
    ".zip": "unpack it first",
    ".xlsx": "save it as CSV or tab-separated text",
    ".xls": "save it as CSV or tab-separated text",
    ".ods": "save it as CSV or tab-separated text",
    ".html": "if it is a review page, open it and use the file that it saves",
    ".heic": "convert it to JPEG or PNG",
}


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
    keep_doubtful: bool = False,
    ignored: Container[Path] = (),
) -> Collection:
    """Read manifests, images with or without `.gt.txt`, PAGE, ALTO, PDF, corrections, and folders.

    No pixel is read. Without `need_images`, as for scoring, text needs no image. With it, as
    for training, lines that `hwr align` marked as doubtful have no text, unless `keep_doubtful`.
    Files in `ignored` are read only if they are named.
    """
    reader = _Reader(need_images, ignored)
    for path in listed(paths):
        reader.add(os.fspath(path))
    collection = reader.finish()
    if need_images and not keep_doubtful:
        collection.pages = _without_doubtful_text(collection.pages)
    return collection


def _without_doubtful_text(pages: list[Page]) -> list[Page]:
    count = sum(line.doubtful for page in pages for line in page.lines)
    if not count:
        return pages
    log.info("Lines marked %s, whose text is not used: %d", DOUBTFUL, count)

    def trusted(line: Line) -> Line:
        return replace(line, text=None) if line.doubtful else line

    return [replace(page, lines=tuple(map(trusted, page.lines))) for page in pages]


class _Reader:
    def __init__(self, need_images: bool, ignored: Container[Path]) -> None:
        self._need_images, self._ignored = need_images, ignored
        self._manifests: list[Path] = []
        self._folders = Folders()
        self._corrections = Corrections()
        self._problems: list[str] = []
        self._pages: list[Page] = []
        self._seen: set[str] = set()
        # Pages, by index, from images that lay in a folder: a layout or manifest may claim them.
        self._loose: set[int] = set()
        self._line_images: dict[str, Path | None] = {}
        self._formats: dict[Path, str | None] = {}

    def add(self, name: str) -> None:
        path = Path(name)
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for overlong names)
            self._add_folder(path)
        elif not os.path.exists(name):  # noqa: PTH110
            self._problems.append(f"{name}: no such file or folder")
        elif not (is_clutter(path) and (path.name.startswith("._") or not is_image(path))):
            self._pages += self._read_once(path, name, named=True)

    def finish(self) -> Collection:
        claimed = {
            os.path.realpath(image)
            for index, page in enumerate(self._pages if self._loose else ())
            if index not in self._loose
            for image in _images(page)
        }
        ids = UniqueNames()
        pages = [
            replace(page, id=ids.claim(page.id))
            for index, page in enumerate(self._pages)
            if index not in self._loose or claimed.isdisjoint(map(os.path.realpath, _images(page)))
        ]
        return Collection(
            self._corrections.without_outdated(pages), self._problems, self._manifests
        )

    def _add_folder(self, folder: Path) -> None:
        problems = len(self._problems)
        is_repeat = False
        found: list[tuple[Page, bool]] = []
        for path in self._folders.walk(folder, self._problems):
            if path in self._ignored:
                continue
            if _is_transcript(path) and self._folders.image_of_transcript(path):
                continue
            is_listing = path.suffix.lower() in (".xml", ".tsv", ".csv") or is_corrections(path)
            if is_image(path) or _is_transcript(path) or is_listing:
                is_repeat = is_repeat or _place(path) in self._seen
                found += [
                    (p, is_image(path)) for p in self._read_once(path, str(path), named=False)
                ]
        repeated = self._repeated_layouts([page for page, _ in found])
        for page, loose in found:
            if loose:
                self._loose.add(len(self._pages))
            if page.layout not in repeated:
                self._pages.append(page)
        if not found and not is_repeat and len(self._problems) == problems:
            self._problems.append(f"{folder}: holds no images, manifests, PAGE or ALTO files")

    def _repeated_layouts(self, pages: list[Page]) -> set[Path]:
        """Tools export a page as both PAGE and ALTO. Keep PAGE, which has the finer outlines."""
        versions: dict[tuple[str, str], list[Path]] = {}
        for page in pages:
            if page.layout:
                # Without an image, page/ and alto/ are known by the folder that holds both.
                in_export = page.layout.parent.name.lower() in ("page", "alto")
                owner = page.image or (page.layout.parent.parent if in_export else page.layout)
                key = os.path.realpath(owner), page.layout.stem
                versions.setdefault(key, []).append(page.layout)
        repeated = set()
        for paths in versions.values():
            paths.sort(key=lambda path: (len(path.parts), self._formats[path] != "page"))
            repeated.update(paths[1:])
        if repeated:
            log.info(
                "%d layouts that repeat another are left out: %s", len(repeated), min(repeated)
            )
        return repeated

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
            return list(_grouped(self._corrections.read(path, self._checked)))
        if suffix in _UNREADABLE:
            raise InputError(f"{name}: cannot be read as it is; {_UNREADABLE[suffix]}")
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

        layout = read_layout(path)
        if layout is None:
            if named and path.name.lower() not in ("mets.xml", "metadata.xml"):
                raise InputError(f"{name}: is XML, but neither PAGE nor ALTO")
            return []
        self._formats[path] = layout.format
        lines = []
        for line in layout.page.lines:
            id_ = f"{name}#{line.id}"
            lines.append(
                replace(line, id=id_, text=self._checked(id_, line.transcription.text) or None)
            )
        page = replace(layout.page, id=name, lines=tuple(lines), layout=path)
        try:
            exact = layout.image_path and self._folders.find(path.parent, layout.image_path)
            image = exact or self._folders.image_of_layout(path, page.markup.name)
            return [_with_image(page, layout, image)]
        except InputError:
            if self._need_images:
                raise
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
        return pages + list(_grouped(lines))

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

    def _checked(self, place: str, text: str) -> str | None:
        if len(text) <= MAX_TRANSCRIPT_LENGTH:
            return normalize(text)
        self._problems.append(
            f"{place}: the text exceeds the limit of {MAX_TRANSCRIPT_LENGTH:,} characters a line"
        )
        return None


def _place(path: Path) -> str:
    """Two links to one file are two inputs; two routes to one link are not."""
    return str(path.parent.resolve() / path.name)


def _is_transcript(path: Path) -> bool:
    return path.name.lower().endswith(TRANSCRIPT_SUFFIX)


def _transcript(path: Path) -> str:
    return read_text(path, _MAX_TRANSCRIPT_BYTES).strip()


def _images(page: Page) -> list[Path]:
    return [page.image] if page.image else [line.image for line in page.lines if line.image]


def _grouped(lines: list[tuple[str, Line]]) -> Iterator[Page]:
    for page, members in groupby(lines, key=lambda pair: pair[0]):
        if page:
            yield Page(page, tuple(line for _, line in members))
        else:
            yield from (Page(line.id, (line,)) for _, line in members)


def _with_image(page: Page, layout: LayoutFile, image: Path) -> Page:
    indexes = page_indexes(image)
    # With one image a page, the number counts pages of the volume and not of the file.
    index = indexes[0] if len(indexes) == 1 else page.number_in_volume - 1
    if index not in indexes:
        raise InputError(f"{page.id}: belongs to page {index + 1}, which {image} does not have")
    size = page.size
    if size is None and layout.units_per_inch:
        inches = size_in_inches(image, index)
        if inches is None:
            raise InputError(
                f"{page.id}: does not measure in pixels, and neither it states the page's size "
                f"nor {image} its resolution"
            )
        size = inches[0] * layout.units_per_inch, inches[1] * layout.units_per_inch
    return replace(page, image=image, image_index=index, size=size)
