"""The learned feature map, in NumPy and Numba: decoding needs no PyTorch."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from hwr.features.tiles import (
    DEPTH,
    LANES,
    POSITIONS,
    add_products,
    copy_block,
    keep_larger,
    new_tile,
)
from hwr.support.arrays import Array
from hwr.support.jit import lean_kernel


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

    def __call__(self, values: Array) -> Array:
        """From float32[columns, rows, channels] to the same."""
        shape, (columns, rows, channels) = self.shape, values.shape
        (left, top), (panels, bias) = shape.padding(rows), self._panels
        kept = columns // (shape.stride[0] * shape.pool[0])
        # Whole tiles reach beyond the last column, and whole blocks beyond the last row.
        reached = kept * shape.pool[0] + POSITIONS
        width = reached * shape.stride[0] + shape.dilation * shape.kernel[0] + DEPTH
        padded = np.zeros((width + left, rows + top + shape.kernel[1], channels), np.float32)
        padded[left : left + columns, top : top + rows] = values
        result = np.zeros((kept + POSITIONS, shape.rows_after(rows), len(bias)), np.float32)
        places = np.arange(reached) // shape.pool[0] * result[0].size
        patch = np.empty(len(panels) // len(bias) * POSITIONS, np.float32)
        _convolve(
            *(padded.ravel(), panels, bias, result.ravel(), places, patch),
            *(padded[0].size, channels, result.shape[1] * shape.pool[1]),
            *(*shape.kernel, *shape.stride, shape.pool[1], shape.dilation),
        )
        result = result[:kept, :, : shape.channels]
        return np.add(result, values, out=result) if shape.residual else result

    @cached_property
    def _panels(self) -> tuple[Array, Array]:
        """The weights of LANES output channels at a time, flat, and the bias to match."""
        spare = (0, -self.shape.channels % LANES)
        runs = self.weights.reshape(len(self.weights), -1, self.shape.channels)
        matrix = np.vstack([np.pad(run, ((0, -len(run) % DEPTH), spare)) for run in runs])
        # A vector that straddles two lines of the cache takes twice as long to load.
        room = np.empty(matrix.size + LANES, np.float32)
        panels = room[-room.ctypes.data // 4 % LANES :][: matrix.size]
        panels[:] = matrix.reshape(len(matrix), -1, LANES).swapaxes(0, 1).ravel()
        return panels, np.pad(self.bias, spare).astype(np.float32)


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
            values = layer(values)
        return values.reshape(len(values), -1)


@lean_kernel
def _convolve(
    padded: Array,
    panels: Array,
    bias: Array,
    result: Array,
    places: Array,
    patch: Array,
    column_size: int,
    channels: int,
    rows: int,
    kernel_columns: int,
    kernel_rows: int,
    column_stride: int,
    row_stride: int,
    row_pool: int,
    dilation: int,
) -> None:
    """Raise `result`, which starts at zero, to each sum: that both pools and rectifies.

    The arrays are flat. places[x] is where in `result` the sums of column x go.
    """
    run, step = kernel_rows * channels, column_stride * column_size
    for x in range(0, len(places) - POSITIONS, POSITIONS):
        for y in range(rows):
            # Inputs at fixed distances from each other take the fewest instructions to fetch.
            blocks = 0
            for tap in range(kernel_columns):
                start = x * step + tap * dilation * column_size + y * row_stride * channels
                for at in range(start, start + run, DEPTH):
                    copy_block(padded, at, step, patch, blocks)
                    blocks += 1
            row = y // row_pool * len(bias)
            for channel in range(0, len(bias), LANES):
                tile = new_tile(bias, channel)
                for block in range(blocks):
                    at = (channel * blocks + block * LANES) * DEPTH
                    tile = add_products(tile, patch, block, panels, at)
                keep_larger(tile, result, row + channel, places, x)
