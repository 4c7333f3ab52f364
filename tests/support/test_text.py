import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwr.collection.inputs import read_collection
from hwr.support.text import graphemes, logical_order, logical_words, normalize, visual_order


def test_normalize():
    assert normalize("\ufeff e\u0301\u200f\xa0\tb\n") == "é b"


def test_a_flood_of_marks_is_cut_short():
    assert (
        normalize("q" + "\u0301\u0323" * 100_000 + " b")
        == "q" + "\u0323" * 15 + "\u0301" * 15 + " b"
    )


def test_marks_and_joiners_stay_with_their_letter():
    assert graphemes("q\u0304 ی\u200cب") == ["q\u0304", " ", "ی\u200c", "ب"]


@pytest.mark.parametrize(
    ("logical", "visual"),
    [
        ("déjà (vu)", "déjà (vu)"),
        ("\u05d0\u05b8\u05d1 \u05d2.", ".\u05d2 \u05d1\u05d0\u05b8"),
        ("\u05d0 (\u05d1) 123", "123 (\u05d1) \u05d0"),
        ("see \u05d0\u05d1 \u05d2 now", "see \u05d2 \u05d1\u05d0 now"),
        ("\u0627\u0628 19-21", "21-19 \u0628\u0627"),
        # The brackets go with the Latin words in and before them.
        ("\u05d0\u05d1\u05d2 a (b)", "a (b) \u05d2\u05d1\u05d0"),
    ],
)
def test_visual_order_and_back(logical, visual):
    assert visual_order(logical) == visual
    assert logical_order(visual) == logical


def test_brackets_go_with_the_right_to_left_words_in_and_before_them():
    """Two texts look like this, so the way back cannot be asked for."""
    assert visual_order("abcd \u05d0 (\u05d1)") == "abcd (\u05d1) \u05d0"


def test_words_are_reordered_like_their_line():
    visual = ["\u05d3\u05d2\u05d4", "a", "b", "\u05d1\u05d0"]
    assert logical_words(visual) == [
        (3, "\u05d0\u05d1"),
        (1, "a"),
        (2, "b"),
        (0, "\u05d4\u05d2\u05d3"),
    ]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.text("ab\u05d0\u0627\u05b8\u200c1(,-\xad", min_size=1), min_size=1))
def test_reordering_loses_no_word(words):
    indexes, texts = zip(*logical_words(words), strict=True)
    assert sorted(indexes) == list(range(len(words)))
    assert " ".join(texts) == logical_order(" ".join(words))


def test_real_arabic_lines_come_back(shared_data):
    pages = read_collection(
        shared_data / "formats/page2013-arabic-no-images", need_images=False
    ).pages
    texts = [line.text for page in pages for line in page.lines if line.text]
    assert len(texts) > 30
    assert [logical_order(visual_order(text)) for text in texts] == texts
