"""kraken's PP-OCRv6 networks as ONNX graphs. The names and sizes of the weights say which one.

A backbone of depthwise convolutions comes first, then perhaps a transformer, then a linear head.
Each batch normalisation is folded into the convolution before it.
"""

from collections.abc import Iterator, Mapping
from itertools import count, takewhile

import numpy as np

from hwr.features.graph import Graph, Values
from hwr.support.arrays import Array

_HALVING_STAGES = (4, 5)
"""Their first blocks halve the height."""
_HEADS = 8
_Filter = tuple[Array, Array]
"""Weights, float32[outputs, inputs of a group, rows, columns], and a bias."""


def add_to(graph: Graph, weights: Mapping[str, Array]) -> Values:
    """Return the logits, float32[frames, labels]."""
    builder = _Builder(graph, weights)
    return builder.head(builder.neck(builder.backbone(Graph.INPUT)))


class _Builder:
    def __init__(self, graph: Graph, weights: Mapping[str, Array]) -> None:
        self._graph, self._weights = graph, weights

    def backbone(self, values: Values) -> Values:
        values = self._stem(values, "backbone.conv1")
        for stage in range(2, 7):
            for at, name in enumerate(self._numbered(f"backbone.blocks{stage}")):
                values = self._block(values, name, at == 0 and stage in _HALVING_STAGES)
        values = self._graph("ReduceMean", values, axes=[2])
        return self._graph("AveragePool", values, kernel_shape=(1, 2), strides=(1, 2))

    def neck(self, values: Values) -> Values:
        if not self._has("neck"):
            return values
        skip, near = (
            self._swish(self._conv(values, self._filter(f"neck.{name}.conv", f"neck.{name}.norm")))
            for name in ("skip_conv", "conv_reduce")
        )
        graph, local = self._graph, self._filter("neck.local_conv.0", "neck.local_conv.1")
        near = graph("Add", near, self._swish(self._conv(near, local)))
        frames = self._frames(near)
        for name in self._numbered("neck.svtr_block"):
            mixed = self._attention(self._layer_norm(frames, f"{name}.norm1"), f"{name}.mixer")
            frames = graph("Add", frames, mixed)
            wide = self._linear(self._layer_norm(frames, f"{name}.norm2"), f"{name}.mlp.fc1")
            frames = graph("Add", frames, self._linear(self._swish(wide), f"{name}.mlp.fc2"))
        frames = graph("Transpose", self._layer_norm(frames, "neck.norm", 1e-6))
        return graph("Add", graph.reshape(frames, 1, len(local[1]), 1, -1), skip)

    def head(self, values: Values) -> Values:
        guide = "head.guide_layer.block"
        for at in (0, 3) * self._has(guide):
            own = self._filter(f"{guide}.{at}", f"{guide}.{at + 1}")
            values = self._graph("HardSwish", self._conv(values, own))
        frames = self._frames(values)
        for name in ("head.fc",) if self._has("head.fc") else ("head.fc1", "head.fc2"):
            frames = self._linear(frames, name)
        return frames

    def _stem(self, values: Values, name: str) -> Values:
        graph = self._graph
        if self._has(f"{name}.conv1"):
            values = self._gelu(self._conv(values, self._unit(f"{name}.conv1"), (2, 2)))
            return self._conv(values, self._unit(f"{name}.conv2"), (2, 2))

        def step(values: Values, part: str, stride: int = 1) -> Values:
            return graph("Relu", self._conv(values, self._unit(f"{name}.{part}"), (stride, stride)))

        values = step(values, "stem1", 2)
        pooled = graph("MaxPool", values, kernel_shape=(2, 2), pads=(0, 0, 1, 1))
        both = graph("Concat", pooled, step(step(values, "stem2a"), "stem2b"), axis=1)
        return step(step(both, "stem3", 2), "stem4")

    def _block(self, values: Values, name: str, halves: bool) -> Values:
        graph, mixer = self._graph, f"{name}.token_mixer"
        if is_residual := self._has(f"{mixer}.rep_dw"):
            weights, bias = self._unit(f"{mixer}.rep_dw.conv")
            middle = weights.shape[2] // 2
            weights[:, 0, middle, middle] += (
                self._weights[f"{mixer}.rep_dw.conv1.weight"].ravel() + 1
            )
            values = self._conv(values, self._normalized((weights, bias), f"{mixer}.rep_dw.bn"))
        else:
            values = self._conv(values, self._unit(f"{mixer}.dw_conv"), (1 + halves, 1))
        if self._has(f"{mixer}.se"):
            first, second = (self._pair(f"{mixer}.se.conv{n}") for n in (1, 2))
            gate = graph("Relu", self._conv(graph("GlobalAveragePool", values), first))
            gate = graph("HardSigmoid", self._conv(gate, second), alpha=1 / 6, beta=0.5)
            values = graph("Mul", values, gate)
        wide = self._gelu(self._conv(values, self._unit(f"{name}.channel_mixer.expand")))
        mixed = self._conv(wide, self._unit(f"{name}.channel_mixer.compress"))
        return graph("Add", values, mixed) if is_residual else mixed

    def _attention(self, frames: Values, name: str) -> Values:
        graph, width = self._graph, len(self._weights[f"{name}.proj.bias"])
        parts = graph.reshape(self._linear(frames, f"{name}.qkv"), -1, 3, _HEADS, width // _HEADS)
        query, key, value = (
            graph("Transpose", graph("Gather", parts, np.array(at, np.int64), axis=1), perm=order)
            for at, order in enumerate([(1, 0, 2), (1, 2, 0), (1, 0, 2)])
        )
        query = graph("Mul", query, np.array((width // _HEADS) ** -0.5, np.float32))
        heard = graph("MatMul", graph("Softmax", graph("MatMul", query, key)), value)
        heard = graph.reshape(graph("Transpose", heard, perm=(1, 0, 2)), -1, width)
        return self._linear(heard, f"{name}.proj")

    def _conv(self, values: Values, own: _Filter, strides: tuple[int, int] = (1, 1)) -> Values:
        outputs, inputs, rows, columns = own[0].shape
        pads = (rows - 1) // 2, (columns - 1) // 2, rows // 2, columns // 2
        groups = outputs if inputs == 1 else 1
        return self._graph("Conv", values, *own, strides=strides, pads=pads, group=groups)

    def _unit(self, name: str) -> _Filter:
        return self._filter(f"{name}.conv", f"{name}.bn")

    def _filter(self, convolution: str, norm: str) -> _Filter:
        weights = self._weights[f"{convolution}.weight"]
        weights = weights if weights.ndim == 4 else weights[:, :, None]
        return self._normalized((weights, np.zeros(len(weights), np.float32)), norm)

    def _normalized(self, own: _Filter, name: str) -> _Filter:
        gain, shift = self._pair(name)
        gain = gain / np.sqrt(self._weights[f"{name}.running_var"] + np.float32(1e-5))
        bias = (own[1] - self._weights[f"{name}.running_mean"]) * gain + shift
        return own[0] * gain[:, None, None, None], bias

    def _frames(self, values: Values) -> Values:
        """From [1, channels, 1, frames] to [frames, channels]."""
        return self._graph("Transpose", self._graph("Squeeze", values, np.array([0, 2], np.int64)))

    def _linear(self, frames: Values, name: str) -> Values:
        weights, bias = self._pair(name)
        return self._graph.affine(frames, weights.T, bias, False)

    def _layer_norm(self, frames: Values, name: str, epsilon: float = 1e-5) -> Values:
        return self._graph("LayerNormalization", frames, *self._pair(name), epsilon=epsilon)

    def _swish(self, values: Values) -> Values:
        return self._graph("Mul", values, self._graph("Sigmoid", values))

    def _gelu(self, values: Values) -> Values:
        return self._graph("Gelu", values, domain="com.microsoft")

    def _pair(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _has(self, name: str) -> bool:
        return any(own.startswith(f"{name}.") for own in self._weights)

    def _numbered(self, name: str) -> Iterator[str]:
        return takewhile(self._has, (f"{name}.{number}" for number in count()))
