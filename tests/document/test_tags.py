from hypothesis import given
from hypothesis import strategies as st

from hwr.document.blocks import Paragraph, Piece
from hwr.document.page import Line
from hwr.document.spans import Span, with_spans
from hwr.document.tags import LineStart, Stretch, tagged_text

TEXTS = ("abc def", "ghi jk")


def paragraph(*spans_by_line):
    pairs = zip(TEXTS, spans_by_line, strict=False)
    return Paragraph("", [Piece(with_spans(Line(t, t), spans), t) for t, spans in pairs])


def drawn(nodes):
    def one(node):
        if isinstance(node, Stretch | LineStart):
            return getattr(node, "text", "|")
        return f"{node.name}({drawn(node.children)})"

    return "".join(map(one, nodes))


def test_where_two_tags_cross_the_name_stays_whole():
    spans = [Span("unclear", 0, 5), Span("person", 4, 7), Span("gap", 7, 7)]
    assert drawn(tagged_text(paragraph(spans))) == "|unclear(abc )person(unclear(d)ef)gap()"


def test_only_a_continued_tag_runs_across_lines():
    for values, expected in [
        ({"continued": "true"}, "|abc place(def|ghi) jk"),
        ({}, "|abc place(def)|place(ghi) jk"),
    ]:
        lines = [Span("place", 4, 7, values)], [Span("place", 0, 3, values)]
        assert drawn(tagged_text(paragraph(*lines))) == expected


SPANS = st.lists(
    st.builds(
        lambda name, start, length: Span(name, start, start + length, {"continued": "true"}),
        st.sampled_from(["person", "date", "unclear", "add"]),
        st.integers(0, 8),
        st.integers(0, 8),
    ),
    max_size=5,
)


@given(SPANS, SPANS)
def test_each_letter_is_there_once_inside_just_its_own_tags(first, second):
    def letters(nodes, around):
        for node in nodes:
            if isinstance(node, Stretch):
                yield from ((letter, sorted(around)) for letter in node.text)
            elif not isinstance(node, LineStart):
                yield from letters(node.children, [*around, node.name])

    expected = [
        (letter, sorted(span.name for span in spans if span.start <= place < span.stop))
        for text, spans in zip(TEXTS, (first, second), strict=True)
        for place, letter in enumerate(text)
    ]
    assert list(letters(tagged_text(paragraph(first, second)), [])) == expected
