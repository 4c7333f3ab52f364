"""A website of plain files, which work from any host or folder, and from the disk."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import groupby
from typing import Any

from hwr.document.blocks import with_region_text
from hwr.document.filing import Document
from hwr.document.names import Name, entry_for
from hwr.document.page import Page
from hwr.editions.edition import (
    Edition,
    EditionWriter,
    Published,
    checking_in_words,
    checking_of,
    with_web_scan,
)
from hwr.editions.folder import EditionFolder, Part
from hwr.editions.site_text import NAME_KINDS, TextWriter, anchor_of
from hwr.exporting.paragraphs import with_hyphens_judged
from hwr.formats.xml.languages import language_tag
from hwr.indexing.terms import fold
from hwr.reports.templating import environment

_ROLES = {"author": "person", "recipient": "person", "place": "place"}


@dataclass
class _IndexEntry:
    name: Name
    anchors: dict[str, None] = field(default_factory=dict)
    places: dict[str, dict[str, str]] = field(default_factory=dict)
    """By a document's id: the text and the address of each link into it."""


def prepare(page: Page, folder: EditionFolder) -> Part:
    page, part = with_web_scan(with_hyphens_judged(with_region_text(page)), folder)
    writer = TextWriter(page)
    return part | checking_of(page) | {
        "html": writer.html(),
        "text": " ".join(writer.words),
        "boxes": [[round(edge) for box in boxes for edge in box] for boxes in writer.boxes],
        "also": writer.also + [(n, writer.words[n].replace("-", "")) for n in writer.hyphenated],
        "mentions": writer.mentions,
        "notes": writer.notes,
    }  # fmt: skip


def publish(edition: Edition, folder: EditionFolder) -> None:
    index = _Index(edition)
    dated = sorted(
        ((dating.sort_key, n) for n, (d, _) in enumerate(edition.documents) if (dating := d.dating))
    )
    years = [
        (year, [edition.documents[n] for _, n in run])
        for year, run in groupby(dated, lambda pair: pair[0][:4])
    ]
    undated = [pair for pair in edition.documents if not pair[0].dating]

    def write(name: str, template: str, **values: Any) -> None:
        html = environment("hwr.editions").get_template(f"{template}.html").render(
            edition=edition,
            root="../" * name.count("/"),
            here=name,
            has_dates=bool(years),
            has_names=bool(index.entries),
            checking=lambda pages: checking_in_words([page.part for page in pages]),
            anchor=index.anchor,
            **values,
        )  # fmt: skip
        folder.write(name, html.encode(errors="replace"))

    for asset in files("hwr.editions").joinpath("assets").iterdir():
        folder.write(f"assets/{asset.name}", asset.read_bytes())
    folders = [(name, list(run)) for name, run in groupby(edition.documents, lambda p: p[0].folder)]
    pages = [page for _, own in edition.documents for page in own]
    datings = (dating for document, _ in edition.documents if (dating := document.dating))
    ends = [end[:4] for dating in datings for end in (dating.start, dating.end) if end]
    span = "–".join(dict.fromkeys([min(ends), max(ends)])) if ends else ""
    write("index.html", "contents", groups=folders, pages=pages, span=span)
    if years:
        write("dates.html", "dates", groups=years + [("Undated", undated)] * bool(undated))
    if index.entries:
        titles = {document.id: document.title for document, _ in edition.documents}
        write("names.html", "names", kinds=list(index.by_kind()), titles=titles)
    write("search.html", "search")
    folder.write("search.js", _search_data(edition, index))
    for document, own in edition.documents:
        write(f"documents/{document.id}/index.html", "document", document=document, pages=own)
    for before, page, after in zip([None, *pages], pages, [*pages[1:], None], strict=False):
        document = page.filing.document
        language = language_tag(document.fields.get("language", ""))
        name = f"documents/{document.id}/{page.filing.number}.html"
        write(
            name,
            "page",
            document=document,
            page=page,
            before=before,
            after=after,
            language=language,
        )


class _Index:
    """The names that the published pages and their documents' fields hold, and no others."""

    def __init__(self, edition: Edition) -> None:
        self._listed = {anchor_of(n.kind, n.id, ""): n for n in edition.names.values()}
        self._of_anchor: dict[str, _IndexEntry] = {}
        self.entries: dict[str, _IndexEntry] = {}
        for document, pages in edition.documents:
            self._add_fields(document, pages)
            for filing, part in pages:
                for kind, anchor, text, word in part["mentions"]:
                    links = self.entry(kind, anchor, text).places.setdefault(document.id, {})
                    links.setdefault(filing.page_name, f"{filing.number}.html#w{word}")

    def entry(self, kind: Any, anchor: str, text: str) -> _IndexEntry:
        if anchor not in self._of_anchor:
            name = self._listed.get(anchor) or entry_for(self._listed.values(), kind, text)
            name = name or Name(anchor, kind, text)
            self._of_anchor[anchor] = self.entries.setdefault(name.id, _IndexEntry(name))
            self._of_anchor[anchor].anchors[anchor] = None
        return self._of_anchor[anchor]

    def anchor(self, role: str, text: str) -> str:
        """Of a name in a document's field, or nothing for a field that holds no names."""
        return anchor_of(_ROLES[role], "", text) if role in _ROLES else ""

    def by_kind(self) -> Iterator[tuple[str, list[_IndexEntry]]]:
        ordered = sorted(self.entries.values(), key=lambda entry: fold(entry.name.name))
        for kind, heading in NAME_KINDS.items():
            if entries := [entry for entry in ordered if entry.name.kind == kind]:
                yield heading, entries

    def _add_fields(self, document: Document, pages: Sequence[Published]) -> None:
        for role, kind in _ROLES.items():
            for text in document.persons(role):
                links = self.entry(kind, self.anchor(role, text), text).places
                label = "written there" if role == "place" else f"as {role}"
                links.setdefault(document.id, {})[label] = f"{pages[0].filing.number}.html"


def _search_data(edition: Edition, index: _Index) -> bytes:
    """A script, since a page that is opened from the disk may load nothing else."""
    documents = []
    for document, pages in edition.documents:
        rows = []
        for filing, part in pages:
            named = [[w, index.entry(k, a, text).name.name] for k, a, text, w in part["mentions"]]
            is_checked = part["checked"] == part["lines"]
            rows.append(
                [filing.number, filing.heading, is_checked, part["text"], part["also"] + named]
            )
        described = document.shown_date, list(document.fields.values())
        documents.append([document.id, document.title, *described, rows])
    content = json.dumps(documents, ensure_ascii=False, separators=(",", ":"))
    return f"window.editionText = {content};\n".encode(errors="replace")


WRITER = EditionWriter(prepare, publish, needs_boxes=True)
