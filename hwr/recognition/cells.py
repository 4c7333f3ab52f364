"""Reading the cells of one column of numbers, dates or listed words, through its grammar."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from hwr.decoder.grammar_search import best_readings
from hwr.document.forms import Column
from hwr.document.transcription import Reading, ScoreParts, Transcription, Word
from hwr.hmm.alignment import force_align
from hwr.hmm.topology import SPACE, Topology
from hwr.kinds.choosing import Readings, posteriors
from hwr.kinds.dates import FULL_YEAR
from hwr.kinds.expressions import expression_of, in_cell, tidied
from hwr.kinds.values import is_blank, key_of, misfit
from hwr.language.grammars import Grammar, compiled, one_of
from hwr.recognition.transcribing import SearchedLine
from hwr.support.arrays import Array
from hwr.support.text import graphemes, logical_order, visual_order

Pieces = Sequence[SearchedLine]
"""The lines that are read as one value."""

_BEAM, _READINGS = 12.0, 16
_MISFIT = -4.0
"""The log of the prior that a cell is not of its column's kind."""
_SETTLED = 0.99
_WHEN_OVERRULED = 0.75
"""How often a reading is right that differs from the one found with no grammar."""
_NEIGHBOURS, _USUAL_YEARS = 3, 10


def read_cells(
    topology: Topology, cells: Sequence[Pieces], column: Column
) -> list[dict[str, float]]:
    """Each cell's readings with their probabilities, best first. A cell that is more likely not
    of the kind at all has none. One that is left in doubt is also tried for what the others say."""
    if not cells:
        return []
    grammar = _grammar(topology, column, cells[0][0].code)
    scores = [_joined([piece.scores for piece in cell]) for cell in cells]
    scale = cells[0][0].language.settings.lm_scale

    def evidence(scores: Array, grammar: Grammar, beam: float) -> dict[str, float]:
        found: dict[str, float] = {}
        readings = best_readings(topology, grammar, scores, scale, beam * scale, _READINGS)
        for written, score in readings.items():
            if text := _value(written, column):
                found.setdefault(text, score / scale)
        return found

    readings = [
        Readings(evidence(own, grammar, _BEAM), _otherwise(cell, column, scale))
        for own, cell in zip(scores, cells, strict=True)
    ]
    chances = posteriors(readings, column)
    best = [ranked(*pair) for pair in zip(readings, chances, strict=True)]
    unsettled = [n for n, own in enumerate(best) if max(own.values(), default=0) < _SETTLED]
    if not unsettled:
        return best
    expected = _expected([next(iter(own), "") for own in best], column, unsettled)
    others = compiled(in_cell(one_of(map(visual_order, expected))), topology.unit_of_grapheme)
    for n in unsettled:
        more = evidence(scores[n], others, 2.5 * _BEAM)
        readings[n] = readings[n]._replace(evidence=more | dict(readings[n].evidence))
    chances = posteriors(readings, column)
    return [ranked(*pair) for pair in zip(readings, chances, strict=True)]


@lru_cache(maxsize=4096)
def _value(written: str, column: Column) -> str:
    """The text as it goes into the cell, or nothing if it is not of the kind after all."""
    text = tidied(logical_order(written), column)
    return "" if misfit(text, column) else _entries_by_key(column.entries).get(key_of(text), text)


def ranked(cell: Readings, chances: Array) -> dict[str, float]:
    """Spellings that differ only in capitals or punctuation pool their probability."""
    texts, pooled = list(cell.evidence), dict[str, tuple[str, float]]()
    for n in np.argsort(-chances[:-1]).tolist():
        key = key_of(texts[n]) or str(is_blank(texts[n]))
        text, total = pooled.get(key, (texts[n], 0.0))
        pooled[key] = text, total + float(chances[n])
    return {} if chances[-1] > 0.5 else dict(sorted(pooled.values(), key=lambda pair: -pair[1]))


