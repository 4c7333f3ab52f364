"""Binding pages into one PDF. A PDF that was read keeps all that it had but its hidden text."""

import io
import json
import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdf import PageObject, PdfReader, PdfWriter, apply_configuration
from pypdf.errors import DependencyError, PyPdfError
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    RectangleObject,
)

from hwr.formats.pdf.hidden_text import remove_hidden_text
from hwr.imaging.pdf import LOCK

log = logging.getLogger(__name__)

# pypdf meets a file that breaks the rules in all these ways.
_DAMAGE = (PyPdfError, ValueError, TypeError, LookupError, AttributeError, NotImplementedError)
_OF_THE_WHOLE = ("/Metadata", "/Lang", "/OutputIntents", "/ViewerPreferences", "/PageMode")


class Leaf(NamedTuple):
    """One page of the output, on its way from the thread that made it to the binder."""

    pdf: bytes
    """The whole page or, with a `source`, only the text to lay on it, if there is any."""
    source: str = ""
    """The PDF that has the scan."""
    index_in_source: int = 0
    quarters: int = 0
    """By how many right angles the source's page is to be turned."""
    label: str = ""
    document: Sequence[str] = ("", "")
    """The id and the title of the page's document."""

    def packed(self) -> bytes:
        """The rest is a comment after the PDF, which thus stays one."""
        return self.pdf + b"\n%" + json.dumps(self[1:]).encode()

    @classmethod
    def unpacked(cls, content: bytes) -> "Leaf":
        pdf, _, rest = content.rpartition(b"\n%")
        return cls(pdf, *json.loads(rest))


@apply_configuration(maximum_declared_stream_length=2**31)  # A scan may pass its limit of 75 MB.
def bound(leaves: Iterable[Leaf]) -> PdfWriter:
    """The first source that is a PDF gives the output its title and other metadata."""
    writer, labels, has_metadata = PdfWriter(), list[str](), False
    cloned, filed = 0, list[Leaf]()
    for source, group in groupby(leaves, lambda leaf: leaf.source):
        if not source:
            for leaf in group:
                writer.add_page(PdfReader(io.BytesIO(leaf.pdf)).pages[0])
                labels.append("")
                filed.append(leaf._replace(pdf=b""))
            continue
        run, start = list(group), len(labels)
        filed += [leaf._replace(pdf=b"") for leaf in run]
        indexes = [leaf.index_in_source for leaf in run]
        with ExitStack() as files:
            reader = _reader(Path(source), files)
            if not start and indexes == list(range(len(reader.pages))):
                writer, cloned = PdfWriter(clone_from=reader), len(run)
            else:
                _append(writer, reader, indexes, with_metadata=not has_metadata)
            stated = reader.page_labels if "/PageLabels" in reader.root_object else None
            labels += [stated[index] if stated else "" for index in indexes]
            writer.pdf_header = max(writer.pdf_header, reader.pdf_header)
        has_metadata = True
        _lay_text(writer, list(writer.pages[start:]), run)
    labels = [leaf.label or label for leaf, label in zip(filed, labels, strict=True)]
    first = 0 if any(leaf.label for leaf in filed[:cloned]) else cloned
    for index, label in list(enumerate(labels))[first:] if any(labels) else ():
        writer.set_page_label(index, index, prefix=label or str(index + 1))
    _name_documents(writer, filed, has_metadata)
    if has_metadata:
        # The old text would stay in the file, in streams that no page names.
        writer.compress_identical_objects(remove_duplicates=False, remove_unreferenced=True)
    return writer


def _name_documents(writer: PdfWriter, leaves: Sequence[Leaf], has_metadata: bool) -> None:
    """Each of several documents gets a bookmark, and a lone one gives the file its title."""
    starts = [next(run) for _, run in groupby(enumerate(leaves), lambda pair: pair[1].document)]
    for index, leaf in starts if len(starts) > 1 else ():
        writer.add_outline_item(title=leaf.document[1], page_number=index)
    if len(starts) == 1 and not has_metadata:
        writer.add_metadata({"/Title": leaves[0].document[1]})


