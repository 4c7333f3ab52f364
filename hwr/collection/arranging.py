"""Filing pages in documents.

A documents file or a METS file, in a scan's folder or one above it, says which pages make a
document. Each other page belongs to its folder, or to its PDF or multi-page TIFF.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from hwr.collection.naming import safe_stem
from hwr.document.filing import Document, Filing
from hwr.document.markup import UniqueNames
from hwr.document.names import Name, Names, is_web_address
from hwr.document.page import Page
from hwr.formats.edition_files import (
    DOCUMENTS_FILE,
    FETCHED_FILE,
    NAMES_FILE,
    read_documents,
    read_names,
)
from hwr.formats.folders import natural_key
from hwr.formats.listing import ListedDocument, ListedPage
from hwr.support.digests import scan_digest, stated_size
from hwr.support.errors import InputError
from hwr.support.files import size_and_time
from hwr.support.text import printable, slug

METS_NAMES = ("mets.xml", "METS.xml")
_HOLDS_ONLY_FILES = re.compile(
    r"(ocr-d-.*|im(a?g|age)s?|scans?|jpe?g|png|tiff?|master|default|max|page|alto|xml)", re.I
)


@dataclass(eq=False)
class Dossier:
    """A document with its pages in order."""

    document: Document
    pages: list[Page]
    listing: Path | None = None
    """The file that says so, if one does."""
    absent: list[tuple[int, ListedPage]] = field(default_factory=list)
    """The pages that it lists and that are not here, each with its place."""


class Arrangement(NamedTuple):
    dossiers: list[Dossier]
    names: Names
    title: str
    about: str
    problems: list[str]

    @property
    def pages(self) -> list[Page]:
        """In order, each with its filing."""
        filing = partial(Filing, collection=self.title, names=self.names, about=self.about)
        return [
            replace(page, filing=filing(d.document, n, page.filing.label))
            for d in self.dossiers
            for n, page in enumerate(d.pages, 1)
        ]


def arrange(
    pages: Sequence[Page],
    inputs: Iterable[Path] = (),
    mets_files: Iterable[Path] = (),
    shown: Mapping[Path, str] | None = None,
    within: Path | None = None,
) -> Arrangement:
    """Documents follow each other as their pages do. No file outside `within` is read.

    Where two files list a page, a user's counts before a library's, and then the newer.
    `shown` has the names of folders that stand for something else, such as a zip.
    """
    places, problems = _Places(pages), []
    starts = {Path(os.path.realpath(path)) for path in inputs}
    homes = {folder for home in places.folders for folder in (home, *home.parents)}
    folders = sorted(homes.union(*([start, *start.parents] for start in starts)))

    def files(*names: str) -> list[Path]:
        paths = (folder / name for folder in folders for name in names)
        inside = (p for p in paths if not within or p.is_relative_to(within))
        found = [p for p in inside if os.path.isfile(p)]  # noqa: PTH113
        return newest_first(p for p in found if not within or p.resolve().is_relative_to(within))

    listings = [*files(DOCUMENTS_FILE), *(Path(os.path.realpath(path)) for path in mets_files)]
    dossiers: list[Dossier] = []
    title = about = ""
    for path in dict.fromkeys([*listings, *files(FETCHED_FILE), *files(*METS_NAMES)]):
        try:
            documents, own_title, own_about = _read(path)
            dossiers += places.claim(documents, path)
            title, about = title or own_title, about or own_about
        except InputError as error:
            problems += [str(error)] * (path.suffix == ".json")  # METS is reported as an input.
    names = names_in(files(NAMES_FILE), problems)
    top = _common_folder([*places.folders, *(s for s in starts if s in homes)])
    titles = {Path(os.path.realpath(folder)): name for folder, name in (shown or {}).items()}
    dossiers = _in_order([*dossiers, *places.unclaimed(dossiers, top, titles)], places)
    _name(dossiers, places, top, titles)
    title = title or (top and titles.get(top, top.name)) or "Transcription"
    return Arrangement(dossiers, names, title, about, problems)


def newest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: -(size_and_time(path) or (0, 0))[1])


def names_in(paths: Sequence[Path], problems: list[str]) -> dict[str, Name]:
    """Of two entries with one id, that of the earlier file counts."""
    names: dict[str, Name] = {}
    for path in reversed(paths):
        try:
            names |= read_names(path)
        except InputError as error:
            problems.append(str(error))
    return names


def file_of(page: Page) -> Path | None:
    """The file by which a documents file knows the page."""
    return page.image or page.layout or page.manifest or next(iter(page.images), None)


def digest_of(page: Page) -> str:
    with suppress(InputError):
        return page.scan_digest or scan_digest(page.image) if page.image else ""
    return ""


def in_order_of_scans(pages: Sequence[Page]) -> list[int]:
    """The indexes of a folder's pages, as their scans lie, however their layouts are named.

    A folder's own pages come first, and then its PDFs and folders.
    """
    places, natural = _Places(pages), cache(natural_key)

    def key(index: int) -> tuple[object, ...]:
        source, file = places.sources[index], places.files[index]
        parts = [natural(part) for part in source.parts] if source else []
        return parts, natural_key(file.name if file else ""), pages[index].image_index

    return sorted(range(len(pages)), key=key)


def _read(path: Path) -> tuple[list[ListedDocument], str, str]:
    if path.name in (DOCUMENTS_FILE, FETCHED_FILE):
        return read_documents(path)
    from hwr.formats.mets import read_mets  # lxml loads slowly.

    return read_mets(path, path.parent.name), "", ""


class _Places:
    """Where the pages' files lie, and which pages no document has claimed yet."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages, self._real = pages, cache(lambda folder: Path(os.path.realpath(folder)))
        self.files = [file and self._real(file.parent) / file.name for file in map(file_of, pages)]
        self.folders = {file.parent for file in self.files if file}
        self.index_of = {page.id: index for index, page in enumerate(pages)}
        paired = list(zip(self.files, pages, strict=True))
        volumes = {file for file, page in paired if page.image_index or page.manifest}
        self.sources = [
            file and (file if file in volumes or file.suffix.lower() == ".pdf" else file.parent)
            for file in self.files
        ]
        """The folder or file that is each page's document, until someone says otherwise."""
        self._free = set(range(len(pages)))
        self._owners: dict[str, Dossier] = {}
        self._by_path: dict[tuple[str, int], list[int]] = {}
        self._by_size: dict[tuple[int | None, int], list[int]] = {}
        self._digest = cache(lambda index: digest_of(pages[index]))

    def source_of(self, page: Page) -> Path | None:
        return self.sources[self.index_of[page.id]]

    def claim(self, documents: Sequence[ListedDocument], listing: Path) -> list[Dossier]:
        """Pages that lie where they are listed choose first, and then those that have moved."""
        rows = [listed for _, pages in documents for listed in pages]
        lying = [list(self._at_path(listed, listing.parent)) for listed in rows]
        found = list(map(self._take, lying))
        found = [
            indexes or self._take(self._moved(listed, listing.parent))
            for indexes, listed in zip(found, rows, strict=True)
        ]
        dossiers, results, all_lying = [], iter(found), iter(lying)
        for document, pages in documents:
            dossiers.append(dossier := Dossier(document, [], listing))
            for place, (listed, indexes) in enumerate(zip(pages, results, strict=False)):
                filing = Filing(label=listed.label)
                dossier.pages += [replace(self._pages[index], filing=filing) for index in indexes]
                dossier.absent += [] if indexes else [(place, listed)]
            order = [self._pages[i].id for row in islice(all_lying, len(pages)) for i in row]
            if listing.name != DOCUMENTS_FILE:
                self._give_way(dossier, order)
        if listing.name == DOCUMENTS_FILE:
            self._owners |= {page.id: dossier for dossier in dossiers for page in dossier.pages}
        return [dossier for dossier in dossiers if dossier.pages]

    def _give_way(self, dossier: Dossier, order: Sequence[str]) -> None:
        """Where a user has refiled a library's document, pages that came later join their own."""
        beside = next((id_ for id_ in order if id_ in self._owners), None)
        if beside is None:
            return
        late, is_after = {page.id: page for page in dossier.pages}, False
        for id_ in order:
            if page := late.pop(id_, None):
                owner = self._owners[id_] = self._owners[beside]
                owner.pages.insert([p.id for p in owner.pages].index(beside) + is_after, page)
                beside = id_ if is_after else beside
            elif id_ in self._owners:
                beside, is_after = id_, True
        dossier.pages = list(late.values())

    def unclaimed(
        self, listed: Sequence[Dossier], top: Path | None, titles: Mapping[Path, str]
    ) -> Iterator[Dossier]:
        """A new scan joins the document on both sides of it, or its folder's only one."""
        owners = {self.index_of[page.id]: d for d in listed for page in d.pages}
        for source, run in groupby(range(len(self._pages)), self.sources.__getitem__):
            indexes, loose = list(run), list[Page]()
            all_owners = {id(owners[index]) for index in indexes if index in owners}
            for is_free, members in groupby(indexes, self._free.__contains__):
                if not is_free:
                    continue
                new = list(members)
                pages = [self._pages[index] for index in new]
                before = owners.get(new[0] - 1) if new[0] > indexes[0] else None
                after = owners.get(new[-1] + 1) if new[-1] < indexes[-1] else None
                owner = before or after
                if not owner or (before is not after and len(all_owners) > 1):
                    loose += pages
                    continue
                ids = [page.id for page in owner.pages]
                place = ids.index(self._pages[new[0] - 1].id) + 1 if after and before else 0
                place = place if after else len(ids)
                owner.pages[place:place] = pages
            if loose:
                yield Dossier(Document("", _title(source, top, titles)), loose)

    def _take(self, indexes: Iterable[int]) -> list[int]:
        taken = [index for index in dict.fromkeys(indexes) if index in self._free]
        self._free.difference_update(taken)
        return taken

    def _at_path(self, listed: ListedPage, folder: Path) -> Iterator[int]:
        for index, page in enumerate(() if self._by_path else self._pages):
            for file in filter(None, {file_of(page), page.layout}):
                self._by_path.setdefault((self._key(file), page.image_index), []).append(index)
        for link in filter(None, (listed.scan, listed.layout)):
            link = "/".join(link.split("/")[-2:]) if is_web_address(link) else link
            for spelling in dict.fromkeys([link, unquote(link.removeprefix("file://"))]):
                key = self._key(folder / spelling.replace("\\", "/").replace("\0", ""))
                for index in self._by_path.get((key, listed.image_index), ()):
                    # Another scan that has taken the name is another page.
                    if not listed.digest or self._digest(index) in (listed.digest, ""):
                        yield index

    def _moved(self, listed: ListedPage, folder: Path) -> Iterator[int]:
        if not listed.digest:
            return
        for index in () if self._by_size else sorted(self._free):
            page = self._pages[index]
            state = size_and_time(page.image) if page.image else None
            self._by_size.setdefault((state[0] if state else None, page.image_index), []).append(
                index
            )
        for index in self._by_size.get((stated_size(listed.digest), listed.image_index), ()):
            file = self.files[index]
            is_near = index in self._free and file and file.is_relative_to(folder)
            # A copy of a scan that still lies in its place is a page of its own.
            if is_near and self._digest(index) == listed.digest and not _holds(folder, listed):
                yield index
                return

    def _key(self, file: Path) -> str:
        return unicodedata.normalize("NFC", os.path.join(self._real(file.parent), file.name))  # noqa: PTH118


