"""Dates as registers write them, in the Gregorian calendar."""

import re
import unicodedata
from datetime import date
from functools import cache
from typing import NamedTuple

from hwr.document.forms import Column

MONTHS = {
    "en": "january february march april may june july august september october november december",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "de": "januar|jänner februar|feber märz|maerz april mai juni|juny juli|july august september "
    "oktober|october november dezember|december",
    "nl": "januari|januarij februari|februarij maart april mei juni|junij juli|julij augustus "
    "september oktober|october november december",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
    "dicembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre|setiembre octubre "
    "noviembre diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro "
    "dezembro",
    "la": "januarii|ianuarii februarii martii aprilis maii|maji junii|iunii julii|iulii augusti "
    "septembris octobris novembris decembris",
}
ORDINALS = {"en": ("st", "nd", "rd", "th", "d"), "fr": ("er",), "de": ("ten", "te"), "it": ("°",)}
LINKS = {"en": ("of",), "es": ("de",), "pt": ("de",), "it": ("di",), "la": ("die",)}
"""Words that may stand between the parts of a date."""
FULL_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")

_CONTRACTIONS = {"fr": {"jer": 1, "fer": 2, "jet": 7}, "en": {"jany": 1, "feby": 2, "augt": 8}}
_FILLERS = {word for table in (ORDINALS, LINKS) for words in table.values() for word in words}
_FILLERS |= {"le", "the", "den", "am", "il", "anno"}
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"]


class Date(NamedTuple):
    """A part that is not written is 0."""

    year: int
    month: int
    day: int

    @property
    def iso(self) -> str:
        """`1903-04-01`, `1903-04`, `1903`, `--04-01` or `---01`."""
        month, day = (f"-{part:02}" if part else "" for part in (self.month, self.day))
        return f"{self.year:04}{month}{day}" if self.year else f"-{month or '-'}{day}"


def plain(text: str) -> str:
    """In small letters, and without accents."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def month_names(language: str) -> dict[str, int]:
    """In full and cut short. An unknown language has the names of all."""
    if language not in MONTHS:
        return {name: n for code in reversed(MONTHS) for name, n in month_names(code).items()}
    names = dict(_CONTRACTIONS.get(language, {}))
    full = {w: n for n, own in enumerate(MONTHS[language].split(), 1) for w in own.split("|")}
    for name, month in full.items():
        for short in name[:3], name[:4], name[:5]:
            if {n for other, n in full.items() if other.startswith(short)} == {month}:
                names[short] = month
        if month >= 9:  # September was once the seventh month, and is often written 7bre.
            ending = name[name.index("b") :]
            names |= {f"{sign}{ending}": month for sign in (month - 2, "x")[: 1 + (month == 12)]}
    return names | full


@cache
def _months(language: str) -> dict[str, int]:
    names = month_names("") | month_names(language)
    return {plain(name): month for name, month in names.items()}


def date_of(text: str, column: Column) -> Date | None:
    """None for what is no date. Of two small numbers the first is the day."""
    tokens = re.findall(r"(?:10|[789])b[a-z]+|\d+|[^\W\d]+", plain(text).replace("^", ""))
    tokens = [token for token in tokens if token not in _FILLERS]
    if len(tokens) == 3 and tokens[1] in _ROMAN:
        tokens[1] = str(_ROMAN.index(tokens[1]) + 1)
    numbers = [token for token in tokens if token.isdecimal()]
    named = [_months(column.language).get(token) for token in tokens if token not in numbers]
    if len(named) > 1 or None in named or not 0 < len(tokens) <= 3:
        return None
    years = [number for number in numbers if len(number) == 4]
    small = [int(number) for number in numbers if len(number) < 3]
    if len(years) > 1 or len(years) + len(small) < len(numbers) or 0 in small[: 2 - len(named)]:
        return None
    if years and tokens[0] == years[0]:
        small.reverse()
    year = int(years[0]) if years else 0
    if len(tokens) == 3 and not years and not (year := _in_century(small.pop(), column)):
        return None
    if named:
        found = Date(year, named[0] or 0, small[0] if small else 0)
    else:
        day, month = (0, *small) if year and len(small) == 1 else (*small, 0, 0)[:2]
        found = Date(year, month, day)
    try:
        date(found.year or 2000, found.month or 1, found.day or 1)
    except ValueError:
        return None
    return found


def years_of(column: Column) -> range | None:
    """Those of its range, if that has both ends."""
    if column.first and column.last:
        return range(_limit(column.first)[0], min(_limit(column.last)[0], 2200) + 1)
    return None


def _in_century(short: int, column: Column) -> int:
    years = [year for year in years_of(column) or () if year % 100 == short]
    return years[0] if len(years) == 1 else 0


def _limit(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split("-")))


def is_in_range(found: Date, column: Column) -> bool:
    """A date that lacks its year is."""
    known = tuple(part for part in found if part) if found.year else ()
    first, last = (
        _limit(text)[: len(known)] if text else () for text in (column.first, column.last)
    )
    return first <= known[: len(first)] and known[: len(last)] <= last
