"""Limiting work to some documents, or to some dates."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from hwr.collection.arranging import file_of
from hwr.collection.inputs import read_collection
from hwr.document.dates import checked_dating
from hwr.document.page import Page
from hwr.formats.folders import folded
from hwr.support.errors import InputError
from hwr.support.files import Paths


def chosen_pages(
    pages: Sequence[Page], documents: Iterable[str] = (), dates: str = ""
) -> list[Page]:
    """A document is named by its title, shelfmark or id, or by a folder that holds it.

    It is of these `dates` if its own date may lie among them.
    """
    documents = [documents] if isinstance(documents, str) else list(documents)
    firsts = {page.filing.document.id: page for page in reversed(pages)}
    kept = set(firsts) if not documents else set[str]()
    for name in documents:
        wanted = folded(name.replace("\\", "/").strip("/ "))
        found = {id_ for id_, page in firsts.items() if wanted in names_of(page, with_folders=True)}
        if not found:
            titles = [page.filing.document.title for page in firsts.values()][:-6:-1]
            raise InputError(
                f"no document is called {name}; there are such as: {'; '.join(titles)}"
            )
        kept |= found
    if dates:
        span = checked_dating(dates)
        datings = {id_: firsts[id_].filing.document.dating for id_ in kept}
        kept = {id_ for id_, dating in datings.items() if dating and dating.overlaps(span)}
    return [page for page in pages if page.filing.document.id in kept]


def chosen_files(inputs: Paths, documents: Iterable[str], dates: str) -> list[str]:
    """The layouts, or else the scans, of the chosen documents' pages."""
    pages = chosen_pages(read_collection(inputs, with_content=False).pages, documents, dates)
    if not pages:
        raise InputError(f"no document has a date within {dates}")
    return list(dict.fromkeys(str(page.layout or file_of(page)) for page in pages))


def names_of(first: Page, with_folders: bool = False) -> set[str]:
    """What a user may call the document that begins with this page, folded."""
    document, file = first.filing.document, file_of(first)
    names = {document.id, document.title, document.fields.get("shelfmark", "")}
    names.add(f"{document.folder}/{document.title}".lstrip("/"))
    if with_folders:
        folder = PurePosixPath(document.folder)
        names.update(map(str, (folder, *folder.parents, *folder.parts)))
        names.update([file.name, file.absolute().parent.name] if file else [])
    return set(map(folded, names - {""}))