def _holds(folder: Path, listed: ListedPage) -> bool:
    with suppress(InputError, ValueError):
        return scan_digest(folder / listed.scan) == listed.digest
    return False


def _common_folder(folders: Sequence[Path]) -> Path | None:
    with suppress(ValueError):  # There is none, or they lie on two drives.
        return Path(os.path.commonpath(folders))
    return None


def _home(source: Path, top: Path | None) -> Path:
    """`letter/images` is the letter."""
    is_inside = top and source != top and source.is_relative_to(top)
    return source.parent if is_inside and _HOLDS_ONLY_FILES.fullmatch(source.name) else source


def _title(source: Path | None, top: Path | None, titles: Mapping[Path, str]) -> str:
    if source is None:
        return Document().title
    home = _home(source, top)
    name = titles.get(home) or (home.name if home.is_dir() else home.stem)
    return printable(name).removeprefix("./") or Document().title


def _in_order(dossiers: list[Dossier], places: _Places) -> list[Dossier]:
    """The documents that one file lists from one folder keep the order that it gives them."""
    ordered = sorted(dossiers, key=lambda d: min(places.index_of[page.id] for page in d.pages))
    queues: dict[object, list[Dossier]] = {}
    for dossier in reversed(dossiers):
        queues.setdefault((dossier.listing, places.source_of(dossier.pages[0])), []).append(dossier)
    return [
        queues[d.listing, places.source_of(d.pages[0])].pop() if d.listing else d for d in ordered
    ]


def _name(
    dossiers: Sequence[Dossier], places: _Places, top: Path | None, titles: Mapping[Path, str]
) -> None:
    """Give each document its folder and a unique id. Ids that a file states choose first."""
    ids = UniqueNames()
    homes = [places.source_of(dossier.pages[0]) for dossier in dossiers]
    shared = {home for home, run in groupby(sorted(filter(None, homes))) if len(list(run)) > 1}
    for dossier, source in sorted(
        zip(dossiers, homes, strict=True), key=lambda p: not p[0].listing
    ):
        folder = ""
        if source and top and source.is_relative_to(top) and not titles.keys() & {source}:
            home = _home(source, top)
            holder = home if source in shared or home == top else home.parent
            folder = "/".join(printable(part) for part in holder.relative_to(top).parts)
        wanted = dossier.document.id or slug(f"{folder} {dossier.document.title}"[-60:])
        dossier.document = replace(dossier.document, id=ids.claim(safe_stem(wanted)), folder=folder)
