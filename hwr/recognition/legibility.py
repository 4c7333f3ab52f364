"""Which way up a page is, by how clearly a network sees letters in it."""

from contextlib import suppress

import numpy as np

from hwr.hmm.topology import SPACE
from hwr.imaging.normalization import normalize_line
from hwr.model.model import OpticalModel
from hwr.recognition.line_images import CutPage
from hwr.support.arrays import Array
from hwr.support.errors import InputError

CLEAR, POOR, MARGIN = 0.75, 0.56, 0.03
"""Above the first a page is upright, and below the second it may be on its side. Another way up
must be clearer by the third."""

_COLUMNS_A_LINE, _COLUMNS = 400, 1200
_PRIOR_FRAMES, _PRIOR = 20, 0.5


def sample(cut: CutPage) -> list[Array]:
    """The normalised ink of a few long lines."""
    inks: list[Array] = []
    for line in sorted(cut.lines, key=lambda line: -line.size[0])[:12]:
        with suppress(InputError):
            if normalized := normalize_line(line.pixels, line.mask):
                inks.append(normalized.ink[:, :_COLUMNS_A_LINE])
        if sum(ink.shape[1] for ink in inks) >= _COLUMNS:
            break
    return inks


def legibility(optical: OpticalModel, inks: list[Array], flipped: bool = False) -> float:
    """The mean posterior of each frame's likeliest letter, spaces aside. Few frames say little."""
    total, frames = _PRIOR * _PRIOR_FRAMES, _PRIOR_FRAMES
    if inks:
        joined = np.hstack(inks)
        states = np.exp(optical.emissions.scores(joined[::-1, ::-1] if flipped else joined))
        letters = np.add.reduceat(states, optical.topology.first_state[:-1], axis=1)
        best = letters.max(axis=1)[letters.argmax(axis=1) != SPACE]
        total, frames = total + float(best.sum()), frames + len(best)
    return total / frames
