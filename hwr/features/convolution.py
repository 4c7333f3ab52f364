"""The learned feature map: convolutions, and perhaps a transformer among them."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from hwr.features.attention import Context
from hwr.features.graph import Graph, Program, Values, as_integers
from hwr.support.arrays import Array

_LEVELS = 255
_ZERO = np.array(0, np.uint8)


class Shape(NamedTuple):
    """One layer: convolution, max pooling, rectifier, and perhaps the input added back.

    Pairs are (columns, rows). The input is padded with zeros so that only strides and pooling
    reduce its size, except that a kernel as tall as its input leaves one row.
    """

    channels: int
    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    pool: tuple[int, int] = (1, 1)
    dilation: int = 1
    residual: bool = False

    def padding(self, rows: int) -> tuple[int, int]:
        columns = self.dilation * (self.kernel[0] - 1) // 2
        return columns, 0 if self.kernel[1] == rows else (self.kernel[1] - 1) // 2

    def rows_after(self, rows: int) -> int:
        return 1 if self.kernel[1] == rows else rows // (self.stride[1] * self.pool[1])


@dataclass(frozen=True, eq=False)
class Layer:
    shape: Shape
    weights: Array
    """float32[kernel columns, kernel rows, input channels, output channels]."""
    bias: Array

    def add_to(self, graph: Graph, values: Values, rows: int) -> Values:
        """From float32[1, channels, rows, columns] to the same."""
        weights = self.weights.transpose(3, 2, 1, 0)
        sums = graph("Conv", values, weights, self.bias, **self._geometry(rows))
        result = self._pooled(graph, graph("Relu", sums))
        return graph("Add", result, values) if self.shape.residual else result

    def add_in_integers(
        self, graph: Graph, values: Values, rows: int, before: float, after: float
    ) -> Values:
        """As `add_to`, on uint8 whose 255 stands for `before` in the input and `after` in the
        output. Clipping at zero is the rectifier."""
        integers, steps = as_integers(self.weights)
        old, new = (_step(before), _ZERO), (_step(after), _ZERO)
        weights = integers.transpose(3, 2, 1, 0), steps, np.zeros(len(steps), np.int8)
        bias = np.rint(self.bias / (old[0] * steps)).clip(-(2**30), 2**30).astype(np.int32)
        sums = graph("QLinearConv", values, *old, *weights, *new, bias, **self._geometry(rows))
        result = self._pooled(graph, sums)
        if self.shape.residual:
            return graph("QLinearAdd", result, *new, values, *old, *new, domain="com.microsoft")
        return result

    def _geometry(self, rows: int) -> dict[str, tuple[int, ...]]:
        shape = self.shape
        left, top = shape.padding(rows)
        right = shape.dilation * (shape.kernel[0] - 1) + 1 - shape.stride[0] - left
        bottom = 0 if shape.kernel[1] == rows else shape.kernel[1] - shape.stride[1] - top
        return {
            "pads": (top, left, max(bottom, 0), max(right, 0)),
            "strides": shape.stride[::-1],
            "dilations": (1, shape.dilation),
        }

    def _pooled(self, graph: Graph, values: Values) -> Values:
        pool = self.shape.pool[::-1]
        return (
            values if pool == (1, 1) else graph("MaxPool", values, kernel_shape=pool, strides=pool)
        )


@dataclass(frozen=True, eq=False)
class ConvolutionalMap:
    rows: int
    """Of the lines that it takes."""
    layers: tuple[Layer, ...]
    context: Context | None = None
    peaks: tuple[float, ...] = ()
    """The largest output to expect of each of the first layers. Those then run in integers."""

    @property
    def columns_per_frame(self) -> int:
        return prod(layer.shape.stride[0] * layer.shape.pool[0] for layer in self.layers)

    @property
    def weight_count(self) -> int:
        matrices = [layer.weights for layer in self.layers]
        return sum(
            m.size for m in (*matrices, *(self.context.weights.values() if self.context else ()))
        )

    def __call__(self, ink: Array) -> Array:
        """From a normalised line, uint8[rows, columns], to float32[frames, features]."""
        return self._program(np.ascontiguousarray(ink, np.float32)[None, None] / np.float32(255))

    @cached_property
    def _program(self) -> Program:
        # A copy builds it, since pickle cannot follow a map and a program that hold each other.
        return Program(replace(self).add_to, 1, 1, self.rows, "columns")

    def add_to(self, graph: Graph, values: Values) -> Values:
        rows, peaks = self.rows, (1.0, *self.peaks)
        if self.peaks:
            values = graph("QuantizeLinear", values, _step(peaks[0]), _ZERO)
        for done, layer in enumerate(self.layers, 1):
            if done <= len(self.peaks):
                values = layer.add_in_integers(graph, values, rows, *peaks[done - 1 : done + 1])
            else:
                values = layer.add_to(graph, values, rows)
            if done == len(self.peaks):
                values = graph("DequantizeLinear", values, _step(peaks[-1]), _ZERO)
            rows, channels = layer.shape.rows_after(rows), layer.shape.channels
            if self.context and done == self.context.shape.after:
                frames = graph("Transpose", graph.reshape(values, channels, -1))
                frames = self.context.add_to(graph, frames, bool(self.peaks))
                values = graph.reshape(graph("Transpose", frames), 1, channels, 1, -1)
        return graph("Transpose", graph.reshape(values, channels, -1))


def _step(peak: float) -> Array:
    return np.array(peak / _LEVELS, np.float32)
