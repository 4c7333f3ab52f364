"""Another program's CTC network under our search.

CTC reports each label in a frame or two, and a blank in all others. A grapheme's first state takes
the frame in which its label begins, and its second state the frames up to the next grapheme:

    best label   –  a  a  –  l  –  l  ␣  –  o
    state        ␣  a₁ a₂ a₂ l₁ l₂ l₁ ␣  ␣  o₁

The best path through these states spells what CTC's greedy decoding does, except that an accent
which comes twice on one letter may be written once.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwr.features.graph import StoredProgram
from hwr.hmm.topology import SPACE, Topology
from hwr.imaging.scaling import COLUMNS_PER_FRAME, LineStyle
from hwr.model.labels import Codec, spelled_topology
from hwr.support.arrays import Array
from hwr.support.errors import InputError

_FLOOR = np.float32(-30)
_SECOND_CHOICE = np.float32(0.01)
"""Breaks ties: é goes before e and ´, and ſ before the s that stands in for it."""
_LOG_PRIOR_OF_A_LETTER = -3.0


class _Tables(NamedTuple):
    """A spelling is its first label and a *tail* of further ones. Tail 0 is the empty one."""

    unit: Array
    first_label: Array
    tail: Array
    tail_label: Array
    tail_rest: Array
    is_mark: Array
    """By label, like the next two."""
    is_leftward: Array
    is_rightward: Array


@dataclass(frozen=True, eq=False)
class CtcEmissions:
    network: StoredProgram
    style: LineStyle
    codec: Codec
    blank: int
    label_count: int
    label_axis: int
    """Of the network's output. All its other axes but that of the frames have size 1."""
    gives_probabilities: bool
    """Otherwise logits."""

    name = "ctc"
    columns_per_frame = COLUMNS_PER_FRAME

    @cached_property
    def topology(self) -> Topology:
        return spelled_topology(self.codec)[0]

    @cached_property
    def log_prior(self) -> Array:
        """The same for all letters, so that κ pays back some of what a language charges."""
        return (np.arange(self.topology.state_count) % 2 * _LOG_PRIOR_OF_A_LETTER).astype(
            np.float32
        )

    def scores(self, image: Array, prior_scale: float = 0.0) -> Array:
        return self.without_prior(self.state_scores(self.label_scores(image)), prior_scale)

    def without_prior(self, scores: Array, prior_scale: float) -> Array:
        return scores - np.float32(prior_scale) * self.log_prior if prior_scale else scores

    def for_alignment(self, scores: Array, prior_scale: float) -> Array:
        """A blank frame fits only the grapheme that began last, as it would in our own models."""
        scores, began = scores.copy(), np.full(scores.shape[1] // 2, _FLOOR)
        for row in scores:
            row[2::2] += began
            began = np.maximum(np.maximum(row[1::2], row[2::2]) - row.max(), _FLOOR)
        return scores

    def label_scores(self, image: Array) -> Array:
        """float32[frames, labels]: log p, less that of each frame's best label."""
        output = np.moveaxis(self.network(self.style.tensor(image)), self.label_axis, -1)
        if output.shape[-1] != self.label_count or not output.size or np.isnan(output).any():
            raise InputError("the model's network gives no scores for its alphabet")
        values = output.reshape(-1, self.label_count)[: self.style.frames(image.shape[1])]
        logs = np.log(np.maximum(values, 1e-20)) if self.gives_probabilities else values
        return np.maximum(logs - logs.max(axis=1, keepdims=True), _FLOOR, dtype=np.float32)

    def state_scores(self, labels: Array) -> Array:
        """From the scores of labels to float32[frames, states].

        A label that was the best in the frame before goes on. To begin anew, it must pay for
        another label in that frame.
        """
        tables, labels = self._tables, self._with_marks_last(labels)
        later, before = np.arange(1, len(labels)), labels[:-1].argmax(axis=1)
        begins, waits = labels.copy(), np.repeat(labels[:, [self.blank]], self.label_count, axis=1)
        begins[later, before] += np.partition(labels[:-1], -2, axis=1)[:, -2]
        waits[later, before] = np.maximum(waits[later, before], labels[later, before])

        follows, within = self._tail_scores(labels, begins, waits.max(axis=1))
        first = begins[:, tables.first_label] + follows[:, tables.tail]
        first -= _SECOND_CHOICE * tables.is_mark[tables.first_label]
        second = np.maximum(waits[:, tables.first_label], within[:, tables.tail])
        states = np.full((len(self.topology.alphabet), 2, len(labels)), _FLOOR)
        np.maximum.at(states, tables.unit, np.stack([first.T, second.T], axis=1))
        for variant, plain in self.topology.variants:
            states[plain] = np.maximum(states[plain], states[variant] - _SECOND_CHOICE)
        spaces = labels[:, tables.first_label[tables.unit == SPACE]].max(axis=1, initial=_FLOOR)
        states[SPACE, 1] = _gaps(spaces, labels[:, self.blank])
        return np.ascontiguousarray(states.reshape(-1, len(labels))[1:].T)

    def _tail_scores(self, labels: Array, begins: Array, idle: Array) -> tuple[Array, Array]:
        """As float32[frames, tails]: of each tail coming next, and of a frame within it."""
        label, rest = self._tables.tail_label, self._tables.tail_rest
        follows, within = np.full((2, len(labels), len(label)), _FLOOR)
        follows[:, 0] = 0
        for frame in reversed(range(1, len(labels) * (len(label) > 1))):
            now = begins[frame, label[1:]] + follows[frame, rest[1:]]
            follows[frame - 1, 1:] = np.maximum(now, idle[frame] + follows[frame, 1:])
        for tail in range(1, len(label)):
            within[:, tail] = np.maximum(labels[:, label[tail]], within[:, rest[tail]])
        return follows, within

    def _with_marks_last(self, labels: Array) -> Array:
        """Read from the left, Arabic and Hebrew have their marks before the letter."""
        tables, best = self._tables, labels.argmax(axis=1)
        if not tables.is_leftward[best].any():
            return labels
        starts = np.flatnonzero((np.diff(best, prepend=-1) != 0) & (best != self.blank))
        order, marks, has_base = [np.arange(starts[0])], list[Array](), False
        for frames in np.split(np.arange(len(best)), starts)[1:]:
            label = best[frames[0]]
            if tables.is_mark[label] and not has_base:
                marks.append(frames)
                continue
            order += [frames, *marks[::-1]] if tables.is_leftward[label] else [*marks, frames]
            marks, has_base = [], tables.is_rightward[label] or tables.is_mark[label]
        return labels[np.concatenate(order + marks)]

    @cached_property
    def _tables(self) -> _Tables:
        spellings = spelled_topology(self.codec)[1]
        ends = {labels[at:] for _, labels in spellings for at in range(1, len(labels) + 1)}
        tails = {tail: index for index, tail in enumerate(sorted(ends, key=lambda t: (len(t), t)))}
        classes = np.full(self.label_count, "", "U3")
        for text, labels in self.codec.items():
            classes[labels[0]] = unicodedata.bidirectional(text[0]) * (len(labels) == 1)
        unit, first, tail = np.array([(u, own[0], tails[own[1:]]) for u, own in spellings]).T
        label, rest = np.array([(own[0] if own else 0, tails[own[1:]]) for own in tails]).T
        is_leftward = np.isin(classes, ("R", "AL"))
        return _Tables(
            unit, first, tail, label, rest, classes == "NSM", is_leftward, classes == "L"
        )


def _gaps(spaces: Array, blanks: Array) -> list[float]:
    """White space is a space's label, and the blanks after it or at the line's start."""
    scores, last = [], 0.0
    for space, blank in zip(spaces.tolist(), blanks.tolist(), strict=True):
        scores.append(last := max(space, last + blank))
    return scores
