"""kraken's convolutional and recurrent networks as ONNX graphs, from their specification:

    [1,120,0,1 Cr3,13,32 Mp2,2 S1(1x0)1,3 Lbx200 O1c80]

Square brackets hold layers in a row, and round ones layers side by side.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np

from hwr.features.graph import Graph, Values
from hwr.support.arrays import Array
from hwr.support.errors import InputError

_TOKEN = re.compile(r"S[^ (]*\(\d+x\d+\)\d,\d|[][()]|[^][() ]+")
_NAME = re.compile(r"\{(\w+)\}")
# kraken leaves a convolution's sigmoid out.
_ACTIVATIONS = {"r": "Relu", "lr": "LeakyRelu", "t": "Tanh", "l": "Identity", "s": "Identity"}
_GATES = [0, 3, 1, 2]
"""From PyTorch's order, input, forget, cell, output, to that of ONNX."""


class _Map(NamedTuple):
    """float32[1, channels, rows, columns]."""

    values: Values
    channels: int
    rows: int


def add_to(graph: Graph, spec: str, weights: Mapping[str, Array]) -> tuple[int, int, Values]:
    """Return the channels and the height of its lines, and its logits."""
    _, size, *layers = _TOKEN.findall(spec)
    _, height, width, channels = map(int, size.split(","))
    if width or not height:
        raise InputError(f"takes lines of no fixed height, or of a fixed width ({size})")
    builder = _Builder(graph, weights)
    if height == 1:  # The oldest models take a column of pixels as the channels of one row.
        columns = _Map(graph.reshape(Graph.INPUT, 1, channels, 1, -1), channels, 1)
        return 1, channels, builder.group(columns, iter(layers), "]").values
    return (
        channels,
        height,
        builder.group(_Map(Graph.INPUT, channels, height), iter(layers), "]").values,
    )


