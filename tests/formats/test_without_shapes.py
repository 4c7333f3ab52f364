"""The quick reading for plain text, against the whole one."""

import pytest

from hwr.document.spans import spans_of
from hwr.formats.xml.reading import read_layout
from tests.layouts import page_region, page_xml, write

COORDS = '<Coords points="0,0 90,0 90,30 0,30"/>'


def text(content):
    return f"<TextEquiv><Unicode>{content}</Unicode></TextEquiv>"


def word(content, attributes="", more=""):
    return f'<Word id="{content}" {attributes}>{COORDS}{text(content)}{more}</Word>\n'


@pytest.mark.parametrize(
    ("content", "words_left"),
    [
        (word("a") + word("b") + text("a b"), 0),
        (text("a b"), 0),
        (word("a") + word("b"), 2),
        (word("a") + word("b") + text(" "), 2),
        (word("a", 'custom="person {offset:0; length:1;}"') + word("b") + text("a b"), 2),
        (word("a") + word("b", more='<TextStyle bold="true"/>') + text("a b"), 2),
        (text(f"<![CDATA[a {word('b')}{text('c')}]]>"), 0),
    ],
)
def test_text_and_tags_are_the_same(tmp_path, content, words_left):
    contents = [word("x") + text("x"), content, word("y")]
    lines = "".join(f'<TextLine id="l{n}">{COORDS}{c}</TextLine>' for n, c in enumerate(contents))
    path = write(tmp_path / "a.xml", page_xml(page_region(lines)))
    quick, whole = (read_layout(path, with_shapes=shapes).page.lines for shapes in (False, True))
    assert [(x.transcription.text, spans_of(x)) for x in quick] == [
        (x.transcription.text, spans_of(x)) for x in whole
    ]
    assert len(quick[1].transcription.words) == words_left
