"""The one path from a page's lines, as they were cut, to their state scores."""

from collections.abc import Iterator
from typing import NamedTuple

from hwr.document.page import Line
from hwr.model.model import OpticalModel
from hwr.recognition.cutting import CutPage
from hwr.recognition.lines import PreparedLine, prepare_line
from hwr.support.arrays import Array
from hwr.support.errors import InputError


class ScoredLine(NamedTuple):
    prepared: PreparedLine
    scores: Array
    """float32[frames, states], before any language's prior scale."""


def score_lines(optical: OpticalModel, page: CutPage) -> Iterator[tuple[Line, ScoredLine | None]]:
    """A blank line has no scores. One that cannot be read joins the page's problems instead."""
    for cut in page.lines:
        try:
            line = prepare_line(cut, page.size)
        except InputError as error:
            page.problems.append(str(error))
            continue
        score = optical.emissions.scores
        yield cut.line, None if line is None else ScoredLine(line, score(line.normalized.ink))
