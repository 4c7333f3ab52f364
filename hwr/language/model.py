"""All that the search knows about language: an n-gram, a speller for unknown words, and spacing."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from hwr.language.editing import renamed, restricted, with_unigrams
from hwr.language.kneser_ney import estimate
from hwr.language.mixing import interpolate
from hwr.language.ngram import MARKERS, UNKNOWN, NgramModel
from hwr.language.packing import (
    checked,
    pack_ngram,
    pack_strings,
    require,
    unpack_ngram,
    unpack_strings,
)
from hwr.language.second import SecondModel, unpack_second_model
from hwr.language.texts import SPACE_TOKEN, Text, substitutions
from hwr.language.tokens import Spacing, is_word, tokenize
from hwr.support.arrays import Array
from hwr.support.text import graphemes, normalize

__all__ = ["SPACE_TOKEN", "LanguageModel", "Mixture"]

log = logging.getLogger(__name__)

# The words that a user lists share this much probability, and none needs more than the second.
_LISTED_MASS = 0.05
_LISTED_WORD = 1e-4
_ADDED_LETTER = 1e-3
# For what an ARPA file has left out.
_MISSING_UNKNOWN = 0.01
_MISSING_SIGN = 1e-4


class Mixture(NamedTuple):
    """What a build has fitted on held-out text, and another build may use again."""

    weights: tuple[float, ...]
    """One for each source, then one for the base model."""
    unknown_factor: float = 1.0
    speller_weights: tuple[float, ...] | None = None


@dataclass(frozen=True)
class LanguageModel:
    unit: Literal["words", "characters"]
    ngram: NgramModel
    """Over tokens, or over graphemes and SPACE_TOKEN."""
    speller: NgramModel | None
    """P(graphemes | <unk>), over <s> g1 ... gn </s>. None closes the vocabulary."""
    spacing: Spacing = field(repr=False)
    mixture: Mixture | None = None
    """Set by the builders, and not saved."""
    second: SecondModel | None = None
    """Rescores the best readings."""

    def closed(self) -> "LanguageModel":
        """Return the model without its means of spelling unknown words."""
        return replace(self, speller=None)

    def with_added_words(self, words: Iterable[str]) -> "LanguageModel":
        """Add names and other words, and make those already known no less likely than the new."""
        return self._with_entries(self._entries(words))

    def with_letters(self, letters: Iterable[str]) -> "LanguageModel":
        """Let unknown words have these graphemes too."""
        new = [g for g in letters if self.speller and g not in self.speller]
        if not (new and self.speller):
            return self
        share = min(_LISTED_MASS / len(new), _ADDED_LETTER)
        return replace(self, speller=with_unigrams(self.speller, dict.fromkeys(new, share)))

    def with_lexicon(self, words: Iterable[str]) -> "LanguageModel":
        """Close the vocabulary to these words and punctuation."""
        entries = self._entries(words)
        signs = _signs(self.ngram.vocabulary)
        if self.unit == "characters":
            tokens = sorted({*signs, *(token for entry in entries for token in tokenize(entry))})
            vocabulary = sorted({*tokens, *MARKERS})
            uniform = estimate(vocabulary, Text.of(tokens).encode(vocabulary), order=1)
            return replace(self, unit="words", ngram=uniform)
        ngram = restricted(self._with_entries(entries).ngram, self._tokens(entries) | signs)
        return replace(self, ngram=ngram, speller=None)

    def with_ngram(self, ngram: NgramModel) -> "LanguageModel":
        """Use another n-gram, which is one of characters if it has SPACE_TOKEN.

        Punctuation, characters and <unk> stay possible even if it has left them out, and its
        quotes and dashes become those that this model can write.
        """
        table = substitutions(self.alphabet())
        names = {word: word.translate(table).replace(" ", "") for word in ngram.vocabulary}
        if any(word != name for word, name in names.items()):
            ngram = renamed(ngram, names)
        if SPACE_TOKEN in ngram:
            least = {g: _MISSING_SIGN for g in self.alphabet() if g not in ngram}
            ngram = with_unigrams(ngram, least) if least else ngram
            return replace(self, unit="characters", ngram=ngram, speller=None)
        least = {sign: _MISSING_SIGN for sign in _signs(self.ngram.vocabulary) if sign not in ngram}
        if self.speller and ngram.tables.log_prob[1 + ngram.index(UNKNOWN)] < np.log(_MISSING_SIGN):
            least[UNKNOWN] = _MISSING_UNKNOWN
        ngram = with_unigrams(ngram, least) if least else ngram
        return replace(self, unit="words", ngram=ngram)

    def to_arrays(self, quantize: bool) -> dict[str, Array]:
        """Return plain arrays, laid out to be deflated."""
        arrays = {
            "unit": pack_strings([self.unit]),
            "spacing_pairs": pack_strings(side for pair in self.spacing.counts for side in pair),
            "spacing_counts": np.array([*self.spacing.counts.values()], np.float64).reshape(-1, 2),
        }
        for prefix, ngram in ("ngram_", self.ngram), ("speller_", self.speller):
            if ngram is not None:
                arrays |= {prefix + name: a for name, a in pack_ngram(ngram, quantize).items()}
        if self.second:
            arrays |= {f"second_{name}": a for name, a in self.second.to_arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "LanguageModel":
        """Undo `to_arrays`. Raises ValueError if the arrays are damaged."""

        def part(prefix: str) -> dict[str, Array]:
            return {n.removeprefix(prefix): arrays[n] for n in arrays if n.startswith(prefix)}

        sides = unpack_strings(checked(arrays, "spacing_pairs", np.uint8, 1))
        counts = checked(arrays, "spacing_counts", np.float64, 2)
        require(counts.shape == (len(sides) / 2, 2), "the spacing has the wrong shape")
        require(((counts >= 0) & (counts < 1e15)).all(), "the spacing holds an impossible count")
        pairs = zip(sides[::2], sides[1::2], counts.tolist(), strict=True)
        spacing = Spacing({(left, right): tuple(seen) for left, right, seen in pairs})
        ngram, speller = unpack_ngram(part("ngram_")), part("speller_")
        unit = unpack_strings(checked(arrays, "unit", np.uint8, 1))
        second = unpack_second_model(part("second_")) if part("second_") else None
        if unit == ("characters",):
            return cls("characters", ngram, None, spacing, second=second)
        require(unit == ("words",), "the unit is unknown")
        spelling = unpack_ngram(speller) if speller else None
        return cls("words", ngram, spelling, spacing, second=second)

    def alphabet(self) -> set[str]:
        """Return the graphemes that the model gives a probability, without the space."""
        tokens = set((self.speller or self.ngram).vocabulary) - MARKERS - {SPACE_TOKEN}
        return {grapheme for token in tokens for grapheme in graphemes(token)}

    def _entries(self, words: Iterable[str]) -> list[str]:
        """Return the listed words, normalised, with the model's own quotes and dashes."""
        alphabet = self.alphabet()
        table = substitutions(alphabet)
        entries = {entry for word in words for entry in normalize(word).translate(table).split()}
        entries -= MARKERS
        if unwritable := {entry for entry in entries if not alphabet.issuperset(graphemes(entry))}:
            log.warning(
                "listed words with characters that the model does not know (%d), as %s",
                len(unwritable),
                min(unwritable),
            )
        return sorted(entries)

    def _with_entries(self, entries: Sequence[str]) -> "LanguageModel":
        if not entries:
            return self
        if self.unit == "characters":
            return replace(self, ngram=_with_spellings(self.ngram, entries))
        tokens = self._tokens(entries)
        share = min(_LISTED_MASS / len(tokens), _LISTED_WORD)
        return replace(self, ngram=with_unigrams(self.ngram, dict.fromkeys(tokens, share)))

    def _tokens(self, entries: Sequence[str]) -> set[str]:
        # An ARPA file from elsewhere may hold "Mr." or "well-known" whole.
        whole = {entry for entry in entries if entry in self.ngram}
        return whole.union(*map(tokenize, entries))


def _signs(vocabulary: Iterable[str]) -> set[str]:
    """Return the tokens without a letter or digit."""
    return {token for token in vocabulary if not any(map(is_word, graphemes(token)))}


def _with_spellings(ngram: NgramModel, words: Sequence[str]) -> NgramModel:
    """Mix a character model with one of the words."""
    text = Text.of_lines(words, None).characters()
    ngram = with_unigrams(ngram, {g: _MISSING_SIGN for g in text.counts() if g not in ngram})
    spellings = estimate(ngram.vocabulary, text.encode(ngram.vocabulary), ngram.order)
    return interpolate([ngram, spellings], [1 - _LISTED_MASS, _LISTED_MASS])
