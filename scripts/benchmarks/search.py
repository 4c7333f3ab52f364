"""The search alone, on one core, beside flashlight-text's."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import numpy as np
from rapidfuzz.distance import Levenshtein

from hwr.arrays import Array
from hwr.corpus.marks import MarkRules
from hwr.language.ngram import START
from hwr.language.tokens import tokenize
from hwr.model import Model
from hwr.search.decoder import Decoder
from hwr.search.settings import SearchSettings
from hwr.training.samples import Survey, read_samples
from scripts.benchmarks.bench import Bench, Point, Row, is_installed

_LINES = 120
_OUR_BEAMS = (0.4, 0.5, 0.6, 0.7, 0.85, 1, 1.5)
"""As multiples of the model's own."""
_PEER_SETTINGS = ((25, 25, 1), (50, 25, 1), (100, 50, 1), (250, 50, 1), (1000, 50, 1.25))
"""Hypotheses kept, states tried, and the beam as a multiple of the model's own."""
_NEAR_ITS_BEST = 1.0


def search(bench: Bench) -> Iterator[Row]:
    """The search alone, beside flashlight-text."""
    what, target = "search alone, against flashlight-text", "≥ 3 times at no worse WER"
    if not is_installed("flashlight"):
        yield Row(what, target, "skipped: flashlight-text is not installed")
        return
    model, settings = bench.model, bench.model.settings
    manifest = bench.manifest(bench.lines("dev", _LINES))
    samples = read_samples(manifest, MarkRules(), Survey(), keep_all=True)
    references = [tokenize(line.text) for line in samples.lines]
    scores = [
        np.ascontiguousarray(model.emissions.scores(samples.ink(index), settings.prior_scale))
        for index in range(len(samples))
    ]
    measure = partial(_measure, scores, references)

    decoder = plain_decoder(model)
    ours = [
        measure("hwr", f"beam {wide.beam:.3g}", partial(our_tokens, decoder, wide))
        for wide in (replace(settings, beam=factor * settings.beam) for factor in _OUR_BEAMS)
    ]

    from scripts.benchmarks.flashlight_search import Flashlight

    flashlight = Flashlight(model.topology, model.language.ngram, bench.scratch)
    name, theirs = f"flashlight-text {version('flashlight-text')}", []
    for kept, tried, factor in _PEER_SETTINGS:
        pruning = replace(settings, beam=factor * settings.beam, max_active=kept)
        read = partial(flashlight.tokens, flashlight.decoder(pruning, tried))
        theirs.append(measure(name, f"{kept} kept", read))
    bench.search_alone += ours + theirs

    peer, match = matched(theirs, ours)
    figure = f"{_describe(peer)} ({len(samples)} dev lines, one core)"
    if match is None:
        yield Row(what, target, f"no beam of ours is as accurate as {figure}", met=False)
        return
    ratio = match.lines_per_second / peer.lines_per_second
    yield Row(what, target, f"{_describe(match)}; {figure}", ratio, ratio >= 3)


def plain_decoder(model: Model) -> Decoder:
    """Ours with only what flashlight has: a closed lexicon, and a free choice of spaces."""
    decoder = Decoder(model.topology, model.language.closed())
    decoder.graph = decoder.graph._replace(spacing=np.zeros_like(decoder.graph.spacing))
    return decoder


def our_tokens(decoder: Decoder, settings: SearchSettings, scores: Array) -> list[str]:
    path = decoder.search(scores, settings, [START]).best()  # as flashlight starts
    return [token.text for token in path.tokens if not token.is_gap]


def matched(theirs: Sequence[Point], ours: Sequence[Point]) -> tuple[Point, Point | None]:
    """The peer's fastest setting near its own best WER, and our fastest that is no worse."""

    def fastest(points: Sequence[Point], worst: float | None) -> Point | None:
        assert worst is not None
        good = [point for point in points if point.wer is not None and point.wer <= worst]
        return max(good, key=lambda point: point.lines_per_second, default=None)

    peer = fastest(theirs, min(p.wer for p in theirs if p.wer is not None) + _NEAR_ITS_BEST)
    assert peer
    return peer, fastest(ours, peer.wer)


def _measure(
    scores: Sequence[Array],
    references: Sequence[list[str]],
    system: str,
    setting: str,
    read: Callable[[Array], list[str]],
) -> Point:
    read(scores[0])
    start = time.thread_time()
    hypotheses = [read(line) for line in scores]
    seconds = time.thread_time() - start
    errors = sum(map(Levenshtein.distance, references, hypotheses))
    return Point(system, setting, len(scores) / seconds, 100 * errors / sum(map(len, references)))


def _describe(point: Point) -> str:
    rate = f"{point.lines_per_second:.1f} lines/s"
    return f"{point.system}, {point.setting}: {rate} at WER {point.wer:.1f}"
