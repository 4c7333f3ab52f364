"""The collection's own list of the persons, places and organisations that its pages name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from hwr.support.text import slug

NameKind = Literal["person", "place", "organization"]
"""These are also the names of the tags that point to an entry, by their `ref`."""


@dataclass(frozen=True)
class Name:
    id: str
    kind: NameKind
    name: str
    variants: tuple[str, ...] = ()
    link: str = ""
    """The web address of its record in an authority file, such as VIAF or GeoNames."""
    note: str = ""

    @property
    def spellings(self) -> list[str]:
        """`Douglass, Frederick` is also spelled `Frederick Douglass`."""
        last, comma, first = self.name.partition(", ")
        turned = [f"{first} {last}"] if comma and self.kind == "person" else []
        return list(dict.fromkeys([self.name, *turned, *self.variants]))


Names = Mapping[str, Name]
"""By their ids."""


def name_id(kind: str, text: str) -> str:
    return f"{kind}-{slug(text)}"


def entry_for(names: Iterable[Name], kind: str, text: str) -> Name | None:
    """The one entry that is spelled so. Of two Smiths, neither is guessed."""
    wanted = text.casefold()
    found = [n for n in names if n.kind == kind and wanted in map(str.casefold, n.spellings)]
    return found[0] if len(found) == 1 else None


def is_web_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://")) and not any(map(str.isspace, text))
