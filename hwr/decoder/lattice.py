"""The record that the search keeps of token ends, from which all results are read."""

from typing import NamedTuple

import numpy as np

from hwr.support.arrays import Array
from hwr.support.jit import kernel

NODE = np.dtype(
    [
        ("frame", np.int32),
        ("score", np.float32),  # Of the best path to here.
        ("edge", np.int32),  # The last edge of that path.
        ("left_class", np.int32),  # The spacing class of the last grapheme.
        ("spaced", np.int32),  # Whether white space followed it.
    ]
)
EDGE = np.dtype(
    [
        ("source", np.int32),
        ("target", np.int32),
        ("word", np.int32),  # An id in the vocabulary, WHITE_SPACE or SPELLED.
        ("letters", np.int32),  # A hash of the token's text and of a space before; 0 for a gap.
        ("spelling", np.int32),  # For a spelled word, its last entry in `Lattice.letters`.
        ("score", np.float32),  # All that the edge adds to a path.
        ("language", np.float32),  # log P(token | history).
    ]
)
LETTER = np.dtype(
    [
        ("unit", np.int32),
        ("previous", np.int32),  # −1 for a word's first.
    ]
)
WHITE_SPACE, SPELLED = -1, -2


class Lattice(NamedTuple):
    """Node 0 starts the line, and the nodes of the last frame end it. Edges are sorted by end."""

    nodes: Array
    edges: Array
    letters: Array


def best_path(lattice: Lattice) -> list[int]:
    nodes = lattice.nodes
    node = int(np.argmax(np.where(nodes["frame"] == nodes["frame"][-1], nodes["score"], -np.inf)))
    last_edge, source = nodes["edge"], lattice.edges["source"]
    path = []
    while node:
        path.append(int(last_edge[node]))
        node = source[path[-1]]
    return path[::-1]


@kernel
def edge_posteriors(nodes: Array, edges: Array, scale: float) -> Array:
    """P(the path takes an edge), when a path's probability goes with exp(scale × its score)."""
    last_frame = nodes[-1].frame
    backward = np.full(len(nodes), -np.inf)
    for index in range(len(nodes)):
        if nodes[index].frame == last_frame:
            backward[index] = 0.0
    for index in range(len(edges) - 1, -1, -1):
        edge = edges[index]
        if backward[edge.target] > -np.inf:
            onward = scale * edge.score + backward[edge.target]
            backward[edge.source] = np.logaddexp(backward[edge.source], onward)
    # The chance of reaching each node, passed on by the chance of each edge given its source.
    reached = np.zeros(len(nodes))
    reached[0] = 1.0
    posteriors = np.zeros(len(edges))
    for index in range(len(edges)):
        edge = edges[index]
        if backward[edge.target] > -np.inf:
            share = np.exp(scale * edge.score + backward[edge.target] - backward[edge.source])
            posteriors[index] = reached[edge.source] * share
            reached[edge.target] += posteriors[index]
    return posteriors
