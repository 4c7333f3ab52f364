"""Augmented lines in batches of equal width."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwr.imaging.augmentation import augment
from hwr.support.arrays import Array

_WIDTH_STEP = 32
"""Few distinct shapes let the convolution library reuse its plans."""
_STRETCH = 0.11


class Plan(NamedTuple):
    """Which lines make a batch, and the width to which all are stretched."""

    lines: Array
    columns: int
    seed: int


class Batch(NamedTuple):
    lines: Array
    inks: Array
    """uint8[lines, rows, columns]."""
    origins: list[Array]
    """For each line, the position in the original that each column shows."""


def plan_epoch(
    widths: Array,
    least_widths: Array,
    batch_columns: int,
    rng: np.random.Generator,
    strength: float,
) -> list[Plan]:
    """Stretch each line at random, and batch those that come out equally wide: none is padded."""
    wanted = np.maximum(
        widths * np.exp(rng.normal(0, strength * _STRETCH, len(widths))), least_widths
    )
    order = np.argsort(wanted, kind="stable")
    groups = np.cumsum(wanted[order]) // batch_columns
    plans = []
    for lines in np.split(order, np.flatnonzero(np.diff(groups)) + 1):
        columns = _WIDTH_STEP * max(round(float(np.quantile(wanted[lines], 0.6)) / _WIDTH_STEP), 1)
        plans.append(Plan(lines, columns, int(rng.integers(2**62))))
    return [plans[index] for index in rng.permutation(len(plans))]


def make_batch(inks: Sequence[Array], plan: Plan, strength: float) -> Batch:
    """`inks` are uint8[columns, rows]."""
    rng = np.random.default_rng(plan.seed)
    batch = np.zeros((len(plan.lines), inks[0].shape[1], plan.columns), np.uint8)
    origins = []
    for target, line in zip(batch, plan.lines, strict=True):
        ink = inks[line].T
        # A batch of very short lines spans many widths, so the shortest get a margin instead.
        margin = max(int(plan.columns / 1.4) - ink.shape[1], 0)
        target[:], origin = augment(
            np.pad(ink, ((0, 0), (0, margin))).copy(), plan.columns, rng, strength
        )
        origins.append(origin)
    return Batch(plan.lines, batch, origins)
