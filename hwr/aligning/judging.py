"""Which side wins each contest, and how likely each word that stands is to be right.

Both are logistic models. Neither is told which large model wrote the text: how far to trust it is
measured on each page, by how often it contradicts the words that we are sure of.
`scripts/figures/measure_checking.py --fit` gives the weights.
"""

import math
from collections.abc import Sequence
from itertools import groupby, repeat
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.fuzz import partial_ratio
from scipy.special import expit

from hwr.aligning.contests import Contest, letters_of

CHOICE_WEIGHTS = (-4.96, 0.49, 0.39, 0.32, 0.0, 0.33, 1.28, 7.17, -0.26, 0.25, -0.93, -0.19)
CONFIDENCE_WEIGHTS = (
    *(1.64, -0.13, -1.1, 0.62, 0.08, 0.59, -0.26, -0.1, -0.63, 0.02),
    *(0.9, 0.13, 0.54, 0.86, -0.11, -0.23, -0.43, 0.12, -0.34),
)

_MARGIN = 0.8
"""Of the logit. Users chose the large model, and mind most when a right word is spoiled."""
_USUAL_DISTRUST, _WORDS_OF_HABIT = 0.1, 3.0
_LETTERS_OF_A_LINE = 12
"""Less than this, on a line that the transcript lacks, is judged as if within a line."""
_ECHO = 75
_NEARLY_AS_LEGIBLE = 0.75
"""A skipped line is writing if our mean confidence is this share of the page's."""


class Standing(NamedTuple):
    """What a whole page says of the two readers."""

    distrust: float
    """The logit of the share of our sure words that their text contradicts."""
    legibility: float
    """Our mean confidence."""
    has_text: bool
    """Whether any of their words is on the page."""


class Verdict(NamedTuple):
    contest: Contest
    standing: Standing
    features: list[float]
    is_ours: bool

    @property
    def words(self) -> tuple[str, ...]:
        return (self.contest.ours if self.is_ours else self.contest.theirs).words


def judge(lines: Sequence[Sequence[Contest]]) -> list[list[Verdict]]:
    """A model that skips lines may be right in the others, so only those count for its standing."""
    contested = [contest for line in lines if not is_skipped(line) for contest in line]
    has_text = any(contest.theirs.words for contest in contested)
    standing = Standing(_distrust(contested), has_text * _legibility(contested), has_text)
    disputed = "".join(contest.theirs.letters for contest in contested if not contest.is_agreed)
    verdicts = []
    for skipped, group in groupby(lines, is_skipped):
        run = list(group)
        for line in run:
            rows = [_choice_features(contest, standing) for contest in line]
            if skipped:
                wins = [_is_missing(line, run, standing, disputed)] * len(line)
            else:
                wins = [_ours_wins(c, row, standing) for c, row in zip(line, rows, strict=True)]
            verdicts.append([*map(Verdict, line, repeat(standing), rows, wins)])
    return verdicts


def is_skipped(line: Sequence[Contest]) -> bool:
    """Whether it is a line of some length that has none of their words."""
    letters = sum(len(contest.ours.letters) for contest in line)
    return letters >= _LETTERS_OF_A_LINE and not any(contest.theirs.words for contest in line)


def _is_missing(
    line: Sequence[Contest], run: Sequence[Sequence[Contest]], standing: Standing, disputed: str
) -> bool:
    """A model rightly skips show-through, which comes in runs that we can hardly read. And a line
    that was written between two others may be among their `disputed` letters already."""
    legibility = (_legibility(line) + _legibility([c for other in run for c in other])) / 2
    letters = "".join(contest.ours.letters for contest in line)
    is_echo = len(disputed) >= len(letters) and partial_ratio(letters, disputed) >= _ECHO
    return legibility >= _NEARLY_AS_LEGIBLE * standing.legibility and not is_echo


def _ours_wins(contest: Contest, features: list[float], standing: Standing) -> bool:
    if contest.is_agreed or not contest.frames:
        return not standing.has_text
    return not standing.has_text or bool(np.dot(features, CHOICE_WEIGHTS) > _MARGIN)


def _distrust(contests: Sequence[Contest]) -> float:
    weights = [(sum(x**4 for x in c.confidences), c) for c in contests if c.ours.letters]
    against = sum(weight for weight, contest in weights if not contest.is_agreed)
    total = sum(weight for weight, _ in weights) + _WORDS_OF_HABIT
    return _logit((against + _USUAL_DISTRUST * _WORDS_OF_HABIT) / total)


def _legibility(contests: Sequence[Contest]) -> float:
    """By letters, since short words are easily found in anything."""
    pairs = (pair for c in contests for pair in zip(c.ours.words, c.confidences, strict=True))
    chances = [chance for word, chance in pairs for _ in letters_of(word)]
    return sum(chances) / max(len(chances), 1)


def _choice_features(contest: Contest, standing: Standing) -> list[float]:
    """For the odds that our words are nearer the truth."""
    theirs, ours, _, frames = contest
    return [
        1.0,
        _root(theirs.misfit - ours.misfit),
        _root(ours.fluency - theirs.fluency),
        theirs.misfit / max(frames, 1),
        ours.misfit / max(frames, 1),
        _sureness(contest),
        standing.distrust,
        standing.legibility,
        float(not theirs.letters),
        float(not ours.letters),
        Levenshtein.normalized_distance(theirs.letters, ours.letters),
        _root(len(ours.letters) - len(theirs.letters)),
    ]


def confidence(word: str, fit: float, verdict: Verdict) -> float:
    return float(expit(np.dot(confidence_features(word, fit, verdict), CONFIDENCE_WEIGHTS)))


def confidence_features(word: str, fit: float, verdict: Verdict) -> list[float]:
    """`fit` is that of the word on its ink."""
    contest, standing, features, is_ours = verdict
    if not contest.frames:
        return [0.0] * (len(CONFIDENCE_WEIGHTS) - 1) + [1.0]
    other = contest.theirs if is_ours else contest.ours
    is_agreed = contest.is_agreed or letters_of(word) in map(letters_of, other.words)
    kinds = [float(is_agreed), float(not (is_agreed or is_ours)), float(is_ours and not is_agreed)]
    likeness = Levenshtein.normalized_similarity(contest.theirs.letters, contest.ours.letters)
    return [
        *kinds,
        *(kind * _sureness(contest) for kind in kinds),
        *(kind * standing.distrust for kind in kinds[:2]),
        *(kind * float(np.dot(features, CHOICE_WEIGHTS)) for kind in kinds[1:]),
        *(kind * standing.legibility for kind in kinds[:2]),
        fit,
        (not is_agreed) * likeness,
        math.log1p(len(letters_of(word))),
        float(word != word.lower()),
        float(any(map(str.isdigit, word))),
        contest.theirs.fluency / (len(contest.theirs.words) + 3) * kinds[1],
        0.0,
    ]


def _sureness(contest: Contest) -> float:
    return _logit(sum(contest.confidences) / len(contest.confidences)) if contest.ours.words else 0


def _root(value: float) -> float:
    return math.copysign(math.sqrt(abs(value)), value)


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.01), 0.99)
    return math.log(chance / (1 - chance))
