"""Measure how well word confidences tell wrong words, and how well they are calibrated.

    python -m scripts.figures.measure_confidences DATA [--model M] [--refit]

Give lines that did not fit the model's calibration. If they did, `--refit` calibrates anew on
every other page and measures on the rest, both ways round.
"""

import argparse

import numpy as np
from scipy.stats import mannwhitneyu

from hwr.decoder.confidence import calibrate, confidences
from hwr.decoder.search import Decoder
from hwr.model.file import load_model
from hwr.support.arrays import Array
from hwr.training.devset import DevSet
from hwr.training.review import judge_words
from hwr.training.samples import Survey, read_samples


def calibration_error(chances: Array, right: Array) -> float:
    """The weighted mean gap between confidence and accuracy over ten equal bins."""
    bins = np.minimum((10 * chances).astype(int), 9)
    return float(np.abs(np.bincount(bins, chances - right)).sum() / len(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data")
    parser.add_argument("--model")
    parser.add_argument("--refit", action="store_true")
    options = parser.parse_args()

    model = load_model(options.model)
    dev = DevSet(
        read_samples(options.data, model.marks, Survey(), keep_all=True),
        model.optical.emissions,
        None,
    )
    _, by_line, right_by_line = judge_words(
        dev,
        Decoder(model.optical.topology, model.first_language.model),
        model.first_language.settings,
    )
    clues, right = np.concatenate(by_line), np.concatenate(right_by_line)
    chances = confidences(clues, model.first_language.calibration)
    if options.refit:
        pages = np.unique([line.page for line in dev.lines], return_inverse=True)[1]
        odd = np.repeat(pages % 2 == 1, list(map(len, by_line)))
        for half in (odd, ~odd):
            chances[half] = confidences(clues[half], calibrate(clues[~half], right[~half]))
    area = mannwhitneyu(chances[right], chances[~right]).statistic / right.sum() / (~right).sum()
    error = calibration_error(chances, right)
    print(f"{len(right)} words: AUC {area:.3f}, calibration error {error:.3f}")


if __name__ == "__main__":
    main()
