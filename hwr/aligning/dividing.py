"""Which words of a page's transcript lie on which line: one Viterbi search through all lines.

The transcript is one chain of states. Each line takes it up at a *cut*, where the line before left
off. A cut lies at a space or, at a cost, between two letters. A path may also pass over a line,
leave words out, and spend ink that has no text in a space. Where the transcript has line breaks
of its own, any other cut costs a little.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hwr.aligning.matching import FLOOR, Matcher
from hwr.hmm.topology import SPACE
from hwr.support.arrays import Array
from hwr.support.jit import kernel
from hwr.support.text import graphemes, is_right_to_left, visual_order

# All in units of FLOOR, the cost of a frame that does not match at all.
_STRAY_INK = 0.95
"""A frame of ink in a space."""
_UNTRANSCRIBED = 0.75
"""A frame of ink on a line that is passed over."""
_OMITTED_WORD = 1.0
_OMITTED_LETTER = 0.5
_BREAK = 3.0
_OTHER_CUT = 2.0
"""A cut where the transcript has no line break, if it has any."""


class Piece(NamedTuple):
    """A word of the transcript, or the part of it that is on one line."""

    word: int
    text: str
    begins: bool
    ends: bool


class _Text(NamedTuple):
    states: Array
    skip: Array
    gaps: Array
    """The positions of the spaces; word k lies between gaps[k] and gaps[k + 1]."""
    omission: Array
    """The cost of leaving out each word."""


def divide(
    matcher: Matcher,
    words: Sequence[str],
    lines: Sequence[Array],
    starts: Collection[int] = (),
    unbroken: Collection[int] = (),
    luck: Sequence[float] = (),
) -> list[list[Piece]]:
    """Return what each line holds. `lines` are forgiving scores, float32[frames, states].

    `starts` are the words that begin a line of the transcript. `unbroken` ones stay whole.
    `luck` is what any text would gain on each line, and is gained by passing over it too.
    """
    letters = graphemes(" ".join(words))
    mirrored = is_right_to_left(" ".join(words))
    text, letter_at = _chain(matcher, tuple(words), mirrored)
    lines = [scores[::-1] for scores in lines] if mirrored else lines
    cut_cost = np.full(len(text.states), np.inf, np.float32)
    cut_cost[letter_at] = _BREAK * FLOOR
    cut_cost[text.gaps + 1 - (text.gaps == text.gaps[-1])] = np.inf
    for word in unbroken:
        cut_cost[text.gaps[word] : text.gaps[word + 1]] = np.inf
    cut_cost[text.gaps] = 0
    cut_cost += _OTHER_CUT * FLOOR * bool(starts)
    cut_cost[text.gaps[[*starts, -1]]] = 0

    # arrivals[i][j] is the best score of the first i lines if they end at cut j.
    arrivals = [np.full(len(text.states), -np.inf, np.float32)]
    arrivals[0][0] = 0
    is_read = []
    for scores, by_luck in zip(lines, luck or [0] * len(lines), strict=True):
        entry = _with_omissions(arrivals[-1], text)
        read = np.roll(_trellis(_gains(scores), text, entry).max(axis=0)[2:], 1) - cut_cost
        read[0] = -np.inf
        passed = entry + _gain_of_passing(scores) + by_luck
        arrivals.append(np.maximum(read, passed))
        is_read.append(read > passed)

    pieces: list[list[Piece]] = [[] for _ in lines]
    cut = len(text.states) - 1
    for index in reversed(range(len(lines))):
        cut = _before_omissions(arrivals[index + 1], text, cut)
        if is_read[index][cut]:
            entry, gains = _with_omissions(arrivals[index], text)[:cut], _gains(lines[index])
            path = _trace(_trellis(gains, text, entry), text, entry)
            pieces[index] = _pieces(letters, np.flatnonzero(np.isin(letter_at, path)).tolist())
            cut = int(path[-1])
    return pieces


def spot(matcher: Matcher, words: Sequence[str], scores: Array) -> tuple[float, range]:
    """The run of words that suits one line best, and what it gains over leaving the line unread."""
    mirrored = is_right_to_left(" ".join(words))
    text, _ = _chain(matcher, tuple(words), mirrored)
    entry = np.full(len(text.states), -np.inf, np.float32)
    entry[text.gaps] = 0
    best = _trellis(_gains(scores[::-1] if mirrored else scores), text, entry)
    ends = best.max(axis=0)[2:][text.gaps]
    stop = int(ends.argmax())
    start = _trace(best, text, entry[: text.gaps[stop] + 1])[-1]
    gain = float(ends[stop]) - _gain_of_passing(scores)
    return gain, range(int(np.searchsorted(text.gaps, start)), stop)


@lru_cache(maxsize=4)
def _chain(matcher: Matcher, words: tuple[str, ...], mirrored: bool) -> tuple[_Text, Array]:
    """Return the states in the order of reading, and the first position of each grapheme.

    They are kept, because the same loose words are looked for in line after line.
    """
    letters: list[str] = []
    for word in words:
        seen = graphemes(visual_order(word))
        letters += [*(seen[::-1] if mirrored else seen), " "]
    chain, first_unit = matcher.spell(letters[:-1])
    states, first = chain.states, matcher.topology.first_state
    if mirrored:
        unit = matcher.topology.unit_of_state[states]
        states = first[unit] + first[unit + 1] - 1 - states
    lengths = np.array([len(graphemes(word)) for word in words])
    omission = (FLOOR * (_OMITTED_WORD + _OMITTED_LETTER * lengths)).astype(np.float32)
    text = _Text(states, chain.skip, np.flatnonzero(states == SPACE), omission)
    return text, np.searchsorted(chain.unit_index, first_unit[:-1])


def _gains(scores: Array) -> Array:
    """Scores above that of a space, so that a line's margins and its hyphens count for nothing."""
    gains = scores - np.maximum(scores[:, [SPACE]], np.float32(-_STRAY_INK * FLOOR))
    gains[:, SPACE] = 0
    return np.ascontiguousarray(gains)


