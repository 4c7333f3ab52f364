import csv
import json
from dataclasses import replace
from pathlib import Path
from statistics import mean

import docx
import openpyxl
import pypdfium2
import pytest
from lxml import etree

import hwr
from hwr.cli import main
from hwr.decoder.search import Decoder
from hwr.document.page import Author
from hwr.exporting.writers import FORMATS
from tests.layouts import page_line, page_region, page_xml, write, write_page_image
from tests.letters import ADA, LETTER, correct, page_in, reads_as, save, texts_in, write_layout
from tests.rendering import render_line, render_page

TYPED = "and my brother Xerxes the horses on Monday."
TEI = {"t": "http://www.tei-c.org/ns/1.0"}


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    """A page that a model has read, and whose second line Ada has corrected."""
    folder = tmp_path_factory.mktemp("letter")
    layout = write_layout(folder / "blank.xml", transcripts=[""] * 4)
    assert main(["decode", str(layout), "--format", "page", "-o", str(folder / "read.xml")]) == 0
    correct(folder / "read.xml", 1, TYPED)
    return folder / "read.xml"


def test_each_line_says_who_wrote_it(corrected):
    page = page_in(corrected)
    assert [line.author for line in page.lines[:2]] == [("read", "general.hwr", ""), ADA]
    assert 0.3 < page.lines[0].transcription.confidence <= 1 and page.status == "in progress"


@pytest.mark.parametrize("format_", ["page", "alto"])
def test_reading_again_replaces_a_model_s_text_and_never_a_person_s(corrected, tmp_path, format_):
    again = tmp_path / "again.xml"
    main(["decode", str(corrected), "--model", "english", "--format", format_, "-o", str(again)])
    lines = page_in(again).lines
    assert [line.author.name for line in lines] == ["english.hwr", "Ada", *["english.hwr"] * 2]
    assert lines[1].text == TYPED


def test_an_edit_in_another_program_makes_the_text_a_person_s(corrected):
    first = texts_in(corrected)[0]
    edited = write(corrected.with_name("edited.xml"), corrected.read_text().replace(first, "Sir"))
    assert [line.is_by_person for line in page_in(edited).lines] == [True, True, False, False]


@pytest.mark.parametrize("name", FORMATS)
def test_a_correction_reaches_every_format_with_no_search(corrected, tmp_path, monkeypatch, name):
    monkeypatch.delattr(Decoder, "search")
    path = tmp_path / f"out{FORMATS[name].suffix}"
    assert hwr.export(corrected, path, format=name) == hwr.ExportResult(1, 4, 0, ())
    if name == "docx":
        text = " ".join(paragraph.text for paragraph in docx.Document(path).paragraphs)
    elif name == "xlsx":
        text = str(list(openpyxl.load_workbook(path).active.values))
    elif name == "pdf":
        text = pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()
    else:
        text = path.read_text()
    assert "Xerxes" in text and "garden" in text


def test_a_person_s_words_get_boxes_on_their_ink(tmp_path):
    hwr.export(write_layout(tmp_path / "typed.xml"), tmp_path / "out.json")
    words = json.loads((tmp_path / "out.json").read_text().splitlines()[2])["words"]
    assert [word["text"] for word in words] == LETTER[2].split()
    for count, word in enumerate(words, 1):
        so_far = " ".join(LETTER[2].split()[:count])
        (_, top), _, (right, bottom), _ = render_page(["", "", so_far]).polygons[0]
        width = render_line(word["text"]).shape[1] - 24
        # In this font a letter is about 18 pixels wide, and leans over its neighbour.
        assert word["box"][::2] == pytest.approx([right - width, right], abs=18)
        assert top < mean(word["box"][1::2]) < bottom


def plain_page(folder, *texts, more=""):
    write_page_image(folder / "scan.png")
    lines = "".join(page_line(f"l{n}", text) for n, text in enumerate(texts))
    return write(folder / "scan.xml", page_xml(page_region(lines) + more))


def test_paragraphs_mend_broken_words(tmp_path):
    page = plain_page(tmp_path, "We left the har¬", "bour soon af-", "ter six.")
    for name in ("out.txt", "out.docx", "out.tei.xml"):
        hwr.export(page, tmp_path / name, paragraphs=True)
    whole = "We left the harbour soon after six."
    assert (tmp_path / "out.txt").read_text().strip() == whole
    assert docx.Document(tmp_path / "out.docx").paragraphs[2].text == whole
    assert (
        etree.parse(tmp_path / "out.tei.xml").xpath("normalize-space(//t:div)", namespaces=TEI)
        == whole
    )


