"""From a lattice to the probability of each word at each place on the line."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hwr.decoder.lattice import edge_posteriors
from hwr.decoder.search import SearchResult
from hwr.indexing.terms import WORD
from hwr.support.arrays import Array

LEAST_PROBABILITY = 1e-3
"""Of a word that is worth keeping."""

_NEGLIGIBLE = 1e-6


class Stretch(NamedTuple):
    """A token, or a run of letters, that may stand in some frames. The text is in visual order."""

    text: str
    start: int
    stop: int
    probability: float


def stretches(result: SearchResult, scale: float, by_letter: bool) -> list[Stretch]:
    """Return the lattice's tokens; or, if those are single letters, the words that they spell."""
    posteriors = edge_posteriors(result.lattice.nodes, result.lattice.edges, scale)
    return list((_spelled if by_letter else _tokens)(result, posteriors))


def words_in(stretch: Stretch) -> Iterator[Stretch]:
    """Yield the runs of letters in a token such as "l'eau", each with its share of the frames."""
    text, start, stop, probability = stretch
    width = (stop - start) / len(text)
    for run in WORD.finditer(text):
        first = start + round(width * run.start())
        yield Stretch(run[0], first, max(start + round(width * run.end()), first + 1), probability)


def _tokens(result: SearchResult, posteriors: Array) -> Iterator[Stretch]:
    """Most edges repeat another but for timing or history, so each text is read only once."""
    nodes, edges, _ = result.lattice
    likely = np.flatnonzero((posteriors > _NEGLIGIBLE) & (edges["letters"] != 0))
    _, examples, token = np.unique(edges["letters"][likely], return_index=True, return_inverse=True)
    is_kept = np.bincount(token, posteriors[likely]) >= LEAST_PROBABILITY
    texts = {i: result.token(likely[examples[i]]).text for i in np.flatnonzero(is_kept).tolist()}
    likely, token = likely[is_kept[token]], token[is_kept[token]]
    starts, stops = (nodes["frame"][edges[end][likely]].tolist() for end in ("source", "target"))
    totals: dict[tuple[int, int, int], float] = defaultdict(float)
    for i, start, stop, p in zip(
        token.tolist(), starts, stops, posteriors[likely].tolist(), strict=True
    ):
        totals[i, start, stop] += p
    return (Stretch(texts[i], start, stop, p) for (i, start, stop), p in totals.items())


def _spelled(result: SearchResult, posteriors: Array) -> Iterator[Stretch]:
    """Carry each unfinished word along the edges, in the shares in which paths leave a node."""
    nodes, edges, _ = result.lattice
    reached = np.bincount(edges["target"], posteriors, len(nodes))
    reached[0] = 1
    unfinished: dict[int, dict[tuple[str, int], float]] = defaultdict(lambda: defaultdict(float))
    unfinished[0]["", 0] = 1.0
    for edge in np.flatnonzero(posteriors > _NEGLIGIBLE).tolist():
        source, target = edges[edge].item()[:2]
        token, share = result.token(edge), float(posteriors[edge] / reached[source])
        if WORD.match(token.text):
            for (text, start), probability in unfinished[source].items():
                if probability * share > _NEGLIGIBLE:
                    longer = text + token.text, start if text else token.start
                    unfinished[target][longer] += probability * share
            continue
        yield Stretch(token.text, token.start, token.stop, float(posteriors[edge]))
        for (text, start), probability in unfinished[source].items():
            if text:
                yield Stretch(text, start, token.start, probability * share)
        unfinished[target]["", 0] += float(posteriors[edge])
    end = int(nodes["frame"][-1])
    for node in np.flatnonzero(nodes["frame"] == end).tolist():
        yield from (Stretch(text, at, end, p) for (text, at), p in unfinished[node].items() if text)
