"""The value of a cell's text, and why it may not be of its column's kind."""

import re
from functools import lru_cache

from hwr.document.forms import Column
from hwr.kinds.dates import date_of, is_in_range, plain
from hwr.kinds.dittos import is_ditto

_NUMBER = re.compile(
    r"(\d{1,9}(?:[ .,'-]{1,2}\d{1,9}){0,3}) ?(?:\^?(?:er|bis|ter|st|nd|rd|th))?[ .,-]*"
)
_THOUSANDS = re.compile(r"\d{1,3}(?:[ .,']\d{3})+(?!\d)")
_BLANK = re.compile(r"[-–—_.…/ ]*")


def number_of(text: str) -> float | None:
    """Groups of three digits are thousands, and other digits after a sign or space a fraction."""
    if not (match := _NUMBER.fullmatch(text)):
        return None
    whole = (
        thousands[0] if (thousands := _THOUSANDS.match(match[1])) else re.split(r"\D", match[1])[0]
    )
    fraction = re.sub(r"\D", "", match[1][len(whole) :])
    return float(re.sub(r"\D", "", whole) + "." + fraction)


def is_blank(text: str) -> bool:
    """Whether it is empty, or only a dash or dots that say so."""
    return bool(_BLANK.fullmatch(text))


def key_of(text: str) -> str:
    """What is left of a text without capitals, accents and punctuation."""
    return " ".join(re.findall(r"\w+", plain(text)))


@lru_cache(maxsize=32)
def _keys(entries: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(key_of, entries))


def misfit(text: str, column: Column) -> str:
    """Why the text is not of the column's kind, or nothing."""
    if is_blank(text) or all(map(is_ditto, text.split())):
        return ""
    if column.kind == "number":
        if (number := number_of(text)) is None:
            return "is not a number"
        first, last = (number_of(limit) for limit in (column.first, column.last))
        if (first is not None and number < first) or (last is not None and number > last):
            return "is out of range"
    if column.kind == "date":
        if (found := date_of(without_dittos(text), column)) is None:
            return "is not a date"
        return "" if is_in_range(found, column) else "is out of range"
    if column.kind == "list" and column.entries and key_of(text) not in _keys(column.entries):
        return "is not in the list"
    return ""


def without_dittos(text: str) -> str:
    """Of a date, the parts that are written out; a ditto mark for the month counts as January."""
    words = text.split()
    if len(words) == 3 and is_ditto(words[1]):
        words[1] = "january"
    return " ".join(word for word in words if not is_ditto(word))


def rank_of(text: str, column: Column) -> float | str | None:
    """What the column's order goes by. A date's is about its day's number."""
    if column.kind == "number":
        return number_of(text)
    if any(map(is_ditto, text.split())):
        return None
    if column.kind != "date":
        return key_of(text) or None
    found = date_of(text, column)
    return found and 372 * found.year + 31 * found.month + found.day
