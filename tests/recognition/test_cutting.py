import cv2
import numpy as np
import pytest
from PIL import Image

from hwr.document.page import Line, Page
from hwr.model.file import load_model
from hwr.recognition import cutting
from hwr.recognition.cutting import Cutter
from hwr.support.errors import InputError
from tests.layouts import write, write_page_image
from tests.letters import LETTER
from tests.rendering import render_page


@pytest.mark.parametrize(
    "baseline",
    [[(30, 80), (370, 150)], [(30, 100), (200, 120), (370, 100)], [(200, 280), (210, 30)]],
    ids=["sloping", "curved", "upwards"],
)
def test_baseline_becomes_a_row_and_maps_back(tmp_path, baseline):
    points = np.array(baseline)
    page = np.full((300, 400), 200, np.uint8)
    cv2.polylines(page, [points.astype(np.int32)], False, 0, 3)
    Image.fromarray(page).save(tmp_path / "a.png")
    along = (points[-1] - points[0]) / np.hypot(*(points[-1] - points[0]))
    down = np.array([-along[1], along[0]])
    polygon = np.vstack([points - 24 * down, (points + 8 * down)[::-1]])
    record = Line("a#1", polygon=tuple(map(tuple, polygon)), baseline=tuple(baseline))

    (line,) = Cutter().cut_page(Page("a", (record,), tmp_path / "a.png")).lines

    assert line.baseline_row == pytest.approx(24, abs=1.5)
    assert np.abs(line.pixels[:, 3:-3].argmin(axis=0) - line.baseline_row).max() <= 2
    ends = line.to_page(
        np.array([[0, line.baseline_row], [line.pixels.shape[1] - 1, line.baseline_row]])
    )
    assert np.abs(ends - points[[0, -1]]).max() <= 1.5


def test_mask_follows_the_polygon_and_pixels_outside_stay(tmp_path):
    image = write_page_image(tmp_path / "a.png")
    record = Line("a#1", polygon=((20, 20), (380, 20), (20, 60)))
    (line,) = Cutter().cut_page(Page("a", (record,), image)).lines
    assert np.array_equal(line.pixels, np.asarray(Image.open(image))[20:61, 20:381])
    assert line.mask[5, 5] and not line.mask[25, 330]


def test_unreadable_line_image_costs_only_its_line(tmp_path):
    images = write(tmp_path / "bad.png", "x"), write_page_image(tmp_path / "good.png")
    cut = Cutter().cut_page(Page("p", tuple(Line(path.name, image=path) for path in images)))
    assert [item.line.id for item in cut.lines] == ["good.png"]
    assert "bad.png" in cut.problems[0]


@pytest.mark.parametrize(
    ("layout", "looks_like_a_line", "number", "expected"),
    [
        ("auto", True, None, "a"),
        ("auto", False, None, "a#line1"),
        ("line", False, None, "a"),
        ("page", True, None, "a#line1"),
        ("page", True, 2, "a-line1"),
    ],
)
def test_bare_image_is_a_line_or_a_page(
    tmp_path, monkeypatch, layout, looks_like_a_line, number, expected
):
    found = Page("", (Line("", polygon=((20, 20), (380, 20), (380, 60), (20, 60))),))
    monkeypatch.setattr(cutting, "is_single_line", lambda grey: looks_like_a_line)
    page = Page("a", image=write_page_image(tmp_path / "a.png"), number_in_file=number)
    [item] = Cutter(layout, lambda *_: found).cut_page(page).lines
    assert item.line.id == expected


def test_overlong_line_is_refused():
    with pytest.raises(InputError, match="limit of 30,000 pixels"):
        Cutter("line").cut_pixels(Page("a"), np.full((4, 30_001), 255, np.uint8))


def test_lines_cannot_claim_unbounded_memory(tmp_path):
    lines = tuple(Line(str(n), polygon=((0, 0), (399, 0), (399, 299))) for n in range(1000))
    cut = Cutter().cut_page(Page("a", lines, write_page_image(tmp_path / "a.png")))
    assert len(cut.lines) == 20 and "more than 20 times" in cut.problems[0]


@pytest.mark.parametrize("scale", [2.5, 4, 6.3])
def test_large_writing_is_cut_smaller_and_still_maps_back(scale):
    page = np.full((1000, 2600), 200, np.uint8)
    baseline = scale * np.array([(30, 80), (370, 110)])
    spot = scale * np.array([200, 85])
    cv2.circle(page, spot.round().astype(int), 9, 0, -1)
    polygon = np.vstack([baseline - (0, 30 * scale), (baseline + np.array([0, 10 * scale]))[::-1]])
    record = Page(
        "a", (Line("1", None, None, *(tuple(map(tuple, x)) for x in (polygon, baseline))),)
    )

    [small], [full] = (Cutter(exact=x).cut_pixels(record, page).lines for x in (False, True))

    assert len(small.pixels) == pytest.approx(65, abs=2)
    assert small.size == pytest.approx(full.pixels.shape[::-1], abs=3 * scale)
    middle = np.argwhere(small.pixels < 100).mean(axis=0)[::-1]
    assert small.to_page(middle)[0] == pytest.approx(spot, abs=1)


def test_a_hard_page_of_long_lines_is_not_tried_on_its_side(monkeypatch):
    grey, optical = render_page(LETTER * 2).image, load_model().optical
    clearness = iter([0.4, 0.4, 0.9, 0.4])
    monkeypatch.setattr(cutting, "legibility", lambda *_, **__: next(clearness))
    cut = Cutter("page", "learned", optical).cut_pixels(Page("a"), grey)
    assert len(cut.lines) == 8 and "orientation" not in cut.page.markup.attributes
