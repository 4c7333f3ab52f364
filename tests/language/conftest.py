import numpy as np
import pytest

from hwr.language.ngram import advance


@pytest.fixture(scope="session")
def sentences():
    """Make sentences of invented words, whose frequencies follow Zipf's law."""

    def make(count, seed=0, letters="abcdefgh"):
        spelling, random = np.random.default_rng(0), np.random.default_rng(seed)
        words = ["".join(spelling.choice([*letters], spelling.integers(1, 7))) for _ in range(900)]
        lines = []
        for _ in range(count):
            ranks = np.minimum(random.zipf(1.3, random.integers(2, 9)), 10_000) % len(words)
            lines.append(" ".join(words[rank] for rank in ranks) + random.choice([".", ",", ""]))
        return lines

    return make


@pytest.fixture(scope="session")
def assert_sums_to_one():
    def check(ngram):
        states = np.unique(np.linspace(0, ngram.size, 25).astype(int)).tolist()
        words = range(len(ngram.vocabulary))
        sums = [np.exp([advance(ngram.tables, s, w)[0] for w in words]).sum() for s in states]
        np.testing.assert_allclose(sums, 1, atol=1e-4)

    return check
