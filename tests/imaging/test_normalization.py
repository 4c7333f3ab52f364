from pathlib import Path

import cv2
import numpy as np
import pytest

from hwr.imaging.augmentation import augment
from hwr.imaging.normalization import ROWS, normalize_line
from tests.rendering import render_line

LINE = np.pad(render_line("The old judge kept nine horses by the mill"), 40, constant_values=255)


def likeness(one, other):
    """The correlation of two normalised lines, blurred by about a stroke's width."""
    a, b = (cv2.GaussianBlur(cv2.resize(line.ink, (500, ROWS)), (0, 0), 2) for line in (one, other))
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def warped(matrix):
    return cv2.warpAffine(LINE, np.array(matrix, float), LINE.shape[::-1], borderValue=255)


@pytest.mark.parametrize(
    "variant",
    [
        cv2.resize(LINE, None, fx=4, fy=4),
        cv2.resize(LINE, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA),
        warped([[1, 0.35, -20], [0, 1, 0]]),
        warped([[1, 0, 0], [0.05, 1, -20]]),
        (150 + 0.2 * LINE).astype(np.uint8),
        (LINE * np.linspace(0.45, 1, LINE.shape[1])).astype(np.uint8),
        np.pad(LINE, 300, constant_values=255),
    ],
    ids=["large", "small", "slanted", "skewed", "faint", "uneven light", "wide margins"],
)
def test_the_same_writing_comes_out_alike(variant):
    plain, varied = normalize_line(LINE), normalize_line(variant)
    assert varied.ink.shape[1] == pytest.approx(plain.ink.shape[1], rel=0.1)
    assert likeness(plain, varied) > 0.85


def test_flat_padding_changes_nothing():
    grey = (0.8 * LINE + np.random.default_rng(0).uniform(0, 20, LINE.shape)).astype(np.uint8)
    plain, padded = normalize_line(grey), normalize_line(np.pad(grey, 90, constant_values=255))
    assert np.array_equal(plain.ink, padded.ink)
    corner = np.zeros(1), np.zeros(1)
    assert padded.to_image(*corner) == pytest.approx(plain.to_image(*corner) + 90)


def test_what_lies_outside_the_mask_is_ignored():
    grey, mask = (100 + 0.3 * LINE).astype(np.uint8), np.zeros(LINE.shape, bool)
    mask[30:-30, 30:-30] = True
    on_white, on_black = (normalize_line(np.where(mask, grey, np.uint8(v)), mask) for v in (255, 0))
    assert np.array_equal(on_white.ink, on_black.ink)
    assert likeness(on_white, normalize_line(LINE)) > 0.9


@pytest.mark.parametrize("shape", [(60, 800), (1, 1), (2, 500), (300, 3)])
@pytest.mark.parametrize("noise", [0, 6])
def test_blank_paper_gives_nothing(shape, noise):
    paper = np.random.default_rng(0).normal(200, noise, shape).astype(np.uint8)
    assert normalize_line(paper) is None


def test_pencil_as_faint_as_the_grain_is_not_blank():
    grey = 180 - 22 * (1 - LINE / 255) + np.random.default_rng(0).normal(0, 5, LINE.shape)
    assert likeness(normalize_line(grey.astype(np.uint8)), normalize_line(LINE)) > 0.7


@pytest.mark.parametrize("scale", [1, 3])
def test_columns_map_back_to_the_ink(scale):
    grey = cv2.resize(warped([[1, 0.3, -20], [0.03, 1, -10]]), None, fx=scale, fy=scale)
    line = normalize_line(grey)
    rows, columns = np.nonzero(line.ink > 230)
    x, y = line.to_image(columns, rows).round().astype(int).T
    assert np.mean(grey[y, x] < 160) > 0.97


def test_augmentation_says_where_each_column_came_from():
    ink = np.zeros((ROWS, 400), np.uint8)
    ink[8:24, 298:302] = 255
    for seed in range(10):
        varied, origins = augment(ink, 480, np.random.default_rng(seed), 0.5)
        assert varied.shape == (ROWS, 480)
        assert origins[varied[12:20].sum(axis=0).argmax()] == pytest.approx(300, abs=3.5)


@pytest.mark.parametrize("kind", ["plain", "faint", "slanted", "masked", "ruled", "large", "short"])
def test_the_first_normalizer_gives_the_pixels_that_it_was_released_with(kind):
    stored = np.load(Path(__file__).parents[1] / "stored" / "normalizer-1.npz")
    ink = normalize_line(stored[kind], stored["mask"] if kind == "masked" else None).ink
    assert ink.shape == stored[f"{kind}_ink"].shape
    # Processors round differently.
    assert np.abs(ink.astype(int) - stored[f"{kind}_ink"]).max() <= 2
