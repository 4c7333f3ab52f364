"""Which tiers make up each row: the headings, and entries that may take several lines."""

from itertools import takewhile

import numpy as np

from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.survey import Survey
from hwr.segmenting.tables.tiers import Tiers
from hwr.support.arrays import Array

_DEEPEST_HEADING = 9 * LINE_HEIGHT
_SURE = 2.5
"""The log odds at which the other cells alone show that an entry starts."""


def find_rows(
    survey: Survey, edges: Array, columns: Array, tiers: Tiers
) -> tuple[Array, frozenset[int]]:
    """Each tier's row, and the rows that are headings."""
    count = len(tiers.heights)
    filled = np.zeros((count, len(edges) - 1), bool)
    filled[tiers.of_line, columns] = True
    margins = np.array([survey.lefts - edges[columns], edges[columns + 1] - survey.rights])
    widths = np.diff(edges)[columns]
    is_centred = np.abs(margins[0] - margins[1]) < 0.15 * widths + 2
    first = _heading_depth(tiers, is_centred, filled)
    starts = np.zeros(count, bool)
    starts[first:] = _entry_starts(survey, columns, tiers, filled, first)
    # A month or a letter of the alphabet stands alone in the middle of the widest column.
    is_title = np.zeros(count, bool)
    for tier in range(first, count):
        own = tiers.of_line == tier
        is_last = tier == first or tier + 1 == count or starts[tier + 1]
        if filled[tier].sum() == 1 and is_last and widths[own][0] == np.diff(edges).max():
            before, after = margins[:, own].min(axis=1) / widths[own][0]
            usual = np.median(margins[0, columns == columns[own][0]]) / widths[own][0]
            is_title[tier] = before > usual + 0.1 and after > 0.05 and abs(before - after) < 0.4
    # What is written across the table, such as an inspector's visa, is no entry either.
    held = np.diff(edges.clip(survey.lefts[:, None], survey.rights[:, None])) > 0.7 * np.diff(edges)
    is_title[tiers.of_line[(held.sum(axis=1) > 2) & (tiers.of_line >= first)]] = True
    starts |= is_title | np.roll(is_title, 1)
    starts[[0, min(first, count - 1)]] = True
    rows = np.cumsum(starts) - 1
    return rows, frozenset(rows[is_title | (np.arange(count) < first)].tolist())


def _bands(tiers: Tiers) -> Array:
    """For each tier, how many level rules lie above its letters."""
    middles = tiers.heights.mean(axis=1) - 0.3 * LINE_HEIGHT
    return np.searchsorted(tiers.rules.mean(axis=1), middles)


def _heading_depth(tiers: Tiers, is_centred: Array, filled: Array) -> int:
    """How many tiers the headings take. They end at a rule that stands out from those below it,
    or are centred in their columns where the entries are not."""
    levels, bands = tiers.heights.mean(axis=1), _bands(tiers)
    best, best_merit = 0, 0.0
    for depth in range(1, len(levels)):
        if levels[depth - 1] - levels[0] > _DEEPEST_HEADING:
            break
        above = tiers.of_line < depth
        merit = is_centred[above].mean() - max(is_centred[~above].mean(), 0.3) - 0.45
        if not len(tiers.rules) and depth < 3 and len(levels) > 5:
            gaps = np.diff(levels)
            merit += 0.5 * (gaps[depth - 1] > 1.2 * np.quantile(gaps[depth:], 0.9))
        if bands[depth] > bands[depth - 1]:
            strength = tiers.strengths[bands[depth - 1] : bands[depth]].max()
            below = tiers.strengths[bands[depth] : bands[-1]]
            stands_out = len(below) < 2 or strength > 1.4 * np.median(below)
            merit += 0.8 if stands_out else 0.25
            merit -= 0.3 * (1 - strength / tiers.strengths[: bands[depth]].max())
        if merit > best_merit and filled[:depth].any(axis=0).mean() >= 0.5:
            best, best_merit = depth, merit
    return best


def _entry_starts(survey: Survey, columns: Array, tiers: Tiers, filled: Array, first: int) -> Array:
    """bool[tiers after the headings]."""
    filled, bands = filled[first:], _bands(tiers)[first:]
    if (ruled := _starts_by_rules(filled, bands)) is not None:
        return ruled
    body = tiers.of_line >= first
    lengths = [survey.lengths[body & (columns == column)] for column in range(filled.shape[1])]
    has_prose = any(len(own) > 3 and np.median(own) > 12 * LINE_HEIGHT for own in lengths)
    counts = filled.sum(axis=0)
    usual = np.median(counts[counts > 1]) if (counts > 1).any() else 0
    # No column after one that is written on nearly every tier can show where entries start.
    keys = list(
        takewhile(lambda c: counts[c] < 0.9 * len(filled), np.flatnonzero(counts > 0.3 * usual))
    )
    for key in sorted(keys[:3], key=lambda column: counts[column] < 0.6 * usual):
        if (starts := _starts_by_key(filled, int(key), has_prose)) is not None:
            return starts
    # Each tier is an entry, but for a word or two that did not fit and were squeezed in below.
    gaps = np.diff(tiers.heights[first:].mean(axis=1), prepend=-np.inf)
    return np.asarray((filled.sum(axis=1) > 1) | (gaps > 0.7 * np.median(gaps)))


def _starts_by_rules(filled: Array, bands: Array) -> Array | None:
    """Rules part the entries if some column has just one line between each two of them."""
    starts = np.diff(bands, prepend=-1) > 0
    if starts.sum() < 4 or starts.mean() > 0.85:
        return None
    counts = np.add.reduceat(filled.astype(int), np.flatnonzero(starts))
    fits = (counts.max(axis=0) == 1) & (counts.mean(axis=0) > 0.75)
    return starts if fits[:2].any() else None


def _starts_by_key(filled: Array, key: int, has_prose: bool) -> Array | None:
    """An entry starts where the `key` column is filled, or where the others look as they do then.
    None if they always do: the key then numbers houses or years, each with several entries."""
    keyed, others = filled[:, key], np.delete(filled, key, axis=1)
    with_key, without = (
        (others[chosen].sum(axis=0) + 0.5) / (chosen.sum() + 1) for chosen in (keyed, ~keyed)
    )
    if not has_prose and (with_key - without).max(initial=0) < 0.4:
        return None
    odds = np.where(others, np.log(with_key / without), np.log((1 - with_key) / (1 - without)))
    odds, companions = odds.sum(axis=1), others[:, with_key > without + 0.3].sum(axis=1)
    # A short cell's second line is no start, and nor is a note above or below an entry's number.
    is_lost = (odds > _SURE) & (companions > np.roll(keyed, 1))
    is_note = (odds < -_SURE) & (companions == 0) & (np.roll(keyed, 1) | np.roll(keyed, -1))
    return np.asarray((keyed & ~is_note) | is_lost)
