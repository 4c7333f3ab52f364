"""Two readings of one line, set side by side on its ink: a large model's, and our own.

    theirs   I do not | think | we will | have | much    | snow
    ours     I do not | think | we will | have | put the | maid

Words that share frames make one *contest*. Most hold a single word from each side.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwr.aligning import forced_alignment
from hwr.aligning.matching import FLOOR, Matcher
from hwr.document.transcription import Word
from hwr.language.model import SPACE_TOKEN, LanguageModel
from hwr.language.ngram import END, START
from hwr.language.tokens import is_word, tokenize
from hwr.support.arrays import Array
from hwr.support.text import graphemes, visual_order

_SHARED = 0.4
"""Two words contest the same ink if they share this much of the shorter one's frames."""


class Side(NamedTuple):
    words: tuple[str, ...]
    misfit: float
    """The log score by which they fall short of the best states, over the contest's frames."""
    fluency: float = 0.0
    """The log probability that the language gives them, between their neighbours."""

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def letters(self) -> str:
        return letters_of(self.text)


class Contest(NamedTuple):
    theirs: Side
    ours: Side
    confidences: tuple[float, ...]
    """Of our words."""
    frames: int
    """0 for words of theirs that were not found on the page."""

    @property
    def is_agreed(self) -> bool:
        return self.theirs.letters == self.ours.letters


def letters_of(text: str) -> str:
    """The ink says little about case, punctuation and spaces, so readings agree without them."""
    return "".join(filter(str.isalnum, text.casefold()))


class _Placed(NamedTuple):
    words: list[str]
    spans: list[tuple[int, int]]
    misfit: Array


def contests(matcher: Matcher, theirs: str, ours: Sequence[Word], scores: Array) -> list[Contest]:
    """In logical order. `scores` are forgiving ones."""
    sides = [_placed(matcher, text, scores) for text in (theirs, " ".join(w.text for w in ours))]
    found = []
    for group in _groups(sides[0].spans, sides[1].spans):
        spans = [side.spans[at] for side, own in zip(sides, group, strict=True) for at in own]
        frames = slice(min(start for start, _ in spans), max(stop for _, stop in spans))
        pair = (
            Side(tuple(side.words[at] for at in own), float(side.misfit[frames].sum()))
            for side, own in zip(sides, group, strict=True)
        )
        confidences = tuple(ours[at].confidence for at in group[1])
        found.append(Contest(next(pair), next(pair), confidences, frames.stop - frames.start))
    return found


def with_fluency(line: Sequence[Contest], language: LanguageModel, before: str) -> list[Contest]:
    """`before` is the text of the line above. Their words are the neighbours of both sides."""
    found = []
    for at, contest in enumerate(line):
        left = [*before.split(), *(word for c in line[:at] for word in c.theirs.words)][-2:]
        right = [word for c in line[at + 1 :] for word in c.theirs.words][:1]
        if not contest.is_agreed:
            theirs, ours = (
                side._replace(fluency=_log_prob(language, " ".join([*left, *side.words, *right])))
                for side in contest[:2]
            )
            contest = contest._replace(theirs=theirs, ours=ours)
        found.append(contest)
    return found


def _log_prob(language: LanguageModel, text: str) -> float:
    text = visual_order(text)
    if language.unit == "characters":
        return float(
            language.ngram.log_probs(g.strip() or SPACE_TOKEN for g in graphemes(text)).sum()
        )
    words = [token for token in tokenize(text) if is_word(token)]
    total = language.ngram.log_probs(words).sum()
    for word in words:
        if language.speller and word not in language.ngram:
            total += language.speller.log_probs([START, *graphemes(word), END])[1:].sum()
    return float(total)


def _placed(matcher: Matcher, text: str, scores: Array) -> _Placed:
    if text and (placement := forced_alignment.place(matcher, text, scores)):
        spans = forced_alignment.word_frames(text, placement)
        return _Placed(text.split(), spans, FLOOR * (1 - placement.fit))
    return _Placed([], [], np.maximum(-scores[:, 0], 0))


def _groups(
    theirs: Sequence[tuple[int, int]], ours: Sequence[tuple[int, int]]
) -> list[tuple[range, range]]:
    """Cut both runs of words wherever no word before the cut shares its ink with one after."""
    longer = max(theirs, ours, key=len)
    if longer and longer[0] > longer[-1]:
        theirs, ours = ([(-stop, -start) for start, stop in side] for side in (theirs, ours))
    groups, i, j = [], 0, 0
    while i < len(theirs) or j < len(ours):
        first = i, j
        if j == len(ours) or (i < len(theirs) and sum(theirs[i]) < sum(ours[j])):
            i += 1
        else:
            j += 1
        while True:
            if any(_share(span, ours[k]) for span in theirs[i:] for k in range(first[1], j)):
                i += 1
            elif any(_share(span, theirs[k]) for span in ours[j:] for k in range(first[0], i)):
                j += 1
            else:
                break
        groups.append((range(first[0], i), range(first[1], j)))
    return groups


def _share(one: tuple[int, int], other: tuple[int, int]) -> bool:
    shared = min(one[1], other[1]) - max(one[0], other[0])
    return shared >= _SHARED * min(one[1] - one[0], other[1] - other[0])
