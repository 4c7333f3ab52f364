"""What a layout file says of a page, region, line or word beside its place and text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

DOUBTFUL = "DoubtfulAlignment"
"""The label of ALTO's tag, and the group in PAGE's `custom`, for `Line.doubtful`."""


class Tag(NamedTuple):
    """The type of a region or line, such as `MainZone`. The other fields are ALTO's."""

    label: str
    id: str = ""
    element: str = "OtherTag"
    description: str = ""


@dataclass(frozen=True)
class Markup:
    name: str = ""
    """The id in the file or, for a page, the name that the file gives its image."""
    tags: tuple[Tag, ...] = ()
    """For a page, all that the file declares."""
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    """PAGE's attributes that are passed on as they are, such as `custom`."""
    unread: tuple[str, ...] = field(default=(), compare=False)
    """For a page, what its file holds that no record does, such as "relations"."""

    @property
    def custom(self) -> str:
        return self.attributes.get("custom", "")

    def with_custom(self, custom: str) -> "Markup":
        attributes = {**self.attributes, "custom": custom}
        kept = {name: value for name, value in attributes.items() if value}
        return Markup(self.name, self.tags, kept, self.unread)


class UniqueNames:
    """Hands out each name once; a repeat becomes `name-2`."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._counts:
            self._counts[wanted] += 1
            name = f"{wanted}-{self._counts[wanted]}"
        self._counts[name] = 1
        return name
