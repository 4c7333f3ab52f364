from pathlib import Path

from hwr.document.page import Line
from scripts.figures.measure_line_finder import judge, measure


def box(left, right, y):
    return (left, y - 20), (right, y - 20), (right, y + 5), (left, y + 5)


def test_a_line_is_found_by_exactly_one_polygon_over_three_quarters_of_it():
    names = ["whole", "split", "twice"]
    lines = [Line(n, "a", baseline=((0, 50 * i), (100, 50 * i))) for i, n in enumerate(names)]
    polygons = [box(0, 80, 0), box(0, 70, 50), box(70, 100, 50), *[box(0, 100, 100)] * 2]
    missed, spurious = judge(lines, [*polygons, box(0, 100, 300)])
    assert [line.id for line in missed] == ["split", "twice"]
    assert spurious.tolist() == [False] * 5 + [True]


def test_the_example_page(tmp_path):
    report = measure(Path(__file__).parents[2] / "examples" / "page.xml", overlays=tmp_path)
    assert "7 of 7 lines found (100.0%), 0 spurious" in report
    assert (tmp_path / "page.png").exists()
