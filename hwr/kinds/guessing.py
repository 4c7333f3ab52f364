"""A column's kind, from what seems to be written in it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz import fuzz, process

from hwr.document.forms import Column
from hwr.kinds.dates import month_names, plain
from hwr.kinds.dittos import is_ditto
from hwr.kinds.values import is_blank, number_of

_LEAST_CELLS = 4


def guessed_column(texts: Sequence[str], language: str) -> Column:
    """`texts` are the cells from the top, as they were read with no kind, errors and all."""
    texts = [text for text in texts if not is_blank(text) and not is_ditto(text)]
    if len(texts) < _LEAST_CELLS:
        return Column()
    if sum(_is_like_a_date(text, language) for text in texts) > 0.4 * len(texts):
        return Column(kind="date")
    signs = re.findall(r"\w", "".join(texts))
    if sum(map(str.isdecimal, signs)) > 0.6 * len(signs):
        numbers = [number for number in map(number_of, texts) if number is not None]
        steps = sum(after == before + 1 for before, after in pairwise(numbers))
        return Column(kind="number", order="counting" if steps > 0.4 * len(texts) else "")
    words = [text.split() for text in texts]
    capitals = sum(word[0].isupper() for own in words for word in own)
    is_name = 1.5 * len(texts) < sum(map(len, words)) < min(5 * len(texts), capitals / 0.6)
    return Column(kind="name" if is_name else "text")


def _is_like_a_date(text: str, language: str) -> bool:
    if re.fullmatch(r"\W*\d\d?([./-]) ?\d\d?\1 ?\d{2,4}\W*", text):
        return True
    words = re.findall(r"[^\W\d]{3,}", plain(text))
    is_short = len(text.split()) <= 5 and len(words) <= 2 and re.search(r"\d", text)
    names = month_names(language).keys()
    return bool(is_short) and any(
        process.extractOne(word, names, scorer=fuzz.ratio, score_cutoff=65) for word in words
    )
