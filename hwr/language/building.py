"""Language models from text: a lexicon, an n-gram for each source, and their mixture."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from hwr.language.editing import normalized, with_unigrams
from hwr.language.kneser_ney import estimate
from hwr.language.mixing import fit_weights, interpolate
from hwr.language.model import LanguageModel, Mixture
from hwr.language.ngram import MARKERS, START, UNKNOWN, NgramModel, walk
from hwr.language.pruning import prune
from hwr.language.texts import SPACE_TOKEN, Text
from hwr.language.tokens import Spacing, is_word
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.text import graphemes

_SPELLER_ORDER = 6
_SPELLER_ENTRIES = 300_000
# What a base model gives to a word that only the new sources know.
_NEW_TO_BASE = 1e-9
# Text that repeats itself has no words seen once, from which to judge how likely new ones are.
_LEAST_UNKNOWN = 0.005
# The model's own rate of unknown words weighs as much as this many held-out tokens.
_PRIOR_TOKENS = 100


def build_word_model(
    sources: Sequence[Sequence[str]],
    *,
    alphabet: Collection[str] | None,
    lexicon_size: int = 50_000,
    order: int = 3,
    max_entries: int | None = None,
    heldout: Sequence[str] = (),
    base: LanguageModel | None = None,
    mixture: Mixture | None = None,
    sentences: bool = False,
) -> LanguageModel:
    """Build a word n-gram with a speller for the words outside its lexicon.

    Each source is a list of lines, read as running text unless `sentences` is set. The first is
    the text most like what will be read, and decides the spacing. The sources and `base` are mixed
    with weights fitted on `heldout`, or taken from an earlier model's `mixture`, or else equal.
    The lexicon holds `lexicon_size` tokens of the sources, all punctuation of the alphabet, and
    all words of `base`. Without an alphabet, every character of the sources is allowed.
    """
    base = _usable(base, "words")
    chunks = _read(sources, alphabet, base)
    texts = [text.words() for text in chunks]
    held = Text.of_lines(heldout, alphabet).words()
    counts = [text.counts() for text in texts]
    total: Counter[str] = sum(map(Counter, counts), Counter())
    letters = _graphemes_in(total) if alphabet is None else set(alphabet) - {" "}
    writable = [word for word in total if letters.issuperset(graphemes(word))]

    lexicon = _commonest(writable, counts, held.counts(), lexicon_size)
    inherited = set(base.ngram.vocabulary if base else ())
    signs = {grapheme for grapheme in letters if not is_word(grapheme)}
    vocabulary = sorted({*lexicon, *signs, *inherited, *MARKERS})
    rare = np.array([total[w] == 1 and is_word(w) and w not in inherited for w in vocabulary])
    models = [estimate(vocabulary, t.encode(vocabulary, sentences), order, rare) for t in texts]
    models += [_extended(base.ngram, vocabulary)] if base else []

    held_words = held.encode(vocabulary, sentences)
    weights = mixture.weights if mixture else _weights(models, held_words)
    ngram = interpolate(models, weights)
    factor = mixture.unknown_factor if mixture else _unknown_factor(ngram, held_words)
    ngram = _with_more_unknown(ngram, factor)

    speller, speller_weights = _speller(
        [word for word in writable if is_word(word) and word not in inherited],
        letters,
        [word for word in held.counts() if word not in ngram],
        base.speller if base else None,
        mixture.speller_weights if mixture else None,
    )
    return LanguageModel(
        "words",
        ngram if max_entries is None else prune(ngram, max_entries),
        speller,
        _spacing(chunks, base),
        Mixture(weights, factor, speller_weights),
    )


def build_character_model(
    sources: Sequence[Sequence[str]],
    *,
    alphabet: Collection[str] | None,
    order: int = 6,
    max_entries: int | None = None,
    heldout: Sequence[str] = (),
    base: LanguageModel | None = None,
    mixture: Mixture | None = None,
    sentences: bool = False,
) -> LanguageModel:
    """Build an n-gram of graphemes and spaces. The arguments are those of `build_word_model`."""
    base = _usable(base, "characters")
    chunks = _read(sources, alphabet, base)
    texts = [text.characters() for text in chunks]
    letters = {g for text in texts for g in text.counts()} if alphabet is None else set(alphabet)
    inherited = base.ngram.vocabulary if base else ()
    vocabulary = sorted({*letters, *inherited, *MARKERS, SPACE_TOKEN} - {" "})
    models = [estimate(vocabulary, text.encode(vocabulary, sentences), order) for text in texts]
    models += [_extended(base.ngram, vocabulary)] if base else []
    held = Text.of_lines(heldout, alphabet).characters().encode(vocabulary, sentences)
    weights = mixture.weights if mixture else _weights(models, held)
    ngram = interpolate(models, weights)
    ngram = ngram if max_entries is None else prune(ngram, max_entries)
    return LanguageModel("characters", ngram, None, _spacing(chunks, base), Mixture(weights))


def perplexity(
    model: LanguageModel, lines: Sequence[str], sentences: bool = False
) -> tuple[float, float]:
    """Return the n-gram's perplexity on the lines, <unk> included, and the share of <unk>."""
    chunks = Text.of_lines(lines, None)
    text = chunks.words() if model.unit == "words" else chunks.characters()
    words = text.encode(model.ngram.vocabulary, sentences)
    unknown = np.count_nonzero(words == model.ngram.index(UNKNOWN))
    log_probs = walk(model.ngram.tables, words)[0][words != model.ngram.index(START)]
    return float(np.exp(-log_probs.mean())), float(unknown / len(log_probs))


