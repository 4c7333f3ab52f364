"""The finder's network, a U-Net, and its file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hwr.features.convolution import Layer, Shape
from hwr.features.graph import Graph, Program
from hwr.support.archive import read_archive, write_archive
from hwr.support.arrays import Array
from hwr.support.errors import InputError
from hwr.support.files import PathLike

Values = TypeVar("Values")

FORMAT, FORMAT_VERSION = "hwr line finder", 1

LINE_HEIGHT = 16
"""In pixels, of the pages that the network is shown."""
SIDE_MULTIPLE = 32
_LEAST_SIDE = 4 * SIDE_MULTIPLE
LINE_STEP, ZONE_STEP = 2, 4
"""Pixels of the page for one of the maps of lines, and of zones."""
LEVEL, UPWARDS, DOWNWARDS, ENDS = range(LINE_MAPS := 4)
"""Baselines by the way they run, and the gaps just beyond their ends."""
ZONES = (
    *("", "MainZone", "MarginTextZone", "RunningTitleZone", "NumberingZone", "StampZone"),
    *("TableZone", "GraphicZone"),
)
"""SegmOnto's names. The first is bare paper."""
OUTPUTS = 4 * LINE_MAPS + len(ZONES) + 1

_WIDTHS = (32, 48, 64, 96)
SHAPES = (
    Shape(16, (4, 4), (2, 2)),
    *(s for w in _WIDTHS for s in (Shape(w, (4, 4), (2, 2)), Shape(w, (3, 3), residual=True))),
    Shape(_WIDTHS[-1], (3, 3), residual=True),
    *(s for w in _WIDTHS[-2::-1] for s in (Shape(w, (1, 1)), Shape(w, (3, 3), residual=True))),
    Shape(_WIDTHS[0], (3, 3), residual=True),
)


class Maps(NamedTuple):
    lines: Array
    """Probabilities, float32[H / LINE_STEP, W / LINE_STEP, LINE_MAPS]."""
    zones: Array
    """Probabilities, float32[H / ZONE_STEP, W / ZONE_STEP, len(ZONES)]."""
    size: Array
    """log(height of the lines / LINE_HEIGHT), float32[H / ZONE_STEP, W / ZONE_STEP]."""


def through(
    layers: Sequence[Callable[[Values], Any]],
    merged: Callable[[Values, Values], Any],
    values: Values,
) -> Values:
    """The way through the layers of `SHAPES`, for ONNX and PyTorch alike.

    `merged` doubles the size of a coarse map, and adds a fine one.
    """
    steps, finer = iter(layers), []
    values = next(steps)(values)
    for _ in _WIDTHS:
        for layer in (next(steps), next(steps)):
            values = layer(values)
        finer.append(values)
    values = next(steps)(values)
    for skipped in finer[-2::-1]:
        values = merged(next(steps)(values), skipped)
        values = next(steps)(values)
    return next(steps)(values)


def darkness_levels(grey: Array) -> Array:
    """The network's input for each shade, float32[256]: 0 for the paper, about 1 for the ink."""
    counts = np.bincount(grey[::5, ::5].ravel()).cumsum()
    ink, paper = np.searchsorted(counts, counts[-1] * np.array([0.01, 0.7]))
    return ((paper - np.arange(256)) / np.clip(paper - ink, 40, 140)).clip(-1, 2).astype(np.float32)


@dataclass(frozen=True)
class LayoutNetwork:
    layers: tuple[Layer, ...]
    weights: Array
    bias: Array
    note: str = ""

    def __call__(self, grey: Array) -> Maps:
        """The maps may reach a little beyond uint8[H, W]."""
        padding = [(0, max(-side % SIDE_MULTIPLE, _LEAST_SIDE - side)) for side in grey.shape]
        sums = self._program(np.pad(darkness_levels(grey)[grey], padding)[None, None])[0]
        rows, columns, _ = sums.shape
        lines = sums[..., : 4 * LINE_MAPS].reshape(rows, columns, 2, 2, LINE_MAPS)
        lines = lines.transpose(0, 2, 1, 3, 4).reshape(2 * rows, 2 * columns, LINE_MAPS)
        zones = np.exp(sums[..., 4 * LINE_MAPS : -1].clip(-30, 30))
        return Maps(
            0.5 + 0.5 * np.tanh(lines / 2), zones / zones.sum(axis=2, keepdims=True), sums[..., -1]
        )

    @cached_property
    def _program(self) -> Program:
        return Program(replace(self)._add_to, 1, 1, "rows", "columns")

    def _add_to(self, graph: Graph, darkness: str) -> str:
        def merged(coarse: str, fine: str) -> str:
            factors = np.array([1, 1, 2, 2], np.float32)
            where = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            return graph("Add", graph("Resize", coarse, "", factors, **where), fine)

        layers = [partial(layer.add_to, graph, rows=_LEAST_SIDE) for layer in self.layers]
        features = through(layers, merged, darkness)
        sums = graph("Conv", features, self.weights.T[:, :, None, None], self.bias)
        return graph("Transpose", sums, perm=(0, 2, 3, 1))

    def save(self, path: PathLike) -> None:
        arrays = {"weights": self.weights, "bias": self.bias}
        for index, layer in enumerate(self.layers):
            arrays |= {f"layer{index}_weights": layer.weights, f"layer{index}_bias": layer.bias}
        header = {"format": FORMAT, "version": FORMAT_VERSION, "note": self.note}
        write_archive(path, header, {name: a.astype(np.float16) for name, a in arrays.items()})

    @classmethod
    def load(cls, path: PathLike) -> "LayoutNetwork":
        header, arrays = read_archive(path, "a line finder")
        if header.get("format") != FORMAT:
            raise InputError(f"{path}: is not a line finder; `hwr train --task layout` makes one")
        if header.get("version") != FORMAT_VERSION:
            raise InputError(f"{path}: was made by a later release; upgrade hwr")

        def floats(name: str, *shape: int) -> Array:
            if (
                name not in arrays
                or arrays[name].shape != shape
                or not np.isfinite(arrays[name]).all()
            ):
                raise InputError(f"{path}: is a damaged line finder ({name})")
            return arrays[name].astype(np.float32)

        inputs = [1, *(shape.channels for shape in SHAPES)]
        layers = tuple(
            Layer(
                s,
                floats(f"layer{i}_weights", *s.kernel, inputs[i], s.channels),
                floats(f"layer{i}_bias", s.channels),
            )
            for i, s in enumerate(SHAPES)
        )
        weights, bias = floats("weights", inputs[-1], OUTPUTS), floats("bias", OUTPUTS)
        return cls(layers, weights, bias, str(header.get("note", "")))
