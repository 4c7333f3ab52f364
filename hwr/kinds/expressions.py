"""The grammars of numbers, dates and lists. Costs are natural logarithms."""

import re
from collections.abc import Iterable

from hwr.document.forms import Column
from hwr.kinds import dittos
from hwr.kinds.dates import LINKS, ORDINALS, month_names, plain, years_of
from hwr.language.grammars import Expression, any_of, either, one_of, optional, repeated, sequence

_DAY_AND_MONTH = re.compile(
    r"^(\d\d?(?:er|st|nd|rd|th|ten|te|°)?+\.?)(?=[789]b|(?!br|ber)[^\W\d]{3})", re.IGNORECASE
)
_DIGITS = "0123456789"
_STROKE_COST, _SIGN_COST, _BLOT_COST = 3.5, 1.5, 6.0
_MOST_LISTED_NUMBERS = 200
"""A range that ends below this, as of days or ages, has whole numbers only."""


def in_cell(content: Expression) -> Expression:
    """With what may stand around it and is not read: paper, a rule, a full stop or a leader."""
    gap = optional(any_of(" ", is_silent=True))
    stray = either(
        any_of("|/()[]!", _STROKE_COST, True),
        any_of(".,-':;_", _SIGN_COST, True),
        any_of("1Ileoarnisct", _BLOT_COST, True),
    )
    margin = sequence(gap, optional(stray, gap, optional(any_of(".-_", _SIGN_COST, True), gap)))
    return sequence(margin, content, margin)


def expression_of(column: Column, language: str) -> Expression:
    """It allows a little more than the column does; `values.misfit` has the last word."""
    if column.kind == "number":
        content = _number(column, language)
    elif column.kind == "date":
        content = _date(column, column.language or language)
    else:
        content = one_of(form for entry in column.entries for form in _spellings(entry))
    return in_cell(either(content, _ditto(language), any_of("-")))


def tidied(text: str, column: Column) -> str:
    """With the spaces between a date's parts that the ink may lack."""
    if column.kind != "date":
        return text
    text = _DAY_AND_MONTH.sub(r"\1 ", text)
    return re.sub(r"(?<=[^\W\d])([.,]?)(?=\d)", r"\1 ", text)


def _spellings(word: str) -> Iterable[str]:
    bare = plain(word)
    return word, word.lower(), word[:1].upper() + word[1:], bare, bare.capitalize()


def _ditto(language: str) -> Expression:
    words = (*dittos.WORDS[""], *dittos.WORDS.get(language, ()))
    return one_of([*dittos.SIGNS, *words, *map(str.capitalize, words)])


def _number(column: Column, language: str) -> Expression:
    digits, apart = any_of(_DIGITS), optional(any_of(" ", _SIGN_COST, True))
    whole = sequence(digits, optional(repeated(sequence(apart, digits))))
    sign = either(sequence(any_of(".,'-"), optional(any_of(" ", 0, True))), any_of(" "))
    group = sequence(sign, repeated(digits))
    number = sequence(whole, optional(group, optional(group)))
    if column.last.isdecimal() and int(column.last) <= _MOST_LISTED_NUMBERS:
        number = one_of(map(str, range(int(column.last) + 1)))
    endings = one_of(["bis", "ter", *(word for word in ORDINALS.get(language, ()) if word[1:])])
    return sequence(number, optional(optional(any_of(" ")), endings))


def _date(column: Column, language: str) -> Expression:
    ditto, space = _ditto(language), any_of(" ")
    numbers = [f"{n:0{width}}" for n in range(1, 32) for width in (1, 2)]
    day = sequence(one_of(numbers), optional(one_of(ORDINALS.get(language, ()))))
    month = one_of(form for name in month_names(language) for form in _spellings(name))
    years = years_of(column) or range(1400, 2100)
    short = [f"{year % 100:02}" for year in years] if len(years) < 100 else []
    year = one_of([*map(str, years), *short])
    link = sequence(space, one_of(LINKS.get(language, ())), space)
    # Hands run the parts of a date together, and so does the network.
    gap = optional(either(sequence(optional(any_of(".,", 1)), space), any_of(".-", 2), link))
    slash = sequence(any_of("./-"), optional(any_of(" ", 0, True)))
    last = optional(gap, either(year, ditto))
    return either(
        sequence(either(day, ditto), gap, either(month, ditto), last),
        sequence(month, gap, either(day, year), last),
        sequence(day, optional(slash, one_of(numbers[:24]), optional(slash, year))),
        sequence(year, optional(gap, month, gap, day)),
    )
