"""Small regular grammars over graphemes, such as that of dates.

An expression is compiled to Glushkov's automaton, which has a node for each grapheme that the
expression names, and no empty moves. For `sequence(any_of("a"), optional(any_of("b")))`:

    node       0    1
    grapheme   a    b
    follows    [1]  []
    first = [0], last = [0, 1]
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hwr.support.arrays import Array
from hwr.support.text import graphemes


class Grammar(NamedTuple):
    """The last node is the start, and reads nothing."""

    units: Array
    """int32[nodes − 1]: what each node reads."""
    costs: Array
    is_silent: Array
    """Whether its grapheme is left out of the text, as a rule is that was taken for a stroke."""
    is_last: Array
    first_follower: Array
    """Node n is followed by followers[first_follower[n]:first_follower[n + 1]]."""
    followers: Array


class _Ends(NamedTuple):
    first: list[int]
    last: list[int]
    may_be_empty: bool


@dataclass
class _Nodes:
    alphabet: Mapping[str, int]
    read: list[tuple[int, float, bool]] = field(default_factory=list)
    follows: list[list[int]] = field(default_factory=list)

    def link(self, sources: Iterable[int], targets: list[int]) -> None:
        for source in sources:
            self.follows[source] += targets


Expression = Callable[[_Nodes], _Ends]


def any_of(letters: Iterable[str], cost: float = 0, is_silent: bool = False) -> Expression:
    """One grapheme. Those that the alphabet lacks are passed over."""

    def build(nodes: _Nodes) -> _Ends:
        known = [nodes.alphabet[letter] for letter in letters if letter in nodes.alphabet]
        own = list(range(len(nodes.read), len(nodes.read) + len(known)))
        nodes.read += [(unit, cost, is_silent) for unit in known]
        nodes.follows += [[] for _ in known]
        return _Ends(own, own, False)

    return build


def one_of(texts: Iterable[str]) -> Expression:
    """Texts that begin alike share their first nodes."""
    spellings = sorted({tuple(graphemes(text)) for text in texts if text})

    def build(nodes: _Nodes) -> _Ends:
        first, last = list[int](), list[int]()
        waiting = [(first, spellings, 0)]
        while waiting:
            followers, group, depth = waiting.pop()
            for letter, alike in groupby(group, lambda spelling: spelling[depth]):  # noqa: B023
                own = list(alike)
                for node in any_of([letter])(nodes).first:
                    followers.append(node)
                    ends_here = len(own[0]) == depth + 1
                    last += [node] * ends_here
                    waiting.append((nodes.follows[node], own[ends_here:], depth + 1))
        return _Ends(first, last, False)

    return build


def sequence(*parts: Expression) -> Expression:
    def build(nodes: _Nodes) -> _Ends:
        first, last, may_be_empty = list[int](), list[int](), True
        for ends in (part(nodes) for part in parts):
            nodes.link(last, ends.first)
            first = first + ends.first * may_be_empty
            last = ends.last + last * ends.may_be_empty
            may_be_empty &= ends.may_be_empty
        return _Ends(first, last, may_be_empty)

    return build


def either(*parts: Expression) -> Expression:
    def build(nodes: _Nodes) -> _Ends:
        built = [part(nodes) for part in parts]
        return _Ends(
            [node for ends in built for node in ends.first],
            [node for ends in built for node in ends.last],
            any(ends.may_be_empty for ends in built),
        )

    return build


def optional(*parts: Expression) -> Expression:
    return lambda nodes: sequence(*parts)(nodes)._replace(may_be_empty=True)


def repeated(part: Expression) -> Expression:
    """Once or more."""

    def build(nodes: _Nodes) -> _Ends:
        ends = part(nodes)
        nodes.link(ends.last, ends.first)
        return ends

    return build


def compiled(expression: Expression, alphabet: Mapping[str, int]) -> Grammar:
    """`alphabet` gives each grapheme's unit."""
    ends = expression(nodes := _Nodes(alphabet))
    follows = [*nodes.follows, ends.first]
    units, costs, silent = np.reshape(nodes.read, (-1, 3)).T
    return Grammar(
        units.astype(np.int32),
        costs.astype(np.float32),
        silent.astype(bool),
        np.isin(np.arange(len(follows)), ends.last),
        np.cumsum([0, *map(len, follows)]).astype(np.int32),
        np.array([node for own in follows for node in own], np.int32),
    )
