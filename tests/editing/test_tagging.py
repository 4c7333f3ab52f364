import pytest

from hwr.document.page import Author, Line, Page
from hwr.document.results import typed
from hwr.document.spans import Span, spans_of, with_spans
from hwr.editing.tags import Passage, tags_of, with_tag, without_tag
from hwr.editing.text import marks_of

PAGE = Page("", (Line("a", "we left Port"), Line("b", "Royal on 3 May")))


def test_a_tag_across_lines_comes_and_goes_as_one():
    page = with_tag(PAGE, Passage("a", 8, 5, "b"), "place", {"ref": "p"})
    assert [line.markup.custom for line in page.lines] == [
        "place {offset:8; length:4; ref:p; continued:true;}",
        "place {offset:0; length:5; ref:p; continued:true;}",
    ]
    assert without_tag(page, "b", "place", 0) == PAGE


def test_a_date_has_the_attributes_of_transkribus_and_tagging_again_replaces_them():
    page = with_tag(PAGE, Passage("b", 9, 14, "b"), "date", {"when": "3 May 1851"})
    assert tags_of(page.lines[1])[0].values == {
        "when": "1851-05-03",
        "year": "1851",
        "month": "5",
        "day": "3",
    }
    page = with_tag(page, Passage("b", 11, 14, "b"), "date", {"when": "c. 1850-1852"})
    assert tags_of(page.lines[1]) == [Span("date", 11, 14, {"when": "1850/1852?"})]


def test_one_style_of_several_can_be_removed():
    styles = {"underlined": "true", "strikethrough": "true", "fontSize": "9"}
    page = Page("", (with_spans(PAGE.lines[0], [Span("textStyle", 0, 2, styles)]),))
    [line] = without_tag(page, "a", "underlined", 0).lines
    assert marks_of(line) == [Span("struck", 0, 2)]
    assert tags_of(line) == [Span("textStyle", 0, 2, {"fontSize": "9"})]


@pytest.mark.parametrize(
    ("edited", "tagged"),
    [
        ("to Mr Moor today", ["Moor"]),
        ("to Moor Esq. today", ["Moor"]),
        ("to Moore today", ["Moore"]),
        ("I wrote to Muir today", ["Muir"]),
        ("to today", []),
        ("quite other words", []),
    ],
)
def test_a_tag_follows_an_edit(edited, tagged):
    line = with_spans(Line("a", "to Moor today"), [Span("person", 3, 7)])
    spans = spans_of(typed(line, edited, Author("edited")))
    assert [edited[span.start : span.stop] for span in spans] == tagged
