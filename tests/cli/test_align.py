import json

import pytest
from lxml import etree
from PIL import Image

from hwr.cli import main
from hwr.collection.inputs import read_collection
from hwr.document.marks import MarkRules
from hwr.training.samples import Survey, read_samples
from tests.rendering import render_page

LINES = ["The captain found a letter", "near the river before winter", "and kept the blue book"]
SCHEMAS = {"page": "page*.xsd", "alto": "alto*.xsd"}


@pytest.fixture
def page(tmp_path):
    """Its transcript has only the ends of the second line."""
    Image.fromarray(render_page(LINES).image).save(tmp_path / "page.png")
    text = " ".join(LINES).replace("river before ", "").replace("book", "boq̃k")
    (tmp_path / "page.txt").write_text(text, encoding="utf-8")
    return tmp_path / "page.png"


def align(*arguments):
    return main(["align", *map(str, arguments)])


def trained_on(path):
    return [sample.text for sample in read_samples(path, MarkRules(), Survey()).lines]


@pytest.mark.parametrize("format_", SCHEMAS)
def test_training_leaves_out_doubtful_lines(page, tmp_path, format_):
    assert align(page, "--format", format_, "-o", tmp_path / "out") == 0
    assert trained_on(tmp_path / "out") == [LINES[0], "and kept the blue boq̃k"]
    [kept] = read_collection(tmp_path / "out").pages
    assert [line.doubtful for line in kept.lines] == [False, True, False]
    assert kept.lines[1].text == "near the winter"

    assert align(page, "--format", format_, "-o", tmp_path / "out", "--keep-doubtful") == 0
    assert len(trained_on(tmp_path / "out")) == 3


@pytest.mark.parametrize("format_", SCHEMAS)
def test_xml_with_glyphs_is_valid(page, tmp_path, shared_data, format_):
    assert align(page, "--format", format_, "-o", tmp_path / "out.xml") == 0
    [schema] = (shared_data / "formats/schemas").glob(SCHEMAS[format_])
    document = etree.parse(tmp_path / "out.xml")
    etree.XMLSchema(file=schema).assertValid(document)
    assert len(document.findall(".//{*}Glyph")) > 50


def test_json_has_characters_and_doubts(page, capsys):
    assert align(page, "--format", "json") == 0
    rows = [json.loads(row) for row in capsys.readouterr().out.splitlines()]
    assert [row.get("doubtful", False) for row in rows] == [False, True, False]
    assert [c["text"] for c in rows[0]["words"][0]["characters"]] == ["T", "h", "e"]


def test_corrections_and_transcripts_are_never_overwritten(page, tmp_path):
    assert align(page, "-o", tmp_path / "out") == 0
    result = tmp_path / "out/page.xml"
    corrected = result.read_bytes().replace(b"captain", b"Captain")
    result.write_bytes(corrected)
    assert align(page, "-o", tmp_path / "out") == 0
    assert result.read_bytes() == corrected
    text = page.with_suffix(".txt")
    assert align(page, "-o", text) == align(page, "--text", text, "-o", text) == 2
    assert text.read_bytes().startswith(b"The captain")


def test_a_page_without_a_transcript_is_reported(page, tmp_path, capsys):
    other = tmp_path / "other.png"
    other.write_bytes(page.read_bytes())
    assert align(other) == 2
    assert align(other, page, "-o", tmp_path / "out") == 1
    assert "other.png: has no transcript" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "out").glob("*.xml")] == ["page.xml"]
