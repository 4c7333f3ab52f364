"""Which way up a page is, by how clearly a network sees letters in it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from hwr.hmm.topology import SPACE
from hwr.model.model import OpticalModel
from hwr.recognition.line_images import CutLine, CutPage
from hwr.support.arrays import Array
from hwr.support.errors import InputError

CLEAR, POOR, MARGIN = 0.75, 0.56, 0.03
"""Above the first a page is upright, and below the second it may be on its side. Another way up
must be clearer by the third."""

_COLUMNS_A_LINE, _COLUMNS = 400, 1200
_PRIOR_FRAMES, _PRIOR = 20, 0.5
_PLAIN_LOSS, _MIRROR_LEAD = 0.1, 0.05


def sample(cut: CutPage) -> list[CutLine]:
    """A few long lines that are not blank."""
    lines, columns = [], 0
    for line in sorted(cut.lines, key=lambda line: -line.size[0])[:12]:
        with suppress(InputError):
            if normalized := line.normalized():
                lines.append(line)
                columns += min(normalized.ink.shape[1], _COLUMNS_A_LINE)
        if columns >= _COLUMNS:
            break
    return lines


def legibility(
    optical: OpticalModel, lines: Sequence[CutLine], flipped: bool = False, mirrored: bool = False
) -> float:
    """The mean posterior of each frame's likeliest letter, spaces aside, over the beginnings of
    lines that are not blank. Few frames say little.

    If the first line loses plainly by being flipped or mirrored, all are taken to lose as much.
    """
    emissions = optical.emissions
    if not flipped and not mirrored:
        frames = _COLUMNS_A_LINE // emissions.columns_per_frame
        return _clearness(optical, [x.scores(emissions, keep=True)[:frames] for x in lines])
    scores = []
    for ink in (ready.ink[:, :_COLUMNS_A_LINE] for line in lines if (ready := line.normalized())):
        scores.append(emissions.scores(ink[::-1, ::-1] if flipped else ink[:, ::-1]))
        if len(scores) == 1 and ink.shape[1] > _COLUMNS_A_LINE / 2:
            loss = legibility(optical, lines[:1]) - _clearness(optical, scores)
            if loss > _PLAIN_LOSS:
                return legibility(optical, lines) - loss
    return _clearness(optical, scores)


def is_mirrored(optical: OpticalModel, lines: Sequence[CutLine]) -> bool:
    own = legibility(optical, lines)
    return own < CLEAR and legibility(optical, lines, mirrored=True) > own + _MIRROR_LEAD


def _clearness(optical: OpticalModel, lines: Sequence[Array]) -> float:
    total, frames = _PRIOR * _PRIOR_FRAMES, _PRIOR_FRAMES
    for scores in lines:
        sums = np.exp(scores).cumsum(axis=1).take(optical.topology.first_state[1:] - 1, axis=1)
        letters = np.diff(sums, prepend=np.float32(0))
        best = letters.max(axis=1)[letters.argmax(axis=1) != SPACE]
        total, frames = total + float(best.sum()), frames + len(best)
    return total / frames
