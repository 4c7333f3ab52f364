import json
import shutil

import numpy as np
import pytest
from PIL import Image

import hwr
from hwr.cli import main
from hwr.language.building import build_word_model
from hwr.model.file import load_model
from hwr.training import convolutional
from hwr.training.checkpoints import Checkpoints
from hwr.training.language import LanguageRecipe, candidates
from hwr.training.samples import Sample, hold_out, some_runs
from tests.rendering import render_line, sentences, write_manifest


def cer(model, manifest):
    pages = hwr.Recognizer.load(model).decode_files(manifest)
    texts = {line.line.id: line.transcription.text for page in pages for line in page.lines}
    return hwr.score(manifest, texts).cer


def rewrite(manifest, folder, change):
    """A copy of the manifest with each text changed."""
    rows = [row.split("\t") for row in manifest.read_text().splitlines()]
    path = folder / manifest.name
    text = "".join(f"{manifest.parent / row[0]}\t{change(row[1])}\n" for row in rows)
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize("features", ["gmm", "poly2"])
def test_train_decode_and_score(lines, tmp_path, capsys, features):
    model, text = tmp_path / "m.hwr", tmp_path / "read.tsv"
    assert (
        main(["train", str(lines[0]), "-o", str(model), "--features", features, "--epochs", "1"])
        == 0
    )
    assert "CER" in capsys.readouterr().out
    assert main(["decode", str(lines[1]), "--model", str(model), "-o", str(text)]) == 0
    assert main(["score", str(lines[1]), str(text), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["cer"] < 4
    assert sorted(tmp_path.iterdir()) == [model, text]


def test_a_network_learns_from_scratch(torch, lines, tmp_path):
    hwr.train(lines[0], tmp_path / "m.hwr", epochs=14)
    assert load_model(tmp_path / "m.hwr").optical.emissions.name == "conv"
    assert cer(tmp_path / "m.hwr", lines[1]) < 6


@pytest.mark.parametrize("with_pytorch", [False, True])
def test_adapting_learns_new_characters(request, lines, tmp_path, monkeypatch, with_pytorch):
    if with_pytorch:
        request.getfixturevalue("torch")
    monkeypatch.setattr(convolutional, "has_pytorch", lambda: with_pytorch)
    train, new = (
        rewrite(m, tmp_path, lambda t: t.replace("e", "ə").replace("o", "o\u030a")) for m in lines
    )
    hwr.train(train, tmp_path / "m.hwr", base="english", epochs=5)

    assert cer(tmp_path / "m.hwr", new) < 3 < 10 < cer("english", new)
    model, base = load_model(tmp_path / "m.hwr"), load_model("english")
    assert "o\u030a" in model.optical.topology.alphabet
    first_layers = (m.optical.emissions.features.layers[0].weights for m in (model, base))
    assert np.array_equal(*first_layers) != with_pytorch
    assert "harbour" not in model.first_language.model.ngram
    assert "non-commercial" in model.card.terms


def test_right_to_left_text_is_aligned_as_it_stands_and_written_as_it_is_typed(lines, tmp_path):
    hebrew = {ord("a") + index: 0x5D0 + index for index in range(26)}
    train, new = (rewrite(m, tmp_path, lambda t: t.lower().translate(hebrew)[::-1]) for m in lines)
    hwr.train(train, tmp_path / "m.hwr", features="gmm")
    assert cer(tmp_path / "m.hwr", new) < 6


def test_bad_lines_are_named_and_a_wrong_transcript_is_suspected(lines, tmp_path, capsys):
    manifest = rewrite(lines[0], tmp_path, lambda text: text.replace(".", "^"))
    (tmp_path / "broken.png").write_bytes(b"not an image")
    Image.fromarray(render_line("ox")).save(tmp_path / "short.png")
    Image.fromarray(render_line("The old judge kept six horses.")).save(tmp_path / "wrong.png")
    Image.new("L", (300, 40), 255).save(tmp_path / "blank.png")
    with manifest.open("a") as file:
        for name in ("broken", "short", "wrong", "blank"):
            file.write(f"{name}.png\tWe found a small boat.\n")
    model, alignments = tmp_path / "m.hwr", tmp_path / "states.jsonl"

    options = ["--features", "gmm", "--map", "^=.", "--alignments", str(alignments)]
    assert main(["train", str(manifest), "-o", str(model), *options]) == 1
    output = capsys.readouterr()
    for message in (
        "broken.png",
        "short.png: the image is too short",
        "blank.png: has a",
        "3 skipped",
    ):
        assert message in output.err
    assert "wrong.png" in output.out.split("may hold mistakes:\n")[1].splitlines()[0]
    assert load_model(model).marks.replacements == {"^": "."}

    header, first, *_ = map(json.loads, alignments.read_text().splitlines())
    starts = dict(zip(np.cumsum([0, *header["lengths"][:-1]]), header["alphabet"], strict=True))
    assert "".join(starts.get(state, "") for state, _ in first["runs"]).strip() == first["text"]


def test_only_lines_that_training_held_out_itself_reach_the_language_model(tmp_path):
    texts = [
        f"{text} {'ab' * (1 + index % 4)}{'on' * (1 + index // 4)}"
        for index, text in enumerate(sentences(12))
    ]
    train = write_manifest(tmp_path, texts)
    dev = write_manifest(tmp_path, ["the thane"], name="dev")
    for given in (None, dev):
        result = hwr.train(
            train, tmp_path / "m.hwr", features="gmm", dev=given, closed_vocabulary=True
        )
        assert result.training_lines == (12 if given else 11)
        ngram = load_model(tmp_path / "m.hwr").first_language.model.ngram
        assert all(text.split()[-1] in ngram for text in texts)
        assert "thane" not in ngram


@pytest.mark.parametrize(
    ("features", "stage"), [("gmm", "gaussians"), ("poly1", "output-layer"), ("conv", "network")]
)
def test_a_stopped_run_resumes_to_the_same_model(
    request, tmp_path, monkeypatch, caplog, features, stage
):
    if features == "conv":
        request.getfixturevalue("torch")
    caplog.set_level("INFO", "hwr")
    monkeypatch.setattr(convolutional, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    manifest = write_manifest(tmp_path, sentences(8))
    options = {"features": features, "epochs": 2, "closed_vocabulary": True}
    hwr.train(manifest, tmp_path / "whole.hwr", **options)

    save = Checkpoints.save

    def save_and_stop(self, name, header, arrays):
        save(self, name, header, arrays)
        if name == stage:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "save", save_and_stop)
        hwr.train(manifest, tmp_path / "m.hwr", **options)
    shutil.copytree(tmp_path / "m.hwr.checkpoints", tmp_path / "other.hwr.checkpoints")
    hwr.train(manifest, tmp_path / "m.hwr", **options)
    assert f"{stage}.stage" in caplog.text
    assert (tmp_path / "m.hwr").read_bytes() == (tmp_path / "whole.hwr").read_bytes()

    caplog.clear()
    manifest.write_text(manifest.read_text().replace(" the ", " a "))
    hwr.train(manifest, tmp_path / "other.hwr", **options)
    assert "have changed" in caplog.text
    assert "Resuming" not in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "nowhere/m.hwr"], "nowhere/m.hwr: cannot be written"),
        (["-o", "lines.tsv"], "is an input"),
        (["-o", "lines-0000.png"], "is an input"),
        (["-o", "m.hwr", "--text", "missing.txt"], "missing.txt"),
        (["-o", "m.hwr", "--from", "lines.tsv"], "lines.tsv: is not an hwr model"),
        (["-o", "m.hwr", "--from", "english"], "the --from model has conv"),
        (["-o", "m.hwr", "--device", "cuda"], "only --features conv"),
        (["-o", "m.hwr"], "at least two usable lines"),
    ],
)
def test_mistakes_stop_training_before_it_starts(tmp_path, monkeypatch, capsys, arguments, message):
    write_manifest(tmp_path, ["one line"])
    monkeypatch.chdir(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["train", "lines.tsv", "--features", "gmm", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_whole_pages_are_held_out_unless_they_are_few():
    many = [Sample(str(n), f"page {n // 20}", "x") for n in range(1000)]
    held = hold_out(many, 1000, seed=0).reshape(50, 20)
    assert held.sum() == 80
    assert (held.all(axis=1) == held.any(axis=1)).all()
    assert hold_out(many[:50], 1000, seed=0).sum() == 4
    chosen = some_runs(many, 300)
    assert (len(chosen), chosen[0], chosen[-1]) == (300, 0, 999)


def test_check_lists_what_is_dropped_and_names_invisible_characters(tmp_path, capsys):
    manifest = write_manifest(tmp_path, ["the mill", "the old mill"])
    rows = manifest.read_text().replace("old", "ol\u2063d") + "gone.png\ttext\n"
    manifest.write_text(rows, "utf-8")
    assert main(["check", str(manifest), "--sheet", str(tmp_path / "sheet.png")]) == 1
    report = capsys.readouterr().out
    for expected in (
        "Usable: 2 lines",
        "Dropped: 1",
        "gone.png",
        "U+2063 INVISIBLE SEPARATOR: 1, first in",
    ):
        assert expected in report
    assert Image.open(tmp_path / "sheet.png").height == 2 * 52


def test_english_transcripts_are_mixed_with_the_base_model():
    base = build_word_model([[*sentences(40), "a harbour"]], alphabet=None)
    alphabet = tuple(sorted(set("".join(sentences(60)) + "qz")))
    recipe = LanguageRecipe("words", [], alphabet, 1000, False, base)
    (_, words), (_, characters) = candidates(recipe, [*sentences(9, seed=1), "a quiz"], [])
    assert "harbour" in words.ngram
    assert "quiz" in words.ngram
    assert characters.unit == "characters"


def test_another_language_keeps_the_words_of_the_base_and_another_script_nothing(monkeypatch):
    monkeypatch.setattr("hwr.training.language._ENTRIES_OF_FOREIGN_BASE", 0)
    base = build_word_model([[*sentences(400), "a harbour"]], alphabet=None)
    for text, mixed in ("Mary a vendu six chevaux au marché", True), ("το παλιό λιμάνι", False):
        recipe = LanguageRecipe("words", [], tuple(set(text)), 1000, False, base)
        ngram = candidates(recipe, [text], [text] * 10)[0][1].ngram
        assert ("harbour" in ngram) == mixed
        assert ngram.size < base.ngram.size / 2
