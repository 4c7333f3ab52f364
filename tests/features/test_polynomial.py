from itertools import combinations_with_replacement

import numpy as np
import pytest

from hwr.features.polynomial import expand, expanded_size


@pytest.mark.parametrize("inputs", [1, 2, 13])
@pytest.mark.parametrize("degree", [1, 2, 3, 4])
def test_gives_every_monomial_with_lower_degrees_first(inputs, degree):
    x = np.random.default_rng(0).normal(size=(5, inputs))
    plain = [
        x[:, factors].prod(axis=1)
        for order in range(1, degree + 1)
        for factors in combinations_with_replacement(range(inputs), order)
    ]
    features = expand(x, degree)
    assert features.dtype == np.float32
    np.testing.assert_allclose(features, np.transpose(plain), rtol=1e-5)


def test_sizes_are_the_papers():
    assert [expanded_size(30, degree) for degree in (1, 2, 3)] == [30, 495, 5455]


def test_no_frames_give_no_features():
    assert expand(np.empty((0, 30)), 2).shape == (0, 495)


def test_degree_zero_is_refused():
    with pytest.raises(ValueError, match="at least 1"):
        expand(np.ones((1, 3)), 0)