def _gain_of_passing(scores: Array) -> float:
    passed, read = (np.maximum(scores[:, SPACE], -c * FLOOR) for c in (_UNTRANSCRIBED, _STRAY_INK))
    return float((passed - read).sum())


def _with_omissions(arrival: Array, text: _Text) -> Array:
    """The best score at each cut, if words may be left out after arriving."""
    spent = np.append(0, np.cumsum(text.omission, dtype=float))
    entry = arrival.copy()
    entry[text.gaps] = np.maximum.accumulate(arrival[text.gaps] + spent) - spent
    return entry


def _before_omissions(arrival: Array, text: _Text, cut: int) -> int:
    if text.states[cut] != SPACE:
        return cut
    gaps = text.gaps[text.gaps <= cut]
    spent = np.append(0, np.cumsum(text.omission, dtype=float))[: len(gaps)]
    return int(gaps[np.argmax(arrival[gaps] + spent)])


@kernel
def _trellis(gains: Array, text: _Text, entry: Array) -> Array:
    """Q(t, j) = gains[t, states[j]] + max(entry[j], Q(t−1, j), Q(t−1, j−1), Q(t−1, j−2) + skip[j]).

    A space can also be reached from the space before it, in the same frame. The result holds
    Q(t, j) at [t + 1, j + 2], for as many positions as `entry` has.
    """
    states, skip, gaps, omission = text
    best = np.empty((len(gains) + 1, len(entry) + 2), np.float32)
    best[0], best[:, :2] = -np.inf, -np.inf
    for t in range(len(gains)):
        before, now, row = best[t], best[t + 1], gains[t]
        for j in range(len(entry)):
            now[j + 2] = max(max(entry[j], before[j + 2]), max(before[j + 1], before[j] + skip[j]))
        for j in range(len(entry)):
            now[j + 2] += row[np.uint32(states[j])]
        for word in range(np.searchsorted(gaps, len(entry)) - 1):
            left_out = now[gaps[word] + 2] - omission[word]
            now[gaps[word + 1] + 2] = max(now[gaps[word + 1] + 2], left_out)
    return best


@kernel
def _trace(best: Array, text: _Text, entry: Array) -> Array:
    """The positions of the best path to the last position, from there back to its entry."""
    j = len(entry) - 1
    t = np.argmax(best[:, j + 2])
    path = [j]
    while True:
        stay, step, jump = best[t - 1, j + 2], best[t - 1, j + 1], best[t - 1, j] + text.skip[j]
        if text.states[j] == SPACE and best[t, j + 2] > max(entry[j], stay, step, jump):
            j = text.gaps[np.searchsorted(text.gaps, j) - 1]
        elif entry[j] >= max(stay, step, jump):
            return np.array(path)
        else:
            t -= 1
            if stay < max(step, jump):
                j -= 1 if step >= jump else 2
        path.append(j)


def _pieces(letters: Sequence[str], chosen: Sequence[int]) -> list[Piece]:
    spaces = [index for index, letter in enumerate(letters) if letter == " "]
    words: dict[int, list[int]] = {}
    for index, word in zip(chosen, np.searchsorted(spaces, chosen).tolist(), strict=True):
        if letters[index] != " ":
            words.setdefault(word, []).append(index)
    edges = [-1, *spaces, len(letters)]
    return [
        Piece(
            word,
            "".join(letters[index] for index in held),
            held[0] == edges[word] + 1,
            held[-1] == edges[word + 1] - 1,
        )
        for word, held in words.items()
    ]
