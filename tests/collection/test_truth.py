from dataclasses import replace

import pytest

import hwr
from hwr.cli import main
from hwr.collection.truth import Trust, read_truth
from hwr.document.page import Author
from tests.layouts import alto_line, alto_xml, page_line, page_region, page_xml, write
from tests.letters import LETTER, page_in, save, write_layout


@pytest.fixture
def mixed(tmp_path):
    """Its lines are unclear, with a gap, a model's, and a person's."""
    marks = ['custom="unclear {offset:4; length:7;}"', 'custom="gap {offset:3; length:0;}"']
    page = page_in(write_layout(tmp_path / "page.xml", extras=marks))
    a, b, c, d = page.lines
    return save(replace(page, lines=(a, b, replace(c, author=Author("read", "m")), d)), page.layout)


@pytest.mark.parametrize(
    ("trust", "kept"),
    [(Trust(), [3]), (Trust(model_text=True), [2, 3]), (Trust(unclear=True), [0, 1, 3])],
)
def test_only_people_s_unmarked_text_is_truth(mixed, trust, kept):
    [page] = read_truth(mixed, trust).pages
    assert [line.text for line in page.lines if line.text] == [LETTER[n] for n in kept]


def test_check_and_score_say_what_they_left_out(mixed, capsys):
    for command in (["check", str(mixed)], ["score", str(mixed), str(mixed)]):
        main(command)
        messages = capsys.readouterr().err
        assert "uncorrected recognition (--use-model-text takes them): 1 line" in messages
        assert "unclear or gap (--use-unclear takes them): 2 lines" in messages
    assert hwr.score(mixed, mixed).lines == 1


def test_another_program_s_recognition_is_pointed_out(tmp_path, caplog):
    line = page_line(text='<TextEquiv conf="0.7"><Unicode>one</Unicode></TextEquiv>')
    read_truth(write(tmp_path / "a.xml", page_xml(page_region(line))), need_images=False)
    assert "suggest uncorrected recognition: 1 line" in caplog.text


@pytest.mark.parametrize(("rows", "texts"), [("a\nb", ["a", "b"]), ("a b", [None, None])])
def test_a_region_s_text_reaches_its_lines_or_is_mentioned(tmp_path, caplog, rows, texts):
    content = page_line("l1", "") + page_line("l2", "")
    xml = page_xml(page_region(f"{content}<TextEquiv><Unicode>{rows}</Unicode></TextEquiv>"))
    [page] = read_truth(write(tmp_path / "a.xml", xml), need_images=False).pages
    assert [line.text for line in page.lines] == texts
    assert ("`hwr align` divides it" in caplog.text) == (None in texts)


@pytest.mark.parametrize("word", ["har", "har-"])
def test_a_broken_word_has_one_hyphen(tmp_path, word):
    xml = alto_xml(alto_line(f'<String CONTENT="{word}"/><HYP CONTENT="-"/>'))
    [page] = read_truth(write(tmp_path / "a.xml", xml), need_images=False).pages
    assert page.lines[0].text == "har-"
