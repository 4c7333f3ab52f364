from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import hwr
from hwr.model.file import load_model
from hwr.training import self_training
from hwr.training.samples import Sample
from tests.rendering import render_line, sentences
from tests.training.test_recipe import cer

WEAK = "tests/stored/model-v2-conv.hwr"
"""It has seen one font."""


def write_lines(folder, texts):
    """In another font, which it reads with mistakes."""
    folder.mkdir()
    for number, text in enumerate(texts):
        line = Image.fromarray(render_line(text, font=1, seed=number))
        line.save(folder / f"{number}.png")
    manifest = folder.with_suffix(".tsv")
    manifest.write_text("".join(f"{folder.name}/{n}.png\t{t}\n" for n, t in enumerate(texts)))
    return manifest


@pytest.fixture(scope="module")
def hand(tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("hand"), sentences(170, seed=5)
    write_lines(folder / "bare", texts[20:])
    return folder / "bare", write_lines(folder / "test", texts[:20])


@pytest.fixture
def weak(request):
    return request.config.rootpath / WEAK


def test_scans_alone_teach_a_hand(torch, hand, weak, tmp_path):
    hwr.train(hand[0], tmp_path / "m.hwr", base=weak, self_train=True)
    assert cer(tmp_path / "m.hwr", hand[1]) < cer(weak, hand[1])


def test_rounds_that_do_harm_are_left_out(hand, weak, tmp_path, monkeypatch):
    def ruined(job, model, with_pytorch):
        optical = load_model(weak).optical
        weights = optical.emissions.classifier.weights
        weights[:] = np.random.default_rng(0).permutation(weights)
        return optical

    monkeypatch.setattr(self_training, "train_optical", ruined)
    hwr.train(hand[0], tmp_path / "m.hwr", base=weak, self_train=True)
    assert cer(tmp_path / "m.hwr", hand[1]) == cer(weak, hand[1])


def reading(text, by_ink_alone, confidence=0.95):
    words = [self_training._Word(word, 0, 1, confidence) for word in text.split()]
    return [self_training._Reading(words, by_ink_alone)]


@pytest.mark.parametrize(
    ("text", "by_ink_alone", "is_better"),
    [
        ("the blue book", "the blue book", True),
        ("the blue book", "tho bluo bock", False),
        ("the blue boot", "the blue boot", False),
        ("the blue", "the blue", False),
    ],
    ids=["clearer", "less clear", "drifted", "shrunk"],
)
def test_without_transcripts_a_round_must_see_the_same_words_more_clearly(
    text, by_ink_alone, is_better
):
    lines, first = (
        SimpleNamespace(lines=[Sample("1", "", "")]),
        reading("the blue book", "tho blue book"),
    )
    before, after = (
        self_training._badness(lines, r, first) for r in (first, reading(text, by_ink_alone))
    )
    assert (after < before) == is_better


def test_it_needs_a_model_and_enough_lines(hand, weak, tmp_path):
    with pytest.raises(hwr.InputError, match="add --from general"):
        hwr.train(hand[0], tmp_path / "m.hwr", self_train=True)
    with pytest.raises(hwr.InputError, match="needs 40 lines without a transcript, and found 1"):
        hwr.train(hand[0] / "0.png", tmp_path / "m.hwr", base=weak, self_train=True)
