"""The one path from a page's lines, as they were cut, to their state scores."""

from collections.abc import Iterator
from typing import NamedTuple

from hwr.document.page import Line
from hwr.model.model import OpticalModel
from hwr.recognition.line_images import CutPage
from hwr.recognition.lines import PreparedLine, prepare_lines
from hwr.support.arrays import Array


class ScoredLine(NamedTuple):
    prepared: PreparedLine
    scores: Array
    """float32[frames, states], before any language's prior scale."""


def score_lines(optical: OpticalModel, page: CutPage) -> Iterator[tuple[Line, ScoredLine | None]]:
    """A blank line has no scores."""
    for line, ready in prepare_lines(page, optical.style):
        yield line, ScoredLine(ready, _scores(optical, ready)) if ready else None


def _scores(optical: OpticalModel, line: PreparedLine) -> Array:
    """A cut line keeps the scores of our own networks, and an added one has its own image."""
    emissions = optical.emissions
    return emissions.scores(line.network_input) if optical.style else line.cut.scores(emissions)
