import cv2
import numpy as np
import pytest

from hwr.segmenting.classic.finder import find_lines
from tests.rendering import render_line, render_page, sentences

TEXT = sentences(10, seed=3)
PAGE = render_page(TEXT, size=40, seed=1)


def coverage(baseline, polygon):
    points = np.linspace(baseline[0], baseline[-1], 100).tolist()
    return np.mean([cv2.pointPolygonTest(np.float32(polygon), p, False) >= 0 for p in points])


def assert_finds(image, baselines):
    """Each line is found once, in order, and nothing else is."""
    polygons = [polygon for polygon, _ in find_lines(image)]
    covered = [[coverage(baseline, p) >= 0.75 for p in polygons] for baseline in baselines]
    np.testing.assert_array_equal(covered, np.eye(len(baselines)))


def moved(baselines, x, y):
    return [np.add(baseline, (x, y)) for baseline in baselines]


def grainy(image, deviation=4):
    noise = np.random.default_rng(0).normal(0, deviation, image.shape)
    return np.clip(image * 0.85 + noise, 0, 255).astype(np.uint8)


def ruled(image):
    image = image.copy()
    image[44::60] = image[45::60] = 90
    return image


def squared(image):
    paper = np.ones(image.shape)
    paper[::23] *= 0.7
    paper[:, ::23] *= 0.7
    return grainy(image * paper)


def pencil(image):
    return grainy(220 + image * (35 / 255), deviation=2)


def unevenly_lit(image):
    return grainy(image * np.linspace(0.4, 1, image.shape[1]))


def dark_borders(image):
    image = image.copy()
    image[:30] = image[-45:] = image[:, :40] = image[:, -25:] = 25
    return grainy(image)


def speckled(image):
    image = image.copy()
    for x, y in np.random.default_rng(0).integers(0, image.shape[::-1], (30, 2)):
        image[y : y + 3, x : x + 3] = 0
    return image


PAPERS = [np.copy, ruled, squared, pencil, unevenly_lit, dark_borders, speckled]


@pytest.mark.parametrize("paper", PAPERS)
def test_finds_the_lines_on_any_paper(paper):
    assert_finds(paper(PAGE.image), PAGE.baselines)


@pytest.mark.parametrize("paper", PAPERS)
def test_a_blank_page_has_no_lines(paper):
    assert find_lines(paper(np.full((1100, 800), 255, np.uint8))) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 2), (300, 200)])
def test_a_black_or_tiny_image_has_no_lines(shape):
    assert find_lines(np.zeros(shape, np.uint8)) == []


@pytest.mark.parametrize(
    "style",
    [
        {"size": 18},
        {"size": 130},
        {"skew": 6},
        {"skew": -3},
        {"spacing": 1.0, "font": 1},
        {"spacing": 3.0, "font": 2},
    ],
    ids=str,
)
def test_any_size_skew_and_spacing(style):
    page = render_page(TEXT, seed=2, **style)
    assert_finds(page.image, page.baselines)


@pytest.mark.parametrize("lines", [["Finis"], TEXT[:1], TEXT[:2], [TEXT[0], "so.", "", TEXT[1]]])
def test_a_page_with_little_on_it(lines):
    page = render_page(lines, seed=1)
    assert_finds(np.pad(page.image, ((0, 700), (0, 200)), constant_values=255), page.baselines)


@pytest.mark.parametrize("lines_on_the_right", [10, 2])
def test_facing_pages_are_read_one_after_the_other(lines_on_the_right):
    texts = sentences(lines_on_the_right, seed=4) + [""] * (10 - lines_on_the_right)
    right = render_page(texts, size=40, seed=2, skew=1.5)
    spine = np.full((len(right.image), 12), 60, np.uint8)
    on_the_right = moved(right.baselines, PAGE.image.shape[1] + 12, 0)
    assert_finds(np.hstack([PAGE.image, spine, right.image]), PAGE.baselines + on_the_right)


def test_the_edge_of_the_facing_page_is_left_out():
    image = np.hstack([PAGE.image[:, 150:200], PAGE.image])
    assert_finds(image, moved(PAGE.baselines, 50, 0))


def test_the_small_print_of_a_form_is_left_out():
    image = PAGE.image.copy()
    for row in (20, 41):
        small = render_line(" ".join(TEXT[:3]), size=20)[:, :500]
        place = image[row : row + len(small), 80 : 80 + small.shape[1]]
        np.minimum(place, small, out=place)
    assert_finds(image, PAGE.baselines)


@pytest.mark.parametrize("font", range(3))
def test_a_polygon_holds_its_own_ink_and_not_its_neighbors(font):
    style = {"font": font, "seed": 1, "spacing": 1.35}
    texts = [
        "Happy days, jolly good thing",
        "Élise, légère, flippant kings",
        "Bold little light folk",
    ]
    page = render_page(texts, **style).image
    alone = render_page(["", texts[1], ""], **style).image
    own = np.zeros(page.shape, bool)
    own[:, : alone.shape[1]] = alone < 128
    polygon, _ = find_lines(page)[1]
    inside = cv2.fillPoly(np.zeros_like(page), [np.int32(polygon)], 1) > 0
    assert inside[own].mean() > 0.95
    assert own[inside & (page < 128)].mean() > 0.95


def test_baselines_run_left_to_right_under_the_small_letters():
    page = render_page(TEXT, seed=1, skew=2)
    for (_, found), true in zip(find_lines(page.image), page.baselines, strict=True):
        x, y = np.transpose(found)
        assert (np.diff(x) > 0).all()
        assert np.abs(y - np.interp(x, *np.transpose(true))).mean() < 5


def test_points_stay_inside_a_tightly_cropped_image():
    image = PAGE.image[95:-95, 88:400]
    lines = find_lines(image)
    points = np.vstack([polygon + baseline for polygon, baseline in lines])
    assert len(lines) == len(TEXT)
    assert (points >= 0).all() and (points < image.shape[::-1]).all()
