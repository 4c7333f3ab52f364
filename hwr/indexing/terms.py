"""The words of an index and of a query: runs of letters and digits, without punctuation."""

import unicodedata
from functools import lru_cache

import regex

from hwr.support.text import ATTACHED, LETTER

WORD = regex.compile(f"[{LETTER}][{LETTER}{ATTACHED}]*")

_MARKS = regex.compile(r"[\p{Mn}\u200c\u200d]")
# Unicode does not take these apart, but a keyboard without them does.
_PLAIN = str.maketrans(
    {"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
    | {"Œ": "OE", "Æ": "AE", "Ø": "O", "Ł": "L", "Đ": "D"}
)


@lru_cache(maxsize=1 << 16)
def fold(word: str, keep_case: bool = False, keep_accents: bool = False) -> str:
    """Return the same string for words that differ only in case or accents."""
    word = unicodedata.normalize("NFKD", word if keep_case else word.casefold())
    return word if keep_accents else _MARKS.sub("", word).translate(_PLAIN)
