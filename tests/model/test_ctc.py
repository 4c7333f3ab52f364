import re
from itertools import groupby

import numpy as np
import pytest

from hwr.converting.adding import no_language
from hwr.decoder.search import Decoder
from hwr.model.ctc import CtcEmissions
from hwr.recognition.greedy import greedy_text
from hwr.support.text import logical_order, normalize


def emissions_of(labels):
    codec = {letter: [label] for label, letter in enumerate(labels) if label}
    return CtcEmissions(None, None, codec, 0, len(labels), 1, False)


def searched(emissions, logits):
    language = no_language(emissions.topology.alphabet)
    scores = emissions.state_scores(np.float32(logits - logits.max(axis=1, keepdims=True)))
    return Decoder(emissions.topology, language.model).search(scores, language.settings).best().text


def clear(labels, frames):
    return 10.0 * np.eye(len(labels))[[labels.index(frame) for frame in frames]]


@pytest.mark.parametrize("labels", ["_ abl", "_ es'’ſ", "_ ex\u0301\u0302"])
def test_without_a_language_the_search_is_greedy_decoding(labels):
    """But for an accent that comes twice on one letter."""
    emissions, random = emissions_of(labels), np.random.default_rng(0)
    for _ in range(60):
        logits = random.normal(0, 1.5, (12, len(labels))) + 2.5 * (np.arange(len(labels)) == 0)
        logits = np.repeat(logits, 2, axis=0) + random.normal(0, 1, (24, len(labels)))
        if np.diff(np.sort(logits)[:, -2:]).min() > 0.03:  # Nearer than that is a tie.
            greedy = "".join(labels[at] for at, _ in groupby(logits.argmax(axis=1)) if at)
            if not re.search(r"([\u0301\u0302])[\u0301\u0302]*\1", greedy):
                assert normalize(searched(emissions, logits)) == normalize(greedy)


@pytest.mark.parametrize(
    ("labels", "frames", "text"),
    [
        ("_ al", "_aall_l_ __a", "all a"),
        ("_e\u0302\u0301", "e_\u0302\u0301_e\u0301e", "ếée"),
        ("_אב\u05b7", "ב_\u05b7_א_", "א\u05b7ב"),
        ("_اب\u0654", "ب\u0654ا", "أب"),
    ],
)
def test_labels_become_graphemes(labels, frames, text):
    assert logical_order(searched(emissions_of(labels), clear(labels, frames))) == text


def test_for_alignment_a_letter_holds_until_the_next():
    labels = "_ abl"
    emissions = emissions_of(labels)
    scores = emissions.for_alignment(emissions.state_scores(clear(labels, "_b__al_l_ _a_") - 10), 0)
    units = emissions.topology.unit_of_state[scores.argmax(axis=1)]
    assert "".join(emissions.topology.alphabet[unit] for unit in units) == " bbballll  aa"
    assert greedy_text(emissions.topology, scores) == "ball a"
