"""Queries as users type them: `Mont* OR Carmel~ AND soon after six`.

OR binds more tightly than AND, so that asks for either place on a page that has the phrase.
"""

import regex

from hwr.indexing.querying import Query
from hwr.indexing.terms import WORD
from hwr.support.errors import InputError
from hwr.support.text import normalize

MAX_WORDS = 100

_MARKED_WORD = regex.compile(rf"({WORD.pattern})([*~]?)")
_INNER_STAR = regex.compile(rf"\*{WORD.pattern}")


def parse(text: str, prefix: bool, match_case: bool, match_accents: bool) -> list[list[Query]]:
    """Each inner list holds alternatives, and a page must have one of every list."""
    text = normalize(text)
    if _INNER_STAR.search(text):
        raise InputError(f"{text[:80]}: a * can stand only at the end of a word, as in Mont*")
    if len(WORD.findall(text)) > MAX_WORDS:
        raise InputError(f"the query exceeds the limit of {MAX_WORDS} words")

    def query(phrase: str) -> Query:
        marked = _MARKED_WORD.findall(phrase)
        stars, tildes = ({i for i, (_, m) in enumerate(marked) if m == sign} for sign in "*~")
        stars |= {len(marked) - 1} if prefix else set()
        words = [word for word, _ in marked]
        return Query(words, frozenset(stars), frozenset(tildes - stars), match_case, match_accents)

    groups = ([query(phrase) for phrase in part.split(" OR ")] for part in text.split(" AND "))
    return [kept for group in groups if (kept := [q for q in group if q.words])]
