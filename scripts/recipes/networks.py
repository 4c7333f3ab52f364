"""The networks of the bundled models, in stages that each start from a finished one.

    python -m scripts.recipes.networks DATA WORK STAGE

A stage that was stopped goes on from its last epoch. One whose data, parent or schedule has
changed is trained again.
"""

import argparse
import logging
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hwr.features.attention import ContextShape
from hwr.features.convolution import Shape
from hwr.hmm.topology import Topology
from hwr.model.file import load_model
from hwr.model.model import OpticalModel
from hwr.model.packing import pack_optical, unpack_optical
from hwr.support.archive import read_archive, write_archive
from hwr.support.files import atomic_write
from hwr.training.checkpoints import Checkpoints
from hwr.training.convolutional import fit
from hwr.training.job import Job, Options
from hwr.training.samples import Samples, joined
from hwr.training.schedule import Schedule, TrainingLine, TrainingSet
from scripts.recipes import collage
from scripts.recipes.correspondence import formulas
from scripts.recipes.fonts import FONTS, load_fonts
from scripts.recipes.lines import lines_of
from scripts.recipes.prose import LANGUAGES, MEMOIRS, origins, prose
from scripts.recipes.provenance import Record, fingerprint, record_in
from scripts.recipes.sources import CONGRESS, IAM, OPEN_SOURCES, named
from scripts.recipes.synthetic import Scriptorium

NETWORK = (
    Shape(24, (4, 4), stride=(2, 2)),
    Shape(48, (3, 3), pool=(1, 2)),
    Shape(64, (3, 3), pool=(2, 2)),
    Shape(96, (3, 3)),
    Shape(208, (1, 4)),
    *(Shape(208, (3, 1), dilation=dilation, residual=True) for dilation in (1, 2, 4, 6, 1)),
)
CONTEXT = ContextShape(after=8, group=8, width=224, hidden=896)

_EPOCH_COLUMNS = 2_000_000
_PAGES_TO_CUT_UP = 100
_OPEN = {source.name: source.share for source in OPEN_SOURCES}
_OLD_HANDS = {
    CONGRESS.name: 20,
    **{"htromance": 7, "cremma-18": 6, "poilus": 4, "fondue-fr-18": 3, "timeus": 3},
    **{"fondue-fr-19": 2, "cremma-17": 2, "stanford": 2},
}
_SCHEDULE = Schedule(1, NETWORK, batch_columns=20_480, rate=0.006, falling_share=0.8)


class Released(NamedTuple):
    """A bundled model as it was at a commit, whose own recipes made it."""

    name: str
    commit: str


class Stage(NamedTuple):
    """All shares are of the columns that it sees."""

    parent: str | Released
    real: dict[str, float]
    """By collection."""
    pasted: dict[str, float]
    """By the collection whose hands are cut up."""
    drawn: float
    schedule: Schedule


STAGES = {
    "whole-line": Stage(
        Released("general", "0d906fa"),
        _OPEN | {IAM.name: 40},
        _OLD_HANDS | {IAM.name: 10},
        10,
        replace(_SCHEDULE, epochs=9, context=CONTEXT, falling_share=0.2),
    ),
    "old-hands": Stage(
        "whole-line",
        _OPEN | {IAM.name: 50},
        _OLD_HANDS | {IAM.name: 10},
        10,
        replace(_SCHEDULE, epochs=20, context=CONTEXT, rate=0.005, falling_share=1.0),
    ),
    "general": Stage(
        "old-hands",
        _OPEN | {IAM.name: 50},
        {name: share * 0.8 for name, share in _OLD_HANDS.items()} | {IAM.name: 8},
        8,
        replace(_SCHEDULE, epochs=80, context=CONTEXT, rate=0.005, falling_share=1.0),
    ),
    "open": Stage(
        Released("open", "0d906fa"),
        _OPEN,
        _OLD_HANDS,
        10,
        replace(_SCHEDULE, epochs=30, rate=0.005, falling_share=1.0),
    ),
}


