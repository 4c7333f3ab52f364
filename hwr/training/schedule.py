"""What a network is trained on, what shape it has, and for how long it learns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hwr.features.attention import ContextShape
from hwr.features.convolution import ConvolutionalMap, Shape
from hwr.hmm.topology import Topology
from hwr.support.arrays import Array
from hwr.support.storage import Ragged

NETWORK = (
    Shape(16, (3, 3), pool=(2, 2)),
    Shape(32, (3, 3), pool=(1, 2)),
    Shape(48, (3, 3), pool=(2, 2)),
    Shape(96, (3, 3), pool=(1, 2)),
    Shape(160, (1, 2)),
    *(Shape(160, (3, 1), dilation=dilation, residual=True) for dilation in (1, 2, 4, 1)),
)
"""A frame is four columns, about a third of a letter, and sees four letters to each side."""

_IAM_COLUMNS = 3_200_000
"""The size of IAM's training set, about 6,000 lines, on which the schedule was tuned."""

_COLUMNS_OF_A_ROUND = 300_000

_ADAPTATION = (
    # share of IAM, epochs, rate, dropout
    (0.02, 30, 0.004, 0.1),
    (0.06, 18, 0.004, 0.1),
    (0.25, 25, 0.01, 0.2),
    (0.4, 16, 0.01, 0.2),
    (1.0, 8, 0.01, 0.1),
    (5.0, 3, 0.01, 0.1),
)
"""A few pages get a gentle three minutes. From about 1,500 lines on, the network may move as far
as a new one would, for as many epochs as fit in twenty minutes of one core."""


class TrainingLine(NamedTuple):
    ink: Array
    """uint8[columns, rows]."""
    units: Array
    bounds: Array | None = None


class TrainingSet(NamedTuple):
    topology: Topology
    inks: Ragged
    """uint8[columns, rows] for each line."""
    units: Sequence[Array]
    bounds: Sequence[Array] | None
    """Each unit's columns by the Gaussian baseline, for a network that cannot yet align."""
    visits: Array | None = None
    """How often each line is seen in an epoch, on average. By default, once."""
    fresh: Callable[[int], Sequence[TrainingLine]] | None = None
    """Makes further lines, which are seen in one epoch only."""

    def epoch(self, number: int) -> list[TrainingLine]:
        own = (
            TrainingLine(self.inks[n], self.units[n], self.bounds[n] if self.bounds else None)
            for n in self.lines_of_epoch(number)
        )
        return [*own, *(self.fresh(number) if self.fresh else ())]

    def lines_of_epoch(self, epoch: int) -> Array:
        """Each line's turns are evenly spaced, so that none comes twice before its time."""
        if self.visits is None:
            return np.arange(len(self.inks))
        phase = np.random.default_rng(0).random(len(self.inks))
        before, after = ((e * self.visits + phase).astype(int) for e in (epoch, epoch + 1))
        return np.repeat(np.arange(len(self.inks)), after - before)


@dataclass(frozen=True)
class Schedule:
    epochs: int
    shapes: tuple[Shape, ...] = NETWORK
    batch_columns: int = 8192
    rate: float = 0.01
    weight_decay: float = 0.03
    dropout: float = 0.1
    augmentation: float = 1.0
    guided_share: float = 0.08
    """The share of training that follows the baseline's alignment instead of the network's own."""
    sequence_weight: float = 0.7
    falling_share: float = 0.8
    """Over which the rate falls. A stage that others will go on from needs next to none."""
    context: ContextShape | None = None
    frozen_layers: int = 0
    """The first layers see only strokes. Leaving them as they are saves much time."""
    freezes_context: bool = False

    def rate_at(self, done: float) -> float:
        """A short rise, a plateau, and a fall to nothing."""
        return self.rate * min(done / 0.02, 1.0, (1.005 - done) / self.falling_share)


def fresh_schedule(columns: int, epochs: int | None) -> Schedule:
    """For lines with `columns` in all. Less data is seen more often, in smaller batches."""
    share = columns / _IAM_COLUMNS
    epochs = epochs or round(min(max(8 * share**-0.55, 4), 100))
    return Schedule(epochs, NETWORK, _batch_columns(share))


def adaptation_schedule(columns: int, start: ConvolutionalMap, epochs: int | None) -> Schedule:
    share = columns / _IAM_COLUMNS
    shares, *choices = np.transpose(_ADAPTATION)
    usual, rate, dropout = (float(np.interp(np.log(share), np.log(shares), c)) for c in choices)
    return Schedule(
        epochs or round(usual),
        tuple(layer.shape for layer in start.layers),
        _batch_columns(share),
        rate,
        dropout=dropout,
        context=start.context.shape if start.context else None,
        freezes_context=True,
    )


def round_schedule(columns: int, start: ConvolutionalMap, epochs: int | None) -> Schedule:
    """For a round of self-training. A few pages are seen more than once."""
    epochs = epochs or int(np.clip(_COLUMNS_OF_A_ROUND // columns, 1, 3))
    schedule = adaptation_schedule(columns, start, epochs)
    return replace(schedule, rate=0.004, dropout=0.1, batch_columns=4096, frozen_layers=2)


def _batch_columns(share: float) -> int:
    return 8192 if share > 0.5 else 4096
