"""Learning a hand from the model's own surest readings of it.

The search's language model knows what the network does not, so its readings are better than the
network's own, and the network can learn from them.
"""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from hwr.decoder.calibration import confidences
from hwr.decoder.confidence import confidence_features
from hwr.decoder.search import Decoder, SearchResult
from hwr.imaging.normalization import COLUMN_MULTIPLE
from hwr.model.model import Model, OpticalModel
from hwr.recognition.greedy import greedy_text
from hwr.scoring.errors import error_rates
from hwr.support.arrays import Array
from hwr.support.progress import Task
from hwr.support.storage import Ragged
from hwr.support.text import logical_order
from hwr.training.devset import DevSet
from hwr.training.job import Job
from hwr.training.optical import train_optical
from hwr.training.samples import Sample, Samples, hold_out, joined
from hwr.training.tuning import LEAST_LINES

log = logging.getLogger(__name__)

LEAST_UNTRANSCRIBED = 40
_SHARES_KEPT = (0.6, 0.7, 0.8, 0.85)
"""Of all words, the surest, in each round."""
_LEAST_LETTERS = 8
_COLUMNS_A_ROUND = 2_000_000
_MOST_EPOCHS = 4
_MOST_LINES = 4_000
_JUDGED_LINES = 200
_MOST_SHRINKAGE, _MOST_FORGOTTEN = 0.03, 0.06
_SURE = 0.9


class _Word(NamedTuple):
    text: str
    start: int
    stop: int
    confidence: float


class _Reading(NamedTuple):
    words: list[_Word]
    by_ink_alone: str

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def learn_from_readings(
    model: Model, job: Job, untranscribed: Samples, heldout: Samples, with_pytorch: bool
) -> Model:
    """`job` has the transcribed lines. A round is kept only if it reads other lines better.

    Those are `heldout`, judged by their errors. If they are too few, some untranscribed lines are
    set aside, and judged by how much the search must change what the network sees in them.
    """
    folder, rng = job.checkpoints.folder, np.random.default_rng(job.options.seed)
    is_learned = np.ones(len(untranscribed), bool)
    if len(heldout) < LEAST_LINES:
        is_learned = ~hold_out(untranscribed.lines, _JUDGED_LINES, job.options.seed)
        heldout = untranscribed.select(np.flatnonzero(~is_learned), folder)
    decoder = Decoder(model.optical.topology, model.first_language.model)
    first = _read(model, decoder, heldout, job)
    best, least = model, _badness(heldout, first, first)
    task, kept = Task("Self-training", len(_SHARES_KEPT)), 0
    for number, share in enumerate(_SHARES_KEPT, 1):
        chosen = np.sort(rng.permutation(np.flatnonzero(is_learned))[:_MOST_LINES])
        lines = untranscribed.select(chosen, folder)
        sure = _sure_stretches(model.optical, lines, _read(model, decoder, lines, job), share)
        if len(sure) < LEAST_LINES:
            break
        samples = joined([job.samples, sure], folder)
        epochs = int(np.clip(_COLUMNS_A_ROUND // len(samples.inks.rows), 1, _MOST_EPOCHS))
        options = replace(job.options, epochs=job.options.epochs or epochs)
        round_ = Job(samples, options, job.checkpoints.of_round(number), job.jobs)
        model = replace(model, optical=train_optical(round_, model, with_pytorch))
        badness = _badness(heldout, _read(model, decoder, heldout, job), first)
        if badness < least:
            best, least, kept = model, badness, number
        task.advance()
    outcome = (
        f"is kept up to round {kept} of {len(_SHARES_KEPT)}"
        if kept
        else "did not help, and is left out"
    )
    log.info("Self-training on %s lines %s.", f"{len(untranscribed):,}", outcome)
    return best


def _read(model: Model, decoder: Decoder, lines: Samples, job: Job) -> list[_Reading]:
    language = model.first_language

    def reading(_: int, scores: Array, result: SearchResult) -> _Reading:
        path = result.best()
        chances = confidences(confidence_features(result, path, scores), language.calibration)
        words = [
            _Word("".join(token.text for token in tokens), tokens[0].start, tokens[-1].stop, chance)
            for tokens, chance in zip(path.words(), chances, strict=True)
        ]
        return _Reading(words, greedy_text(model.optical.topology, scores))

    scored = DevSet(lines, model.optical.emissions, job.jobs, job.checkpoints.folder)
    return scored.search(decoder, language.settings, reading)


def _badness(lines: Samples, readings: list[_Reading], first: list[_Reading]) -> float:
    """A CER. A network could also agree with the search by seeing less, or by drifting off with
    it, so it must keep the length of the `first` readings and the words that they were sure of."""
    texts = [reading.text for reading in readings]
    if lines.lines[0].text:
        truths = (line.text for line in lines.lines)
        return error_rates(zip(truths, map(logical_order, texts), strict=True))[1]
    forgotten = [
        word.text not in text
        for old, text in zip(first, texts, strict=True)
        for word in old.words
        if word.confidence >= _SURE
    ]
    least_letters = (1 - _MOST_SHRINKAGE) * sum(len(old.text) for old in first)
    if sum(map(len, texts)) <= least_letters or sum(forgotten) > _MOST_FORGOTTEN * len(forgotten):
        return math.inf
    return error_rates((reading.text, reading.by_ink_alone) for reading in readings)[1]


def _sure_stretches(
    optical: OpticalModel, lines: Samples, readings: list[_Reading], share: float
) -> Samples:
    """Each run of sure words, cut out of its line in the middle of the gaps beside it."""
    least = np.quantile([word.confidence for r in readings for word in r.words] or [0], 1 - share)
    samples, step = [], optical.emissions.columns_per_frame

    def inks() -> Iterator[Array]:
        for line, ink, (words, _) in zip(lines.lines, lines.inks, readings, strict=True):
            gaps = [step * (a.stop + b.start) // 2 for a, b in pairwise(words)]
            edges = [0, *(gap - gap % COLUMN_MULTIPLE for gap in gaps), len(ink)]
            for is_sure, run in groupby(enumerate(words), lambda pair: pair[1].confidence >= least):
                places, members = zip(*run, strict=True)
                text = " ".join(word.text for word in members)
                if is_sure and len(text) >= _LEAST_LETTERS:
                    samples.append(Sample(line.id, line.page, logical_order(text)))
                    yield np.pad(ink[edges[places[0]] : edges[places[-1] + 1]], ((4, 4), (0, 0)))

    return Samples(samples, Ragged.collect(inks()))
