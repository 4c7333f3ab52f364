import cv2
import numpy as np
import pytest
from PIL import Image

import hwr
from hwr.cli import main
from hwr.document.shapes import bounds, rectangle
from hwr.segmenting.finders import load_finder
from tests.layouts import page_xml, write
from tests.letters import LETTER, listed, page_in, reads_as, write_scan
from tests.rendering import render_line, render_page, sentences

ROWS = [
    [str(1850 + n), name, trade, town]
    for n, (name, trade, town) in enumerate(
        zip(
            ["John Baker", "Mary Stone", "Peter Small", "Anne Wood", "Henry Hill", "Jane Long"] * 2,
            ["farmer", "weaver", "doctor", "teacher"] * 3,
            ["London", "Oxford", "Dover"] * 4,
            strict=True,
        )
    )
]


def read(path):
    [page] = hwr.Recognizer.load(language="en").decode_files(path)
    return [item.transcription.text for item in page.lines]


def paste(page, ink, x, y):
    window = page[y : y + len(ink), x : x + ink.shape[1]]
    np.minimum(window, ink, out=window)


def two_columns():
    columns = [[text[:24].rsplit(" ", 1)[0] for text in sentences(8, seed)] for seed in (1, 2)]
    page = np.full((800, 1250), 255, np.uint8)
    for texts, x in zip(columns, (0, 560), strict=True):
        paste(page, render_page(texts).image, x, 0)
    return page, columns


def test_columns_are_read_one_after_the_other(tmp_path):
    page, (left, right) = two_columns()
    Image.fromarray(page).save(tmp_path / "a.png")
    assert reads_as(read(tmp_path / "a.png"), left + right)
    lines = load_finder("learned")(page, (), True).lines
    assert [bounds(line.polygon)[0] > 600 for line in lines] == [True] * 8 + [False] * 8


def test_lines_are_found_inside_given_regions_in_their_order(tmp_path):
    page, (left, right) = two_columns()
    Image.fromarray(page).save(tmp_path / "scan.png")
    regions = "".join(
        f'<TextRegion id="r{x}"><Coords points="{listed(rectangle(x, 0, x + 600, 799))}"/>'
        "</TextRegion>"
        for x in (620, 0)
    )
    layout = write(
        tmp_path / "a.xml", page_xml(regions, size='imageWidth="1250" imageHeight="800"')
    )
    assert reads_as(read(layout), right + left)


def test_a_register_has_rows_and_columns(tmp_path):
    page, edges = np.full((1150, 1250), 255, np.uint8), [100, 270, 600, 860, 1120]
    for row, cells in enumerate(ROWS):
        for x, text in zip(edges, cells, strict=False):
            paste(page, render_line(text), x + 12, 130 + 72 * row)
    for x in edges:
        cv2.line(page, (x, 110), (x, 1010), 60, 2)
    Image.fromarray(page).save(tmp_path / "a.png")
    assert main(["segment", str(tmp_path / "a.png"), "-o", str(tmp_path / "a.xml")]) == 0
    found = page_in(tmp_path / "a.xml")
    [table] = found.regions
    assert (table.kind, table.type) == ("TableRegion", "TableZone")
    places = [(cell.cell["rowIndex"], cell.cell["columnIndex"]) for cell in table.regions]
    assert places == [(row, column) for row in range(12) for column in range(4)]
    assert not any(line.text for line in found.lines)
    assert reads_as(read(tmp_path / "a.xml"), [cell for row in ROWS for cell in row])


def test_a_note_up_the_margin_is_read_after_the_text(tmp_path):
    texts, note = sentences(10), "Please write to me when you can"
    page = np.pad(render_page(texts).image, ((0, 0), (90, 0)), constant_values=255)
    paste(page, np.rot90(render_line(note)), 50, 150)
    Image.fromarray(page).save(tmp_path / "a.png")
    assert reads_as(read(tmp_path / "a.png"), [*texts, note])
    assert load_finder("learned")(page, (), False).regions[-1].type == "MarginTextZone"


def test_empty_rules_are_no_lines(tmp_path):
    page = render_page([*LETTER, *[""] * 10]).image
    page[142::72, 60:-60] = page[143::72, 60:-60] = 150
    assert len(load_finder("learned")(page, (), False).lines) == 4


def test_a_turned_page_keeps_the_coordinates_of_its_image(tmp_path):
    scan = write_scan(tmp_path / "a.png", quarters=1)
    main(["segment", str(scan), "-o", str(tmp_path / "a.xml")])
    page = page_in(tmp_path / "a.xml")
    assert page.size == Image.open(scan).size and page.markup.attributes["orientation"] == "90"
    for line, ((left, y), _) in zip(page.lines, render_page(LETTER).baselines, strict=True):
        assert line.baseline[0] == pytest.approx((y, page.size[1] - left), abs=20)


@pytest.mark.parametrize("content", [None, b"no finder"])
def test_a_finder_that_is_none_is_named(tmp_path, capsys, content):
    if content:
        write(tmp_path / "my.finder", content)
    scan = write_scan(tmp_path / "a.png")
    assert main(["decode", str(scan), "--finder", str(tmp_path / "my.finder")]) == 2
    assert "my.finder: " in capsys.readouterr().err


@pytest.mark.parametrize(("strength", "count"), [(0.06, 4), (0.25, 12)], ids=["back", "pencil"])
def test_writing_from_the_back_is_no_line_but_pencil_beside_ink_is(strength, count):
    page = np.full((1200, 1000), 255, np.uint8)
    paste(page, render_page(LETTER).image[:, :1000], 0, 0)
    faint = 255 - strength * (255 - render_page(sentences(8, 1)).image[:760, :1000])
    paste(page, faint.astype(np.uint8), 0, 420)
    assert len(load_finder("learned")(page, (), False).lines) == count
