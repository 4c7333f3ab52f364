"""Word lists: an entry a line, as `--lexicon` and `--add-words` take them."""

import re

from hwr.language.ngram import MARKERS, NgramModel
from hwr.support.errors import InputError
from hwr.support.files import PathLike, read_text, write_bytes
from hwr.support.text import normalize

# Lists made from a corpus give each word's count or frequency after it.
_COUNT = r"\d+(?:[.,]\d+)?"
_IN_A_COLUMN = re.compile(rf"([^\t]+)\t\s*{_COUNT}")
_WITH_COUNT = re.compile(rf"(\S+?)(?: | ?[,;] ?){_COUNT}|(.*?\D) ?[,;] ?{_COUNT}")
_DELIMITERS = "\t,;"
_MAX_ROW_LENGTH = 500


def read_word_list(path: PathLike) -> list[str]:
    """Return the entries, normalised. A column of numbers after the words is left out."""
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if len(row := line.strip()) > _MAX_ROW_LENGTH:
            raise InputError(
                f"{path}: row {number} exceeds the limit of {_MAX_ROW_LENGTH} characters; "
                "a word list has an entry a row"
            )
        rows += [row.rstrip(_DELIMITERS) or row] if row else []
    matches = [_IN_A_COLUMN.fullmatch(row) or _WITH_COUNT.fullmatch(normalize(row)) for row in rows]
    # A few such rows are entries in their own right, as "10,000" or "Louis 14".
    has_counts = 2 * sum(map(bool, matches)) > len(rows)
    for index, match in enumerate(matches):
        if match and (has_counts or match.re is _IN_A_COLUMN):
            rows[index] = match[1] or match[2]
        elif has_counts:
            rows[index] = re.sub(rf" {_COUNT}$", "", rows[index])
    words = [word for row in rows if (word := normalize(row))]
    if not words:
        raise InputError(f"{path}: holds no words")
    return words


def write_word_list(ngram: NgramModel, path: PathLike) -> None:
    write_bytes(path, "".join(f"{w}\n" for w in ngram.vocabulary if w not in MARKERS).encode())
