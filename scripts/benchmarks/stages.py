"""Where a page's CPU time goes, and the least that each stage could take."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial, reduce
from math import prod
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

import cv2
import numpy as np

from hwr.decoder.optical_lookahead import look_ahead_in_ink
from hwr.document.page import Page
from hwr.features.convolution import ConvolutionalMap, Layer
from hwr.imaging.loading import load_image, load_scan
from hwr.model.file import load_model
from hwr.recognition.cutting import Cutter
from hwr.recognition.frame_scores import ScoredLine
from hwr.recognition.lines import prepare_lines
from hwr.recognition.reader import Reader
from hwr.recognition.transcribing import transcription
from hwr.segmenting.learned.network import LayoutNetwork, through
from hwr.support.arrays import Array

Result = TypeVar("Result")

_SQUARE = np.random.default_rng(0).random((768, 768), np.float32)


class Profile:
    def __init__(self) -> None:
        self.reader = Reader(load_model())
        self.cutter = Cutter("page", "learned", self.reader.model.optical)
        self.spent, self.least = Counter[str](), Counter[str]()

    def add(self, scan: Path) -> None:
        optical = self.reader.model.optical
        grey = self._timed("loading", load_image, scan)
        self.least["loading"] += _seconds(lambda: load_scan(scan, least_side=1, as_grey=True))

        with self._multiplying("finding and cutting lines"):
            cut = self._timed("finding and cutting lines", self.cutter.cut_pixels, Page(""), grey)

        ready = [line for _, line in self._timed("normalising", list, prepare_lines(cut)) if line]
        for line in ready:
            self.least["normalising"] += _one_resampling(line.cut.pixels, line.normalized.ink)

        with self._multiplying("the network"):
            scores = (optical.emissions.scores(line.normalized.ink) for line in ready)
            lines = list(map(ScoredLine, ready, self._timed("the network", list, scores)))

        first = [line.scores for line in lines[:20]]
        code = self._timed("choosing the language", self.reader.choose, first)
        for line in lines:
            found = self._timed("the search", self.reader.search_line, line, code)
            self.least["the search"] += _seconds(
                look_ahead_in_ink, optical.topology, line.scores, 1.0
            )
            self._timed("boxes and confidences", transcription, found, 0)

    def _timed(self, stage: str, work: Callable[..., Result], *arguments: object) -> Result:
        start = time.thread_time()
        result = work(*arguments)
        self.spent[stage] += time.thread_time() - start
        return result

    @contextmanager
    def _multiplying(self, stage: str) -> Iterator[None]:
        """The limit is the time of the layers' products at the rate of one large matrix product."""
        products: list[float] = []

        def counted(network: type) -> AbstractContextManager[object]:
            apply = network.__call__

            def call(own: ConvolutionalMap | LayoutNetwork, pixels: Array) -> object:
                products.append(_products(own, *pixels.shape))
                return apply(own, pixels)

            return patch.object(network, "__call__", call)

        with counted(ConvolutionalMap), counted(LayoutNetwork):
            yield
        self.least[stage] += sum(products) * _seconds_of_a_product()


def _products(network: ConvolutionalMap | LayoutNetwork, rows: int, columns: int) -> float:
    counts = []

    def size_after(layer: Layer, size: tuple[int, float]) -> tuple[int, float]:
        shape = layer.shape
        after = shape.rows_after(size[0]), size[1] / shape.stride[0] / shape.pool[0]
        counts.append(layer.weights.size * prod(after + shape.pool))
        return after

    steps = [partial(size_after, layer) for layer in network.layers]
    if isinstance(network, LayoutNetwork):
        through(steps, lambda _, fine: fine, (rows, columns))
        return sum(counts)
    _, frames = reduce(lambda size, step: step(size), steps, (rows, columns))
    if context := network.context:
        counts += [frames / context.shape.group * m.size for m in context.weights.values()]
    return sum(counts)


def _seconds_of_a_product() -> float:
    """Of floats, in a large matrix product."""
    return min(_seconds(np.matmul, _SQUARE, _SQUARE) for _ in range(3)) / len(_SQUARE) ** 3


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.thread_time()
    work(*arguments)
    return time.thread_time() - start


def _one_resampling(pixels: Array, ink: Array) -> float:
    return _seconds(cv2.resize, pixels, ink.shape[::-1], None, 0, 0, cv2.INTER_AREA)


def stage_rows(scans: Sequence[Path]) -> Iterator[str]:
    profile = Profile()
    for code in profile.reader.model.languages:
        profile.reader.decoder(code)
    profile.add(scans[0])  # That loads the kernels.
    profile.spent.clear()
    profile.least.clear()
    for scan in scans:
        profile.add(scan)
    for stage, seconds in profile.spent.items():
        least = f", limit {1000 * profile.least[stage] / len(scans):.0f}" * (stage in profile.least)
        yield f"{stage}: {1000 * seconds / len(scans):.0f} CPU ms a page{least}"
