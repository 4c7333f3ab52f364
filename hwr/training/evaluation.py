"""What is measured on a finished model: its errors, its confidences, and its ground truth."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from hwr.decoder.calibration import calibrate
from hwr.decoder.confidence import confidence_features
from hwr.decoder.search import Decoder, SearchResult
from hwr.decoder.settings import SearchSettings
from hwr.hmm.alignment import Alignment, force_align, occupancy, relative_likelihoods
from hwr.hmm.denominator import free_occupancy
from hwr.model.model import Model
from hwr.support.arrays import Array
from hwr.support.progress import progress
from hwr.support.text import visual_order
from hwr.support.threads import thread_map
from hwr.training.devset import DevSet
from hwr.training.samples import Sample, Samples

_FREE_TRANSITION = 0.1
"""Any grapheme may follow any other at this price, which keeps the rival texts from babbling."""


class DevResult(NamedTuple):
    wer: float
    cer: float
    calibration: tuple[float, ...]


class TranscriptFit(NamedTuple):
    """How a transcript suits its image."""

    line: Sample
    alignment: Alignment | None
    misfit: float
    """The log score lost against all texts together, for each character."""


def right_words(reference: str, hypothesis: str) -> Array:
    """Which of the hypothesis's words an edit alignment with the reference leaves unchanged."""
    right = np.ones(len(hypothesis.split()), bool)
    for edit in Levenshtein.editops(reference.split(), hypothesis.split()):
        if edit.tag != "delete":
            right[edit.dest_pos] = False
    return right


def judge_words(
    dev: DevSet, decoder: Decoder, settings: SearchSettings
) -> tuple[Sequence[str], Sequence[Array], Sequence[Array]]:
    """For each line: its text, its words' confidence features, and which are right."""

    def read(index: int, scores: Array, result: SearchResult) -> tuple[str, Array, Array]:
        path = result.best()
        right = right_words(visual_order(dev.lines[index].text), path.text)
        return path.text, confidence_features(result, path, scores), right

    texts, features, right = zip(*dev.search(decoder, settings, read), strict=True)
    return texts, features, right


def evaluate(dev: DevSet, decoder: Decoder, settings: SearchSettings) -> DevResult:
    texts, features, right = judge_words(dev, decoder, settings)
    calibration = calibrate(np.concatenate(features), np.concatenate(right))
    return DevResult(*dev.error_rates(texts), calibration)


def fits(model: Model, samples: Samples, jobs: int | None) -> Iterator[TranscriptFit]:
    """Align each line whose characters the model knows."""
    topology, settings = model.optical.topology, model.first_language.settings
    jump = np.exp(-topology.skip_penalty)
    uniform = np.full((len(topology.alphabet),) * 2, _FREE_TRANSITION, np.float32)

    def fit(index: int) -> TranscriptFit:
        line = samples.lines[index]
        scores = model.optical.emissions.scores(samples.ink(index), settings.prior_scale)
        chain = topology.chain(topology.units(line.graphemes))
        likelihoods = relative_likelihoods(scores / np.float32(settings.lm_scale))
        free, _ = free_occupancy(likelihoods, topology.first_state, jump, uniform)
        own, _ = occupancy(likelihoods, chain.states, chain.skip)
        lost = free - own - (len(line.graphemes) + 1) * np.log(_FREE_TRANSITION)
        alignment = force_align(scores, chain)
        # A few characters more, so that one hard letter does not condemn a short line.
        return TranscriptFit(line, alignment, float(lost) / (len(line.graphemes) + 10))

    known = topology.unit_of_grapheme.keys()
    chosen = [index for index, line in enumerate(samples.lines) if known >= set(line.graphemes)]
    results: Iterable[TranscriptFit] = thread_map(fit, chosen, jobs)
    yield from progress("Checking transcripts", len(chosen), results)