def test_tei_breaks_point_at_their_zones(corrected, tmp_path):
    hwr.export([corrected, plain_page(tmp_path, "a &lt; b")], tmp_path / "out.tei.xml")
    tree = etree.parse(tmp_path / "out.tei.xml")
    for breaks, targets in ("lb", "zone"), ("pb", "surface"):
        pointers = tree.xpath(f"//t:{breaks}/@facs", namespaces=TEI)
        assert pointers == [f"#{i}" for i in tree.xpath(f"//t:{targets}/@xml:id", namespaces=TEI)]
    assert tree.xpath("//t:lb/@resp", namespaces=TEI)[:2] == ["#model", "#person"]


def test_docx_has_a_heading_a_scan_and_shaded_doubts(tmp_path):
    words = "".join(
        f'<Word id="{text}"><Coords points="20,20 90,60"/><TextEquiv conf="{confidence}">'
        f"<Unicode>{text}</Unicode></TextEquiv></Word>"
        for text, confidence in (("sure", 0.99), ("unsure", 0.1))
    )
    page = plain_page(tmp_path, f"{words}<TextEquiv><Unicode>sure unsure</Unicode></TextEquiv>")
    [line] = page_in(page).lines
    save(replace(page_in(page), lines=(replace(line, author=Author("read")),)), page)
    hwr.export(page, tmp_path / "t.docx", scans=True)
    document = docx.Document(tmp_path / "t.docx")
    *headings, _, text = document.paragraphs
    named = [(heading.style.name, heading.text) for heading in headings]
    assert named == [("Heading 1", tmp_path.name), ("Heading 2", "Page 1 (scan.png)")]
    assert len(document.inline_shapes) == 1
    assert [run.text for run in text.runs if "w:shd" in run.element.xml] == ["unsure"]


def test_tables_stay_tables_and_no_cell_is_a_formula(tmp_path):
    cells = "".join(
        f'<TableCell id="c{n}" row="{n // 2}" col="{n % 2}">{page_line(f"t{n}", text)}</TableCell>'
        for n, text in enumerate(["Né le", "=1+1", "-", "a, b"])
    )
    page = plain_page(tmp_path, "@title", more=f'<TableRegion id="t">{cells}</TableRegion>')
    hwr.export(page, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbfpage,")
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8").splitlines()))
    assert [row[5:] for row in rows[1:]] == [["'@title", ""], ["Né le", "'=1+1"], ["'-", "a, b"]]
    hwr.export(page, tmp_path / "t.docx")
    [table] = docx.Document(tmp_path / "t.docx").tables
    assert [cell.text for cell in table.rows[1].cells] == ["-", "a, b"]


def test_types_of_region_can_be_left_out(tmp_path):
    note = page_region(page_line("n", "a note"), "r2", 'custom="structure {type:MarginTextZone;}"')
    hwr.export(plain_page(tmp_path, "text", more=note), tmp_path / "t.txt", without=["margin"])
    assert (tmp_path / "t.txt").read_text() == "text\n"


@pytest.mark.parametrize(("name", "advice"), [("t.ods", "name it .xlsx"), ("t.xml", "which XML")])
def test_a_name_never_gets_another_format(corrected, tmp_path, name, advice):
    with pytest.raises(hwr.InputError, match=advice):
        hwr.export(corrected, tmp_path / name)


def test_the_first_release_s_corrections_find_their_lines(tmp_path):
    root = Path(__file__).parents[2]
    corrections = root / "tests/stored/corrections-v1.json"
    result = hwr.export(root / "examples/page.xml", tmp_path / "t.txt", corrections=corrections)
    rows = (tmp_path / "t.txt").read_text().splitlines()
    assert (result.corrections, len(rows), rows[1]) == (2, 7, "Mme Hélène wrote this")


def test_a_correction_that_fits_nowhere_is_named(corrected, tmp_path):
    corrections = Path(__file__).parents[1] / "stored/corrections-v1.json"
    result = hwr.export(corrected, tmp_path / "t.txt", corrections=corrections)
    assert "Mme Hélène wrote this" in result.problems[1]
    assert reads_as((tmp_path / "t.txt").read_text().splitlines())
