"""One form for all text, and its division into the units that are modelled."""

import unicodedata

import regex

_GRAPHEME = regex.compile(r"[^\p{M} ]\p{M}*|\p{M}+| ")


def normalize(text: str) -> str:
    """Return the text in NFC, with one plain space for each run of white space and none outside."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def graphemes(text: str) -> list[str]:
    """Split normalised text into letters with their combining marks, and spaces."""
    return list(text) if text.isascii() else _GRAPHEME.findall(text)
