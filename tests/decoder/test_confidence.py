import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import softmax

from hwr.decoder.confidence import _clarity


def test_clarity_is_the_smoothed_share_of_the_likeliest_grapheme():
    scores = np.random.default_rng(0).normal(-300, 3, (9, 7)).astype(np.float32)
    first_state = np.array([0, 1, 4, 7], np.int32)
    shares = np.add.reduceat(softmax(scores, axis=1), first_state[:-1], axis=1).max(axis=1)
    expected = uniform_filter1d(shares, 3, mode="nearest")
    np.testing.assert_allclose(_clarity(scores, first_state), expected, rtol=1e-4)
