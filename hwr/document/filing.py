"""Documents, and where in one a page is filed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from hwr.document.dates import Dating, dating_of
from hwr.document.names import Names

FIELDS = ("shelfmark", "date", "author", "recipient", "place", "language")
"""Those that exports know the meaning of. Users may add any others."""

_SYNONYMS = {
    "title": "title titre titel titolo titulo título",
    "shelfmark": "shelfmark shelf_mark call_number reference_code reference cote signatur",
    "date": "date dates date_created created datum data fecha",
    "author": "author creator sender from writer auteur expéditeur autor verfasser absender",
    "recipient": "recipient addressee to destinataire empfänger",
    "place": "place place_of_origin origin lieu ort",
    "language": "language langue sprache",
}
_FIELD_OF = {s.replace("_", " "): name for name, row in _SYNONYMS.items() for s in row.split()}


@dataclass(frozen=True)
class Document:
    """What is known of a run of pages, such as a letter or a volume."""

    id: str = "document"
    """Unique in its collection, and fit for a file's name."""
    title: str = "Transcription"
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    folder: str = field(default="", compare=False)
    """Where in the collection it lies, with forward slashes."""

    @property
    def dating(self) -> Dating | None:
        return dating_of(self.fields.get("date", ""))

    @property
    def shown_date(self) -> str:
        """As it was written, unless that was in figures alone, as `1851-05-03` is."""
        written = self.fields.get("date", "")
        is_coded = re.fullmatch(r"\d{4}(-\d\d){0,2}(/\d{4}(-\d\d){0,2})?", written)
        return str(self.dating) if is_coded and self.dating else written

    @property
    def described(self) -> list[tuple[str, str]]:
        """Each field's label and value, with the usual fields first."""
        usual = [(name.title(), self.fields[name]) for name in FIELDS if name in self.fields]
        return usual + [pair for pair in self.fields.items() if pair[0] not in FIELDS]

    def persons(self, role: str) -> list[str]:
        """Semicolons part several authors or recipients."""
        return list(filter(None, map(str.strip, self.fields.get(role, "").split(";"))))


@dataclass(frozen=True)
class Filing:
    document: Document = field(default_factory=Document)
    number: int = 1
    """The page's place in the document."""
    label: str = ""
    """What the page is called, such as "f. 3v", if anyone has said."""
    collection: str = "Transcription"
    """The title of the whole."""
    names: Names = field(default_factory=dict, hash=False, repr=False)
    """The collection's list, to which the page's tags point."""
    subfolder: str = ""
    """Where its result goes within an output folder that mirrors the input's."""
    about: str = field(default="", repr=False)
    """The introduction to the whole, with its credits and terms."""

    @property
    def page_name(self) -> str:
        return self.label or str(self.number)

    @property
    def heading(self) -> str:
        is_number = self.page_name[0].isdigit()
        return f"Page {self.page_name}" if is_number else self.page_name

    @property
    def citation(self) -> list[tuple[str, str]]:
        """What a file of this one page says of where it belongs, as names and values."""
        place = [("Document", self.document.title), ("Position", str(self.number))]
        return [*place, ("Label", self.page_name), *self.document.described]


def field_name(label: str) -> str:
    """Our name for what a catalogue calls a field, such as `author` for `Sender`."""
    label = " ".join(label.split()).rstrip(":")
    return _FIELD_OF.get(label.casefold().replace("_", " "), label)
