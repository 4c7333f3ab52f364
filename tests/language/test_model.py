import contextlib
import math

import numpy as np
import pytest

from hwr.language.building import build_character_model, build_word_model
from hwr.language.kneser_ney import estimate
from hwr.language.model import SPACE_TOKEN, LanguageModel
from hwr.language.ngram import MARKERS, UNKNOWN
from hwr.language.texts import Text
from hwr.language.tokens import tokenize

ALPHABET = "abcdefghsxyz .,-'"


@pytest.fixture(scope="module")
def words(sentences):
    return build_word_model([[*sentences(300), "x y x y"]], alphabet=ALPHABET)


@pytest.fixture(scope="module")
def characters(sentences):
    return build_character_model([sentences(100)], alphabet=ALPHABET)


def test_added_words_get_a_fair_probability(words, sentences, assert_sums_to_one):
    model = words.with_added_words(["zax", "zy-zz zy’z"])
    for word in "zax", "zy", "zz", "zy'z":
        assert model.ngram.log_probs([word])[0] == pytest.approx(math.log(1e-4), abs=0.01)
    text = tokenize(" ".join(sentences(20)))
    np.testing.assert_allclose(model.ngram.log_probs(text), words.ngram.log_probs(text), atol=0.01)
    assert model.speller is words.speller
    assert_sums_to_one(model.ngram)


def test_words_that_the_model_cannot_write_are_reported(words, caplog):
    words.with_added_words(["zax", "Ωmega"])
    assert "(1), as Ωmega" in caplog.text


def test_added_words_help_a_character_model(characters, assert_sums_to_one):
    spelling = [SPACE_TOKEN, *"zaxy", SPACE_TOKEN]
    model = characters.with_added_words(["zaxy"])
    assert model.ngram.log_probs(spelling).sum() > characters.ngram.log_probs(spelling).sum() + 5
    assert_sums_to_one(model.ngram)


def test_a_lexicon_closes_the_vocabulary(words, characters):
    for model in characters, words:
        closed = model.with_lexicon(["x", "y", "zax"])
        assert (closed.unit, closed.speller) == ("words", None)
        assert set(closed.ngram.vocabulary) == {"x", "y", "zax", *".,-'", *MARKERS}
        assert closed.ngram.log_probs(["zax"])[0] > -10
    np.testing.assert_allclose(closed.ngram.log_probs("xyx"), words.ngram.log_probs("xyx"), 0, 0.01)


def test_a_foreign_ngram_is_fitted_to_the_model(words, assert_sums_to_one):
    tokens = ["a", "a’s", "b"] * 20_000 + ["a's", "c"]
    vocabulary = sorted({*tokens, *MARKERS, *(f"x{n}" for n in range(999))})
    foreign = estimate(vocabulary, Text.of(tokens).encode(vocabulary), order=1)
    model = words.with_ngram(foreign)
    assert "a’s" not in model.ngram
    assert (np.exp(model.ngram.log_probs(["a's", UNKNOWN, ","])) > [0.3, 0.005, 5e-5]).all()
    assert_sums_to_one(model.ngram)


def test_renamed_words_keep_their_contexts(words):
    foreign = build_word_model([["x’y z xa x’y z xb"] * 9], alphabet=None).ngram
    np.testing.assert_allclose(
        words.with_ngram(foreign).ngram.log_probs(["xa", "x'y", "z", "xb"]),
        foreign.log_probs(["xa", "x’y", "z", "xb"]),
        atol=0.01,
    )


def test_an_ngram_of_characters_is_recognised(words, characters):
    model = words.with_ngram(characters.ngram)
    assert (model.unit, model.speller) == ("characters", None)


@pytest.mark.parametrize(("quantize", "tolerance"), [(False, 0), (True, 0.03)])
def test_arrays_restore_the_model(words, characters, quantize, tolerance):
    for model in words, words.closed(), characters, words.with_lexicon([]):
        arrays = model.to_arrays(quantize)
        assert all(array.dtype.kind in "uif" for array in arrays.values())
        again = LanguageModel.from_arrays(arrays)
        assert (again.unit, again.spacing) == (model.unit, model.spacing)
        assert (again.speller is None) == (model.speller is None)
        for ours, theirs in (model.ngram, again.ngram), (model.speller, again.speller):
            if ours:
                assert (theirs.vocabulary, theirs.order) == (ours.vocabulary, ours.order)
                for table, restored in zip(ours.tables, theirs.tables, strict=True):
                    assert restored.dtype == table.dtype
                    np.testing.assert_allclose(restored, table, rtol=0, atol=tolerance)


def damage(array, random):
    raw = np.frombuffer(array.tobytes(), np.uint8).copy()
    raw[random.integers(len(raw), size=2)] = random.integers(256, size=2)
    flipped = raw.view(array.dtype).reshape(array.shape)
    others = array.ravel()[:-1], array[None], array.astype(float), np.atleast_1d(array)[..., 1:]
    return flipped if random.random() < 0.7 else others[random.integers(len(others))]


def test_damaged_arrays_are_refused_or_safe_to_walk(words):
    random, accepted = np.random.default_rng(0), 0
    sound = [words.to_arrays(quantize) for quantize in (False, True)]
    for trial in range(400):
        arrays = dict(sound[trial % 2])
        name = random.choice(list(arrays))
        array = arrays.pop(name)
        if trial % 10:
            arrays[name] = damage(array, random)
        model = None
        with contextlib.suppress(ValueError):
            model = LanguageModel.from_arrays(arrays)
        for ngram in (model.ngram, model.speller) if model else ():
            word, log_prob, backoff, first_child, suffix = ngram.tables
            assert ((word >= 0) & (word < len(ngram.vocabulary))).all()
            assert (np.diff(first_child) >= 0).all()
            assert first_child[[0, -1]].tolist() == [1, len(word)]
            assert ((suffix >= 0) & (suffix < np.maximum(np.arange(len(word)), 1))).all()
            assert np.isfinite(log_prob + backoff).all()
            accepted += 1
    assert 0 < accepted < 400
