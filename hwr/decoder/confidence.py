"""What the lattice and the ink say about whether each word of the best path is right."""

import math
from itertools import accumulate

import numpy as np

from hwr.decoder.lattice import edge_posteriors
from hwr.decoder.search import Path, SearchResult
from hwr.language.tokens import is_word
from hwr.support.arrays import Array
from hwr.support.jit import kernel

CONFIDENCE_FEATURES = (
    *("bias", "support", "broad support", "frame support", "misfit", "spelled", "length", "lm"),
    *("clarity", "punctuation", "capital", "at an end"),
)

_POSTERIOR_SCALES = (1.0, 0.4)
"""In units of 1 / lm_scale. The second gives a voice to rivals that are far behind."""
_NEGLIGIBLE = 9.0
"""A state this far behind a frame's best is not worth its exponential."""


def confidence_features(result: SearchResult, path: Path, scores: Array) -> Array:
    """float[words, len(CONFIDENCE_FEATURES)] for a `path` through scores[frames, states]."""
    lm_scale = result.settings.lm_scale
    nodes, edges, _ = result.lattice
    taken = np.array([token.edge for token in path.tokens], np.int64)
    sharp, broad = (
        _agreement(nodes, edges, edge_posteriors(nodes, edges, scale / lm_scale), taken).tolist()
        for scale in _POSTERIOR_SCALES
    )
    ideal = [0.0, *accumulate(scores.max(axis=1).tolist())]
    position = {token.edge: index for index, token in enumerate(path.tokens)}
    clarity = _clarity(scores, result.first_state).tolist()
    rows, words = [], path.words()
    for word in words:
        start, stop = word[0].start, word[-1].stop
        # A doubtful space on either side puts the word in doubt too.
        around = path.tokens[max(position[word[0].edge] - 1, 0) : position[word[-1].edge] + 2]
        misfit = (ideal[stop] - ideal[start] - sum(token.optical for token in word)) / lm_scale
        text = "".join(token.text for token in word)
        rows.append(
            (
                1.0,
                _logit(min(max(sharp[token.start : token.stop]) for token in around)),
                _logit(min(max(broad[token.start : token.stop]) for token in around)),
                _logit(sum(broad[start:stop]) / (stop - start)),
                math.log1p(max(misfit, 0)),
                any(token.spelled for token in word),
                math.log(len(text)),
                sum(token.language + token.spelling for token in word) / (len(text) + 2),
                _logit(min(clarity[start:stop])),
                not is_word(text[0]) or not is_word(text[-1]),
                text != text.lower(),
                word is words[0] or word is words[-1],
            )
        )
    return np.array(rows, float).reshape(-1, len(CONFIDENCE_FEATURES))


@kernel
def _agreement(nodes: Array, edges: Array, posteriors: Array, path: Array) -> Array:
    """For each frame, the posterior of all edges that read there what the edges of `path` read."""
    read = np.full(nodes[-1].frame, -1)
    for index in path:
        for frame in range(nodes[edges[index].source].frame, nodes[edges[index].target].frame):
            read[frame] = edges[index].letters
    agreement = np.zeros(len(read))
    for index in range(len(edges)):
        if posteriors[index] > 1e-5:
            for frame in range(nodes[edges[index].source].frame, nodes[edges[index].target].frame):
                agreement[frame] += posteriors[index] * (read[frame] == edges[index].letters)
    return agreement


@kernel
def _clarity(scores: Array, first_state: Array) -> Array:
    """The share of the likeliest grapheme in each frame, by the ink alone and over three frames."""
    shares = np.empty(len(scores))
    for frame in range(len(scores)):
        peak = total = best = 0.0
        for state in range(scores.shape[1]):
            peak = max(peak, scores[frame, state]) if state else scores[frame, 0]
        for unit in range(len(first_state) - 1):
            own = 0.0
            for state in range(first_state[unit], first_state[unit + 1]):
                if scores[frame, state] > peak - _NEGLIGIBLE:
                    own += np.exp(scores[frame, state] - peak)
            total, best = total + own, max(best, own)
        shares[frame] = best / total
    clarity, last = np.empty(len(scores)), len(scores) - 1
    for frame in range(len(scores)):
        clarity[frame] = (
            shares[max(frame - 1, 0)] + shares[frame] + shares[min(frame + 1, last)]
        ) / 3
    return clarity


def _logit(chance: float) -> float:
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance))
