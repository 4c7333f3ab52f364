import numpy as np
import pytest

from hwr.aligning import dividing
from hwr.aligning.dividing import Piece, divide


@pytest.fixture
def shares(matcher, written):
    def run(transcript, *lines):
        pieces = divide(matcher, transcript.split(), [written(line) for line in lines])
        return [" ".join(piece.text for piece in line) for line in pieces]

    return run


def test_words_go_to_their_lines(shares):
    lines = ["we left the", "harbour", "soon after six"]
    assert shares(" ".join(lines), *lines) == lines


def test_a_word_is_broken_where_the_line_breaks_it(matcher, written):
    lines = divide(matcher, ["the", "harbour"], [written("the har-"), written("bour")])
    assert lines == [
        [Piece(0, "the", True, True), Piece(1, "har", True, False)],
        [Piece(1, "bour", False, True)],
    ]


@pytest.mark.parametrize("place", range(3))
def test_a_line_that_the_transcript_lacks_stays_empty(shares, place):
    lines, expected = ["we left the", "harbour soon"], ["we left the", "harbour soon"]
    lines.insert(place, "a note in the margin")
    expected.insert(place, "")
    assert shares("we left the harbour soon", *lines) == expected


@pytest.mark.parametrize("place", range(6))
def test_words_that_are_not_on_the_page_are_left_out(shares, place):
    words = ["we", "left", "the", "harbour", "soon"]
    words.insert(place, "says his editor quickly")
    assert shares(" ".join(words), "we left the", "harbour soon") == ["we left the", "harbour soon"]


def test_a_misread_word_keeps_its_place(shares):
    found = shares("we left the garden soon", "we left the harbour", "soon")
    assert found == ["we left the garden", "soon"]


def test_characters_that_the_model_lacks_are_kept(shares):
    found = shares("ÉTÉ cœur ж q̃ue", "ete coeur", "k que")
    assert found == ["ÉTÉ cœur", "ж q̃ue"]


def test_right_to_left_text_is_read_from_the_right(shares):
    lines = ["אבג דהו", "ובא גד אה", "הוד"]
    assert shares(" ".join(lines), *lines) == lines


def test_no_lines_take_no_text(shares):
    assert shares("we left") == []


def test_trellis_equals_its_recursion(matcher):
    rng = np.random.default_rng(0)
    text, _ = dividing._chain(matcher, ("ab", "c", "de"), mirrored=False)
    gains = rng.normal(0, 9, (12, matcher.topology.state_count)).astype(np.float32)
    entry = np.where(rng.random(len(text.states)) < 0.2, 0, -np.inf).astype(np.float32)
    omissions = dict(zip(text.gaps[1:], zip(text.gaps, text.omission, strict=False), strict=True))
    best = {}
    for t, row in enumerate(gains):
        for j, state in enumerate(text.states):
            stay, step, jump = (best.get((t - 1, j - back), -np.inf) for back in range(3))
            best[t, j] = row[state] + max(entry[j], stay, step, jump + text.skip[j])
            if j in omissions:
                best[t, j] = max(best[t, j], best[t, omissions[j][0]] - omissions[j][1])
    fast = dividing._trellis(gains, text, entry)[1:, 2:]
    np.testing.assert_allclose(fast.ravel(), list(best.values()), atol=1e-4)
