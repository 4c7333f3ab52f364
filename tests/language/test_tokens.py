import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwr.language.texts import Text
from hwr.language.tokens import tokenize
from hwr.support.text import graphemes, normalize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Mr. Foot, who", "Mr . Foot , who"),
        ("John's dog isn't well-known...", "John 's dog isn't well - known ..."),
        ("the boys' 'show' o’clock", "the boys ' ' show ' o’clock"),
        ("l'histoire s'est (1,5)", "l'histoire s'est ( 1 , 5 )"),
        ("q̃ue हिन्दी, שָׁלוֹם!", "q̃ue हिन्दी , שָׁלוֹם !"),
        ("می\u200cروم", "می\u200cروم"),
        ("<s> a_b", "< s > a _ b"),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


@settings(derandomize=True, database=None, deadline=None)
@given(st.text() | st.text("as1 '’.-\u0303\u200c"))
def test_tokens_lose_nothing_and_keep_graphemes_whole(text):
    text = normalize(text)
    units = [unit for token in tokenize(text) for unit in graphemes(token)]
    assert units == [unit for unit in graphemes(text) if unit != " "]


def spacing_of(*lines):
    return Text.of_lines(lines, None).spacing()


def test_spaces_are_counted_within_lines_only():
    assert spacing_of("a, b,c", "(d").counts == {
        ("", ","): (2, 0),
        (",", ""): (1, 1),
        (" (", ""): (1, 0),
    }


def test_spacing_learns_each_language_s_habits():
    for line, spaced in ("oui ! non ! si !", True), ("yes! no! yes!", False):
        classes, log_prob = spacing_of(line).table(["a", "!", "7", "?"])
        assert classes.tolist() == [0, 1, 0, 2]
        assert log_prob[0, 1].argmax() == spaced
        assert log_prob[0, 0].tolist() == [-np.inf, 0]
        assert np.isfinite(log_prob[:, 1:]).all()
        np.testing.assert_allclose(np.exp(log_prob).sum(axis=2), 1, rtol=1e-6)


def test_own_spacing_outweighs_a_far_larger_background():
    spacing = spacing_of("a ! " * 10).backed_by(spacing_of("a! b; " * 1000))
    _, log_prob = spacing.table("a!;")
    assert log_prob[0, 1:].argmax(axis=1).tolist() == [1, 0]


def test_a_quotation_mark_after_a_space_opens_and_one_after_a_word_closes():
    _, log_prob = spacing_of('so "a" b ' * 20).table('a"')
    closing, opening = np.exp(log_prob[[1, 3], 0, 1])
    assert opening < 0.1 < 0.9 < closing
