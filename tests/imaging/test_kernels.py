"""The kernels of normalisation against the same steps in plain NumPy and SciPy."""

import numpy as np
import pytest
from scipy import ndimage

from hwr.imaging import geometry
from hwr.imaging.ink import find_ink
from hwr.imaging.normalization import ROWS, _darken, normalize_line
from tests.rendering import render_page


@pytest.fixture(params=[("We left.", 0, 0), ("The old judge kept nine horses by the mill", 1, 2)])
def grey(request):
    text, font, skew = request.param
    return render_page([text], font=font, skew=skew, size=36).image


def sharpest(position, lever, weight, shears):
    origin = position.min() - np.abs(lever).max() * np.abs(shears).max() - 2
    energy = []
    for shear in shears:
        share, cell = np.modf(position - shear * lever - origin)
        cells = np.r_[cell, cell + 1].astype(int)
        profile = np.bincount(cells, np.r_[weight * (1 - share), weight * share])
        energy.append(np.square(np.convolve(profile, [1, 1])).sum())
    return np.average(shears, weights=(np.array(energy) / max(energy)) ** 16)


def quantile(values, weights, share):
    return np.quantile(values, share, weights=weights, method="inverted_cdf")


def test_the_geometry(grey):
    ink = find_ink(grey)
    x, y, rise = flanks = geometry.find_flanks(ink)
    weight, width, band = np.abs(rise), ink.shape[1], y.std() / 3

    center, spread = geometry.rough_center(flanks, width)
    skew = sharpest(y / band, (x - width / 2) / band, weight, geometry._SKEWS)
    skew /= 1 + (20 * band / x.std()) ** 2
    np.testing.assert_allclose(np.diff(center), skew, atol=1e-6)
    assert quantile(y - center[x], weight, 0.5) == pytest.approx(0, abs=0.13)
    assert quantile(np.abs(y - center[x]), weight, 0.6) == pytest.approx(spread, abs=0.13)

    expected, window = center.copy(), 2 * round(9 * spread) + 1
    for _ in range(2):
        offset = y - expected[x]
        near = weight / (1 + (offset / (1.8 * spread)) ** 2) ** 2
        sums = np.array([np.bincount(x, values, width) for values in (near, near * offset)])
        for _ in range(3):
            sums = ndimage.uniform_filter1d(sums, window, mode="constant")
        expected += sums[1] / (sums[0] + 0.02 * sums[0].max())
    height = expected[x] - y
    own = weight / (1 + (height / (4.5 * spread)) ** 6)
    spread = geometry.follow_center(flanks, center, spread)
    np.testing.assert_allclose(center, expected, atol=1e-4)
    assert spread == pytest.approx(np.average(np.abs(height), weights=own))

    slant = sharpest(3 * x / spread, 3 * height / spread, rise, geometry._SLANTS)
    upright = x - slant * height
    found = geometry.find_slant(flanks, center, spread)
    assert found == pytest.approx((slant, upright.min(), upright.max()), abs=1e-3)

    bell = np.exp(-0.5 * (height / (0.55 * spread)) ** 2) / (0.55 * spread * np.sqrt(2 * np.pi))
    crossings = np.bincount(x, weight * bell, width) / 2
    written = np.sum(np.convolve(crossings, np.ones(2 * round(1.25 * spread) + 1)) > 0.2)
    pitch = (written + 8 * 1.6 * spread) / (crossings.sum() + 8)
    assert geometry.stroke_pitch(flanks, center, spread) == pytest.approx(pitch, rel=1e-4)


def test_the_resampling_of_a_line_that_touches_every_edge(grey):
    rows, columns = np.nonzero(grey < 100)
    grey = grey[rows.min() + 3 : rows.max() - 3, columns.min() + 3 : columns.max() - 3]
    line = normalize_line(grey)
    rows, columns = np.indices((2 * ROWS, 2 * line.ink.shape[1])) / 2 - 0.25
    x, y = np.moveaxis(line.to_image(columns, rows), -1, 0)
    fine = ndimage.map_coordinates(find_ink(grey), [y, x], order=1, mode="grid-constant")
    expected = _darken(fine.reshape(ROWS, 2, -1, 2).mean(axis=(1, 3)))
    np.testing.assert_allclose(line.ink.astype(int), expected, atol=1)
