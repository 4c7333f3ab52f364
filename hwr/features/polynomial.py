"""Polynomial features: every product of up to `degree` inputs."""

from math import comb

import numpy as np

from hwr.support.arrays import Array
from hwr.support.jit import kernel


def expanded_size(inputs: int, degree: int) -> int:
    """Count the monomials of degree 1 to `degree`: 30 inputs give 30, 495 and 5,455."""
    return comb(inputs + degree, degree) - 1


def expand(x: Array, degree: int) -> Array:
    """Map x[n, d] to its monomials, float32[n, expanded_size(d, degree)].

    (a, b) becomes (a, b, aa, ab, bb, aaa, aab, abb, bbb). Lower degrees come first, so that the
    weights of a lower-degree model are the first weights of a higher one.
    """
    if degree < 1:
        raise ValueError(f"the degree must be at least 1, not {degree}")
    count, inputs = x.shape
    features = np.empty((count, expanded_size(inputs, degree)), np.float32)
    features[:, :inputs] = x
    _fill_products(features, inputs, degree)
    return features


@kernel
def _fill_products(features: Array, inputs: int, degree: int) -> None:
    # Monomials that begin with input i are input i times a run of those of one degree less: the
    # run from the first that begins with i. Unsigned indices let the inner loop vectorise.
    first = np.empty(inputs, np.uint64)
    for n in range(len(features)):
        row = features[n]
        for i in range(inputs):
            first[i] = i
        end = np.uint64(inputs)
        for _ in range(degree - 1):
            lower_end = end
            for i in range(inputs):
                factor, source = row[i], first[i]
                length = lower_end - source
                for j in range(length):
                    row[end + np.uint64(j)] = factor * row[source + np.uint64(j)]
                first[i] = end
                end += length
