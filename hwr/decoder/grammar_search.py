"""The best readings that a grammar allows.

A backward pass gives the best score from each node and frame to the line's end. With that as its
estimate, an A* search over the grammar's paths meets the readings in the order of their scores.
Paths that differ only in what is silent are merged, so a reading after the first may fall a little
short of its best score.
"""

import heapq

import numpy as np

from hwr.hmm.topology import Topology
from hwr.language.grammars import Grammar
from hwr.support import jit
from hwr.support.arrays import Array

_MOST_STEPS = 3_000


def best_readings(
    topology: Topology, grammar: Grammar, scores: Array, weight: float, beam: float, most: int
) -> dict[str, float]:
    """Texts with the score of their best path through float32[frames, states], best first.

    A path's score is the sum of its frames' scores, less `weight` times its nodes' costs. There are
    at most `most` texts, and none that is more than `beam` behind the best.
    """
    nodes = topology.first_state[grammar.units], topology.first_state[grammar.units + 1]
    arcs = grammar.first_follower, grammar.followers, grammar.is_last
    costs, skip = np.float32(weight) * grammar.costs, np.float32(topology.skip_penalty)
    scores = np.ascontiguousarray(scores, np.float32)
    onward = _onward_scores(scores, *nodes, *arcs, costs, skip)
    letters_read = np.where(grammar.is_silent, 0, grammar.units + 1)
    ends, totals, steps = _best_paths(
        scores, *nodes, *arcs, costs, skip, onward, letters_read, float(beam), most
    )
    readings: dict[str, float] = {}
    for step, total in zip(ends, totals, strict=True):
        letters = []
        while step:
            step, node = steps[step].tolist()
            letters += [topology.alphabet[grammar.units[node]]] * (not grammar.is_silent[node])
        readings.setdefault(" ".join("".join(reversed(letters)).split()), total)
    return readings


@jit.kernel
def _onward_scores(
    scores: Array,
    starts: Array,
    stops: Array,
    first_follower: Array,
    followers: Array,
    is_last: Array,
    costs: Array,
    skip: np.float32,
) -> Array:
    """float32[nodes, frames + 1]: the best score from entering a node at a frame to the end."""
    frames, count = len(scores), len(starts)
    onward = np.full((count, frames + 1), -np.inf, np.float32)
    longest = (stops - starts).max() if count else 0
    later = np.full((count, longest + 2), -np.inf, np.float32)
    for t in range(frames - 1, -1, -1):
        for node in range(count):
            after = np.float32(0 if is_last[node] and t == frames - 1 else -np.inf)
            for arc in range(first_follower[node], first_follower[node + 1]):
                after = max(after, onward[followers[arc], t + 1])
            length = stops[node] - starts[node]
            later[node, length] = after
            for j in range(length):
                best = max(later[node, j], later[node, j + 1], later[node, j + 2] - skip)
                later[node, j] = best + scores[t, starts[node] + j]
            onward[node, t] = later[node, 0] - costs[node]
    return onward


@jit.kernel
def _best_paths(
    scores: Array,
    starts: Array,
    stops: Array,
    first_follower: Array,
    followers: Array,
    is_last: Array,
    costs: Array,
    skip: np.float32,
    onward: Array,
    letters: Array,
    beam: float,
    most: int,
) -> tuple[list[int], list[float], Array]:
    """The last step of each path, its score, and each step's (step before, node).

    reached[step, t] is the best score of frames 0 to t − 1 on the path that ends in that step.
    `letters` number the nodes' graphemes, with 0 for a silent one.
    """
    frames = len(scores)
    reached = np.empty((_MOST_STEPS, frames + 1), np.float32)
    steps, states = np.empty((_MOST_STEPS, 2), np.int32), np.empty(scores.shape[1] + 2, np.float32)
    hashes, seen = np.zeros(_MOST_STEPS, np.int64), {(0, -2)}
    heap = [(0.0, 0, len(starts))]
    ends, totals, taken, least = [0][:0], [0.0][:0], 0, -np.inf
    while heap and taken < _MOST_STEPS and len(ends) < most:
        behind, before, node = heapq.heappop(heap)
        if -behind < least:
            break
        text = hashes[before]
        if taken and node >= 0 and letters[node]:
            text = text * 1_000_003 + letters[node]
        if (text, node) in seen:
            continue
        seen.add((text, node))
        if node < 0:
            ends.append(before)
            totals.append(-behind)
            continue
        for t in range(frames + 1):
            reached[taken, t] = -np.inf if taken or t else 0
        if taken:
            length = stops[node] - starts[node]
            for j in range(length + 2):
                states[j] = -np.inf
            for t in range(frames):  # State j is at states[j + 1].
                for j in range(length - 1, -1, -1):
                    entering = states[j] if j else reached[before, t] - costs[node]
                    best = max(states[j + 1], entering, states[j - 1] - skip if j > 1 else -np.inf)
                    states[j + 1] = best + scores[t, starts[node] + j]
                reached[taken, t + 1] = max(states[length], states[length - 1] - skip)
        steps[taken, 0], steps[taken, 1], hashes[taken] = before, node, text
        for arc in range(first_follower[node], first_follower[node + 1]):
            total = -np.inf
            for t in range(frames):
                total = max(total, reached[taken, t] + onward[followers[arc], t])
            if total > least:
                least = max(least, total - beam)
                heapq.heappush(heap, (-np.float64(total), taken, np.int64(followers[arc])))  # type: ignore[misc]
        if is_last[node] and reached[taken, frames] > least:
            heapq.heappush(heap, (-np.float64(reached[taken, frames]), taken, -1))
        taken += 1
    return ends, totals, steps