def _usable(base: LanguageModel | None, unit: str) -> LanguageModel | None:
    """A model of words cannot be interpolated with one of characters."""
    return base if base and base.unit == unit else None


def _read(
    sources: Sequence[Sequence[str]], alphabet: Collection[str] | None, base: LanguageModel | None
) -> list[Text]:
    texts = [Text.of_lines(lines, alphabet) for lines in sources]
    if base is None and not any(text.counts() for text in texts):
        raise InputError("there is no text to build a language model from")
    return texts


def _graphemes_in(words: Iterable[str]) -> set[str]:
    return {grapheme for word in words for grapheme in graphemes(word)}


def _commonest(
    words: Sequence[str], counts: Sequence[Mapping[str, int]], held: Mapping[str, int], size: int
) -> list[str]:
    """Choose words by their frequency in the mixture of sources that suits the held-out text."""
    frequency = np.array([[source.get(word, 0) for word in words] for source in counts], float)
    frequency /= np.maximum(frequency.sum(axis=1, keepdims=True), 1)
    weights = fit_weights(np.repeat(frequency, [held.get(word, 0) for word in words], axis=1))
    return [words[i] for i in np.argsort(-weights @ frequency, kind="stable")[:size]]


def _extended(ngram: NgramModel, vocabulary: Iterable[str]) -> NgramModel:
    return with_unigrams(ngram, dict.fromkeys(set(vocabulary) - {*ngram.vocabulary}, _NEW_TO_BASE))


def _unknown_probs(model: NgramModel, words: Array) -> Array:
    """Return P(<unk> | history) at each position, walking all the histories as one sequence."""
    order = model.order
    windows = np.pad(words, (order - 1, 0))[np.arange(len(words))[:, None] + np.arange(order)]
    windows[:, -1] = model.index(UNKNOWN)
    return np.exp(walk(model.tables, windows.ravel())[0][order - 1 :: order])


def _weights(models: Sequence[NgramModel], held: Array) -> tuple[float, ...]:
    """Fit on known words alone, or a tiny source would win by expecting unknown ones."""
    if len(models) == 1 or len(held) <= 2:
        return (1 / len(models),) * len(models)
    known = ~np.isin(held, models[0].indices([START, UNKNOWN]))
    probs = [np.exp(walk(m.tables, held)[0]) / (1 - _unknown_probs(m, held)) for m in models]
    return tuple(fit_weights(np.array(probs)[:, known]).tolist())


def _unknown_factor(ngram: NgramModel, held: Array) -> float:
    """Return the odds of an unknown word in held-out text, over the odds that the model expects."""
    if len(held) <= 2:
        return max(1.0, _LEAST_UNKNOWN / float(np.exp(ngram.log_probs([UNKNOWN])[0])))
    expected = _unknown_probs(ngram, held).mean()
    seen = np.count_nonzero(held == ngram.index(UNKNOWN)) + _PRIOR_TOKENS * expected
    rate = seen / (len(held) + _PRIOR_TOKENS)
    return float(rate / (1 - rate) * (1 - expected) / expected)


def _with_more_unknown(ngram: NgramModel, factor: float) -> NgramModel:
    factors = np.ones(len(ngram.vocabulary))
    factors[ngram.index(UNKNOWN)] = factor
    return ngram if factor == 1 else normalized(ngram, factors)


def _speller(
    words: Iterable[str],
    letters: Collection[str],
    held: Iterable[str],
    base: NgramModel | None,
    weights: tuple[float, ...] | None,
) -> tuple[NgramModel, tuple[float, ...]]:
    """Model spelling with each word counted once, since unknown words resemble the rare ones."""
    vocabulary = sorted({*letters, *(base.vocabulary if base else ()), *MARKERS})

    def spelled(words: Iterable[str]) -> Array:
        return Text.of_lines(words, None).split(graphemes).encode(vocabulary, sentences=True)

    models = [estimate(vocabulary, spelled(words), _SPELLER_ORDER)]
    models += [_extended(base, vocabulary)] if base else []
    weights = weights or _weights(models, spelled(held))
    return prune(interpolate(models, weights), _SPELLER_ENTRIES), weights


def _spacing(texts: Sequence[Text], base: LanguageModel | None) -> Spacing:
    spacings = [text.spacing() for text in texts] + ([base.spacing] if base else [])
    return reduce(Spacing.backed_by, spacings)
