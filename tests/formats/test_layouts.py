"""The quirks of real PAGE and ALTO exports, from the file to the cut line."""

import numpy as np
import pytest
from PIL import Image

from hwr.collection.inputs import read_collection
from hwr.recognition.cutting import Cutter
from tests.layouts import (
    alto_line,
    alto_xml,
    page_line,
    page_region,
    page_xml,
    write,
    write_page_image,
)


@pytest.fixture
def cut(tmp_path):
    write_page_image(tmp_path / "scan.png")

    def read_and_cut(xml):
        collection = read_collection([write(tmp_path / "scan.xml", xml)])
        assert collection.problems == []
        return Cutter().cut_page(collection.pages[0])

    return read_and_cut


def one_line(**options):
    return page_xml(page_region(page_line(**options)))


def texts(page):
    assert page.problems == []
    return [item.line.text for item in page.lines]


def ink_box(page):
    """Return the box on the page of the first line's dark pixels."""
    line = page.lines[0]
    rows, columns = np.nonzero((line.pixels < 125) & line.mask)
    points = line.to_page(np.column_stack([columns, rows])).round()
    return (*points.min(axis=0), *points.max(axis=0))


BAR = (40, 36, 359, 49)


@pytest.mark.parametrize("year", [2013, 2019])
def test_page_versions(cut, year):
    page = cut(page_xml(page_region(page_line()), year=year))
    assert texts(page) == ["one"]
    assert page.lines[0].line.id.endswith("scan.xml#l1")
    assert page.lines[0].baseline_row == 30
    assert ink_box(page) == BAR


@pytest.mark.parametrize("version", [2, 3, 4])
def test_alto_versions_with_a_box_alone(cut, version):
    page = cut(alto_xml(alto_line(), version=version))
    assert (texts(page), ink_box(page), page.lines[0].baseline_row) == (["one"], BAR, None)


def test_baseline_alone(cut):
    lines = page_line(coords="") + page_line("l2", coords="", baseline="20,90 380,90")
    page = cut(page_xml(page_region(lines)))
    assert ink_box(page) == BAR
    assert page.lines[1].pixels.min() > 200


def test_one_point_baseline(cut):
    page = cut(one_line(baseline="20,50"))
    assert (ink_box(page), page.lines[0].baseline_row) == (BAR, None)


def test_baseline_drawn_from_right_to_left(cut):
    line = cut(one_line(baseline="380,50 20,50")).lines[0]
    assert line.to_page(np.array([[0, 0]])).tolist() == [[20, 20]]


def test_upside_down_line(cut):
    line = cut(one_line(baseline="380,30 20,30")).lines[0]
    assert line.to_page(np.array([[0, 0]])).tolist() == [[380, 60]]


def test_negative_and_off_page_coordinates(cut):
    page = cut(one_line(coords="-30,-5 450,-5 450,60 -30,60", baseline="-30,50 450,50"))
    assert page.lines[0].line.polygon == ((0, 0), (399, 0), (399, 60), (0, 60))
    assert ink_box(page) == BAR


@pytest.mark.parametrize("coords", ["500,20 600,20 600,60", "1,2 3", "nan,0 5,inf 9,9", ""])
def test_line_without_a_place_is_named_and_the_rest_is_cut(cut, coords):
    page = cut(page_xml(page_region(page_line("bad", coords=coords, baseline="") + page_line())))
    assert len(page.lines) == 1
    assert len(page.problems) == 1 and "scan.xml#bad: has n" in page.problems[0]


def test_region_without_coordinates(cut):
    assert texts(cut(page_xml(f'<TextRegion id="r">{page_line()}</TextRegion>'))) == ["one"]


@pytest.mark.parametrize("size", ["", 'imageWidth="0" imageHeight="0"'])
def test_page_without_a_size(cut, size):
    assert ink_box(cut(page_xml(page_region(page_line()), size=size))) == BAR


def test_image_rescaled_since_the_export(cut, tmp_path):
    write_page_image(tmp_path / "scan.png", size=(200, 150))
    page = cut(one_line())
    assert page.lines[0].line.baseline == ((10, 25), (190, 25))
    assert (page.size, ink_box(page)) == ((200, 150), (20, 18, 179, 24))


def test_image_turned_since_the_export_is_refused(cut, tmp_path):
    write_page_image(tmp_path / "scan.png", size=(300, 400))
    page = cut(one_line())
    assert page.lines == [] and "turned or cropped" in page.problems[0]


@pytest.mark.parametrize("cell", ["TableCell", "TextRegion"])
def test_lines_inside_table_cells(cut, cell):
    cells = "".join(f'<{cell} id="c{n}">{page_line(f"l{n}", str(n))}</{cell}>' for n in (1, 2))
    assert texts(cut(page_xml(f'<TableRegion id="t">{cells}</TableRegion>'))) == ["1", "2"]


def test_lowest_text_equiv_index_is_the_truth(cut):
    versions = "".join(
        f'<TextEquiv index="{index}"><Unicode>v{index}</Unicode></TextEquiv>'
        for index in (10, 2, 3)
    )
    assert texts(cut(one_line(text=versions))) == ["v2"]


def test_empty_region_text_above_filled_lines(cut):
    content = "<TextEquiv><Unicode/></TextEquiv>" + page_line()
    assert texts(cut(page_xml(page_region(content)))) == ["one"]


