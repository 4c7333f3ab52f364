"""The training loop of the network."""

import ctypes
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from hwr.features.convolution import ConvolutionalMap
from hwr.hmm.denominator import unit_bigram
from hwr.imaging.normalization import COLUMN_MULTIPLE
from hwr.model.emissions import HybridEmissions, log_prior_from_counts
from hwr.support.arrays import Array
from hwr.support.threads import available_cores, single_threaded_libraries
from hwr.training.batches import Batch, Plan, make_batch, plan_epoch
from hwr.training.mmi import LatticeFreeMmi, LineGradient, cross_entropy
from hwr.training.neural.network import Network
from hwr.training.neural.optimizer import Optimizer
from hwr.training.schedule import Schedule, TrainingLine, TrainingSet

_PRIOR_MEMORY = 0.995
_EXAMPLE_LINES, _EXAMPLE_COLUMNS = 64, 512


def has_cuda() -> bool:
    return bool(torch.cuda.is_available())


def keep_freed_memory() -> None:
    """By default glibc returns large blocks to the system, and each batch faults them in anew."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


class Trainer:
    """Trains a new network, or goes on from an exported one, and can be stopped after any epoch."""

    def __init__(
        self,
        data: TrainingSet,
        schedule: Schedule,
        start: HybridEmissions | None = None,
        *,
        seed: int = 0,
        device: str = "cpu",
        jobs: int | None = None,
    ) -> None:
        self.data, self.schedule, self.seed, self.device = data, schedule, seed, device
        self.jobs = jobs or available_cores()
        self.epochs_done = 0
        keep_freed_memory()
        states = data.topology.state_count
        torch.manual_seed(seed)
        self.network = Network(schedule.shapes, states, schedule.dropout, schedule.context)
        self.prior = np.full(states, 1 / states)
        if start is not None:
            assert isinstance(start.features, ConvolutionalMap)
            self.network.restore(start.features, start.classifier, self._examples())
            self.prior = np.exp(start.log_prior.astype(float))
        self.network.to(device)
        self.network.blocks[: schedule.frozen_layers].requires_grad_(False)
        if self.network.context and schedule.freezes_context:
            self.network.context.requires_grad_(False)
        self.optimizer = Optimizer(self.network, schedule.weight_decay)
        bigram = unit_bigram(data.units, len(data.topology.alphabet))
        self.mmi = LatticeFreeMmi(data.topology, bigram, schedule.sequence_weight)

    @property
    def log_prior(self) -> Array:
        return log_prior_from_counts(self.prior)

    def run_epoch(self, on_progress: Callable[[float, float], None]) -> None:
        """`on_progress` gets the share of an epoch just done, and that batch's loss a frame."""
        schedule, epoch = self.schedule, self.epochs_done
        torch.set_num_threads(self.jobs)
        torch.manual_seed(self.seed * 100_003 + epoch)
        self.network.train()
        self.network.blocks[: schedule.frozen_layers].eval()
        with single_threaded_libraries(), ThreadPoolExecutor(self.jobs) as pool:
            lines = self.data.epoch(epoch)
            plans = self._plan(lines, epoch)
            for number, batch in enumerate(self._batches(lines, plans, pool)):
                done = (epoch + (number + 1) / len(plans)) / schedule.epochs
                own = [lines[index] for index in batch.lines]
                loss = self._step(batch, own, done, pool)
                on_progress(1 / len(plans), loss)
        self.epochs_done += 1

    def _plan(self, lines: Sequence[TrainingLine], epoch: int) -> list[Plan]:
        # Stretching must leave every letter a frame and a half.
        least = 1.5 * COLUMN_MULTIPLE * np.array([len(line.units) for line in lines])
        rng, schedule = np.random.default_rng([self.seed, epoch]), self.schedule
        widths = np.array([len(line.ink) for line in lines])
        return plan_epoch(widths, least, schedule.batch_columns, rng, schedule.augmentation)

    def _batches(
        self, lines: Sequence[TrainingLine], plans: list[Plan], pool: ThreadPoolExecutor
    ) -> Iterator[Batch]:
        inks = [line.ink for line in lines]
        make = partial(make_batch, inks, strength=self.schedule.augmentation)
        # In bursts, because on few cores this work and PyTorch's threads would stall each other.
        burst = 8 * self.jobs
        for start in range(0, len(plans), burst):
            yield from list(pool.map(make, plans[start : start + burst]))

    def _examples(self) -> torch.Tensor:
        """Stretches of many lines, as uint8[lines, rows, columns]."""
        lines = np.random.default_rng(self.seed).choice(len(self.data.inks), _EXAMPLE_LINES)
        joined = np.concatenate([self.data.inks[line] for line in lines])
        width = min(len(joined), _EXAMPLE_COLUMNS)
        stretches = joined[: len(joined) // width * width].reshape(-1, width, joined.shape[1])
        return torch.from_numpy(stretches.swapaxes(1, 2).copy())

    def _step(
        self, batch: Batch, lines: Sequence[TrainingLine], done: float, pool: ThreadPoolExecutor
    ) -> float:
        output = self.network(torch.from_numpy(batch.inks).to(self.device))
        log_posteriors, log_prior = output.detach().cpu().numpy(), self.log_prior

        def differentiate(index: int) -> LineGradient:
            _, units, bounds = lines[index]
            if bounds is not None and done <= self.schedule.guided_share:
                middles = batch.origins[index].reshape(-1, COLUMN_MULTIPLE).mean(axis=1)
                labels = self.data.topology.divide_evenly(units, bounds, middles)
                return cross_entropy(log_posteriors[index], labels)
            return self.mmi(log_posteriors[index], log_prior, units)

        results = list(pool.map(differentiate, range(len(batch.lines))))
        gradient = np.stack([result.gradient for result in results])
        # Divided by the usual size, so that a small batch takes no larger share than its due.
        usual_frames = self.schedule.batch_columns / COLUMN_MULTIPLE
        output.backward(torch.from_numpy(gradient).to(self.device) / -usual_frames)
        self.optimizer.step(self.schedule.rate_at(done))

        counts = np.sum([result.occupancy for result in results], axis=0)
        frames = max(float(counts.sum()), 1.0)
        self.prior = _PRIOR_MEMORY * self.prior + (1 - _PRIOR_MEMORY) * counts / frames
        return sum(result.loss for result in results) / frames

    def export(self) -> HybridEmissions:
        features, classifier = self.network.export()
        peaks = self.network.peaks(self._examples().to(self.device))
        return HybridEmissions(replace(features, peaks=peaks), classifier, self.log_prior)

    def state(self) -> dict[str, Array]:
        tensors = self.network.state_dict() | self.optimizer.state()
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        return arrays | {"prior": self.prior, "epochs_done": np.array(self.epochs_done)}

    def load_state(self, arrays: dict[str, Array]) -> None:
        tensors = {name: torch.tensor(array) for name, array in arrays.items()}
        self.network.load_state_dict({name: tensors[name] for name in self.network.state_dict()})
        self.optimizer.load_state(tensors)
        self.prior, self.epochs_done = arrays["prior"], int(arrays["epochs_done"])
