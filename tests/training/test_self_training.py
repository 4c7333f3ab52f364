import numpy as np
import pytest
from PIL import Image

import hwr
from hwr.model.file import load_model
from hwr.training import drift, self_training
from hwr.training.pseudo_labels import Reading, ReadWord, recurring_names
from hwr.training.samples import Sample
from tests.letters import write_layout
from tests.recognition.test_languages import LETTERS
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
    def ruined(job, start, with_pytorch):
        optical = load_model(weak).optical
        weights = optical.emissions.classifier.weights
        weights[:] = np.random.default_rng(0).permutation(weights)
        return optical

    monkeypatch.setattr(self_training, "train_round", ruined)
    hwr.train(hand[0], tmp_path / "m.hwr", base=weak, self_train=True)
    assert cer(tmp_path / "m.hwr", hand[1]) == cer(weak, hand[1])


def readings(text, greedy):
    return [Reading([ReadWord(word, 0, 1, 0.9) for word in text.split()], greedy)]


EASY = readings("the blue book was on the table", "the blue bock was on the tahle")
HARD = readings("the blue bank was in the title", "tle hlu bnk uas n ihe tble")


@pytest.mark.parametrize(
    ("first", "text", "greedy", "is_better"),
    [
        (EASY, "the blue book was on the table", "the blue book was on the table", True),
        (EASY, "the blue book was on the table", "tho bluo bock was on tho tahle", False),
        (EASY, "the blue bank was in the title", "the blue bank was in the title", False),
        (EASY, "the blue book was on", "the blue book was on", False),
        (HARD, "the blue book was on the table", "the blu bok was on the tble", True),
        (HARD, "le bleu banc a une petite taille", "le bleu banc a une petite taille", False),
    ],
    ids=["clearer", "less clear", "drifted", "shrunk", "hard and mended", "hard and drifted"],
)
def test_a_round_must_see_more_clearly_and_change_no_more_than_can_have_been_wrong(
    first, text, greedy, is_better
):
    before, after = (drift.badness(r, first) for r in (first, readings(text, greedy)))
    assert (after < before) == is_better


def test_a_name_counts_once_it_is_spelled_alike_on_two_pages():
    english = load_model().languages["en"].model
    texts = {
        "1": "to Thistlecombe, Dear Zorbley",
        "2": "Dear Thistlecombe frumpkin",
        "3": "frumpkin",
    }
    lines = [Sample("", page, "") for page in texts]
    read = [readings(text, "")[0] for text in texts.values()]
    assert recurring_names(english, lines, read) == {"Thistlecombe"}


def test_a_mixed_box_keeps_each_of_its_languages(tmp_path, monkeypatch):
    for number, code in enumerate(["en", "fr", "en", "en", "fr"]):
        write_layout(tmp_path / f"{number}.xml", 5 * LETTERS[code], transcripts=[""] * 10)
    seen = set()

    def unchanged(job, start, with_pytorch):
        seen.update(word for line in job.samples.lines for word in line.text.split())
        return start

    monkeypatch.setattr(self_training, "train_round", unchanged)
    hwr.train(tmp_path, tmp_path / "m.hwr", base="general", self_train=True)
    assert list(load_model(tmp_path / "m.hwr").languages) == ["en", "fr"]
    assert all(len(seen.intersection(" ".join(LETTERS[code]).split())) > 3 for code in ("en", "fr"))


def test_it_needs_a_model_and_enough_lines(hand, weak, tmp_path):
    with pytest.raises(hwr.InputError, match="add --from general"):
        hwr.train(hand[0], tmp_path / "m.hwr", self_train=True)
    with pytest.raises(hwr.InputError, match="needs 40 lines without a transcript, and found 1"):
        hwr.train(hand[0] / "0.png", tmp_path / "m.hwr", base=weak, self_train=True)
