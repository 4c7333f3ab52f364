"""A form as a small JSON file that people can read and write."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from hwr.document.forms import Column, Form, Kind, Order
from hwr.document.grids import MOST_COLUMNS
from hwr.kinds.dates import MONTHS, date_of
from hwr.language.wordlists import read_word_list
from hwr.support.errors import InputError
from hwr.support.files import PathLike, read_text, write_bytes
from hwr.support.text import normalize

_Words = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f\x{fffe}\x{ffff}]*$")]
_Length = Annotated[float, Field(ge=0, le=1e6)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)


class WrittenColumn(_Strict):
    name: _Words
    kind: Kind = "text"
    first: _Words = Field("", alias="from")
    last: _Words = Field("", alias="to")
    order: Order = ""
    language: _Words = ""
    entries: list[_Words] = Field([], max_length=200_000)
    entries_file: _Words = ""
    """A word list, by its path from the form's folder."""
    width: _Length = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        limits = [limit for limit in (self.first, self.last) if limit]
        if not self.name:
            raise ValueError("it needs a name")
        if limits and self.kind not in ("number", "date"):
            raise ValueError("only a number or a date has a range")
        if self.kind == "number" and not all(re.fullmatch(r"[0-9]{1,9}", x) for x in limits):
            raise ValueError("a range of numbers is given in whole numbers, as 1 and 31")
        if self.kind == "date" and not all(
            re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", x) and date_of(x, Column()) for x in limits
        ):
            raise ValueError("a range of dates is given as 1903, 1903-04 or 1903-04-01")
        parts = [list(map(int, limit.split("-"))) for limit in limits]
        if len(parts) == 2 and parts[0][: len(parts[1])] > parts[1]:
            raise ValueError("its range ends before it starts")
        if self.kind == "list" and not (any(self.entries) or self.entries_file):
            raise ValueError("a list needs its entries")
        if self.language and self.language not in MONTHS:
            raise ValueError(f"the months are known in {', '.join(MONTHS)}, not {self.language}")
        return self


class WrittenForm(_Strict):
    format: Literal["hwr form"] = "hwr form"
    version: Literal[1] = 1
    page_height: _Length = 0
    columns: list[WrittenColumn] = Field(min_length=1, max_length=MOST_COLUMNS)

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [normalize(column.name) for column in self.columns]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two columns are named {repeated[0]}")
        if len({bool(column.width) for column in self.columns}) > 1:
            raise ValueError("give every column a width, or none")
        return self

    def as_form(self, folder: Path) -> Form:
        def column(c: WrittenColumn) -> Column:
            listed = read_word_list(folder / c.entries_file) if c.entries_file else []
            entries = tuple(filter(None, map(normalize, [*c.entries, *listed])))
            facts = c.kind, c.first, c.last, c.order, c.language
            return Column(normalize(c.name), *facts, entries, c.width)

        return Form(tuple(map(column, self.columns)), self.page_height)

    def save(self, path: Path) -> None:
        stated = self.model_dump(by_alias=True)
        stated["columns"] = [{key: v for key, v in c.items() if v} for c in stated["columns"]]
        write_bytes(path, (json.dumps(stated, indent=2, ensure_ascii=False) + "\n").encode())


def described(error: ValidationError) -> str:
    """Its first fault, with columns counted from 1."""
    fault = error.errors()[0]
    place = [f"column {part + 1}" if isinstance(part, int) else part for part in fault["loc"][:3]]
    cause = fault["msg"].removeprefix("Value error, ")
    cause = "is not a part of a form" if fault["type"] == "extra_forbidden" else cause
    if place == ["version"]:
        return "was made by a later release; upgrade hwr"
    return ": ".join([*(place[1:] or place), cause])


def read_written_form(path: PathLike) -> WrittenForm:
    try:
        return WrittenForm.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path}: {described(error)}") from None


def read_form(path: PathLike) -> Form:
    return read_written_form(path).as_form(Path(path).parent)
