from itertools import product

import numpy as np
import pytest

from hwr.segmenting.classic.outlines import _cheapest_path


@pytest.mark.parametrize("seed", range(4))
def test_the_cheapest_path_matches_an_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    cost, pull = rng.random((9, 7), np.float32), rng.random(4) / 4
    middle, offsets = np.array([1, 2, 2, 3, 2]), np.arange(1, 5)
    allowed = [np.array(p) for p in product(range(4), repeat=5) if np.abs(np.diff(p)).max() <= 1]
    best = min(allowed, key=lambda p: (cost[middle + offsets[p], range(1, 6)] + pull[p]).sum())
    assert list(_cheapest_path(cost, 1, middle, offsets, pull)) == list(best)
