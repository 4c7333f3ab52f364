"""The stage that learns the feature map. It needs PyTorch, which it imports only when run."""

import importlib.util
import time

from hwr.features.convolution import ConvolutionalMap
from hwr.hmm.topology import Topology, fit_lengths
from hwr.model.emissions import HybridEmissions
from hwr.model.model import OpticalModel
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.extras import install_command
from hwr.support.progress import Task
from hwr.training.gaussian import grapheme_columns
from hwr.training.job import Job
from hwr.training.schedule import (
    Schedule,
    TrainingSet,
    adaptation_schedule,
    fresh_schedule,
    round_schedule,
)

HOW_TO_INSTALL = f"run: {install_command('torch')}"

_COLUMNS_PER_STATE = 5.5
_SKIP_PENALTY = 0.5
_SECONDS_BETWEEN_CHECKPOINTS = 20


def has_pytorch() -> bool:
    return importlib.util.find_spec("torch") is not None


def check_device(device: str) -> None:
    if not has_pytorch():
        raise InputError(f"training a convolutional map needs PyTorch; {HOW_TO_INSTALL}")
    from hwr.training.neural.trainer import has_cuda

    if device == "cuda" and not has_cuda():
        raise InputError("--device cuda: PyTorch finds no CUDA device on this machine")


def fresh_training_set(job: Job) -> TrainingSet:
    """The baseline's alignment, and a topology fitted to it at the network's frame rate."""
    bounds = grapheme_columns(job)
    alphabet = job.samples.alphabet()
    units = job.samples.units(alphabet)
    lengths = fit_lengths(units, bounds, len(alphabet), _COLUMNS_PER_STATE)
    return TrainingSet(Topology(alphabet, lengths, _SKIP_PENALTY), job.samples.inks, units, bounds)


def train_network(job: Job) -> OpticalModel:
    columns, options = len(job.samples.inks.rows), job.options
    return fit(job, fresh_training_set(job), fresh_schedule(columns, options.epochs))


def adapt_network(
    job: Job, topology: Topology, emissions: HybridEmissions, bounds: list[Array] | None
) -> OpticalModel:
    assert isinstance(emissions.features, ConvolutionalMap)
    schedule = adaptation_schedule(
        len(job.samples.inks.rows), emissions.features, job.options.epochs
    )
    data = TrainingSet(topology, job.samples.inks, job.samples.units(topology.alphabet), bounds)
    return fit(job, data, schedule, emissions)


def adapt_lightly(job: Job, topology: Topology, emissions: HybridEmissions) -> OpticalModel:
    assert isinstance(emissions.features, ConvolutionalMap)
    data = TrainingSet(topology, job.samples.inks, job.samples.units(topology.alphabet), None)
    schedule = round_schedule(len(job.samples.inks.rows), emissions.features, job.options.epochs)
    return fit(job, data, schedule, emissions)


def fit(
    job: Job, data: TrainingSet, schedule: Schedule, start: HybridEmissions | None = None
) -> OpticalModel:
    from hwr.training.neural.trainer import Trainer

    options = job.options
    trainer = Trainer(
        data, schedule, start, seed=options.seed, device=options.device, jobs=job.jobs
    )
    if saved := job.checkpoints.load("network"):
        trainer.load_state(saved.arrays)
    last_saved = time.monotonic()
    task = Task("Learning the letters", schedule.epochs, done=trainer.epochs_done)

    def show(share: float, loss: float) -> None:
        epoch = f"epoch {trainer.epochs_done + 1} of {schedule.epochs}"
        task.advance(share, f"{epoch}, loss {loss:.2f}")

    while trainer.epochs_done < schedule.epochs:
        trainer.run_epoch(show)
        is_last = trainer.epochs_done == schedule.epochs
        if is_last or time.monotonic() - last_saved >= _SECONDS_BETWEEN_CHECKPOINTS:
            job.checkpoints.save("network", {}, trainer.state())
            last_saved = time.monotonic()
    return OpticalModel(data.topology, trainer.export())
