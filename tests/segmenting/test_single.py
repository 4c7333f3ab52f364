import numpy as np
import pytest

from hwr.imaging.loading import load_image
from hwr.segmenting import single
from hwr.segmenting.single import is_single_line
from tests.rendering import render_line, render_page, sentences

TEXT = sentences(12, seed=5)


@pytest.mark.parametrize("size", [24, 48, 150])
@pytest.mark.parametrize("text", [TEXT[0], "gypsy", "THE END", "I", "1893."])
def test_a_line_of_any_length_and_size(text, size):
    assert all(is_single_line(render_line(text, font=font, size=size)) for font in range(3))


def test_an_ordinary_line_is_told_without_looking_for_lines(monkeypatch):
    monkeypatch.delattr(single, "make_sheet")
    assert is_single_line(render_line(TEXT[0], seed=1))


@pytest.mark.parametrize("skew", [0, 4])
def test_a_line_with_wide_margins(skew):
    image = render_page(TEXT[:1], skew=skew).image
    assert is_single_line(np.pad(image, 150, constant_values=255))


@pytest.mark.parametrize("font", range(3))
def test_a_line_with_bits_of_its_neighbors(font):
    page = render_page(TEXT[:3], font=font, spacing=1.1, seed=1)
    above, _, below = (round(baseline[0][1]) for baseline in page.baselines)
    assert is_single_line(page.image[above - 6 : below - 12])


@pytest.mark.parametrize("font", range(3))
@pytest.mark.parametrize("lines", [TEXT[:2], TEXT[:3], [TEXT[0], "and more."]])
def test_a_tightly_cropped_snippet_is_a_page(lines, font):
    page = render_page(lines, font=font, spacing=1.2, seed=1)
    corners = np.int32(page.polygons).reshape(-1, 2)
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    assert not is_single_line(page.image[top:bottom, left:right])


def test_a_long_skewed_snippet_is_a_page():
    lines = [" ".join(TEXT[start : start + 3]) for start in (0, 3, 6)]
    assert not is_single_line(render_page(lines, size=30, spacing=1.2, skew=3).image)


def test_a_full_page_is_a_page():
    assert not is_single_line(render_page(TEXT).image)


def test_a_blank_image_goes_by_its_shape():
    assert is_single_line(np.full((80, 900), 255, np.uint8))
    assert not is_single_line(np.full((1100, 800), 255, np.uint8))


def test_real_lines(shared_data):
    every = sorted((shared_data / "iam").rglob("*.png"))
    ends_in_a_high_quotation_mark = [path for path in every if path.stem == "a04-069-08"]
    paths = every[::50] + ends_in_a_high_quotation_mark
    assert paths
    assert [path.name for path in paths if not is_single_line(load_image(path))] == []
