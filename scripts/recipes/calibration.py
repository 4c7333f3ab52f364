"""Fit the default calibration, towards which every model's own is pulled.

    python -m scripts.recipes.calibration DATA WORK

It uses `open` and open data alone, so that it binds no model to IAM's terms.
"""

import argparse
from pathlib import Path

import numpy as np

from hwr.decoder.calibration import calibrate
from hwr.decoder.confidence import CONFIDENCE_FEATURES
from hwr.model.file import load_model
from hwr.recognition.reader import Reader
from hwr.training.devset import DevSet
from hwr.training.evaluation import judge_words
from scripts.recipes.bundle import dev_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds each source in a folder of its name")
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    model, features, right = load_model("open"), [], []
    for code in "fr", "en":
        lines = dev_lines([code], model.optical, given.data, given.work)
        dev = DevSet(lines, model.optical.emissions, None)
        judged = judge_words(dev, Reader(model).decoder(code), model.languages[code].settings)
        features += judged[1]
        right += judged[2]
    nothing = (0.0,) * len(CONFIDENCE_FEATURES)
    weights = calibrate(np.concatenate(features), np.concatenate(right), nothing)
    print(f"DEFAULT_CALIBRATION = {tuple(round(weight, 2) for weight in weights)}")


if __name__ == "__main__":
    main()
