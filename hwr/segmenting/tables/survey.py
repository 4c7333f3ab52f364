"""What is known of a page before it is divided: its ink, its lines and its upright rules."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hwr.segmenting.learned.network import LINE_HEIGHT
from hwr.segmenting.tables.rules import Rule, find_rules
from hwr.support.arrays import Array

_SHORTEST_RULE, _LONG_RULE = 5 * LINE_HEIGHT, 6 * LINE_HEIGHT


@dataclass(frozen=True)
class Survey:
    """Lengths are in pixels of a page that is upright, with `LINE_HEIGHT` pixels a line.

    A place is an x at half the page's height. Points that lie under one another along the rules
    have the same place, however the page is skewed.
    """

    darkness: Array
    """float32[H, W]: 0 for the paper, about 1 for the ink."""
    numbers: Array
    """Of its lines, among all of the page's."""
    ends: Array
    """float[lines, 2, 2]: the left and right end of each baseline."""
    rules: tuple[Rule, ...]

    @classmethod
    def of(cls, darkness: Array, ends: Array, mirrored: bool = False) -> "Survey":
        """A page that is read from the right is surveyed `mirrored`."""
        if mirrored:
            darkness = np.ascontiguousarray(darkness[:, ::-1])
            ends = ends[:, ::-1] * (-1, 1) + (darkness.shape[1] - 1, 0)
        survey = cls(darkness, np.arange(len(ends)), ends, ())
        rules = find_rules(darkness, _SHORTEST_RULE, -survey.slope)
        longest = max((rule.stop - rule.start for rule in rules), default=0)
        long = (rule for rule in rules if rule.stop - rule.start > min(0.35 * longest, _LONG_RULE))
        return replace(survey, rules=tuple(long))

    def __len__(self) -> int:
        return len(self.numbers)

    def with_lines(self, ends: Array) -> "Survey":
        return replace(self, numbers=np.arange(len(ends)), ends=ends)

    def only(self, chosen: Array | list[int]) -> "Survey":
        return replace(self, numbers=self.numbers[chosen], ends=self.ends[chosen])

    def between(self, left: float, right: float) -> "Survey":
        """The lines and rules from one place to another."""
        part = self.only((left <= self.anchors) & (self.anchors < right))
        return replace(part, rules=tuple(r for r in self.rules if left <= r.place <= right))

    @cached_property
    def slope(self) -> float:
        """Of the long baselines."""
        chords = self.ends[:, 1] - self.ends[:, 0]
        if not len(chords):
            return 0.0
        long = chords[chords[:, 0] >= np.quantile(chords[:, 0], 0.7)]
        return float(np.median(long[:, 1] / np.maximum(long[:, 0], 1)))

    def lean(self, place: Array) -> Array:
        """How far an upright line at a place moves right as it goes down a pixel."""
        if not self.rules:
            return np.full_like(place, self._lean_of_starts, float)
        return np.interp(place, *np.transpose([rule[:2] for rule in self.rules]))

    @cached_property
    def _lean_of_starts(self) -> float:
        """Without rules, the lean at which most lines start under one another."""
        leans = -self.slope + np.linspace(-0.04, 0.04, 17)
        x, y = self.ends[:400, 0].T
        apart = (x - x[:, None]) - leans[:, None, None] * (y - y[:, None])
        return float(leans[np.exp(-np.square(apart / 5)).sum(axis=(1, 2)).argmax()])

    def place_of(self, points: Array) -> Array:
        x, below = points[..., 0], points[..., 1] - len(self.darkness) / 2
        return np.asarray(x - self.lean(x - self.lean(x) * below) * below)

    def x_at(self, place: Array, y: Array | float) -> Array:
        return np.asarray(place + self.lean(place) * (y - len(self.darkness) / 2))

    @cached_property
    def lefts(self) -> Array:
        return self.place_of(self.ends[:, 0])

    @cached_property
    def rights(self) -> Array:
        return self.place_of(self.ends[:, 1])

    @cached_property
    def lengths(self) -> Array:
        return np.asarray(self.rights - self.lefts)

    @cached_property
    def anchors(self) -> Array:
        """The place that decides a line's column. One that overruns belongs near its start."""
        return np.asarray(self.lefts + np.minimum(0.45 * self.lengths, 5 * LINE_HEIGHT))

    @cached_property
    def heights(self) -> Array:
        """The y of each baseline's middle."""
        return np.asarray(self.ends[:, :, 1].mean(axis=1))

    def crossing(self, places: Array, inset: float = 0.6 * LINE_HEIGHT) -> Array:
        """How many lines run over each place, by more than `inset` or a third of their length."""
        insets, places = np.minimum(inset, self.lengths / 3), np.asarray(places)[..., None]
        over = (self.lefts + insets < places) & (places < self.rights - insets)
        return np.asarray(over.sum(axis=-1))