class _Builder:
    def __init__(self, graph: Graph, weights: Mapping[str, Array]) -> None:
        self._graph, self._numbers = graph, count()
        # A layer within brackets has the names of its neighbours before its own.
        self._weights = {".".join(name.split(".")[-3:]): array for name, array in weights.items()}

    def group(self, start: _Map, tokens: Iterator[str], closing: str) -> _Map:
        results: list[_Map] = []
        while (token := next(tokens, closing)) != closing:
            source = results[-1] if results and closing == "]" else start
            if token in "[(":
                results.append(self.group(source, tokens, "]" if token == "[" else ")"))
            else:
                results.append(self._layer(source, token))
        if closing == "]":
            return results[-1]
        joined = self._graph("Concat", *(result.values for result in results), axis=1)
        return _Map(joined, sum(result.channels for result in results), results[0].rows)

    def _layer(self, source: _Map, token: str) -> _Map:
        layer, named, number = _NAME.sub("", token), _NAME.search(token), next(self._numbers)
        kind = re.split(r"\d", layer)[0]
        name = named[1] if named else f"{'Gn' if kind == 'Gn' else kind[0]}_{number}"
        sizes = [int(size) for size in re.findall(r"\d+", layer)]
        if kind.startswith(("Do", "I")):
            return source
        if kind[0] == "C" and kind[1:] in _ACTIVATIONS:
            return self._convolution(source, name, _ACTIVATIONS[kind[1:]], sizes)
        if kind == "Mp":
            window, strides = sizes[:2], sizes[2:] or sizes
            pooled = self._graph("MaxPool", source.values, kernel_shape=window, strides=strides)
            return _Map(pooled, source.channels, (source.rows - window[0]) // strides[0] + 1)
        if kind == "Gn":
            return self._group_norm(source, name, sizes[0])
        if re.fullmatch("[LG][frb][xy]s?", kind) and kind[2:] != "xs":
            return self._lstm(source, name, kind, sizes[0])
        if kind == "S" and sizes in ([1, 1, 0, 1, 3], [1, 1, source.rows, 1, 3]):
            stacked = self._graph("Transpose", source.values, perm=(0, 2, 1, 3))
            channels = source.rows * source.channels
            return _Map(self._graph.reshape(stacked, 1, channels, 1, -1), channels, 1)
        if kind == "A" and sizes[0] == 3:
            parts = self._graph.reshape(
                source.values, 1, source.channels // sizes[1], sizes[1], source.rows, -1
            )
            total = self._graph("ReduceSum", parts, np.array([1], np.int64), keepdims=0)
            return _Map(total, sizes[1], source.rows)
        if re.fullmatch(r"O1c\d+", layer):
            bias = self._weights[f"{name}.lin.bias"]
            weights = self._weights[f"{name}.lin.weight"].reshape(len(bias), source.channels, 1, 1)
            return _Map(self._graph("Conv", source.values, weights, bias), len(bias), source.rows)
        raise InputError(f"has the layer {layer}, which hwr cannot run")

    def _convolution(self, source: _Map, name: str, activation: str, sizes: list[int]) -> _Map:
        window, channels = sizes[:2], sizes[2]
        strides, dilations = sizes[3:5] or [1, 1], sizes[5:] or [1, 1]
        spans = [step * (size - 1) for step, size in zip(dilations, window, strict=True)]
        sums = self._graph(
            "Conv",
            source.values,
            self._weights[f"{name}.co.weight"].reshape(channels, source.channels, *window),
            self._weights[f"{name}.co.bias"],
            strides=strides,
            dilations=dilations,
            pads=[span // 2 for span in spans * 2],
        )
        rows = (source.rows - spans[0] % 2 - 1) // strides[0] + 1
        return _Map(self._graph(activation, sums), channels, rows)

    def _group_norm(self, source: _Map, name: str, groups: int) -> _Map:
        graph, ones = self._graph, np.ones(groups, np.float32)
        grouped = graph.reshape(source.values, 1, groups, -1)
        normal = graph("InstanceNormalization", grouped, ones, 0 * ones, epsilon=1e-5)
        normal = graph.reshape(normal, 1, source.channels, source.rows, -1)
        gain, bias = (self._weights[f"{name}.layer.{n}"][:, None, None] for n in ("weight", "bias"))
        return source._replace(values=graph("Add", graph("Mul", normal, gain), bias))

    def _lstm(self, source: _Map, name: str, kind: str, size: int) -> _Map:
        """kraken runs an LSTM also where the letter asks for a GRU, and forwards for "r"."""
        graph, directions = self._graph, ("", "_reverse")[: 1 + (kind[1] == "b")]

        def gates(role: str) -> Array:
            names = (f"{name}.layer.{role}_l0{direction}" for direction in directions)
            arrays = [self._weights[own].reshape(4, size, -1)[_GATES] for own in names]
            return np.reshape(arrays, (len(directions), 4 * size, -1))

        bias = gates("bias_hh")[..., 0]
        other = (
            gates("bias_ih")[..., 0] if f"{name}.layer.bias_ih_l0" in self._weights else 0 * bias
        )
        is_across, channels = kind[2] == "x", size * len(directions)
        steps = graph("Squeeze", source.values, np.array([0], np.int64))
        steps = graph("Transpose", steps, perm=(2, 1, 0) if is_across else (1, 2, 0))
        states = graph(
            "LSTM",
            *(steps, gates("weight_ih"), gates("weight_hh"), np.hstack([other, bias])),
            hidden_size=size,
            direction="bidirectional" if kind[1] == "b" else "forward",
        )
        rows = source.rows
        if kind.endswith("s"):
            states, rows = graph("Gather", states, np.array([-1], np.int64)), 1
        states = graph("Transpose", states, perm=(1, 3, 2, 0) if is_across else (1, 3, 0, 2))
        return _Map(graph.reshape(states, 1, channels, rows, -1), channels, rows)
