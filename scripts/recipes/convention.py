"""One way of transcribing, for collections that each have their own."""

import re
import string
import unicodedata

from hwr.support.text import graphemes, normalize

ALPHABET = (
    " ",
    *sorted(
        string.ascii_letters
        + string.digits
        + ".,;:!?¡¿'\"«»()-/&+*=%°#$£§"
        + "àáâãäæçèéêëìíîïñòóôõöœßùúûüÿ"
        + "ÀÁÄÇÈÉÊÍÓÖÚÜ"
    ),
)
"""Enough for English, French, German, Italian, Spanish, Portuguese, Dutch and Latin."""

_KNOWN = frozenset(ALPHABET)
_MEASURED = str.maketrans("’‘“”¬–—ſ", "''\"\"---s", "^⟦⟧<>[]")
# The Cyrillic letters are slips of the keyboard in German transcripts.
_LOOKALIKES = str.maketrans("„º⁊‗_\u04d3\u04e7\u04d2\u04e6", '"°&--äöÄÖ', "‸⎀")
_ILLEGIBLE = re.compile(r"\[[^\w\]]*\]|\[sic\]|\?\?|(?i:xx)(?![IVXivxj])")
_DOUBLED = re.compile("([mn])\u0304")
"""Kurrent doubles a letter by a bar over it."""
_COLUMN_GAP = re.compile(r"(?:^| )\.{5}(?= |$)")


def fold(text: str) -> str:
    """What both sides go through before an error rate on unseen hands is measured."""
    return normalize(text.translate(_MEASURED))


def transcript(text: str) -> str | None:
    """The text to learn from, or None if part of it is illegible or outside the alphabet.

    Struck and raised letters are read like any others, and a broken word ends in a hyphen.
    """
    if _ILLEGIBLE.search(text):
        return None
    text = _DOUBLED.sub(r"\1\1", _COLUMN_GAP.sub(" ", text).translate(_LOOKALIKES))
    text = fold(unicodedata.normalize("NFKC", text))
    return text if text and _KNOWN.issuperset(graphemes(text)) else None
