"""Reading the rest of a line again, once a person has said how it starts."""

import numpy as np

from hwr.aligning.matching import Matcher, forgiving
from hwr.hmm.alignment import force_align
from hwr.recognition.frame_scores import ScoredLine
from hwr.recognition.reader import Reader
from hwr.support.text import graphemes, is_right_to_left, visual_order

_ANY_TEXT = "\ufffc"
_USUAL_MISFIT = 0.7
"""Of a frame of the right text. The unknown rest costs the same, so neither crowds the other."""
_LEAST_FRAMES = 4


def rest_of_line(
    reader: Reader, line: ScoredLine, code: str, start: str, previous: str = ""
) -> str:
    """`start` is normalised, and ends with a whole word. `previous` is the line above."""
    optical, is_leftward = reader.model.optical, is_right_to_left(start)
    prior_scale = reader.model.languages[code].settings.prior_scale
    scores = forgiving(optical.emissions.for_alignment(line.scores, prior_scale))
    scores[:, optical.topology.state_count :] = -_USUAL_MISFIT
    known, matcher = graphemes(visual_order(start)), Matcher(optical.topology)
    chain, first_unit = matcher.spell(
        [_ANY_TEXT, " ", *known] if is_leftward else [*known, " ", _ANY_TEXT]
    )
    if (alignment := force_align(scores, chain)) is None:
        return ""
    bounds = alignment.bounds[first_unit]
    rest = line.scores[: bounds[2]] if is_leftward else line.scores[bounds[len(known)] :]
    if len(rest) < _LEAST_FRAMES:
        return ""
    history = f"{previous} {start}".strip()
    return reader.search_line(line._replace(scores=np.ascontiguousarray(rest)), code, history).text
