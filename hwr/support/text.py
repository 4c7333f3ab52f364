"""One form for all text, its division into the units that are modelled, and their order."""

import unicodedata
import zlib
from collections.abc import Sequence
from statistics import median
from typing import Any
from urllib.parse import quote

import regex

LETTER = r"\p{L}\p{N}\p{Co}⁊⹒"
"""For a character class. Editors write old letters in the private use area, and ⁊ for "et"."""
ATTACHED = r"\p{M}\u200c\u200d"
HYPHENS = frozenset("-‐‑¬=⸗\xad")

# Joiners leave no ink of their own, but change the shape of the letter before them.
_GRAPHEME = regex.compile(r"[^ ][\p{M}\u200c\u200d]*| ")
_UNSEEN = regex.compile(r"[\p{Bidi_Control}\ufeff\u200b\u2060]|\xad(?=\p{L})")
# Sorting a run of marks takes quadratic time. Unicode's stream-safe form allows thirty.
_EXCESS_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")
_UNPRINTABLE = regex.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029\udc80-\udcff]")
_PAIRS = dict(zip(")]}⟩⟧", "([{⟨⟦", strict=True))
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
# One character for each bidirectional class that matters; all others are neutral.
_STAND_INS = {
    "L": "a",
    "R": "\u05d0",
    "AL": "\u05d0",
    "EN": "1",
    "AN": "\u0661",
    "ES": "+",
    "ET": "%",
    "CS": ",",
}
_MIRRORED = str.maketrans("()[]{}<>«»‹›⟨⟩⟦⟧", ")(][}{><»«›‹⟩⟨⟧⟦")


def normalize(text: str) -> str:
    """Return the text in NFC, with one plain space for each run of white space and none outside.

    What editors insert unseen is removed: marks of direction, byte order and possible breaks.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", _EXCESS_MARKS.sub(r"\1", _UNSEEN.sub("", text)))
    return " ".join(text.split())


def printable(name: str) -> str:
    """A file's name as one cell of UTF-8 that is no formula. Odd bytes are written as in a URL."""
    name = _UNPRINTABLE.sub(lambda match: quote(match[0], errors="surrogateescape"), name)
    return f"./{name}" if name.startswith(("=", "+", "-", "@")) else name


def slug(text: str) -> str:
    """A short name of small letters, digits and hyphens, for a web address or an XML id."""
    plain = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    letters = regex.sub("[^a-z0-9]+", "-", plain)[:60].strip("-")
    # A name in another alphabet keeps few letters, which would not tell it from the next.
    is_lost = 2 * len(letters) < min(len(regex.findall(r"\w", text)), 60) or not letters
    checksum = f"{zlib.crc32(text.encode(errors='replace')):08x}" if is_lost else ""
    return "-".join(filter(None, (letters, checksum)))


def counted(number: int, noun: str) -> str:
    """For messages: "1 line", "1,200 lines"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def graphemes(text: str) -> list[str]:
    """Split normalised text into letters with their combining marks, and spaces."""
    return list(text) if text.isascii() else _GRAPHEME.findall(text)


def is_right_to_left(text: str) -> bool:
    """Whether most letters run from right to left: the same in logical and in visual order."""
    if not _has_right_to_left(text):
        return False
    classes = [unicodedata.bidirectional(character) for character in text]
    return classes.count("R") + classes.count("AL") >= classes.count("L")


def visual_order(text: str) -> str:
    """Return the graphemes as they stand on the page from left to right, brackets as they look."""
    return "".join(unit for _, unit in _reorder(text)) if _has_right_to_left(text) else text


def visual_indexes(text: str) -> list[int]:
    """Return the place of each grapheme on the page, counted from the left."""
    if not _has_right_to_left(text):
        return list(range(len(graphemes(text))))
    former = [index for index, _ in _reorder(text)]
    return sorted(range(len(former)), key=former.__getitem__)


def logical_order(text: str) -> str:
    """Return text in visual order as it is typed.

    Reordering undoes itself, except where two texts look alike, as a number between a Latin and a
    Hebrew word can.
    """
    return visual_order(text)


def logical_words(words: Sequence[str]) -> list[tuple[int, str]]:
    """Put a line's words, given in visual order, into logical order.

    Returns each word's index in `words` and its text as it is typed. Joined by spaces, the texts
    equal `logical_order(" ".join(words))`.
    """
    line = " ".join(words)
    if not _has_right_to_left(line):
        return list(enumerate(words))
    reordered = _reorder(line)
    place = {old: new for new, (old, _) in enumerate(reordered)}
    # Punctuation at a change of direction can pass to another word, so each word's middle decides.
    middles, start = [], 0
    for word in words:
        end = start + len(graphemes(word))
        middles.append(median(place[old] for old in range(start, end)))
        start = end + 1
    order = sorted(range(len(words)), key=middles.__getitem__)
    return list(zip(order, "".join(unit for _, unit in reordered).split(" "), strict=True))


def _has_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def _reorder(text: str) -> list[tuple[int, str]]:
    """Run Unicode's bidirectional algorithm on graphemes; return each with its former index."""
    from bidi import algorithm

    units = graphemes(text)
    classes = [unicodedata.bidirectional(unit[0]) for unit in units]
    if "AL" in classes:
        # Unicode does this only after an Arabic letter, which the way back could not tell.
        classes = ["AN" if name == "EN" else name for name in classes]
    storage = algorithm.get_empty_storage()
    level = int(is_right_to_left(text))
    storage.update(base_level=level, base_dir="LR"[level])
    algorithm.get_embedding_levels("".join(_STAND_INS.get(name, "!") for name in classes), storage)
    for index, entry in enumerate(storage["chars"]):
        entry["index"] = index
    algorithm.explicit_embed_and_overrides(storage, False)
    algorithm.resolve_weak_types(storage, False)
    _resolve_brackets(storage["chars"], units, "LR"[level])
    algorithm.resolve_neutral_types(storage, False)
    algorithm.resolve_implicit_levels(storage, False)
    algorithm.reorder_resolved_levels(storage, False)
    placed = ((entry["index"], entry["level"] % 2) for entry in storage["chars"])
    return [(i, units[i].translate(_MIRRORED) if flipped else units[i]) for i, flipped in placed]


def _resolve_brackets(entries: list[dict[str, Any]], units: Sequence[str], base: str) -> None:
    """Unicode's rule N0, which the library lacks: a pair of brackets has one direction."""
    opened: list[int] = []
    pairs = []
    for index, unit in enumerate(units):
        if unit[0] in _PAIRS.values():
            opened.append(index)
        elif partners := [at for at in opened if units[at][0] == _PAIRS.get(unit[0])]:
            pairs.append((partners[-1], index))
            del opened[opened.index(partners[-1]) :]
    strong = {"L": "L", "R": "R", "EN": "R", "AN": "R"}
    for start, stop in sorted(pairs):
        if inside := {strong[e["type"]] for e in entries[start:stop] if e["type"] in strong}:
            before = (strong[e["type"]] for e in entries[start::-1] if e["type"] in strong)
            direction = base if base in inside else next(before, base)
            entries[start]["type"] = entries[stop]["type"] = direction
