"""The networks of the bundled models, in stages that each start from a finished one.

    python -m scripts.recipes.networks DATA WORK [STAGE...]

A stage that was stopped goes on from its last epoch. With `--start MODEL`, a stage goes on from a
finished model, such as a bundled one, and the earlier stages are not needed.
"""

import argparse
import hashlib
import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hwr.features.convolution import Shape
from hwr.model.catalogue import model_path
from hwr.model.file import load_model
from hwr.model.model import OpticalModel
from hwr.model.packing import pack_optical, unpack_optical
from hwr.support.archive import read_archive, write_archive
from hwr.training.adaptation import extend_alphabet
from hwr.training.checkpoints import Checkpoints
from hwr.training.convolutional import fit, fresh_training_set
from hwr.training.frames import spread_over
from hwr.training.job import Job, Options
from hwr.training.samples import Samples, joined
from hwr.training.schedule import Schedule, TrainingSet
from scripts.recipes import convention, synthetic
from scripts.recipes.lines import lines_of
from scripts.recipes.sources import IAM, OPEN_SOURCES, OPEN_TERMS, named

NETWORK = (
    Shape(24, (4, 4), stride=(2, 2)),
    Shape(48, (3, 3), pool=(1, 2)),
    Shape(64, (3, 3), pool=(2, 2)),
    Shape(96, (3, 3)),
    Shape(208, (1, 4)),
    *(Shape(208, (3, 1), dilation=dilation, residual=True) for dilation in (1, 2, 4, 6, 1)),
)
"""A frame sees six letters to each side."""

_EPOCH_COLUMNS = 4_000_000
_FIRST_LINES = 2_400
_OPEN = {source.name: source.share for source in OPEN_SOURCES}
_SCHEDULE = Schedule(1, NETWORK, batch_columns=12_288, dropout=0)
_FALLING = replace(_SCHEDULE, rate=0.008, falling_share=1.0)


class Stage(NamedTuple):
    start: str | None
    shares: dict[str, float]
    """Of all the columns that it sees, by collection."""
    schedule: Schedule
    is_averaged: bool = False
    """With its start. After a short stage, that keeps the strengths of both."""


STAGES = {
    "first": Stage(
        None,
        {"copiste": 1, "tapuscorpus": 1, "fondue-fr-19": 1, synthetic.NAME: 1},
        replace(_SCHEDULE, epochs=1, batch_columns=4096, guided_share=0.4, falling_share=0.2),
    ),
    "trunk": Stage(
        "first", _OPEN | {synthetic.NAME: 20}, replace(_SCHEDULE, epochs=8, falling_share=0.005)
    ),
    "without-iam": Stage("trunk", _OPEN | {synthetic.NAME: 16}, replace(_FALLING, epochs=5)),
    "open": Stage(
        "without-iam",
        _OPEN | {synthetic.NAME: 16},
        replace(_FALLING, epochs=16, rate=0.006, dropout=0.1),
    ),
    "with-iam": Stage(
        "trunk", _OPEN | {synthetic.NAME: 16, IAM.name: IAM.share}, replace(_FALLING, epochs=14)
    ),
    "long": Stage(
        "with-iam",
        _OPEN | {synthetic.NAME: 16, IAM.name: 26},
        replace(_FALLING, epochs=45, rate=0.007, dropout=0.1),
    ),
    "general": Stage(
        "long",
        _OPEN | {synthetic.NAME: 12, IAM.name: 80},
        replace(_FALLING, epochs=7, rate=0.003, dropout=0.1),
        is_averaged=True,
    ),
}


def network(
    name: str, data: Path, work: Path, options: Options, jobs: int | None, base: str | None = None
) -> OpticalModel:
    path, stage = work / f"{name}.network", STAGES[name]
    if path.exists():
        return unpack_optical(*read_archive(path, "a network"))
    if base:
        start, origin = _optical_of(base, stage), model_path(base)
    else:
        start = stage.start and network(stage.start, data, work, options, jobs)
        origin = work / f"{stage.start}.network"
    samples = joined([_collection(part, data, work, jobs) for part in stage.shares])
    if not start:
        samples = samples.select(spread_over(len(samples), _FIRST_LINES))
    checkpoints = Checkpoints(path)
    digest = hashlib.sha256(repr((stage, options, samples.lines)).encode())
    digest.update(origin.read_bytes() if start else b"")
    checkpoints.fingerprint = digest.hexdigest()
    job = Job(samples, options, checkpoints, jobs)
    if start:
        topology, emissions = extend_alphabet(start.topology, start.emissions, convention.ALPHABET)
        units, visits = samples.units(topology.alphabet), _visits(samples, stage.shares)
        lines = TrainingSet(topology, samples.inks, units, None, visits)
        optical = fit(job, lines, stage.schedule, emissions)
    else:
        optical = fit(job, fresh_training_set(job), stage.schedule)
    header, arrays = pack_optical(optical)
    if start and stage.is_averaged:
        arrays = {key: (arrays[key] + old) / 2 for key, old in pack_optical(start)[1].items()}
    write_archive(path, header, arrays)
    checkpoints.remove()
    return unpack_optical(header, arrays)


def _optical_of(name: str, stage: Stage) -> OpticalModel:
    model = load_model(name)
    if IAM.name not in stage.shares and not model.card.terms.startswith(OPEN_TERMS):
        raise SystemExit(f"{name}: its terms are not open, so no open stage may start from it")
    return model.optical


def _collection(name: str, data: Path, work: Path, jobs: int | None) -> Samples:
    if name == synthetic.NAME:
        return joined(synthetic.batches(data, work))
    return lines_of(named(name), data, "train", work, jobs)


def _visits(samples: Samples, shares: dict[str, float]) -> np.ndarray:
    columns: Counter[str] = Counter()
    for line, width in zip(samples.lines, np.diff(samples.inks.starts), strict=True):
        columns[line.collection] += width
    visits = [shares[line.collection] / columns[line.collection] for line in samples.lines]
    return np.array(visits) * _EPOCH_COLUMNS / sum(shares.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds each source in a folder of its name")
    parser.add_argument("work", type=Path)
    parser.add_argument("stages", nargs="+", choices=STAGES)
    parser.add_argument("--start", metavar="MODEL", help="for the first of the stages")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hwr").setLevel(logging.INFO)
    options = Options("conv", device=given.device)
    for number, name in enumerate(given.stages):
        network(name, given.data, given.work, options, given.jobs, None if number else given.start)


if __name__ == "__main__":
    main()
