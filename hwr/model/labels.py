"""A CTC network's labels as the graphemes of our search.

A label may be less than a grapheme: a network trained on decomposed text writes é as e and ´.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache

from hwr.hmm.topology import Topology
from hwr.support.text import graphemes, normalize

Codec = Mapping[str, Sequence[int]]
"""The labels that the network writes for each string, in its own Unicode form."""
Spelling = tuple[int, tuple[int, ...]]
"""A unit, and labels that stand for it."""

VARIANTS = {**dict.fromkeys("’‘ʼ", "'"), **dict.fromkeys("“”„", '"'), "ſ": "s"}
VARIANTS |= dict.fromkeys("¬⸗‐–—", "-")
"""Our languages know only the plain forms. The search takes either, and the ink says which."""


def spelled_topology(codec: Codec) -> tuple[Topology, list[Spelling]]:
    """Each grapheme has two states: its first frame, and the frames up to the next grapheme."""
    written = [(g, tuple(codes)) for text, codes in codec.items() if (g := grapheme_of(text))]
    for letter, parts in _decompositions().items():
        if all(part in codec for part in parts):
            written.append((letter, tuple(label for part in parts for label in codec[part])))
    own = {letter for letter, _ in written}
    variants = {letter: plain for letter, plain in VARIANTS.items() if letter in own}
    alphabet = (" ", *sorted({*own, *variants.values()} - {" "}))
    unit = {letter: index for index, letter in enumerate(alphabet)}
    pairs = tuple((unit[letter], unit[plain]) for letter, plain in variants.items())
    topology = Topology(alphabet, (1, *[2] * (len(alphabet) - 1)), 0.0, pairs)
    return topology, [(unit[letter], labels) for letter, labels in written]


def grapheme_of(text: str) -> str:
    """Empty for a label that leaves no trace in our text, or is several graphemes."""
    letter = normalize(text)
    return " " if text.isspace() else letter if len(graphemes(letter)) == 1 else ""


def unicode_form(codec: Codec) -> str:
    has_marks = any(unicodedata.combining(text[0]) for text in codec)
    is_decomposed = all(unicodedata.is_normalized("NFD", text) for text in codec)
    return "NFD" if has_marks and is_decomposed else "NFC"


@cache
def _decompositions() -> dict[str, str]:
    """Of the letters that NFC composes, but for Korean syllables."""
    letters = (chr(point) for point in range(0xC0, 0x3100))
    parted = ((letter, unicodedata.normalize("NFD", letter)) for letter in letters)
    return {c: parts for c, parts in parted if len(parts) > 1 and normalize(parts) == c}
