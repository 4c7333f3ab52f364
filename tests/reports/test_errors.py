import json

import lxml.html
import pytest
from PIL import Image

import hwr
from hwr.cli import main
from scripts.figures.render_examples import EXAMPLES, PAGE
from tests.rendering import render_line


def texts(node, path):
    return [" ".join(found.text_content().split()) for found in node.xpath(path)]


def table(document, heading):
    rows = document.xpath(f"//section[h2='{heading}']//tr[td]")
    return [texts(row, "td") for row in rows]


@pytest.fixture
def sides(tmp_path):
    rows = [
        ("a.png", "all is well", "all is well", "one"),
        ("b.png", "the cat and the cat", "the cot and the cot", "one"),
        ("c.png", "we sat in here", "we satin here now", "two"),
    ]
    for name, text, _, _ in rows:
        Image.fromarray(render_line(text)).save(tmp_path / name)
    (tmp_path / "true.tsv").write_text("".join(f"{n}\t{t}\t{p}\n" for n, t, _, p in rows))
    (tmp_path / "read.tsv").write_text("".join(f"{n}\t{t}\n" for n, _, t, _ in rows))
    return str(tmp_path / "true.tsv"), str(tmp_path / "read.tsv")


def test_the_page_has_differences_confusions_and_pages_worst_first(sides, tmp_path, capsys):
    assert main(["score", *sides, "--json", "--html", str(tmp_path / "e.html")]) == 0
    printed = json.loads(capsys.readouterr().out)
    document = lxml.html.parse(tmp_path / "e.html")
    assert texts(document, "//strong") == [f"{printed[rate]:.2f}%" for rate in ("wer", "cer")]
    assert document.xpath("//img/@alt") == [f"Image of {name}.png" for name in "cba"]
    _, cats, right = document.xpath("//p[@class='differences']")
    assert (texts(cats, "del"), texts(cats, "ins")) == (["cot", "cot"], ["cat", "cat"])
    assert (texts(cats, "ins/b"), texts(right, "*")) == (["a", "a"], [])
    assert table(document, "Words confused")[0] == ["cat", "cot", "2"]
    characters = table(document, "Characters confused")
    assert characters[0] == ["a", "o", "2"]
    assert ["␣", "none", "1"] in characters
    assert table(document, "Pages, worst first") == [
        ["two", "4", "75.0%", "35.7%", ""],
        ["one", "8", "25.0%", "6.7%", ""],
    ]


def test_a_page_that_is_compared_whole_is_shown_whole(tmp_path):
    read = {f"page.png#line{number}": text for number, text in enumerate(PAGE[1:])}
    result = hwr.write_score_page(EXAMPLES / "page.xml", read, tmp_path / "e.html")
    document = lxml.html.parse(tmp_path / "e.html")
    assert result == hwr.score(EXAMPLES / "page.xml", read)
    assert texts(document, "//article//ins") == [PAGE[0]]
    assert document.xpath("//img/@height") == [str(Image.open(EXAMPLES / "page.png").height)]


def test_marks_are_mapped_and_images_may_be_missing(tmp_path, caplog):
    true, read = {"a": "one # two", "b": "lost"}, {"a": "one two"}
    hwr.write_score_page(true, read, tmp_path / "e.html", marks={"#": ""})
    assert texts(lxml.html.parse(tmp_path / "e.html"), "//article//ins") == ["lost"]
    assert "without an image (2)" in caplog.text


def test_markup_stays_text(browser, tmp_path):
    text = "<script>alert(1)</script> =1+1"
    hwr.write_score_page({"<i>": text}, {"<i>": "<img/src=x> =1+1"}, tmp_path / "e.html")
    browser.get((tmp_path / "e.html").as_uri())
    assert browser.find_element("css selector", ".differences").text == f"<img/src=x>{text}"
    assert browser.find_element("css selector", ".name").text == "<i>"


@pytest.mark.parametrize("name", ["true.tsv", "read.tsv", "a.png"])
def test_an_input_is_never_overwritten(sides, tmp_path, name):
    before = (tmp_path / name).read_bytes()
    assert main(["score", *sides, "--html", str(tmp_path / name)]) == 2
    assert (tmp_path / name).read_bytes() == before
