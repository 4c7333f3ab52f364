import math

import numpy as np
import pytest

from hwr.language.building import build_character_model, build_word_model, perplexity
from hwr.language.model import SPACE_TOKEN
from hwr.language.ngram import END, MARKERS, START, UNKNOWN
from hwr.support.errors import InputError

ALPHABET = [*"abcdefghstuvwxyz .,;'\"-", "q̃"]
OTHER = "stuvwxyz"


@pytest.mark.parametrize("build", [build_word_model, build_character_model])
def test_weights_favour_the_source_like_the_heldout_text(build, sentences, assert_sums_to_one):
    sources = [sentences(100, letters=OTHER), sentences(100)]
    heldout = sentences(40, seed=1)
    fitted = build(sources, alphabet=ALPHABET, heldout=heldout)
    assert fitted.mixture.weights[1] > 0.9
    assert perplexity(fitted, heldout) < perplexity(build(sources, alphabet=ALPHABET), heldout)
    assert_sums_to_one(fitted.ngram)
    again = build(sources, alphabet=ALPHABET, mixture=fitted.mixture)
    assert perplexity(again, heldout) == perplexity(fitted, heldout)


@pytest.mark.parametrize("build", [build_word_model, build_character_model])
def test_a_base_model_is_mixed_in(build, sentences, assert_sums_to_one):
    base = build([sentences(300)], alphabet="abcdefgh., ")
    sources, heldout = [[*sentences(5, seed=1), "zyx"]], sentences(40, seed=2)
    mixed = build(sources, alphabet=ALPHABET, heldout=heldout, base=base)
    alone = build(sources, alphabet=ALPHABET, heldout=heldout)
    assert mixed.mixture.weights[1] > 0.6
    assert set(mixed.ngram.vocabulary) == {*base.ngram.vocabulary, *alone.ngram.vocabulary}
    assert_sums_to_one(mixed.ngram)
    assert_sums_to_one(mixed.speller or mixed.ngram)


def test_a_tiny_source_does_not_win_by_expecting_unknown_words(sentences):
    heldout = sentences(40, seed=1) + sentences(60, letters=OTHER)
    model = build_word_model([sentences(200), ["ax bx cx dx"]], alphabet=ALPHABET, heldout=heldout)
    assert model.mixture.weights[0] > 0.8


def test_heldout_text_stays_out_of_the_model():
    model = build_word_model([["a b c"]], alphabet=ALPHABET, heldout=["c a zzz"] * 50)
    assert "zzz" not in model.ngram
    assert model.ngram.size == build_word_model([["a b c"]], alphabet=ALPHABET).ngram.size


def test_the_lexicon_follows_the_weighted_sources():
    sources = [["a a b"], ["c d"] * 1000]
    model = build_word_model(sources, alphabet="abcd,", lexicon_size=2, heldout=["a b"] * 9)
    assert set(model.ngram.vocabulary) == {"a", "b", ",", *MARKERS}


@pytest.mark.parametrize("copies", [1, 5])
def test_unknown_words_are_as_likely_as_in_heldout_text(sentences, copies):
    heldout = sentences(300, seed=1)
    model = build_word_model([sentences(100) * copies], alphabet=ALPHABET, heldout=heldout)
    rate = math.exp(model.ngram.log_probs([UNKNOWN])[0])
    assert 0.5 < rate / perplexity(model, heldout)[1] < 3


def test_lines_are_running_text():
    lines = ["a b.", "c d."] * 20
    running = build_word_model([lines], alphabet=ALPHABET).ngram
    apart = build_word_model([lines], alphabet=ALPHABET, sentences=True).ngram
    assert running.log_probs(["b", ".", "c"])[2] > math.log(0.8)
    assert apart.log_probs(["b", ".", END])[2] > math.log(0.8)


def test_one_line_gives_every_grapheme_a_probability(assert_sums_to_one):
    words = build_word_model([["a"]], alphabet=ALPHABET)
    characters = build_character_model([["a"]], alphabet=ALPHABET).ngram
    assert ";" in words.ngram
    assert SPACE_TOKEN in characters
    for ngram in words.speller, characters:
        assert "q̃" in ngram
        assert ngram.log_probs([START, "q̃"])[1] > -6
        assert_sums_to_one(ngram)


def test_the_speller_learns_from_types_not_occurrences():
    speller = build_word_model([["a " * 500 + "bc bd be"]], alphabet=ALPHABET).speller
    assert speller.log_probs([START, "b"])[1] > speller.log_probs([START, "a"])[1]


def test_typography_becomes_what_the_alphabet_has():
    typeset = build_word_model([["“a’s—b…” _c_"]], alphabet=ALPHABET)
    plain = build_word_model([['"a\'s - b..." c']], alphabet=ALPHABET)
    assert typeset.ngram.vocabulary == plain.ngram.vocabulary
    assert typeset.spacing == plain.spacing
    np.testing.assert_array_equal(typeset.ngram.tables.log_prob, plain.ngram.tables.log_prob)
    assert "a’b" in build_word_model([["a'b"]], alphabet="ab’").ngram


def test_words_that_cannot_be_written_are_unknown():
    assert "café" not in build_word_model([["café a"]], alphabet=ALPHABET).ngram


def test_text_is_normalised():
    model = build_word_model([["cafe\u0301\xa0noir \u200f \ufeffcafé"]], alphabet=None)
    assert set(model.ngram.vocabulary) == {"café", "noir", *MARKERS}


def test_no_text_is_refused():
    with pytest.raises(InputError, match="no text"):
        build_word_model([["", " "]], alphabet=ALPHABET)
