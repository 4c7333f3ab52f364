"""The paper's frames of a training set."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from hwr.document.marks import MarkRules
from hwr.features.windows import WindowPca
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike
from hwr.support.storage import Ragged
from hwr.support.threads import single_threaded_libraries, thread_map
from hwr.training.samples import Samples, Survey, read_samples

_LINES_FOR_PCA = 500
_LINES_IN_A_SAMPLE = 1000


def spread_over(count: int, most: int) -> list[int]:
    """At most `most` indices, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()


def fit_pca(samples: Samples) -> WindowPca:
    with single_threaded_libraries():
        return WindowPca.fit(map(samples.ink, spread_over(len(samples), _LINES_FOR_PCA)))


def frames_of(samples: Samples, pca: WindowPca, jobs: int | None, folder: Path | None) -> Ragged:
    return Ragged.collect(thread_map(pca, map(samples.ink, range(len(samples))), jobs), folder)


def sample_frames(paths: Iterable[PathLike]) -> Array:
    """Frames, float32[n, 30], from lines all over a collection."""
    survey = Survey()
    samples = read_samples(paths, MarkRules(), survey)
    if not len(samples):
        raise InputError(survey.problems[0] if survey.problems else "no line has a transcript")
    chosen = samples.select(spread_over(len(samples), _LINES_IN_A_SAMPLE))
    return frames_of(chosen, fit_pca(chosen), None, None).rows
