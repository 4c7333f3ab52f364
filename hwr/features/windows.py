"""The paper's frames: a sliding window over the line, reduced by principal component analysis."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hwr.support.arrays import Array

COLUMNS_PER_FRAME = 2
_SLICES_PER_WINDOW = 7
_DIMENSIONS = 30


def windows(ink: Array) -> Array:
    """From uint8[rows, columns] to float32[frames, 7 × rows]: each slice with its neighbours."""
    slices = (ink[:, 0::2].astype(np.float32) + ink[:, 1::2]).T / np.float32(2 * 255)
    padded = np.pad(np.sqrt(slices), ((_SLICES_PER_WINDOW // 2,) * 2, (0, 0)))
    view = sliding_window_view(padded, (_SLICES_PER_WINDOW, len(ink)))
    return view.reshape(len(slices), -1).copy()


@dataclass(frozen=True)
class WindowPca:
    """frame = (window − mean) · components."""

    mean: Array
    components: Array

    def __call__(self, ink: Array) -> Array:
        """The frames of a normalised line, float32[frames, 30]."""
        return np.asarray((windows(ink) - self.mean) @ self.components)

    @classmethod
    def fit(cls, inks: Iterable[Array]) -> "WindowPca":
        sample = np.concatenate([windows(ink) for ink in inks])
        mean = sample.mean(axis=0, dtype=float).astype(np.float32)
        sample -= mean
        _, vectors = np.linalg.eigh((sample.T @ sample).astype(float))
        return cls(mean, np.ascontiguousarray(vectors[:, ::-1][:, :_DIMENSIONS], np.float32))