@lru_cache(maxsize=32)
def _grammar(topology: Topology, column: Column, language: str) -> Grammar:
    visual = replace(column, entries=tuple(map(visual_order, column.entries)))
    return compiled(expression_of(visual, language), topology.unit_of_grapheme)


@lru_cache(maxsize=32)
def _entries_by_key(entries: tuple[str, ...]) -> dict[str, str]:
    return {key: entry for entry in entries if (key := key_of(entry))}


def _joined(scores: Sequence[Array]) -> Array:
    """With a frame that can only be a space after each line's scores but the last."""
    space = np.full((1, scores[0].shape[1]), -1e3, np.float32)
    space[0, SPACE] = 0
    return np.vstack([part for own in scores for part in (own, space)][:-1])


def _otherwise(pieces: Pieces, column: Column, scale: float) -> float:
    """What the search found with no grammar stands for all that is not of the kind."""
    total = sum(piece.result.best().terms.total(piece.language.settings) for piece in pieces)
    is_of_the_kind = not misfit(" ".join(piece.text for piece in pieces), column)
    return total / scale + _MISFIT * (1 + 2 * is_of_the_kind)


def _expected(best: Sequence[str], column: Column, wanted: Sequence[int]) -> set[str]:
    """What the other cells suggest for those `wanted`, which their own ink may rank too low."""
    if column.kind == "date":
        years = Counter(FULL_YEAR.findall(" ".join(best)))
        usual = [year for year, _ in years.most_common(_USUAL_YEARS)]
        return {*best, *(FULL_YEAR.sub(year, best[n]) for n in wanted for year in usual)} - {""}
    if column.order != "counting":
        return set(best) - {""}
    return {
        str(max(int(best[other]) + n - other, 0))
        for n in wanted
        for other in range(max(n - _NEIGHBOURS, 0), min(n + _NEIGHBOURS + 1, len(best)))
        if best[other].isdecimal()
    }


def transcriptions(
    topology: Topology, pieces: Pieces, readings: Mapping[str, float], nbest: int
) -> list[Transcription] | None:
    """The best reading, divided among the pieces. None if the model cannot write it."""
    (text, confidence), *others = readings.items()
    if key_of(text) != key_of(" ".join(piece.text for piece in pieces)):
        confidence *= _WHEN_OVERRULED
    letters = graphemes(visual_order(text))
    if not topology.unit_of_grapheme.keys() >= set(letters):
        return None
    if not (
        aligned := force_align(
            _joined([piece.scores for piece in pieces]), topology.chain(topology.units(letters))
        )
    ):
        return None
    gaps = [0, *(n for n, letter in enumerate(letters, 1) if letter == " "), len(letters) + 1]
    starts = np.cumsum([0, *(len(piece.scores) + 1 for piece in pieces)])
    rivals = [visual_order(other).split() for other, _ in others[: max(nbest - 1, 0)]]
    words: list[list[Word]] = [[] for _ in pieces]
    for n, word in enumerate(visual_order(text).split()):
        frames = aligned.bounds[[gaps[n] + 1, gaps[n + 1]]]
        at = int(np.searchsorted(starts, frames.mean(), side="right")) - 1
        piece = pieces[at]
        first, last = (frames - starts[at]).clip(0, len(piece.scores)).tolist()
        [box] = piece.prepared.boxes(
            [(piece.columns_per_frame * first, piece.columns_per_frame * last)]
        )
        alike = dict.fromkeys(own[n] for own in rivals if len(own) == len(gaps) - 1)
        alternatives = tuple(logical_order(other) for other in alike if other != word)
        words[at].append(Word(logical_order(word), (first, last), box, confidence, alternatives))
    listed = tuple(Reading(own, ScoreParts()) for own in readings)[: nbest * (len(pieces) == 1)]
    if text != visual_order(text):
        words = [own[::-1] for own in words]
    return [
        Transcription(
            " ".join(word.text for word in own),
            tuple(own),
            confidence,
            nbest=listed,
            language=piece.code,
        )
        for piece, own in zip(pieces, words, strict=True)
    ]
