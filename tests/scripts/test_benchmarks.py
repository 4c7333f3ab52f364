"""The comparisons are fair only if the peers solve the same problems. Nothing here is timed."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from hwr.decoder.settings import SearchSettings
from hwr.hmm.baseline import Baseline
from hwr.hmm.mixtures import single_gaussians
from hwr.hmm.topology import SPACE, Topology
from hwr.language.building import build_word_model
from hwr.model.model import Language, Model, OpticalModel
from hwr.support.errors import InputError
from scripts.benchmarks.bench import Point, run
from scripts.benchmarks.search import matched, our_tokens, plain_decoder
from scripts.benchmarks.training import line_model
from scripts.benchmarks.trigram import varied_copies

TOPOLOGY = Topology((" ", "a", "b", "c"), (1, 3, 4, 3), 1.5)


@pytest.mark.parametrize("seed", range(10))
def test_flashlight_finds_what_we_find_when_neither_prunes(seed, tmp_path):
    pytest.importorskip("flashlight.lib.text")
    from scripts.benchmarks.flashlight_search import Flashlight

    rng = np.random.default_rng(seed)
    words = ["a", "ab", "abb", "ba", "cab", "cc"]
    language = build_word_model([[" ".join(rng.choice(words, 60))]], alphabet=TOPOLOGY.alphabet)
    settings = SearchSettings(lm_scale=1.5, word_penalty=-1, beam=30, max_active=20_000)
    scores = rng.normal(0, 4, (20, TOPOLOGY.state_count)).astype(np.float32)
    flashlight = Flashlight(TOPOLOGY, language.ngram, tmp_path)

    theirs = flashlight.tokens(flashlight.decoder(settings, TOPOLOGY.state_count), scores)
    ours = our_tokens(
        plain_decoder(Model(OpticalModel(TOPOLOGY, None), {"en": Language(language, settings)})),
        settings,
        scores,
    )
    assert ours
    assert theirs == ours


def test_hmmlearn_aligns_as_we_do():
    pytest.importorskip("hmmlearn")
    rng = np.random.default_rng(0)
    means = rng.normal(0, 1, (TOPOLOGY.state_count, 4)).astype(np.float32)
    baseline = Baseline(TOPOLOGY, replace(single_gaussians(len(means), 4), means=means), 0)
    units = TOPOLOGY.units("ab cab")
    states = TOPOLOGY.chain(units).states
    spoken = np.append(np.repeat(states, rng.integers(0, 4, len(states))), [SPACE] * 10)
    frames = (means[spoken] + rng.normal(0, 0.7, (len(spoken), 4))).astype(np.float32)

    path = line_model(baseline, units).predict(frames)
    assert states[path].tolist() == baseline.align(frames, units).states.tolist()


def test_the_peer_is_not_charged_for_a_beam_wider_than_it_needs():
    theirs = [Point("peer", "", *p) for p in [(100, 30.0), (20, 20.5), (2, 20.0)]]
    ours = [Point("hwr", "", *p) for p in [(400, 20.6), (200, 20.5), (100, 19.0)]]
    assert matched(theirs, ours) == (theirs[1], ours[1])
    assert matched(theirs, ours[:1]) == (theirs[1], None)


def test_copies_of_a_text_bring_new_trigrams():
    text = [[f"w{word}" for word in np.random.default_rng(0).integers(1000, size=5000)]]
    copies = [line.split() for line in varied_copies(text, 3)]
    trigrams = [set(zip(words, words[1:], words[2:], strict=False)) for words in copies]
    assert copies[0] == text[0]
    assert len(set.union(*trigrams)) > 2.9 * len(trigrams[0])


def test_peak_memory_is_the_commands_own():
    ballast = np.ones(300_000_000, np.uint8)
    assert 100 < run(sys.executable, "-c", "b'x' * 100_000_000").megabytes < ballast.nbytes / 1e6


def test_a_command_that_fails_gives_no_figure():
    with pytest.raises(InputError, match="no ink"):
        run(sys.executable, "-c", "raise SystemExit('no ink')")