def test_text_only_in_words(cut):
    words = "".join(f"<Word><TextEquiv><Unicode>{w}</Unicode></TextEquiv></Word>" for w in "ab")
    assert texts(cut(one_line(text=words))) == ["a b"]


def test_untranscribed_line_has_no_text(cut):
    assert texts(cut(one_line(text=" "))) == [None]


def test_regions_missing_from_the_reading_order_come_last(cut):
    order = (
        '<ReadingOrder><OrderedGroup id="g"><RegionRefIndexed index="1" regionRef="b"/>'
        '<RegionRefIndexed index="0" regionRef="c"/><RegionRefIndexed index="2" regionRef="gone"/>'
        "</OrderedGroup></ReadingOrder>"
    )
    regions = "".join(page_region(page_line(f"l{name}", name), name) for name in "abcd")
    assert texts(cut(page_xml(order + regions))) == ["c", "b", "a", "d"]


def test_transkribus_order_of_lines(cut):
    lines = (
        page_line(f"l{n}", str(n), extra=f'custom="readingOrder {{index:{n};}}"') for n in (1, 0)
    )
    assert texts(cut(page_xml(page_region("".join(lines))))) == ["0", "1"]


def test_repeated_line_ids_are_told_apart(cut):
    page = cut(page_xml(page_region(page_line() + page_line())))
    assert [item.line.id.partition("#")[2] for item in page.lines] == ["l1", "l1-2"]


def test_alto_with_one_string_a_word(cut):
    assert texts(cut(alto_xml(alto_line('<String CONTENT="a"/><String CONTENT="b"/>')))) == ["a b"]


def test_alto_sp_and_hyp(cut):
    content = (
        '<String CONTENT="so"/><String CONTENT=","/><SP/>'
        '<String CONTENT="in" SUBS_CONTENT="inside"/><HYP CONTENT="&#173;"/>'
    )
    assert texts(cut(alto_xml(alto_line(content)))) == ["so, in-"]


def test_alto_single_number_baseline(cut):
    place = 'HPOS="20" VPOS="20" WIDTH="360" HEIGHT="40" BASELINE="50"'
    line = cut(alto_xml(alto_line(place=place))).lines[0]
    assert (line.line.baseline, line.baseline_row) == (((20, 50), (380, 50)), 30)


@pytest.mark.parametrize(("unit", "scale"), [("mm10", 2.54), ("inch1200", 12)])
@pytest.mark.parametrize("has_size", [True, False])
def test_alto_units_other_than_pixels(cut, tmp_path, unit, scale, has_size):
    with Image.open(tmp_path / "scan.png") as image:
        image.save(tmp_path / "scan.tif", dpi=(100, 100))
    place = f'HPOS="{20 * scale}" VPOS="{20 * scale}" WIDTH="{360 * scale}" HEIGHT="{40 * scale}"'
    size = f'WIDTH="{400 * scale}" HEIGHT="{300 * scale}"' if has_size else ""
    page = cut(alto_xml(alto_line(place=place), "scan.tif", size, unit))
    assert np.allclose(page.lines[0].line.polygon[2], (380, 60))


def test_alto_units_without_any_scale_are_refused(tmp_path):
    write_page_image(tmp_path / "scan.png")
    path = write(tmp_path / "scan.xml", alto_xml(alto_line(), size="", unit="mm10"))
    assert "does not measure in pixels" in read_collection([path]).problems[0]


def test_alto_reading_order_and_composed_blocks(cut):
    a, b = (
        f'<TextBlock ID="{n}">{alto_line(f"<String CONTENT={n!r}/>")}</TextBlock>' for n in "ab"
    )
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="b"/><ElementRef REF="a"/>'
    order += "</OrderedGroup></ReadingOrder>"
    assert texts(cut(alto_xml(f"{a}<ComposedBlock>{b}</ComposedBlock>", extra=order))) == ["b", "a"]


@pytest.mark.parametrize("definition", ['"expanded"', 'SYSTEM "secret.txt"'])
def test_entities_are_never_expanded(tmp_path, definition):
    write(tmp_path / "secret.txt", "expanded")
    xml = one_line(text="&e;").replace(
        "<PcGts", f"<!DOCTYPE PcGts [<!ENTITY e {definition}>]><PcGts"
    )
    collection = read_collection([write(tmp_path / "a.xml", xml)], need_images=False)
    assert collection.pages == [] and "entities" in collection.problems[0]


def test_truncated_xml_is_named(tmp_path):
    path = write(tmp_path / "a.xml", one_line()[:-30])
    assert read_collection([path]).problems[0].startswith(f"{path}: the XML is damaged")


@pytest.mark.parametrize(
    ("folder", "lines"),
    [("escriptorium-page2019-and-alto4", 41), ("transkribus-alto2", 41), ("transkribus-alto4", 64)],
)
def test_real_exports(shared_data, folder, lines):
    collection = read_collection([shared_data / "formats" / folder])
    assert (len(collection.pages), collection.problems) == (1, [])
    assert len(list(filter(None, texts(Cutter().cut_page(collection.pages[0]))))) == lines


def test_real_page_and_alto_of_one_page_agree(shared_data):
    folder = shared_data / "formats" / "escriptorium-page2019-and-alto4"
    page, alto = read_collection([folder / "page", folder / "alto"]).pages
    assert [(a.text, a.polygon, a.baseline) for a in page.lines] == [
        (b.text, b.polygon, b.baseline) for b in alto.lines
    ]
