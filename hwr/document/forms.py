"""A register's form: the names, kinds and widths of its columns."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from hwr.document import custom
from hwr.document.custom import Group
from hwr.document.markup import Markup
from hwr.document.page import Page

Kind = Literal["text", "name", "number", "date", "list"]
Order = Literal["", "counting", "rising"]
"""Counting goes up by one a row. Rising never goes back, in value, time or the alphabet."""

_GROUP, _FIT_GROUP = "column", "form"
_LIMIT = re.compile(r"\d{1,12}(-\d\d){0,2}")


@dataclass(frozen=True)
class Column:
    name: str = ""
    kind: Kind = "text"
    first: str = ""
    last: str = ""
    """The range of a number or of a date: `31`, `1903` or `1903-04-01`. Either end may be open."""
    order: Order = ""
    language: str = ""
    """Of a date's months. By default it is the page's."""
    entries: tuple[str, ...] = field(default=(), repr=False)
    """All that a list allows, or some of the names to be expected."""
    width: float = 0
    """In pixels of the page on which the form was drawn."""


@dataclass(frozen=True)
class Form:
    columns: tuple[Column, ...]
    page_height: float = 0
    """Of the page on which it was drawn, in pixels."""


def stated_columns(table: Markup) -> dict[int, Column]:
    """By index, the columns that a table says it has. It holds neither entries nor widths."""
    columns = {}
    for _, values in custom.named(table.custom, _GROUP):
        if re.fullmatch(r"\d{1,3}", index := values.get("index", "")):
            kind, order = values.get("kind"), values.get("order")
            limits = (values.get(end, "") for end in ("from", "to"))
            first, last = (limit if _LIMIT.fullmatch(limit) else "" for limit in limits)
            columns[int(index)] = Column(
                values.get("name", ""),
                next((known for known in get_args(Kind) if known == kind), "text"),
                first,
                last,
                next((known for known in get_args(Order) if known == order), ""),
                values.get("language", ""),
            )
    return columns


def with_columns(table: Markup, columns: tuple[Column, ...]) -> Markup:
    """A table carries its columns' names and kinds, so that its records need no other file."""
    groups = (
        Group(
            _GROUP,
            {"index": str(index), "name": c.name, "kind": c.kind, "from": c.first, "to": c.last}
            | {"order": c.order, "language": c.language},
        )
        for index, c in enumerate(columns)
        if c.name
    )
    kept = custom.without(table.custom, custom.named(table.custom, _GROUP))
    return table.with_custom(custom.joined(kept, *groups))


def fit_of(page: Page) -> tuple[str, str]:
    """Which state of a form was last laid over the page, and why that did not fit, if so."""
    values = custom.values_of(page.markup.custom, _FIT_GROUP)
    return values.get("stamp", ""), values.get("misfit", "")


def with_fit(page: Page, stamp: str, misfit: str = "") -> Page:
    kept = custom.without(page.markup.custom, custom.named(page.markup.custom, _FIT_GROUP))
    note = Group(_FIT_GROUP, {"stamp": stamp, "misfit": misfit}) if stamp else ""
    return replace(page, markup=page.markup.with_custom(custom.joined(kept, note)))
