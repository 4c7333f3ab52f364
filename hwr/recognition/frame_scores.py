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
    for line, ready in prepare_lines(page):
        yield line, ScoredLine(ready, ready.cut.scores(optical.emissions)) if ready else None
