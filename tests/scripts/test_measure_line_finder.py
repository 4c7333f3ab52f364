from pathlib import Path

from hwr.collection.inputs import read_collection
from hwr.document.page import Line
from hwr.document.shapes import rectangle
from scripts.figures.measure_line_finder import matches, measure


def line(left, right, y):
    return Line("", polygon=rectangle(left, y - 20, right, y + 5), baseline=((left, y), (right, y)))


def test_halves_joined_cells_and_repeats_do_not_count():
    truth = [line(0, 300, 0), line(0, 300, 50), line(0, 140, 100), line(160, 300, 100)]
    found = [line(0, 150, 50), line(0, 300, 100), line(0, 240, 4), line(0, 300, 2)]
    assert matches(truth, found) == {0: 3}


def test_the_example_page(tmp_path):
    pages = read_collection(Path(__file__).parents[2] / "examples" / "page.xml").pages
    assert "F1 100.0" in measure(pages, "learned", tmp_path)
    assert (tmp_path / "page.jpg").exists()
