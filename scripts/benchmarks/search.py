"""The search alone, on one core, beside flashlight-text's."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import product

import numpy as np
from rapidfuzz.distance import Levenshtein

from hwr.decoder.search import Decoder
from hwr.decoder.settings import SearchSettings
from hwr.document.marks import MarkRules
from hwr.language.ngram import START
from hwr.language.tokens import tokenize
from hwr.model.model import Model
from hwr.support.arrays import Array
from hwr.training.samples import Survey, read_samples
from scripts.benchmarks.bench import Bench, Point, Row, is_installed

_LINES = 200
_OUR_SETTINGS = (*product((6, 7, 8, 10), (15, 25, 100)), (13, 500))
_PEER_SETTINGS = (*product((6, 8, 10), ((25, 10), (50, 25), (200, 25))), (13, (500, 25)))
"""The beam, then the hypotheses kept and the states tried in a frame."""
_NEAR_ITS_BEST = 1.0
_TURNS = 5


def search(bench: Bench) -> Iterator[Row]:
    """The search alone, beside flashlight-text."""
    what, target = "search alone, against flashlight-text", "≥ 4 times at no worse WER"
    if not is_installed("flashlight"):
        yield Row(what, target, "skipped: flashlight-text is not installed")
        return
    model, settings = bench.model, bench.model.first_language.settings
    manifest = bench.manifest(bench.lines("dev", _LINES))
    samples = read_samples(manifest, MarkRules(), Survey(), keep_all=True)
    references = [tokenize(line.text) for line in samples.lines]
    scores = [
        np.ascontiguousarray(
            model.optical.emissions.scores(samples.ink(index), settings.prior_scale)
        )
        for index in range(len(samples))
    ]
    readers = {}

    def measure(system: str, setting: str, read: Callable[[Array], list[str]]) -> Point:
        readers[system, setting] = read
        return _measure(scores, references, system, setting, read)

    def rate(point: Point) -> float:
        return measure(point.system, point.setting, readers[point[:2]]).lines_per_second

    decoder, ours = plain_decoder(model), []
    for beam, kept in _OUR_SETTINGS:
        read = partial(our_tokens, decoder, replace(settings, beam=beam, max_active=kept))
        ours.append(measure("hwr", f"beam {beam}, {kept} kept", read))

    from scripts.benchmarks.flashlight_search import Flashlight

    flashlight = Flashlight(model.optical.topology, model.first_language.model.ngram, bench.scratch)
    name, theirs = f"flashlight-text {version('flashlight-text')}", []
    for beam, (kept, tried) in _PEER_SETTINGS:
        pruning = replace(settings, beam=beam, max_active=kept)
        read = partial(flashlight.tokens, flashlight.decoder(pruning, tried))
        theirs.append(measure(name, f"beam {beam}, {kept} kept", read))
    bench.search_alone += frontier(ours) + frontier(theirs)

    peer, match = matched(theirs, ours)
    if match is None:
        yield Row(what, target, f"no beam of ours is as accurate as {_describe(peer)}", met=False)
        return
    # One run of ours lasts under half a second, and a shared machine's speed drifts.
    rates = np.median([(rate(peer), rate(match)) for _ in range(_TURNS)], axis=0)
    peer, match = (
        peer._replace(lines_per_second=rates[0]),
        match._replace(lines_per_second=rates[1]),
    )
    figure = f"{_describe(peer)} ({len(samples)} dev lines, one core)"
    ratio = match.lines_per_second / peer.lines_per_second
    yield Row(what, target, f"{_describe(match)}; {figure}", ratio, ratio >= 4)


def plain_decoder(model: Model) -> Decoder:
    """Ours with only what flashlight has: a closed lexicon, and a free choice of spaces."""
    decoder = Decoder(model.optical.topology, model.first_language.model.closed())
    decoder.graph = decoder.graph._replace(spacing=np.zeros_like(decoder.graph.spacing))
    return decoder


def our_tokens(decoder: Decoder, settings: SearchSettings, scores: Array) -> list[str]:
    path = decoder.search(scores, settings, [START]).best()  # as flashlight starts
    return [token.text for token in path.tokens if not token.is_gap]


def frontier(points: Sequence[Point]) -> list[Point]:
    """The settings that are more accurate than every faster one, fastest first."""
    kept, least = [], np.inf
    for point in sorted(points, key=lambda point: -point.lines_per_second):
        if point.wer is not None and point.wer < least:
            kept.append(point)
            least = point.wer
    return kept


def matched(theirs: Sequence[Point], ours: Sequence[Point]) -> tuple[Point, Point | None]:
    """The peer's fastest setting near its own best WER, and our fastest that is no worse."""
    theirs = frontier(theirs)
    peer = _first_within(theirs, theirs[-1], _NEAR_ITS_BEST) or theirs[-1]
    return peer, _first_within(frontier(ours), peer, 0)


def _first_within(points: Sequence[Point], goal: Point, slack: float) -> Point | None:
    assert goal.wer is not None
    return next((p for p in points if p.wer is not None and p.wer <= goal.wer + slack), None)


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
