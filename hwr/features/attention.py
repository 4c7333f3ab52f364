"""The part of a network that sees the whole line."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hwr.features.graph import Graph, Values
from hwr.support.arrays import Array


class ContextShape(NamedTuple):
    """A transformer over groups of frames, whose output is added to its input.

    A group is about a letter, so these weights cost a fraction of what they would on each frame.
    Positions are known only through a short convolution, so a line may have any length.
    """

    after: int
    """How many layers come before it."""
    group: int = 4
    width: int = 256
    depth: int = 3
    heads: int = 4
    hidden: int = 1024
    taps: int = 5

    def sizes(self, channels: int) -> Iterator[tuple[str, tuple[int, int]]]:
        """The name and shape of each matrix. Each has a bias as long as its rows."""
        yield "down", (self.group * channels, self.width)
        for block in range(self.depth):
            yield f"attend{block}", (self.width, 3 * self.width)
            yield f"merge{block}", (self.width, self.width)
            yield f"near{block}", (self.taps, self.width)
            yield f"expand{block}", (self.width, self.hidden)
            yield f"reduce{block}", (self.hidden, self.width)
        yield "up", (self.width, self.group * channels)


@dataclass(frozen=True, eq=False)
class Context:
    shape: ContextShape
    weights: Mapping[str, Array]
    biases: Mapping[str, Array]
    """Both by the names of `ContextShape.sizes`."""

    def add_to(self, graph: Graph, frames: Values, in_integers: bool) -> Values:
        """From float32[frames, channels] to the same. With N for layer normalisation, a block is

        x += merge(softmax(q kᵀ / √d) v), where q, k, v = attend(N x) for each head of size d;
        x += reduce(relu(expand(N near(x)))), where `near` convolves each channel by itself.
        """
        shape = self.shape
        grouped, size = len(self.weights["down"]), shape.width // shape.heads

        def affine(name: str, values: Values) -> Values:
            return graph.affine(values, self.weights[name], self.biases[name], in_integers)

        def normal(values: Values) -> Values:
            return graph("LayerNormalization", values, np.ones(shape.width, np.float32))

        def attended(values: Values) -> Values:
            parts = graph.reshape(values, -1, 3, shape.heads, size)
            queries, keys, contents = (
                graph("Transpose", graph("Gather", parts, np.array(part), axis=1), perm=order)
                for part, order in enumerate([(1, 0, 2), (1, 2, 0), (1, 0, 2)])
            )
            fits = graph("Mul", graph("MatMul", queries, keys), np.array(size**-0.5, np.float32))
            mixed = graph("MatMul", graph("Softmax", fits), contents)
            return graph.reshape(graph("Transpose", mixed, perm=(1, 0, 2)), -1, shape.width)

        def near(name: str, values: Values) -> Values:
            row = graph.reshape(graph("Transpose", values), 1, shape.width, 1, -1)
            taps, pads = self.weights[name].T[:, None, None], [0, shape.taps // 2] * 2
            sums = graph("Conv", row, taps, self.biases[name], group=shape.width, pads=pads)
            return graph("Transpose", graph.reshape(sums, shape.width, -1))

        length = graph("Shape", frames, end=1)
        lacking = graph("Mod", graph("Neg", length), np.array([shape.group]))
        whole = graph("Pad", frames, graph("Mul", lacking, np.array([0, 0, 1, 0])))
        x = affine("down", graph.reshape(whole, -1, grouped))
        for block in range(shape.depth):
            seen = attended(affine(f"attend{block}", normal(x)))
            x = graph("Add", x, affine(f"merge{block}", seen))
            hidden = graph("Relu", affine(f"expand{block}", normal(near(f"near{block}", x))))
            x = graph("Add", x, affine(f"reduce{block}", hidden))
        change = graph.reshape(affine("up", normal(x)), -1, grouped // shape.group)
        return graph("Add", frames, graph("Slice", change, np.array([0]), length))
