"""Text made ready for counting: fitted to an alphabet, and turned into arrays of ids."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from hwr.language.ngram import END, START, UNKNOWN
from hwr.language.tokens import LETTERS, Spacing, after_space, edge_classes, is_word, tokenize
from hwr.support.arrays import Array
from hwr.support.text import graphemes, normalize

SPACE_TOKEN = "<space>"

# A character that the alphabet lacks is replaced by the first of its family that it has.
_FAMILIES = ("'’‘‚‛`´ʼ", '"”“„‟«»', "-‐‑−", "—–―‒")
_DASHES = _FAMILIES[-1]
_SPELLED_OUT = {"…": "...", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "œ": "oe", "æ": "ae", "ſ": "s"}
# It cannot be mistaken for a word, since words hold no white space.
_LINE_END = "\n"


def substitutions(alphabet: Collection[str]) -> dict[int, str]:
    """Return a table for `str.translate` from typographic characters to those of the alphabet."""
    table = dict.fromkeys(_DASHES, " - ") | _SPELLED_OUT
    for family in _FAMILIES:
        if present := [character for character in family if character in alphabet]:
            table |= dict.fromkeys(family, present[0])
    return {ord(old): new for old, new in table.items() if old not in alphabet}


@dataclass(frozen=True)
class Text:
    """A sequence of strings, held as its distinct strings and an id for each occurrence.

    Work on a string is thus done once, however often it occurs.
    """

    types: list[str]
    ids: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Text":
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids = array("i", map(numbers.__getitem__, strings))
        return cls(list(numbers), np.frombuffer(ids, np.int32))

    @classmethod
    def of_lines(cls, lines: Iterable[str], alphabet: Collection[str] | None) -> "Text":
        """Return what stands between the spaces, normalised, with a mark after each line."""
        rows = (line.split() for line in lines)
        text = cls.of(chain.from_iterable([*row, _LINE_END] for row in rows if row))
        if alphabet is None:
            return text.split(lambda chunk: normalize(chunk).split())
        table, known = substitutions(alphabet), {*alphabet, " "}

        def fit(chunk: str) -> list[str]:
            if chunk.isascii() and known.issuperset(chunk):
                return [chunk]
            chunk = normalize(chunk).translate(table)
            if not known.issuperset(chunk):
                # A sign that cannot be written must not be taken for an unknown word.
                chunk = "".join(g if g in known or is_word(g) else " " for g in graphemes(chunk))
            return chunk.split()

        return text.split(fit)

    def split(self, parts_of: Callable[[str], Sequence[str]]) -> "Text":
        """Replace each string, except the marks of line ends, by its parts."""
        parts = [[string] if string == _LINE_END else parts_of(string) for string in self.types]
        flat = Text.of(chain.from_iterable(parts))
        sizes = np.fromiter(map(len, parts), np.int32, len(parts))
        lengths = sizes[self.ids]
        shift = np.cumsum(sizes)[self.ids] - np.cumsum(lengths)
        positions = np.repeat(shift, lengths)
        positions += np.arange(len(positions))
        return Text(flat.types, flat.ids[positions])

    def words(self) -> "Text":
        return self.split(tokenize)

    def characters(self) -> "Text":
        return self.split(lambda chunk: [*graphemes(chunk), SPACE_TOKEN])

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.ids, minlength=len(self.types)).tolist()
        return {s: n for s, n in zip(self.types, counts, strict=True) if s != _LINE_END}

    def encode(self, vocabulary: Sequence[str], sentences: bool = False) -> Array:
        """Return ids in the vocabulary, with <s> and </s> around each line or around them all."""
        numbers = {word: number for number, word in enumerate(vocabulary)} | {_LINE_END: -1}
        lookup = np.array([numbers.get(s, numbers[UNKNOWN]) for s in self.types], np.int32)
        words, start, end = lookup[self.ids], numbers[START], numbers[END]
        if sentences:
            line_ends = np.flatnonzero(words < 0)
            words[line_ends] = end
            return np.insert(words, np.append(0, line_ends + 1)[:-1], start)
        return np.pad(words[words >= 0], 1, constant_values=(start, end))

    def spacing(self) -> Spacing:
        """Count the spaces between the tokens of a text that `of_lines` made."""
        counts: dict[tuple[str, str], list[float]] = defaultdict(lambda: [0.0, 0.0])
        frequency, edges = self.counts(), []
        for chunk in self.types:
            if chunk.isalnum():
                edges += [LETTERS, LETTERS]
                continue
            classes = [side for token in tokenize(chunk) for side in edge_classes(token)]
            classes[1] = after_space(classes[1])
            edges += [classes[0], classes[-1]]
            for pair in zip(classes[1:-1:2], classes[2::2], strict=True):
                counts[pair][0] += frequency[chunk]
        sides = Text.of(edges)
        width = len(sides.types)
        pairs = sides.ids[1::2][self.ids[:-1]] * np.int64(width) + sides.ids[::2][self.ids[1:]]
        for key, spaced in zip(*np.unique(pairs, return_counts=True), strict=True):
            pair = sides.types[key // width], sides.types[key % width]
            if _LINE_END not in pair[0] + pair[1]:
                counts[pair][1] += int(spaced)
        return Spacing({pair: (joined, spaced) for pair, (joined, spaced) in counts.items()})
