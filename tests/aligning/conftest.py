import numpy as np
import pytest

from hwr.aligning.matching import Matcher, forgiving
from hwr.hmm.topology import Topology
from hwr.support.text import graphemes, visual_order

ALPHABET = (" ", *"abcdefghijklmnopqrstuvwxyz-אבגדהו")


@pytest.fixture(scope="session")
def matcher():
    return Matcher(Topology(ALPHABET, (1, *[4] * (len(ALPHABET) - 1)), 1.0))


@pytest.fixture(scope="session")
def written(matcher):
    """The scores of a model that sees a line's text clearly, with two frames for each state."""

    def scores(text):
        states = np.repeat(matcher.spell(graphemes(visual_order(text))).chain.states, 2)
        known = matcher.topology.first_state[-2]
        return forgiving(np.where(states[:, None] == np.arange(known), 0, -30).astype(np.float32))

    return scores
