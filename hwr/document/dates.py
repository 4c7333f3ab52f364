"""Dates as archivists write them: exact, vague, doubtful, or a range."""

import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from hwr.support.errors import InputError

_MONTH_NAMES = (
    "january janvier januar janner gennaio enero janeiro januari",
    "february fevrier februar febbraio febrero fevereiro februari feby",
    "march mars marz marzo marco maart mch",
    "april avril aprile abril",
    "may mai maggio mayo maio mei",
    "june juin juni giugno junio junho",
    "july juillet juli luglio julio julho",
    "august aout agosto augustus",
    "september septembre settembre septiembre setembro",
    "october octobre oktober ottobre octubre outubro",
    "november novembre noviembre novembro",
    "december decembre dezember dicembre diciembre dezembro",
)
_DOUBT = re.compile(r"[?~%\[\]]|\b(c|ca|circa|about|around|vers|um|probably)(\b|(?=\d))\.?")
_BEFORE = re.compile(r"(not after|before|avant|vor|ante|until)\b|\.\./?|/")
_AFTER = re.compile(r"(not before|after|apres|nach|post|since|from)\b")
_RANGE = re.compile(r"\s*(?:/|–|—|\.\.|-|\b(?:to|and|bis|au|or)\b)\s*")
_ISO = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_NUMERIC = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
_SPAN_OF_YEARS = re.compile(r"(\d{3})(?:0'?s|[xu-])|(\d\d)(?:xx|uu|--)")
_CENTURY = re.compile(r"(\d\d)(?:st|nd|th|e|\.)[ -](?:century|siecle|jahrhundert|jh\.?)")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_LONGEST = 100


class Dating(NamedTuple):
    """Each end is ISO 8601 as exact as it is known, such as `1851-05`, or empty if it is open."""

    start: str
    end: str
    is_uncertain: bool = False

    @property
    def first_day(self) -> str:
        return self.start + "0001-01-01"[len(self.start) :]

    @property
    def last_day(self) -> str:
        return self.end + "9999-12-31"[len(self.end) :]

    @property
    def sort_key(self) -> str:
        return self.start or self.end

    def overlaps(self, other: "Dating") -> bool:
        return self.first_day <= other.last_day and other.first_day <= self.last_day

    def __str__(self) -> str:
        start, end = _in_words(self.start), _in_words(self.end)
        if not start or not end:
            words = f"not before {start}" if start else f"not after {end}"
        else:
            words = start if start == end else f"{start} to {end}"
        return words + " (uncertain)" * self.is_uncertain


@lru_cache(maxsize=1 << 12)
def dating_of(text: str) -> Dating | None:
    """None if the text names no year. Of `3/5/1851`, which has two meanings, the year is taken."""
    plain = unicodedata.normalize("NFKD", text[:_LONGEST].casefold())
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    plain, doubts = _DOUBT.subn("", plain)
    plain = re.sub(r"^(between|entre|zwischen) |[ t]00:00(:00)?z?$", "", " ".join(plain.split()))
    found = _single(plain) or _range(plain) or _open_range(plain) or _years(plain)
    return Dating(*found, bool(doubts)) if found else None


def checked_dating(text: str) -> Dating:
    """As `dating_of`, for a date that must be understood, and in one way."""
    if is_ambiguous(text):
        raise InputError(f"the date {text} has two meanings; write year-month-day, as 1851-05-03")
    if (dating := dating_of(text)) is None:
        raise InputError(f"{text!r} is no date; write 1851, 1851-05-03 or 1850/1855")
    return dating


def is_ambiguous(text: str) -> bool:
    """Americans put the month first, and others the day. Only those others use full stops."""
    return any(
        match[2] != "."
        and int(match[1]) != int(match[3])
        and max(int(match[1]), int(match[3])) < 13
        for match in _NUMERIC.finditer(text)
    )


def _single(text: str) -> tuple[str, str] | None:
    if match := _SPAN_OF_YEARS.fullmatch(text):
        digits = match[1] or match[2]
        return (digits.ljust(4, "0"), digits.ljust(4, "9")) if digits[0] != "0" else None
    if (match := _CENTURY.fullmatch(text)) and int(match[1]) > 1:
        return f"{int(match[1]) - 1:02}00", f"{int(match[1]) - 1:02}99"
    if match := _ISO.fullmatch(text):
        return _day(*(int(part) for part in match.groups() if part))
    if match := _NUMERIC.fullmatch(text):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        if is_ambiguous(text):
            return _day(year)
        return _day(year, month, day) or _day(year, day, month)
    numbers, months = re.findall(r"\d+", text), _months(text)
    years, days = [n for n in numbers if len(n) == 4], [n for n in numbers if len(n) != 4]
    is_open = _BEFORE.match(text) or _AFTER.match(text)
    if len(years) != 1 or len(months) != 1 or len(days) > 1 or is_open:
        return None
    return _day(int(years[0]), months[0], *map(int, days))


def _months(text: str) -> list[int]:
    found = []
    for word in re.findall(r"[a-z]{3,}", text):
        fitting = [n for n, names in enumerate(_MONTH_NAMES, 1) if f" {word}" in f" {names}"]
        found += fitting if len(fitting) == 1 else []
    return found


def _day(year: int, month: int | None = None, day: int | None = None) -> tuple[str, str] | None:
    try:
        whole = date(year, 1 if month is None else month, 1 if day is None else day).isoformat()
    except (ValueError, OverflowError):
        return None
    known = whole[: 4 if month is None else 7 if day is None else 10]
    return known, known


def _range(text: str) -> tuple[str, str] | None:
    for divider in _RANGE.finditer(text := text.removeprefix("from ")):
        first, last = text[: divider.start()], text[divider.end() :]
        if re.fullmatch(r"\d{4}", first) and re.fullmatch(r"\d\d", last):  # 1851-53
            last = first[:2] + last
        if not (end := _single(last)):
            continue
        if re.fullmatch(r"\d\d?\.?", first) and len(end[0]) == 10:  # 3-5 May 1851
            first = end[0][:8] + first.rstrip(".")
        start = _single(first) or _single(f"{first} {end[0][:4]}")
        if start and start[0] <= end[1] + "~":
            return start[0], end[1]
    return None


def _open_range(text: str) -> tuple[str, str] | None:
    if (word := _BEFORE.match(text)) and (end := _single(text[word.end() :].strip())):
        return "", end[1]
    rest = text[word.end() :] if (word := _AFTER.match(text)) else re.sub(r"[-/.]+$", "", text)
    start = _single(rest.strip()) if word or text.endswith(("-", "/", "..")) else None
    return (start[0], "") if start else None


def _years(text: str) -> tuple[str, str] | None:
    """For a date such as "Easter 1851"."""
    years = [year for year in _YEAR.findall(text) if year != "0000"]
    return (min(years), max(years)) if years else None


def _in_words(iso: str) -> str:
    year, *rest = iso.split("-")
    month = _MONTH_NAMES[int(rest[0]) - 1].split()[0].title() if rest else ""
    return " ".join(filter(None, [rest[1].lstrip("0") if rest[1:] else "", month, year]))
