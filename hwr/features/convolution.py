"""The learned feature map, in NumPy and Numba: decoding needs no PyTorch."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from hwr.support.arrays import Array
from hwr.support.jit import kernel

_PATCH_VALUES_AT_ONCE = 100_000
"""Patches are gathered in blocks that stay in the processor's cache."""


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


class Layer(NamedTuple):
    shape: Shape
    weights: Array
    """float32[kernel columns, kernel rows, input channels, output channels]."""
    bias: Array


@dataclass(frozen=True)
class ConvolutionalMap:
    layers: tuple[Layer, ...]

    @property
    def columns_per_frame(self) -> int:
        return prod(layer.shape.stride[0] * layer.shape.pool[0] for layer in self.layers)

    def __call__(self, ink: Array) -> Array:
        """From a normalised line, uint8[rows, columns], to float32[frames, features]."""
        values = np.ascontiguousarray(ink.T, np.float32)[:, :, None] / np.float32(255)
        for layer in self.layers:
            values = apply_layer(layer, values)
        return values.reshape(len(values), -1)


def apply_layer(layer: Layer, values: Array) -> Array:
    """One layer on float32[columns, rows, channels]."""
    shape = layer.shape
    columns, rows = (
        len(values) // shape.stride[0],
        shape.rows_after(values.shape[1]) * shape.pool[1],
    )
    matrix = layer.weights.reshape(-1, shape.channels)
    sums = np.empty((columns, rows, shape.channels), np.float32)
    # BLAS repacks the weights for every product, so a block is never very short.
    block = max(max(_PATCH_VALUES_AT_ONCE // len(matrix), 256) // rows, 1)
    patches = np.empty((block, rows, *layer.weights.shape[:3]), np.float32)
    padding = shape.padding(values.shape[1])
    for start in range(0, columns, block):
        part = sums[start : start + block]
        some = patches[: len(part)]
        _gather(values, start, shape.stride, padding, shape.dilation, some)
        np.matmul(some.reshape(-1, len(matrix)), matrix, out=part.reshape(-1, shape.channels))
    result = _pool_and_rectify(sums, layer.bias, shape.pool)
    return np.add(result, values, out=result) if shape.residual else result


@kernel
def _gather(
    values: Array,
    start: int,
    stride: tuple[int, int],
    padding: tuple[int, int],
    dilation: int,
    patches: Array,
) -> None:
    """Fill patches[x, y] with the input under the kernel at output column start + x, row y."""
    columns, rows, channels = values.shape
    source, target = values.reshape(-1), patches.reshape(-1)
    run = patches.shape[3] * channels
    filled = 0
    for x in range(start, start + len(patches)):
        for y in range(patches.shape[1]):
            top = (y * stride[1] - padding[1]) * channels
            for tap in range(patches.shape[2]):
                column = x * stride[0] - padding[0] + tap * dilation
                first, stop = max(-top, 0), min(rows * channels - top, run)
                if not 0 <= column < columns:
                    first = stop = 0
                origin = column * rows * channels + top
                # Unsigned indices spare the check for negative ones, so the loops vectorise.
                for i in range(first):
                    target[np.uint64(filled + i)] = 0
                for i in range(first, stop):
                    target[np.uint64(filled + i)] = source[np.uint64(origin + i)]
                for i in range(stop, run):
                    target[np.uint64(filled + i)] = 0
                filled += run


@kernel
def _pool_and_rectify(sums: Array, bias: Array, pool: tuple[int, int]) -> Array:
    columns, rows, channels = sums.shape
    result = np.zeros((columns // pool[0], rows // pool[1], channels), np.float32)
    for x in range(columns):
        for y in range(rows):
            source, target = sums[x, y], result[x // pool[0], y // pool[1]]
            for channel in range(channels):
                target[channel] = max(target[channel], source[channel] + bias[channel])
    return result
