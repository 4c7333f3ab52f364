import numpy as np

from scripts.figures.table2 import iterate


def test_a_pass_that_the_line_search_rejects_is_no_iteration():
    tried = []

    def bowl(point):
        tried.append(point)
        return float(np.square(point).sum()), 2 * point

    # The first step has length 1, which is far beyond the bottom.
    losses, point = next(iterate(bowl, np.array([[0.2]])))
    assert len(losses) == len(tried) == 3
    assert losses[0] == losses[1] > losses[2]
    np.testing.assert_allclose(point, 0, atol=1e-9)
