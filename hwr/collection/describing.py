"""Changing documents: dividing, joining, reordering and describing them, and saving the result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hwr.collection.arranging import Arrangement, Dossier, digest_of, file_of
from hwr.collection.choosing import names_of
from hwr.document.dates import checked_dating, is_ambiguous
from hwr.document.filing import Document, Filing, field_name
from hwr.document.markup import UniqueNames
from hwr.document.page import Page
from hwr.formats.catalogue_sheet import SheetRow
from hwr.formats.edition_files import DocumentsFile
from hwr.formats.folders import folded
from hwr.formats.listing import ListedDocument, ListedPage
from hwr.support.errors import InputError
from hwr.support.files import relative_path
from hwr.support.text import normalize, printable, slug

_OF_A_HOLDING = ("shelfmark", "language", "repository", "collection", "rights", "attribution")


class Describer:
    """Changes an arrangement in place. A document is known by the id of any of its pages."""

    def __init__(self, arrangement: Arrangement, listing: Path) -> None:
        """What is changed will be stated by `listing`, a documents file."""
        self._dossiers, self._listing = arrangement.dossiers, listing

    def describe(self, page: str, fields: Mapping[str, str]) -> None:
        """Set the title and other fields. An empty one is removed."""
        self._describe(self._find(page)[0], fields)

    def start_at(self, page: str) -> None:
        dossier, place = self._find(page)
        if not place:
            raise InputError("A document begins at this page already.")
        self._divide(dossier, place)

    def join(self, page: str, earlier_page: str) -> list[str]:
        """Add one document's pages to another's end, and its fields where that has none.

        Returns the values that give way.
        """
        (later, _), (earlier, _) = self._find(page), self._find(earlier_page)
        if later is earlier:
            raise InputError("These pages are in one document already.")
        self._describe(earlier, {**later.document.fields, **earlier.document.fields})
        earlier.pages += later.pages
        self._dossiers.remove(later)
        title, kept = later.document.title, earlier.document.fields
        lost = [value for name, value in later.document.fields.items() if kept[name] != value]
        return [title] * (title != _makeshift_title(later.pages[0], title)) + lost

    def move(self, page: str, beside: str, is_after: bool) -> None:
        """Put a page before or after another, in that one's document."""
        (source, place), (target, _) = self._find(page), self._find(beside)
        if page == beside:
            return
        moved = source.pages.pop(place)
        target.pages.insert(self._find(beside)[1] + is_after, moved)
        source.listing = target.listing = self._listing
        if not source.pages:
            self._dossiers.remove(source)

    def label(self, page: str, label: str) -> None:
        dossier, place = self._find(page)
        dossier.pages[place] = replace(dossier.pages[place], filing=Filing(label=normalize(label)))
        dossier.listing = self._listing

    def fill(self, rows: Sequence[SheetRow], name: str) -> tuple[int, list[str]]:
        """Describe documents by a spreadsheet. A row that names a scan starts a document there.

        Returns how many were described, and a message for each row that could not be used.
        """
        places, problems, done = self._places(), [], dict[str, int]()
        for row in rows:
            keys = row.keys or [row.fields.get(name, "") for name in ("shelfmark", "title")]
            matches = (places.get(folded(key.replace("\\", "/").strip("/"))) for key in keys)
            pages, named = next(filter(None, matches), []), next(filter(None, keys), "nothing")
            try:
                if len(pages) != 1:
                    raise InputError(
                        f"{len(pages)} documents or scans are called {named}; add the folder"
                        if pages
                        else f"no document, folder, scan or page is called {named}"
                    )
                if pages[0] in done:
                    raise InputError(f"describes the same document as row {done[pages[0]]}")
                _check(row.fields)
            except InputError as error:
                problems.append(f"{name}: row {row.number}: {error}")
                continue
            dossier, place = self._find(pages[0])
            self._describe(self._divide(dossier, place) if place else dossier, row.fields)
            done[pages[0]] = row.number
        return len(done), problems

    def file(self, earlier: DocumentsFile) -> DocumentsFile:
        """The documents file as it now is. Pages that are away keep their places."""
        folder, documents = self._listing.parent, []
        for dossier in (d for d in self._dossiers if d.listing == self._listing):
            pages = [_listed(page, folder) for page in dossier.pages]
            for place, absent in dossier.absent:
                pages.insert(place, absent)
            documents.append(ListedDocument(dossier.document, pages))
        rows = [page for _, pages in documents for page in pages]
        stated = {(key, page.image_index) for page in rows for key in (page.digest, page.scan)}
        stated |= {(p.scan_digest, p.image_index) for d in self._dossiers for p in d.pages}
        for document, pages in earlier.documents:
            away = [
                page for page in pages if (page.digest or page.scan, page.image_index) not in stated
            ]
            documents += [ListedDocument(document, away)] if away else []
        return earlier._replace(documents=documents)

    def _find(self, page: str) -> tuple[Dossier, int]:
        for dossier in self._dossiers:
            for place, member in enumerate(dossier.pages):
                if member.id == page:
                    if dossier.listing != self._listing:
                        dossier.absent = []  # Their paths start from another folder.
                    return dossier, place
        raise InputError("That page is no longer in the folder.")

    def _describe(self, dossier: Dossier, fields: Mapping[str, str]) -> None:
        given = {field_name(name): normalize(value) for name, value in fields.items()}
        _check({k: v for k, v in given.items() if v != dossier.document.fields.get(k)})
        title = given.pop("title", "") or dossier.document.title
        merged = {k: v for k, v in {**dossier.document.fields, **given}.items() if k and v}
        # An id is in published addresses, so only a document's first real title changes it.
        old, first = dossier.document, dossier.pages[0]
        is_named = title != old.title and old.title == _makeshift_title(first, old.title)
        id_ = self._new_id(title, dossier) if is_named else old.id
        dossier.document = replace(old, id=id_, title=title, fields=merged)
        dossier.listing = self._listing

    def _divide(self, dossier: Dossier, place: int) -> Dossier:
        """The new document is named after its first page. It lies where the old one does, and on
        the same terms, but need not have its date or its writer."""
        title = _makeshift_title(dossier.pages[place], dossier.document.title)
        fields = {k: v for k, v in dossier.document.fields.items() if k.casefold() in _OF_A_HOLDING}
        document = Document(self._new_id(title[-60:]), title, fields, dossier.document.folder)
        new = Dossier(document, dossier.pages[place:], self._listing)
        dossier.pages, dossier.listing = dossier.pages[:place], self._listing
        self._dossiers.insert(self._dossiers.index(dossier) + 1, new)
        return new

    def _new_id(self, title: str, own: Dossier | None = None) -> str:
        ids = UniqueNames()
        for other in self._dossiers:
            if other is not own:
                ids.claim(other.document.id)
        return ids.claim(slug(title))

    def _places(self) -> dict[str, list[str]]:
        """The pages at which a document of each name begins. Documents go before scans, and those
        before pages' labels."""
        documents: dict[str, list[str]] = {}
        scans: dict[str, list[str]] = {}
        labels: dict[str, list[str]] = {}
        for dossier in self._dossiers:
            first = replace(dossier.pages[0], filing=Filing(dossier.document))
            for name in names_of(first):
                documents.setdefault(name, []).append(first.id)
            for page in dossier.pages:
                if page.filing.label:
                    labels.setdefault(folded(page.filing.label), []).append(page.id)
                if (file := file_of(page)) and not page.image_index:
                    file = file.absolute()
                    for name in _tails(file) | _tails(file.with_suffix("")):
                        scans.setdefault(name, []).append(page.id)
            for name in _tails(home.absolute().parent) if (home := file_of(first)) else ():
                scans.setdefault(name, []).append(first.id)
        return labels | scans | documents


def _makeshift_title(first: Page, whole: str) -> str:
    """For a document that begins at this page of one with the title `whole`."""
    if first.filing.label:
        return f"{whole.partition(', from ')[0]}, from {first.filing.label}"
    stem = printable((file_of(first) or Path(first.id)).stem)
    return f"{stem}, from page {first.image_index + 1}" if first.image_index else stem


def _tails(path: Path) -> set[str]:
    return {folded("/".join(path.parts[-length:])) for length in range(1, 5)}


def _check(fields: Mapping[str, str]) -> None:
    if is_ambiguous(fields.get("date", "")):
        checked_dating(fields["date"])


def _listed(page: Page, folder: Path) -> ListedPage:
    scan = relative_path(file_of(page) or Path(page.id), folder)
    return ListedPage(scan, page.filing.label, image_index=page.image_index, digest=digest_of(page))
