"""Fitting the search's weights on held-out lines."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from hwr.decoder.search import Decoder, SearchResult
from hwr.decoder.settings import SearchSettings
from hwr.hmm.alignment import force_align
from hwr.loglinear.discrimination import maximize_bounded_discrimination, maximize_discrimination
from hwr.loglinear.histories import Histories
from hwr.loglinear.likelihood import maximize_likelihood
from hwr.support.arrays import Array
from hwr.support.progress import Task
from hwr.support.text import graphemes
from hwr.training.devset import DevSet

TuningCriterion = Literal["likelihood", "discrimination", "bounded"]

STARTING_SETTINGS = {
    "gmm": SearchSettings(6.0, 6.0, prior_scale=0.0, beam=16, max_active=1500),
    "poly": SearchSettings(4.0, 4.0, prior_scale=0.7, beam=16, max_active=1500),
    "conv": SearchSettings(1.2, 1.1, word_penalty=-0.5, unknown_penalty=2.0, prior_scale=0.5),
}
WEIGHTS = (
    "lm_scale",
    "spelling_scale",
    "word_penalty",
    "unknown_penalty",
    "prior_scale",
    "second_scale",
    "second_unknown_penalty",
)
LEAST_LINES = 10
"""Fewer say too little about the weights, which are then kept as they are."""

_LIST_LENGTH = 25
_ROUNDS = 2
_L2 = 0.5
_RADIUS = 10.0
"""In units of `lm_scale`: a bound for discrimination that is too wide to matter."""
_LEAST_SHARE_KEPT = 0.4
"""Of `lm_scale`, in one round. The lists say little about searches that differ more."""


class Tuned(NamedTuple):
    settings: SearchSettings
    errors: int


class NbestList(NamedTuple):
    totals: Array
    """Each reading's score under the settings that found it."""
    slopes: Array
    """[readings, len(WEIGHTS)]: what each score gains for a unit of each weight."""
    errors: Array


def starting_settings(features: str) -> SearchSettings:
    return STARTING_SETTINGS[features.rstrip("123")]


def most_dev_lines(features: str) -> int:
    """The weaker features make the search about ten times slower."""
    return 1000 if features == "conv" else 300


def fit_settings(
    dev: DevSet,
    decoder: Decoder,
    settings: SearchSettings,
    criterion: TuningCriterion = "likelihood",
) -> Tuned:
    """Fit weights on n-best lists, and keep them only if a new search confirms that they help."""
    task = Task(f"Tuning ({decoder.language.unit})", _ROUNDS + 1)

    def attempt(settings: SearchSettings, length: int) -> tuple[Tuned, list[NbestList]]:
        lists = nbest_lists(dev, decoder, settings, length)
        task.advance()
        return Tuned(settings, sum(int(entry.errors[0]) for entry in lists)), lists

    best, lists = attempt(settings, _LIST_LENGTH)
    if len(lists) < LEAST_LINES:
        return best
    for is_last in [False] * (_ROUNDS - 1) + [True]:
        step = _STEPS[criterion](lists, best.settings)
        tried, lists = attempt(_moved(best.settings, step), 1 if is_last else _LIST_LENGTH)
        if tried.errors >= best.errors:
            break
        best = tried
    return best


def nbest_lists(
    dev: DevSet, decoder: Decoder, settings: SearchSettings, length: int
) -> list[NbestList]:
    topology = decoder.topology

    def log_prior(text: str, scores: Array) -> float:
        """Σₜ log p(sₜ). The lattice keeps no states, so they are aligned again."""
        if dev.log_prior is None:
            return 0.0
        alignment = force_align(scores, topology.chain(topology.units(graphemes(text))))
        return float(dev.log_prior[alignment.states].sum()) if alignment else 0.0

    def read(index: int, scores: Array, result: SearchResult) -> NbestList:
        totals, slopes, errors = [], [], []
        for path in result.nbest(length):
            text, terms = path.text, path.terms
            first = terms.language, terms.spelling, -terms.tokens, -terms.spelled
            slopes.append((*first, -log_prior(text, scores), terms.second, -terms.second_unknown))
            totals.append(terms.total(settings))
            errors.append(dev.errors(index, text))
        return NbestList(np.array(totals), np.array(slopes, float), np.array(errors))

    return dev.search(decoder, settings, read)


def _moved(settings: SearchSettings, step: Array) -> SearchSettings:
    if -step[0] > (room := (1 - _LEAST_SHARE_KEPT) * settings.lm_scale):
        step = step * room / -step[0]
    changes = zip(WEIGHTS, step.tolist(), strict=True)
    moved = replace(settings, **{name: getattr(settings, name) + by for name, by in changes})
    # The beam is in units of the scale, and a weaker language model must not narrow it.
    moved = replace(moved, beam=settings.beam * max(settings.lm_scale / moved.lm_scale, 1))
    # The search prunes as if every further letter could only cost.
    return moved if moved.spelling_scale > 0 else replace(moved, spelling_scale=moved.lm_scale)


def _truths(lists: list[NbestList]) -> list[int]:
    return [int(entry.errors.argmin()) for entry in lists]


def _with_sharpness(lists: list[NbestList]) -> Array:
    """The most likely weights when the present score, whose scale means nothing, has one too."""
    features = [np.column_stack([entry.totals, entry.slopes]) for entry in lists]
    return maximize_likelihood(Histories(features, _truths(lists)), l2=_L2).weights


def _histories(lists: list[NbestList], sharpness: float = 1.0) -> Histories:
    """The present score is the prior, so that weights are changes to the present ones."""
    priors = [sharpness * entry.totals for entry in lists]
    return Histories([entry.slopes for entry in lists], _truths(lists), priors)


def _likelihood_step(lists: list[NbestList], _: SearchSettings) -> Array:
    sharpness, *weights = _with_sharpness(lists)
    return np.array(weights) / sharpness if sharpness > 0 else np.zeros(len(WEIGHTS))


def _discrimination_step(lists: list[NbestList], settings: SearchSettings) -> Array:
    return maximize_discrimination(_histories(lists), radius=_RADIUS * settings.lm_scale).weights


def _bounded_step(lists: list[NbestList], _: SearchSettings) -> Array:
    sharpness = _with_sharpness(lists)[0]
    if sharpness <= 0:
        return np.zeros(len(WEIGHTS))
    return maximize_bounded_discrimination(_histories(lists, sharpness)).weights / sharpness


_STEPS = {
    "likelihood": _likelihood_step,
    "discrimination": _discrimination_step,
    "bounded": _bounded_step,
}
