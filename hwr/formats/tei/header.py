"""The header of a document, and that of a collection of them."""

from collections.abc import Iterable, Iterator

from hwr.document.filing import FIELDS, Document, Filing
from hwr.document.names import Name, entry_for
from hwr.formats.options import PROGRAM
from hwr.formats.tei.markup import NAME_ELEMENTS, date_attributes, element, id_of, text_element
from hwr.formats.xml.languages import language_tag
from hwr.support.version import VERSION

_WRITERS = """
<respStmt xml:id="model"><resp>read, and not checked</resp><name>a model</name></respStmt>
<respStmt xml:id="person"><resp>typed or confirmed</resp><name>a person</name></respStmt>
<respStmt xml:id="unknown"><resp>imported or aligned, and not checked</resp>\
<name>unknown</name></respStmt>
"""
_PROGRAM = f"""<encodingDesc><appInfo>
<application ident="{PROGRAM}" version="{VERSION}"><label>{PROGRAM}</label></application>
</appInfo></encodingDesc>"""
_LISTS = {
    "person": ("listPerson", "person"),
    "organization": ("listOrg", "org"),
    "place": ("listPlace", "place"),
}
_NAMED_FIELDS = {"author": "person", "recipient": "person", "place": "place"}


def header(document: Document, names: Iterable[Name], is_outermost: bool, about: str = "") -> str:
    """The outermost header says who wrote the lines, and lists the `names`. `about` is the
    collection's introduction, which has its credits and terms."""
    names, fields = list(names), document.fields
    authors = "".join(text_element("author", person) for person in document.persons("author"))
    titles = text_element("title", document.title) or "<title/>"
    notes = "".join(text_element("note", v, n=k) for k, v in fields.items() if k not in FIELDS)
    terms = [text_element("p", text.strip()) for text in about.splitlines()]
    description = [
        element("titleStmt", titles + authors + _WRITERS * is_outermost),
        element("publicationStmt", "".join(terms) or "<p>Unpublished.</p>"),
        notes and element("notesStmt", notes),
        element("sourceDesc", _source(document, names)),
    ]
    profile = [_correspondence(document, names), _languages(document)]
    if is_outermost:
        people, places = (
            _list(names, "person") + _list(names, "organization"),
            _list(names, "place"),
        )
        profile += [
            people and element("particDesc", people),
            places and element("settingDesc", places),
        ]
    parts = [element("fileDesc", _rows(description)), _PROGRAM * is_outermost]
    return element(
        "teiHeader", _rows([*parts, any(profile) and element("profileDesc", _rows(profile))])
    )


def names_in_fields(filing: Filing) -> Iterator[Name]:
    for field, kind in _NAMED_FIELDS.items():
        for text in filing.document.persons(field):
            yield from filter(None, [entry_for(filing.names.values(), kind, text)])


def _source(document: Document, names: list[Name]) -> str:
    fields = document.fields
    if not fields.keys() & {"shelfmark", "date", "place"}:
        return "<p>The scans in the facsimile.</p>"
    repository = text_element("repository", fields.get("Repository", ""))
    identifier = text_element("idno", fields.get("shelfmark", ""), type="shelfmark")
    origin = text_element("origDate", fields.get("date", ""), **date_attributes(document.dating))
    origin += _named(document, "place", names, "origPlace")
    parts = element(
        "msIdentifier", repository + (identifier or text_element("msName", document.title))
    )
    return element("msDesc", parts + (origin and f"<history><origin>{origin}</origin></history>"))


def _correspondence(document: Document, names: list[Name]) -> str:
    """A document that has a recipient is a letter."""
    if not (received := _named(document, "recipient", names)):
        return ""
    sent = _named(document, "author", names) or "<persName>Unknown</persName>"
    sent += _named(document, "place", names)
    sent += text_element(
        "date", document.fields.get("date", ""), **date_attributes(document.dating)
    )
    actions = (("sent", sent), ("received", received))
    return element("correspDesc", _rows(element("correspAction", c, type=t) for t, c in actions))


def _named(document: Document, field: str, names: list[Name], tag: str = "") -> str:
    kind, parts = _NAMED_FIELDS[field], []
    for text in document.persons(field):
        entry = entry_for(names, kind, text)
        parts.append(
            text_element(tag or NAME_ELEMENTS[kind], text, ref=entry and f"#{id_of(entry)}")
        )
    return "".join(parts)


def _languages(document: Document) -> str:
    stated = document.persons("language")
    found = "".join(text_element("language", n, ident=language_tag(n) or "und") for n in stated)
    return found and element("langUsage", found)


def _list(names: list[Name], kind: str) -> str:
    (list_, item), tag = _LISTS[kind], NAME_ELEMENTS[kind]
    entries = []
    for name in sorted((n for n in names if n.kind == kind), key=lambda n: n.name.casefold()):
        parts = text_element(tag, name.name)
        parts += "".join(text_element(tag, variant, type="variant") for variant in name.variants)
        # In an `org`, no `idno` may follow a note.
        parts += text_element("idno", name.link, type="URI") + text_element("note", name.note)
        entries.append(element(item, parts, xml_id=id_of(name)))
    return element(list_, _rows(entries)) if entries else ""


def _rows(parts: Iterable[object]) -> str:
    return "".join(f"\n{part}" for part in parts if part) + "\n"
