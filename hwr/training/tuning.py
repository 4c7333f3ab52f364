"""Fitting the search's weights on held-out lines."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwr.arrays import Array
from hwr.loglinear.histories import Histories
from hwr.loglinear.likelihood import maximize_likelihood
from hwr.progress import progress
from hwr.search.decoder import Decoder, SearchResult
from hwr.search.settings import SearchSettings
from hwr.training.devset import DevSet

STARTING_SETTINGS = {
    "gmm": SearchSettings(6.0, 6.0, prior_scale=0.0, beam=16, max_active=1500),
    "poly": SearchSettings(4.0, 4.0, prior_scale=0.7, beam=16, max_active=1500),
    "conv": SearchSettings(1.2, 1.1, word_penalty=-0.5, unknown_penalty=2.0, prior_scale=0.5),
}
_LIST_LENGTH = 25
_ROUNDS = 2
_PRIOR_STEP = 0.2
_LEAST_LINES = 10
"""Fewer say too little about five weights; the starting settings are then kept."""


class Tuned(NamedTuple):
    settings: SearchSettings
    errors: int


class NbestList(NamedTuple):
    terms: Array
    """[readings, 5], as `Terms`."""
    errors: Array


def starting_settings(features: str) -> SearchSettings:
    return STARTING_SETTINGS[features.rstrip("123")]


def most_dev_lines(features: str) -> int:
    """The weaker features make the search about ten times slower."""
    return 1000 if features == "conv" else 300


def tune(dev: DevSet, decoder: Decoder, settings: SearchSettings) -> Tuned:
    """Fit weights on n-best lists, and keep them only if a new search confirms that they help."""
    with progress(f"Tuning ({decoder.language.unit})", _ROUNDS + 3) as bar:

        def attempt(settings: SearchSettings) -> tuple[Tuned, list[NbestList]]:
            lists = _nbest_lists(dev, decoder, settings)
            bar.update()
            return Tuned(settings, sum(int(entry.errors[0]) for entry in lists)), lists

        best, lists = attempt(settings)
        if len(lists) < _LEAST_LINES:
            return best
        for _ in range(_ROUNDS):
            tried, new_lists = attempt(_fit(lists, best.settings))
            if tried.errors >= best.errors:
                break
            best, lists = tried, new_lists
        for step in (_PRIOR_STEP, -_PRIOR_STEP) if dev.log_prior is not None else ():
            tried, _ = attempt(replace(best.settings, prior_scale=best.settings.prior_scale + step))
            if tried.errors < best.errors:
                return tried
        return best


def _nbest_lists(dev: DevSet, decoder: Decoder, settings: SearchSettings) -> list[NbestList]:
    def read(index: int, _: Array, result: SearchResult) -> NbestList:
        paths = result.nbest(_LIST_LENGTH)
        errors = [dev.errors(index, path.text) for path in paths]
        return NbestList(np.array([path.terms for path in paths], float), np.array(errors))

    return dev.search(decoder, settings, read)


def _fit(lists: list[NbestList], settings: SearchSettings) -> SearchSettings:
    """Make each list's reading with the fewest errors as likely as can be."""
    truths = [int(entry.errors.argmin()) for entry in lists]
    weights = maximize_likelihood(
        Histories([entry.terms for entry in lists], truths), l2=0.5
    ).weights
    if weights[0] <= 0 or weights[1] <= 0:
        return settings
    language, spelling, tokens, spelled = (weights[1:] / weights[0]).tolist()
    return replace(
        settings,
        lm_scale=language,
        spelling_scale=spelling if spelling > 0 else language,
        word_penalty=-tokens,
        unknown_penalty=-spelled,
    )
