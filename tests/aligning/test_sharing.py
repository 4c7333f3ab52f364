import numpy as np
import pytest

from hwr.aligning.contests import contests
from hwr.aligning.dividing import Piece
from hwr.aligning.flukes import without_flukes
from hwr.aligning.matching import forgiving
from hwr.aligning.sharing import share_out
from hwr.document.transcription import Word


@pytest.fixture
def shares(matcher, written):
    def run(transcript, *lines, spare=()):
        found = share_out(matcher, transcript, *([*map(written, x)] for x in (lines, spare)))
        return [" ".join(piece.text for piece in line) for line in found.lines]

    return run


def test_a_name_is_not_cut_to_explain_the_line_below(shares):
    assert shares("yours truly dyer", "yours truly dy", "wxqz") == ["yours truly dyer", ""]
    assert shares("yours truly dyer", "yours truly dy-", "er") == ["yours truly dy", "er"]


def test_line_breaks_decide_where_the_ink_cannot(shares):
    lines = "we left the qq", "qq harbour soon"
    assert shares("we left the zz\nharbour soon", *lines) == ["we left the zz", "harbour soon"]
    assert shares("we left the\nzz harbour soon", *lines) == ["we left the", "zz harbour soon"]


def test_wrong_line_breaks_give_way_to_the_ink(shares):
    lines = ["we left the", "harbour soon", "after six"]
    assert shares("we left\nthe harbour\nsoon after\nsix", *lines) == lines


def test_text_finds_its_line_in_any_order(shares):
    left, right = ["we left the", "harbour soon", "after six"], ["my uncle", "brought", "fish pies"]
    across = "\n".join(f"{one} {other}" for one, other in zip(left, right, strict=True))
    assert shares(across, *left, *right) == left + right


def test_a_spare_line_takes_only_its_own_text(shares):
    found = shares("we left\nin the margin", "we left", spare=["zzz qqq xx", "in the margin"])
    assert found == ["we left", "", "in the margin"]


@pytest.fixture
def stain(matcher):
    """Ink in which every letter is about as likely as any other."""
    scores = np.random.default_rng(0).normal(0, 0.3, (130, matcher.topology.first_state[-2]))
    scores[:, 0] = -1.5
    return forgiving(scores.astype(np.float32))


def test_invented_text_gets_no_spare_line_that_any_text_would_fit(matcher, written, stain):
    found = share_out(matcher, "we left\nthe queen sends her love", [written("we left")], [stain])
    assert found.unplaced == ("the queen sends her love",)


def test_text_on_a_stain_is_a_fluke_unless_we_read_it_too(matcher, written, stain):
    texts = ["we left", "the harbour", "her love"]
    lines = [*map(written, texts[:2]), stain]
    shares = [[Piece(0, word, True, True) for word in text.split()] for text in texts]
    assert without_flukes(matcher, shares, lines, ["xx", "xx", "it is a"]) == [*shares[:2], []]
    assert without_flukes(matcher, shares, lines, ["xx", "xx", "her dove"]) == shares


@pytest.mark.parametrize(
    ("theirs", "ours", "pairs"),
    [
        ("we left today", "we left to day", [("we", "we"), ("left", "left"), ("today", "to day")]),
        ("we soon", "we left soon", [("we", "we"), ("", "left"), ("soon", "soon")]),
        ("אבג דהה", "אבג דהו", [("אבג", "אבג"), ("דהה", "דהו")]),
    ],
)
def test_words_on_the_same_ink_contest_it(matcher, written, theirs, ours, pairs):
    words = [Word(text, (0, 0), (0, 0, 1, 1), 0.9) for text in ours.split()]
    found = contests(matcher, theirs, words, written(ours))
    assert [(contest.theirs.text, contest.ours.text) for contest in found] == pairs
