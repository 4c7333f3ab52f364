"""The language models that training tries, from the transcripts and any further text."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hwr.decoder.search import Decoder
from hwr.language.building import build_character_model, build_word_model
from hwr.language.model import LanguageModel, Mixture
from hwr.language.pruning import prune
from hwr.language.tokens import is_word, tokenize
from hwr.model.model import Language, OpticalModel
from hwr.support.text import visual_order
from hwr.training.devset import DevSet
from hwr.training.samples import Samples
from hwr.training.tuning import LEAST_LINES, fit_settings, starting_settings

log = logging.getLogger(__name__)

_LEAST_SHARE_KNOWN_TO_BASE = 0.1
"""A base model that knows fewer of the distinct words is of another script, and left out."""
_SHARE_KNOWN_IN_SAME_LANGUAGE = 0.55
_ENTRIES_OF_FOREIGN_BASE = 200_000
"""Another language still lends its names, numbers and spellings, but hardly its phrases."""
_MOST_CHARACTERS_FOR_CHARACTER_MODEL = 5_000_000
"""With more text than this, and spaces in it, a character model is slow to build and not tried."""
_LEAST_SHARE_OF_SPACES = 0.05
_CHARACTER_ORDER = 7


@dataclass(frozen=True)
class LanguageRecipe:
    """All texts are in visual order."""

    unit: str
    texts: Sequence[Sequence[str]]
    alphabet: tuple[str, ...]
    lexicon_size: int
    closed: bool
    base: LanguageModel | None

    def build(
        self,
        transcripts: Sequence[str],
        heldout: Sequence[str] = (),
        mixture: Mixture | None = None,
    ) -> LanguageModel:
        """`heldout` fits the weights of the sources, unless `mixture` gives them."""
        sources = [transcripts, *self.texts]
        if self.unit == "characters":
            return build_character_model(
                sources,
                alphabet=self.alphabet,
                order=_CHARACTER_ORDER,
                heldout=heldout,
                base=self.base,
                mixture=mixture,
            )
        model = build_word_model(
            sources,
            alphabet=self.alphabet,
            lexicon_size=self.lexicon_size,
            heldout=heldout,
            base=self.base,
            mixture=mixture,
        )
        return model.closed() if self.closed else model


def texts_of(samples: Samples) -> list[str]:
    return [visual_order(line.text) for line in samples.lines]


def best_language(
    optical: OpticalModel, recipe: LanguageRecipe, training: Samples, dev: DevSet
) -> tuple[LanguageRecipe, Language]:
    """Choose and tune a language model that has not seen `dev`."""
    log.info("Building the language model.")
    heldout, tried = [visual_order(line.text) for line in dev.lines], []
    for variant, model in candidates(recipe, texts_of(training), heldout):
        decoder = Decoder(optical.topology, model)
        settings, errors = fit_settings(dev, decoder, starting_settings(optical.emissions.name))
        tried.append((errors, variant, Language(model, settings)))
    return min(tried, key=lambda entry: entry[0])[1:]


def with_further_text(language: Language, recipe: LanguageRecipe) -> Language:
    """Without transcripts to weigh them by, the texts and the old model count alike."""
    if not recipe.texts:
        return replace(language, model=language.model.closed()) if recipe.closed else language
    rest = replace(recipe, texts=recipe.texts[1:], base=language.model)
    return replace(language, model=rest.build(recipe.texts[0]))


def candidates(
    recipe: LanguageRecipe, transcripts: Sequence[str], heldout: Sequence[str]
) -> list[tuple[LanguageRecipe, LanguageModel]]:
    """A model of words, and one of characters where that may win, each with its recipe."""
    length = sum(len(line) for text in (transcripts, *recipe.texts) for line in text)
    spaces = sum(line.count(" ") for line in transcripts) / sum(map(len, transcripts))
    units = ["words"]
    if not recipe.closed and (
        length <= _MOST_CHARACTERS_FOR_CHARACTER_MODEL or spaces < _LEAST_SHARE_OF_SPACES
    ):
        units.append("characters")
    bases = {unit: _useful(recipe.base, unit, transcripts, len(heldout)) for unit in units}
    variants = [replace(recipe, unit=unit, base=base) for unit, base in bases.items()]
    return [(variant, variant.build(transcripts, heldout)) for variant in variants]


def _useful(
    base: LanguageModel | None, unit: str, transcripts: Sequence[str], heldout_lines: int
) -> LanguageModel | None:
    if base is None or base.unit != unit:
        return None
    if unit == "characters":
        return base
    if is_same_language(base, transcripts):
        return base
    # Untuned, another language would pull readings towards its own words.
    if _share_known(base, transcripts) < _LEAST_SHARE_KNOWN_TO_BASE or heldout_lines < LEAST_LINES:
        return None
    return replace(base, ngram=prune(base.ngram, _ENTRIES_OF_FOREIGN_BASE))


def is_same_language(base: LanguageModel, lines: Sequence[str]) -> bool:
    return _share_known(base, lines) >= _SHARE_KNOWN_IN_SAME_LANGUAGE


def _share_known(base: LanguageModel, lines: Sequence[str]) -> float:
    words = {token for line in lines for token in tokenize(line) if is_word(token)}
    return sum(word in base.ngram for word in words) / max(len(words), 1)
