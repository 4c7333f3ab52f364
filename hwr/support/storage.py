"""Many arrays of different lengths in one file, so that a corpus need not fit in memory."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hwr.support.arrays import Array


@dataclass(frozen=True)
class Ragged:
    """Item i is rows[starts[i] : starts[i + 1]]."""

    rows: Array
    starts: Array

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Array:
        return self.rows[self.starts[index] : self.starts[index + 1]]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    @classmethod
    def collect(cls, items: Iterable[Array], folder: Path | None = None) -> "Ragged":
        """Store arrays [any, D] in a nameless file in `folder`, which goes when the result does."""
        starts, item = [0], np.zeros((0, 0))
        with tempfile.TemporaryFile(dir=folder) as file:
            for item in items:
                file.write(item.tobytes())
                starts.append(starts[-1] + len(item))
            if not starts[-1]:
                return cls(item, np.array(starts))
            file.flush()
            rows = np.memmap(file, item.dtype, "c", shape=(starts[-1], item.shape[1]))
        return cls(np.asarray(rows), np.array(starts))
