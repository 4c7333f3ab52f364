"""The training loop of the network."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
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
from hwr.training.schedule import Schedule, TrainingSet

_PRIOR_MEMORY = 0.995
_EXAMPLE_LINES = 64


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
        self.network = Network(schedule.shapes, states, schedule.dropout)
        self.prior = np.full(states, 1 / states)
        if start is not None:
            assert isinstance(start.features, ConvolutionalMap)
            examples = torch.from_numpy(self._examples())
            self.network.restore(start.features, start.classifier, examples)
            self.prior = np.exp(start.log_prior.astype(float))
        self.network.to(device)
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
        plans = self._plan(epoch)
        with single_threaded_libraries(), ThreadPoolExecutor(self.jobs) as pool:
            for number, batch in enumerate(self._batches(plans, pool)):
                done = (epoch + (number + 1) / len(plans)) / schedule.epochs
                guided = self.data.bounds is not None and done <= schedule.guided_share
                loss = self._step(batch, schedule.rate_at(done), guided, pool)
                on_progress(1 / len(plans), loss)
        self.epochs_done += 1

    def _plan(self, epoch: int) -> list[Plan]:
        lines, schedule = self.data.lines_of_epoch(epoch), self.schedule
        # Stretching must leave every letter a frame and a half.
        least = 1.5 * COLUMN_MULTIPLE * np.array([len(self.data.units[line]) for line in lines])
        rng = np.random.default_rng([self.seed, epoch])
        widths = np.diff(self.data.inks.starts)[lines]
        plans = plan_epoch(widths, least, schedule.batch_columns, rng, schedule.augmentation)
        return [plan._replace(lines=lines[plan.lines]) for plan in plans]

    def _batches(self, plans: list[Plan], pool: ThreadPoolExecutor) -> Iterator[Batch]:
        make = partial(make_batch, self.data.inks, strength=self.schedule.augmentation)
        # In bursts, because on few cores this work and PyTorch's threads would stall each other.
        burst = 8 * self.jobs
        for start in range(0, len(plans), burst):
            yield from list(pool.map(make, plans[start : start + burst]))

    def _examples(self) -> Array:
        lines = np.random.default_rng(self.seed).choice(len(self.data.inks), _EXAMPLE_LINES)
        return np.concatenate([self.data.inks[line] for line in lines]).T[None].copy()

    def _step(self, batch: Batch, rate: float, guided: bool, pool: ThreadPoolExecutor) -> float:
        output = self.network(torch.from_numpy(batch.inks).to(self.device))
        log_posteriors, log_prior = output.detach().cpu().numpy(), self.log_prior
        data = self.data

        def differentiate(index: int) -> LineGradient:
            line = batch.lines[index]
            if guided and data.bounds is not None:
                middles = batch.origins[index].reshape(-1, COLUMN_MULTIPLE).mean(axis=1)
                labels = data.topology.divide_evenly(data.units[line], data.bounds[line], middles)
                return cross_entropy(log_posteriors[index], labels)
            return self.mmi(log_posteriors[index], log_prior, data.units[line])

        results = list(pool.map(differentiate, range(len(batch.lines))))
        gradient = np.stack([result.gradient for result in results])
        # Divided by the usual size, so that a small batch takes no larger share than its due.
        usual_frames = self.schedule.batch_columns / COLUMN_MULTIPLE
        output.backward(torch.from_numpy(gradient).to(self.device) / -usual_frames)
        self.optimizer.step(rate)

        counts = np.sum([result.occupancy for result in results], axis=0)
        frames = max(float(counts.sum()), 1.0)
        self.prior = _PRIOR_MEMORY * self.prior + (1 - _PRIOR_MEMORY) * counts / frames
        return sum(result.loss for result in results) / frames

    def export(self) -> HybridEmissions:
        features, classifier = self.network.export()
        return HybridEmissions(features, classifier, self.log_prior)

    def state(self) -> dict[str, Array]:
        tensors = self.network.state_dict() | self.optimizer.state()
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        return arrays | {"prior": self.prior, "epochs_done": np.array(self.epochs_done)}

    def load_state(self, arrays: dict[str, Array]) -> None:
        tensors = {name: torch.tensor(array) for name, array in arrays.items()}
        self.network.load_state_dict({name: tensors[name] for name in self.network.state_dict()})
        self.optimizer.load_state(tensors)
        self.prior, self.epochs_done = arrays["prior"], int(arrays["epochs_done"])
