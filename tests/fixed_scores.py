"""Scores that stand in for a network's, so that a test holds whichever model is bundled."""

import numpy as np

from hwr.model.emissions import HybridEmissions
from hwr.model.file import load_model


def see_only(monkeypatch, text):
    """From now on the default model clearly sees `text` in any line, spread evenly over it."""
    topology = load_model().optical.topology
    states = topology.chain(topology.units(text)).states

    def scores(emissions, ink, prior_scale=0.0):
        frames = max(ink.shape[1] // emissions.columns_per_frame, len(states))
        matrix = np.full((frames, topology.state_count), -20, np.float32)
        matrix[np.arange(frames), states[np.arange(frames) * len(states) // frames]] = 0
        return emissions.without_prior(matrix, prior_scale)

    monkeypatch.setattr(HybridEmissions, "scores", scores)