def _reader(path: Path, files: ExitStack) -> PdfReader:
    """PDFium, which drew the pages, writes a file anew that is locked against editing or torn."""
    with LOCK, pdfium.PdfDocument(path) as document:
        with suppress(DependencyError, *_DAMAGE):
            reader = PdfReader(files.enter_context(path.open("rb")))
            if not reader.is_encrypted and len(reader.pages) == len(document):
                return reader
        document.save(stream := io.BytesIO(), flags=pdfium.raw.FPDF_REMOVE_SECURITY)
    return PdfReader(stream)


def _append(writer: PdfWriter, reader: PdfReader, indexes: list[int], with_metadata: bool) -> None:
    """pypdf brings the pages' bookmarks, links, notes and fields along, and this the rest."""
    writer.append(reader, pages=indexes)
    ours, theirs = writer.root_object, reader.root_object
    if with_metadata:
        writer.add_metadata(reader.metadata or {})
        ours.update({k: v.clone(writer) for k, v in theirs.items() if k in _OF_THE_WHOLE})
    if len(indexes) == len(reader.pages):
        for attachment in reader.attachment_list:
            writer.add_attachment(attachment.name, attachment.content)
    if "/OCProperties" in theirs:
        layers: Any = theirs["/OCProperties"].clone(writer)
        known: Any = ours.setdefault(NameObject("/OCProperties"), layers).get_object()
        if known is not layers:
            _extend(known, layers, ["/OCGs"])
            _extend(known["/D"], layers["/D"], ["/ON", "/OFF", "/Order"])


def _extend(ours: DictionaryObject, theirs: DictionaryObject, keys: Sequence[str]) -> None:
    for key in keys:
        lists: list[Any] = [each[key] for each in (ours, theirs) if key in each]
        ours[NameObject(key)] = ArrayObject(item for items in lists for item in items)


def _lay_text(writer: PdfWriter, pages: list[PageObject], leaves: list[Leaf]) -> None:
    """A page on which nothing was read stays as it was."""
    pairs = list(zip(pages, leaves, strict=True))
    try:
        remove_hidden_text(
            [page for page, leaf in pairs if leaf.pdf],
            [page for page, leaf in pairs if not leaf.pdf],
        )
    except _DAMAGE as error:
        log.warning("%s: is damaged, so any old hidden text stays: %s", leaves[0].source, error)
    for page, leaf in pairs:
        if leaf.pdf:
            _underlay(writer, page, PdfReader(io.BytesIO(leaf.pdf)).pages[0])
            page.rotation += 90 * leaf.quarters


def _underlay(writer: PdfWriter, page: PageObject, text: PageObject) -> None:
    """The text comes first, so that nothing which the page leaves set can move it."""
    form = DecodedStreamObject()
    form.set_data(text.get_contents().get_data())  # type: ignore[union-attr]
    form[NameObject("/Subtype")] = NameObject("/Form")
    form[NameObject("/BBox")] = RectangleObject(page.mediabox)
    form[NameObject("/Resources")] = text["/Resources"].clone(writer)
    # Pages may share these dictionaries.
    resources = _own(page, "/Resources")
    forms = _own(resources, "/XObject")
    name = next(name for n in count(1) if (name := f"/Text{n}") not in forms)
    forms[NameObject(name)] = writer._add_object(form.flate_encode())
    (call := DecodedStreamObject()).set_data(f"q {name} Do Q\n".encode())
    contents = [page.raw_get("/Contents")] if "/Contents" in page else []
    if contents and isinstance(parts := contents[0].get_object(), list):
        contents = parts
    page[NameObject("/Contents")] = ArrayObject([writer._add_object(call), *contents])


def _own(parent: DictionaryObject, key: str) -> DictionaryObject:
    shared: Any = parent[key] if key in parent else {}  # noqa: SIM401
    parent[NameObject(key)] = own = DictionaryObject(shared.items())
    return own
