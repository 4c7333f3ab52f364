from itertools import product

import numpy as np

from hwr.segmenting.classic.outlines import _cheapest_paths


def test_cheapest_paths_match_an_exhaustive_search():
    costs = np.random.default_rng(0).random((5, 3, 4))
    allowed = [path for path in product(range(4), repeat=5) if np.abs(np.diff(path)).max() <= 1]
    for index, found in enumerate(_cheapest_paths(costs).T):
        best = min(allowed, key=lambda path: costs[range(5), index, path].sum())
        assert tuple(found) == best
