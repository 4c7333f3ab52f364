"""The best paths of a lattice whose tokens differ."""

import heapq
from typing import Any

import numpy as np

from hwr.decoder.lattice import Lattice
from hwr.support.arrays import Array
from hwr.support.jit import kernel


def best_paths(lattice: Lattice, count: int) -> list[list[int]]:
    """Up to `count` lists of edges, best first. Of paths that differ only in timing, the best."""
    targets = lattice.edges["target"]
    incoming = np.argsort(targets, kind="stable")
    first = np.searchsorted(targets[incoming], np.arange(len(lattice.nodes) + 1))
    finished, steps = _search_backwards(lattice.nodes, lattice.edges, incoming, first, count)
    paths = []
    for step in finished:
        path = []
        while steps[step][0] >= 0:
            edge, step = steps[step]
            path.append(edge)
        paths.append(path)
    return paths


@kernel
def _search_backwards(
    nodes: Array, edges: Array, incoming: Array, first: Array, count: int
) -> tuple[list[int], list[tuple[int, int]]]:
    """A* from the line's end. The nodes' scores foretell exactly what the rest of a path can get.

    A step is (an edge, the step that follows it). Returns each path's first step, and all steps.
    """
    # An entry is (−the best total, node, hash of the tokens after it, edge, following step).
    queue: list[tuple[Any, ...]] = [
        (-np.float64(nodes[node].score), node, 0, -1, -1)
        for node in range(len(nodes))
        if nodes[node].frame == nodes[-1].frame
    ]
    heapq.heapify(queue)
    seen = {(-1, 0)}
    steps, finished = [(-1, -1)], [0][:0]
    while queue and len(finished) < count:
        cost, node, text, edge, following = heapq.heappop(queue)
        if (node, text) in seen:
            continue
        seen.add((node, text))
        steps.append((edge, following))
        if node == 0:
            finished.append(len(steps) - 1)
        for index in incoming[first[node] : first[node + 1]]:
            before = edges[index]
            loss = np.float64(nodes[node].score) - nodes[before.source].score - before.score
            in_margin = before.letters == 0 and (before.source == 0 or text == 0)
            longer = text if in_margin else text * 1_000_003 + before.letters + 1
            entry = (cost + loss, np.int64(before.source), longer, index, len(steps) - 1)
            heapq.heappush(queue, entry)
    return finished, steps
