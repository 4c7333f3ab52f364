"""Measure on IAM dev what each technique is worth, by leaving it out.

    python -m scripts.figures.ablations work/iam [NAME...] [--every N] [--epochs N] [--device cuda]

The techniques of decoding are measured with the recipe's conv model. For those of training a
network is trained anew, on every Nth line, and takes that model's language model.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from hwr.decoder.search import Decoder
from hwr.document.marks import MarkRules
from hwr.model.file import load_model
from hwr.model.model import Model
from hwr.scoring.errors import error_rates
from hwr.training.checkpoints import Checkpoints
from hwr.training.convolutional import fit, fresh_training_set
from hwr.training.devset import DevSet
from hwr.training.job import Job, Options
from hwr.training.samples import Samples, Survey, read_samples, some_runs
from hwr.training.schedule import fresh_schedule
from hwr.training.tuning import fit_settings, starting_settings

DECODING = ["default", "closed-vocabulary", "no-history", "untuned"]
TRAINING = {
    "all": {},
    "no-augmentation": {"augmentation": 0.0},
    "no-sequence-training": {"sequence_weight": 0.0},
    "no-realignment": {"guided_share": 1.0},
    "three-states": {},
}


def retrained(
    name: str, model: Model, samples: Samples, options: Options, jobs: int | None
) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        job = Job(samples, options, Checkpoints(Path(folder) / name), jobs)
        data = fresh_training_set(job)
        if name == "three-states":
            lengths = (1, *[3] * (len(data.topology.alphabet) - 1))
            data = data._replace(topology=replace(data.topology, lengths=lengths))
        schedule = replace(fresh_schedule(len(samples.inks.rows), options.epochs), **TRAINING[name])
        return replace(model, optical=fit(job, data, schedule))


def measure(name: str, model: Model, heldout: Samples, jobs: int | None) -> str:
    if name == "no-history":
        heldout = replace(heldout, lines=[line._replace(page=line.id) for line in heldout.lines])
    language = (
        model.first_language.model.closed()
        if name == "closed-vocabulary"
        else model.first_language.model
    )
    dev, decoder = (
        DevSet(heldout, model.optical.emissions, jobs),
        Decoder(model.optical.topology, language),
    )
    settings = starting_settings("conv") if name == "untuned" else model.first_language.settings
    if name in TRAINING:
        some = DevSet(heldout.select(some_runs(heldout.lines, 200)), model.optical.emissions, jobs)
        settings = fit_settings(some, decoder, starting_settings("conv")).settings
    pairs = zip((line.text for line in dev.lines), dev.texts(decoder, settings), strict=True)
    return "| {} | {:.2f} | {:.2f} |".format(name, *error_rates(pairs, "punctuation"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the output of scripts.recipes.iam")
    parser.add_argument("names", nargs="*", default=[*DECODING, *TRAINING])
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    def read(fold: str) -> Samples:
        path = options.folder / f"{fold}.tsv"
        return read_samples(path, MarkRules(), Survey(), jobs=options.jobs)

    model, heldout = load_model(options.folder / "conv.hwr"), read("dev")
    if TRAINING.keys() & options.names:
        samples = read("train")
        samples = samples.select(range(0, len(samples), options.every))
    for name in options.names:
        variant = model
        if name not in DECODING:
            how = Options("conv", options.epochs, device=options.device)
            variant = retrained(name, model, samples, how, options.jobs)
        print(measure(name, variant, heldout, options.jobs), flush=True)


if __name__ == "__main__":
    main()