def network(
    name: str, data: Path, work: Path, options: Options, jobs: int | None
) -> tuple[OpticalModel, Record]:
    path, stage = work / f"{name}.network", STAGES[name]
    if isinstance(stage.parent, Released):
        start, parent = _released(stage.parent, work)
    else:
        start, parent = network(stage.parent, data, work, options, jobs)
    sources = [named(collection).origin(data) for collection in stage.real | stage.pasted]
    sources += [part for shelf in (*LANGUAGES, MEMOIRS) for part in origins(shelf, data)]
    sources.append(FONTS._asdict())
    record = {"name": name, "parent": parent, "sources": sources}
    record["fingerprint"] = fingerprint(stage, options.seed, parent["fingerprint"], sources)
    if record_in(path).get("fingerprint") != record["fingerprint"]:
        checkpoints, began = Checkpoints(path), time.process_time()
        checkpoints.fingerprint = record["fingerprint"]
        samples, lines = training_set(stage, start, data, work, jobs)
        optical = fit(
            Job(samples, options, checkpoints, jobs), lines, stage.schedule, start.emissions
        )
        record["columns"] = stage.schedule.epochs * _EPOCH_COLUMNS
        record["cpu minutes"] = round((time.process_time() - began) / 60, 1)
        header, arrays = pack_optical(optical)
        write_archive(path, header | {"record": record}, arrays)
        checkpoints.remove()
    return unpack_optical(*read_archive(path, "a network")), record_in(path)


def training_set(
    stage: Stage, start: OpticalModel, data: Path, work: Path, jobs: int | None
) -> tuple[Samples, TrainingSet]:
    """The network that the stage starts from aligns the bare scans, and cuts up the hands."""
    parts = {
        name: lines_of(named(name), data, "train", work, jobs, start)
        for name in stage.real | stage.pasted
    }
    hands = {n: list(collage.hands_of(parts[n], start, _PAGES_TO_CUT_UP)) for n in stage.pasted}
    scriptorium = Scriptorium(
        _paragraphs(data, work), *load_fonts(data / "fonts"), hands, hands.get(CONGRESS.name, [])
    )
    samples = joined([parts[name] for name in stage.real])
    unit = _EPOCH_COLUMNS / (sum(stage.real.values()) + sum(stage.pasted.values()) + stage.drawn)
    return samples, TrainingSet(
        start.topology,
        samples.inks,
        samples.units(start.topology.alphabet),
        None,
        unit * _visits(samples, stage.real),
        _fresh(scriptorium, stage, unit, start.topology),
    )


def _released(model: Released, work: Path) -> tuple[OpticalModel, Record]:
    path, inside = work / f"{model.name}-{model.commit}.hwr", f"hwr/model/bundled/{model.name}.hwr"
    if not path.exists():
        with atomic_write(path) as stream:
            stream.write(subprocess.check_output(["git", "show", f"{model.commit}:{inside}"]))
    loaded = load_model(path)
    sources = [credit._asdict() for credit in loaded.card.data]
    return loaded.optical, {"name": model.name, "fingerprint": model.commit, "sources": sources}


def _paragraphs(data: Path, work: Path) -> dict[str, list[str]]:
    paragraphs = {language: prose(language, data, work) for language in LANGUAGES}
    memoirs = prose(MEMOIRS, data, work)
    novels = paragraphs["en"][:: len(paragraphs["en"]) // len(memoirs) + 1]
    return paragraphs | {"en": [*novels, *memoirs, *formulas(memoirs, len(memoirs))]}


def _fresh(
    scriptorium: Scriptorium, stage: Stage, unit: float, topology: Topology
) -> Callable[[int], Sequence[TrainingLine]]:
    """`unit` is the number of columns that a share of one has in an epoch."""

    def lines(epoch: int) -> list[TrainingLine]:
        rng = np.random.default_rng([epoch, int(fingerprint(stage), 16)])
        made = list(scriptorium.drawn(unit * stage.drawn, rng))
        for collection, share in stage.pasted.items():
            made += scriptorium.pasted(collection, unit * share, rng)
        return [TrainingLine(ink, topology.units(text)) for text, ink in made]

    return lines


def _visits(samples: Samples, shares: dict[str, float]) -> np.ndarray:
    columns: Counter[str] = Counter()
    for line, width in zip(samples.lines, np.diff(samples.inks.starts), strict=True):
        columns[line.collection] += width
    return np.array([shares[line.collection] / columns[line.collection] for line in samples.lines])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds each source in a folder of its name")
    parser.add_argument("work", type=Path)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hwr").setLevel(logging.INFO)
    network(given.stage, given.data, given.work, Options("conv", device=given.device), given.jobs)


if __name__ == "__main__":
    main()
