"""Viterbi training of the Gaussian baseline from a flat start."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from hwr.hmm.alignment import Alignment, force_align
from hwr.hmm.mixtures import Mixtures, reestimate, single_gaussians, split
from hwr.hmm.topology import Topology, fit_lengths
from hwr.support.arrays import Array
from hwr.support.storage import Ragged
from hwr.support.threads import thread_map

_SKIP_PENALTY = 2.0
_FRAMES_PER_STATE = 1.3
_MARGIN_FRAMES = 4
_ROUNDS_BEFORE_SPLITTING = 9
_ROUNDS_THAT_FIT_LENGTHS = (4, 7)
_EM_STEPS_AFTER_SPLITTING = 4


class Baseline(NamedTuple):
    topology: Topology
    mixtures: Mixtures
    rounds_done: int

    def align(self, frames: Array, units: Array) -> Alignment | None:
        chain = self.topology.chain(units)
        # Only the line's own states are scored, so they are numbered anew.
        states, columns = np.unique(chain.states, return_inverse=True)
        scores = self.mixtures.log_likelihoods(frames, states)
        alignment = force_align(scores, chain._replace(states=columns.astype(np.int32)))
        return alignment and alignment._replace(states=states[alignment.states])


def round_count(densities_per_state: int) -> int:
    # One round more than doubling needs, since rare states leave their share to common ones.
    return _ROUNDS_BEFORE_SPLITTING + ceil(log2(densities_per_state)) + 1


def flat_start(alphabet: tuple[str, ...], frames: Ragged, units: Sequence[Array]) -> Baseline:
    """Single Gaussians from lines cut into equal shares, with as many states as fit on average."""
    width = len(frames.rows) / sum(map(len, units))
    length = int(np.clip(round(0.8 * width / _FRAMES_PER_STATE), 2, 12))
    topology = Topology(alphabet, (1, *[length] * (len(alphabet) - 1)), _SKIP_PENALTY)
    bounds = [_equal_shares(len(line), len(own)) for line, own in zip(frames, units, strict=True)]
    return Baseline(topology, _first_estimate(topology, frames, units, bounds), 0)


def improve(
    baseline: Baseline,
    frames: Ragged,
    units: Sequence[Array],
    densities_per_state: int,
    seed: int,
    jobs: int | None,
) -> Iterator[Baseline]:
    """Run the remaining rounds of alignment and estimation, and yield the model after each."""
    for number in range(baseline.rounds_done + 1, round_count(densities_per_state) + 1):
        topology, mixtures, _ = baseline
        alignments = align_all(baseline, frames, units, jobs)
        if number in _ROUNDS_THAT_FIT_LENGTHS:
            bounds = [alignment.bounds for alignment in alignments]
            lengths = fit_lengths(units, bounds, len(topology.alphabet), _FRAMES_PER_STATE)
            topology = replace(topology, lengths=lengths)
            mixtures = _first_estimate(topology, frames, units, bounds)
        else:
            labels = np.concatenate([alignment.states for alignment in alignments])
            splitting = number > _ROUNDS_BEFORE_SPLITTING
            if splitting:
                limit = densities_per_state * topology.state_count
                mixtures = split(mixtures, labels, limit, np.random.default_rng([seed, number]))
            for step in range(_EM_STEPS_AFTER_SPLITTING if splitting else 1):
                mixtures = reestimate(mixtures, frames.rows, labels, jobs, hard=step < 2)
        baseline = Baseline(topology, mixtures, number)
        yield baseline


def align_all(
    baseline: Baseline, frames: Ragged, units: Sequence[Array], jobs: int | None
) -> list[Alignment]:
    """Align every line. One too dense for the present topology is cut into equal shares."""

    def align_one(index: int) -> Alignment:
        if alignment := baseline.align(frames[index], units[index]):
            return alignment
        count = len(frames[index])
        bounds = _equal_shares(count, len(units[index]))
        states = baseline.topology.divide_evenly(units[index], bounds, np.arange(count) + 0.5)
        return Alignment(-np.inf, states, bounds)

    return list(thread_map(align_one, range(len(frames)), jobs))


def _equal_shares(frame_count: int, unit_count: int) -> Array:
    inner = np.linspace(_MARGIN_FRAMES, frame_count - _MARGIN_FRAMES, unit_count - 1)
    return np.concatenate([[0], inner, [frame_count]]).round().astype(np.intp)


def _first_estimate(
    topology: Topology, frames: Ragged, units: Sequence[Array], bounds: Sequence[Array]
) -> Mixtures:
    labels = [
        topology.divide_evenly(own, edges, np.arange(edges[-1]) + 0.5)
        for own, edges in zip(units, bounds, strict=True)
    ]
    start = single_gaussians(topology.state_count, frames.rows.shape[1])
    return reestimate(start, frames.rows, np.concatenate(labels), jobs=1)
