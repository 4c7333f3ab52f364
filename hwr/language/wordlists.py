"""Word lists: an entry a line, as `--lexicon` and `--add-words` take them."""

import re

from hwr.language.ngram import MARKERS, NgramModel
from hwr.support.errors import InputError
from hwr.support.files import PathLike, read_text, write_bytes
from hwr.support.text import normalize

# Lists made from a corpus give each word's count or frequency after it.
_WITH_COUNT = re.compile(r"(\S+?) *[\t ,;] *\d+(?:[.,]\d+)?")
_DELIMITERS = "\t,;"


def read_word_list(path: PathLike) -> list[str]:
    """Return the entries, normalised. A column of numbers after the words is left out."""
    rows = [row for line in read_text(path).split("\n") if (row := line.strip())]
    rows = [row.rstrip(_DELIMITERS) or row for row in rows]
    counted = [_WITH_COUNT.fullmatch(row) for row in rows]
    # A few such rows are entries in their own right, as "10,000" or "Louis 14".
    if 2 * sum(map(bool, counted)) > len(rows):
        rows = [match[1] if match else row for match, row in zip(counted, rows, strict=True)]
    words = [word for row in rows if (word := normalize(row))]
    if not words:
        raise InputError(f"{path}: holds no words")
    return words


def write_word_list(ngram: NgramModel, path: PathLike) -> None:
    write_bytes(path, "".join(f"{w}\n" for w in ngram.vocabulary if w not in MARKERS).encode())
