"""Compare the criteria of `hwr tune` with a grid search, by WER on held-out lines and by time.

    python -m scripts.figures.compare_tuning DEV [--model M]

Each method is tuned on every other page and measured on the rest, both ways round. All start from
neutral weights, and know nothing of the model's own.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import get_args

import numpy as np

from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.model.file import load_model
from hwr.scoring.errors import error_rates
from hwr.training.devset import DevSet
from hwr.training.samples import Survey, read_samples
from hwr.training.tuning import TuningCriterion, fit_settings

START = SearchSettings()
GRID = {
    "lm_scale": (0.7, 1.0, 1.4),
    "word_penalty": (-1.0, 0.0, 1.0),
    "unknown_penalty": (-2.0, 0.0, 2.0),
    "prior_scale": (0.3, 0.5, 0.7),
}
Method = Callable[[DevSet, Decoder], SearchSettings]


def by_grid(dev: DevSet, decoder: Decoder) -> SearchSettings:
    """A search for each point. The speller's scale follows the n-gram's."""

    def errors(settings: SearchSettings) -> int:
        return sum(dev.errors(*entry) for entry in enumerate(dev.texts(decoder, settings)))

    points = (dict(zip(GRID, values, strict=True)) for values in product(*GRID.values()))
    return min((replace(START, spelling_scale=p["lm_scale"], **p) for p in points), key=errors)


def by_criterion(criterion: TuningCriterion, dev: DevSet, decoder: Decoder) -> SearchSettings:
    return fit_settings(dev, decoder, START, criterion).settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dev", nargs="+")
    parser.add_argument("--model", help="with conv features (default: the bundled model)")
    options = parser.parse_args()

    model = load_model(options.model)
    samples = read_samples(options.dev, model.marks, Survey(), keep_all=True)
    pages = np.unique([line.page for line in samples.lines], return_inverse=True)[1]
    halves = [samples.select(np.flatnonzero(pages % 2 == half)) for half in (0, 1)]
    folds = [DevSet(half, model.optical.emissions, None) for half in halves]
    decoder = Decoder(model.optical.topology, model.first_language.model)
    fit_settings(
        DevSet(samples.select(range(2)), model.optical.emissions, None), decoder, START
    )  # loads kernels

    methods: dict[str, Method] = {"untuned": lambda *_: START}
    methods |= {name: partial(by_criterion, name) for name in get_args(TuningCriterion)}
    print("| method | held-out WER | CER | CPU seconds |\n|---|--:|--:|--:|")
    for name, method in (methods | {"grid": by_grid}).items():
        pairs, seconds = [], 0.0
        for tuning, heldout in folds, folds[::-1]:
            start = time.process_time()
            settings = method(tuning, decoder)
            seconds += (time.process_time() - start) / 2
            truths = (line.text for line in heldout.lines)
            pairs += zip(truths, heldout.texts(decoder, settings), strict=True)
        wer, cer = error_rates(pairs, "punctuation")
        print(f"| {name} | {wer:.2f} | {cer:.2f} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
