"""Any text in a real hand, pasted together from runs of that hand's letters.

This is StackMix (Shonenkov et al., arXiv 2108.11667), with each run chosen to suit its neighbours.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hwr.hmm.alignment import force_align
from hwr.model.model import OpticalModel
from hwr.support.arrays import Array
from hwr.training.samples import Samples

_PRIOR_SCALE = 0.5
_LEAST_LETTERS, _MOST_LETTERS = 200, 900
_WORST_MISFIT = 3.5
"""The mean score that a letter's frames may lose against their best states."""
_MOST_GAPS = 0.72
_UNUSABLE = "\n"
_RIVALS = 6
_MOST_BORROWED = 0.12
_OTHER_NEIGHBOUR, _OTHER_KIND = 0.3, 1.5
"""Costs of a run that stood beside another letter, or beside a space in place of a letter."""
_MARGIN = 8
_SHIFTS, _COST_OF_SHIFT = np.arange(-4, 4), 60


class Hand(NamedTuple):
    """The lines of one page, end to end."""

    text: str
    cuts: Array
    """Letter i begins at column cuts[2i], and has its middle at cuts[2i + 1]."""
    ink: Array
    """uint8[columns, rows]."""


class _Run(NamedTuple):
    hand: Hand
    start: int
    stop: int
    """Both are places among the hand's cuts."""


def hands_of(samples: Samples, optical: OpticalModel, most: int) -> Iterator[Hand]:
    """Of at most `most` pages from all over the collection."""
    clean = (index for index, line in enumerate(samples.lines) if "~" not in line.id)
    clean = (
        index for index in clean if _is_cursive(samples.lines[index].text, samples.inks[index])
    )
    pages = [list(run) for _, run in groupby(clean, lambda index: samples.lines[index].page)]
    pages = [p for p in pages if sum(len(samples.lines[i].text) for i in p) >= _LEAST_LETTERS]
    for page in pages[:: -(-len(pages) // most) or 1]:
        text, bounds, inks = "", [], []
        for index in page:
            line, ink = samples.lines[index], samples.inks[index]
            if len(text) < _MOST_LETTERS and (found := _letters(line.text, ink, optical)):
                text += found[0]
                bounds += (found[1][:-1] + sum(map(len, inks))).tolist()
                inks.append(ink)
        if len(text) >= _LEAST_LETTERS:
            ink = np.concatenate(inks)
            halves = np.arange(2 * len(text) + 1) / 2
            cuts = np.interp(halves, np.arange(len(text) + 1), [*bounds, len(ink)])
            yield Hand(text, cuts.astype(int), ink)


def _is_cursive(text: str, ink: Array) -> bool:
    """Print has a gap after nearly every letter, and there are fonts for that."""
    is_gap = ink[:, 8:26].max(axis=1) < 100
    return np.count_nonzero(is_gap[1:] & ~is_gap[:-1]) < _MOST_GAPS * len(text)


def _letters(text: str, ink: Array, optical: OpticalModel) -> tuple[str, Array] | None:
    """The text between its margins, with unusable letters blanked, and the columns of each."""
    topology, scores = optical.topology, optical.emissions.scores(ink.T, _PRIOR_SCALE)
    alignment = force_align(scores, topology.chain(topology.units(text)))
    if alignment is None:
        return None
    lost = np.cumsum([0, *scores.max(axis=1) - scores[np.arange(len(scores)), alignment.states]])
    frames = np.diff(alignment.bounds)
    is_good = np.diff(lost[alignment.bounds]) < _WORST_MISFIT * frames
    letters = (c if good else _UNUSABLE for c, good in zip(f" {text} ", is_good, strict=True))
    bounds = optical.emissions.columns_per_frame * alignment.bounds
    # A frame is coarse, so each cut moves to where it severs the least ink.
    nearby = (bounds[1:-1, None] + _SHIFTS).clip(0, len(ink) - 1)
    amounts = ink.sum(axis=1, dtype=int)[nearby] + _COST_OF_SHIFT * np.abs(_SHIFTS)
    bounds[1:-1] = nearby[np.arange(len(nearby)), amounts.argmin(axis=1)]
    return "".join(letters), np.maximum.accumulate(bounds)


def write(text: str, hand: Hand, lenders: Sequence[Hand], rng: np.random.Generator) -> Array | None:
    """Ink as uint8[columns, rows]. Letters that the hand lacks, such as a French hand's w, come
    from the first of the `lenders` that has them. None if too many would, or none has one."""
    known = set(hand.text)
    if sum(letter not in known for letter in text) > _MOST_BORROWED * len(text) + 1:
        return None
    paper = np.zeros((_MARGIN, hand.ink.shape[1]), np.uint8)
    wanted, at, runs = f" {text} ", 1, list[_Run]()
    while at <= len(text):
        source = next((h for h in (hand, *lenders) if wanted[at] in h.text), None)
        if source is None:
            return None
        last = runs[-1] if runs else None
        # Two runs that share a letter meet in its middle, so both its joins stay as written.
        shared = int(last is not None and wanted[at - 1 : at + 1] in source.text)
        shared *= wanted[at - 1] == " " or (last is not None and last.hand is source)
        stop = min(at + int(rng.integers(2, 7)), len(wanted))
        while wanted[at - shared : stop] not in source.text:
            stop -= 1
        if last and shared:
            runs[-1] = last = last._replace(stop=last.stop - 1)
        edge = last.hand.ink[last.hand.cuts[last.stop] - 1] if last else paper[0]
        runs.append(_best_run(source, wanted, at - shared, stop, shared, edge, rng))
        at = stop
    inks = (run.hand.ink[run.hand.cuts[run.start] : run.hand.cuts[run.stop]] for run in runs)
    return _joined([paper, *inks, paper])


def _best_run(
    hand: Hand,
    wanted: str,
    first: int,
    stop: int,
    shared: int,
    edge: Array,
    rng: np.random.Generator,
) -> _Run:
    """For wanted[first:stop], less half a letter if `shared`. `edge` is the column before it."""
    run, neighbours = wanted[first:stop], wanted[first - 1] + f"{wanted} "[stop]
    starts = [match.start() for match in re.finditer(re.escape(run), hand.text)]

    def cost(start: int) -> float:
        beside = hand.text[start - 1] + hand.text[(start + len(run)) % len(hand.text)]
        column = hand.ink[min(hand.cuts[2 * start + shared], len(hand.ink) - 1)]
        total = np.abs(column - edge.astype(int)).sum() / 1000
        for had, has in zip(beside[shared:], neighbours[shared:], strict=True):
            total += _OTHER_NEIGHBOUR * (had != has) + _OTHER_KIND * ((had == " ") != (has == " "))
        return float(total)

    start = min(rng.permutation(starts)[:_RIVALS].tolist(), key=cost)
    return _Run(hand, 2 * start + shared, 2 * (start + len(run)))


def _joined(runs: Sequence[Array]) -> Array:
    """The seams are softened, or a network would learn to find letters by them."""
    ink, seams = np.concatenate(runs), np.cumsum([len(run) for run in runs[:-1]])
    before, after = ink[seams - 1].astype(int), ink[seams].astype(int)
    ink[seams - 1], ink[seams] = (2 * before + after) // 3, (before + 2 * after) // 3
    return ink
