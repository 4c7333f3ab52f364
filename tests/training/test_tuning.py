import json
import os
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hwr
from hwr.cli import main
from hwr.decoder.search import Decoder
from hwr.document.marks import MarkRules
from hwr.language.second import read_second_model
from hwr.model.file import load_model, save_model
from hwr.training.devset import DevSet
from hwr.training.samples import Survey, read_samples
from hwr.training.tuning import WEIGHTS, nbest_lists
from tests.fixed_scores import see_only
from tests.rendering import sentences, write_manifest

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def model(tmp_path):
    return Path(shutil.copy(STORED / "model-v1-conv.hwr", tmp_path / "m.hwr"))


@pytest.fixture
def kenlm():
    return __import__("kenlm") if os.environ.get("CI") else pytest.importorskip("kenlm")


@pytest.fixture(scope="module")
def dev(tmp_path_factory):
    return write_manifest(tmp_path_factory.mktemp("dev"), sentences(24, seed=7), seed=7)


@pytest.fixture(scope="module")
def misread(tmp_path_factory):
    """The ink has full stops, but the transcripts and the second model have commas."""
    manifest = write_manifest(tmp_path_factory.mktemp("misread"), sentences(14, seed=8))
    manifest.write_text(manifest.read_text().replace(".\n", ",\n"))
    return manifest


@pytest.mark.parametrize("criterion", ["likelihood", "discrimination", "bounded"])
def test_bad_weights_are_put_right_in_place(model, dev, criterion):
    spoilt = load_model(model)
    language = spoilt.first_language
    language = replace(language, settings=replace(language.settings, word_penalty=-9))
    save_model(replace(spoilt, languages={"und": language}), model)
    result = hwr.tune(model, dev, criterion=criterion)
    assert result.cer < 0.7 * result.cer_before
    assert (
        load_model(model).first_language.settings.word_penalty
        == result.weights["word_penalty"]
        > -9
    )
    assert hwr.tune(model, dev).cer_before == result.cer


@pytest.mark.parametrize("name", ["second.arpa", "second.binary"])
def test_a_second_model_is_tuned_in_and_used_by_decode(request, model, misread, capsys, name):
    if name == "second.binary":
        request.getfixturevalue("kenlm")
    second, tuned = shutil.copy(STORED / name, model.parent), str(model.with_name("tuned.hwr"))
    assert main(["tune", str(model), str(misread), "--second-lm", second, "-o", tuned]) == 0
    assert "second_scale" in capsys.readouterr().out
    Path(second).unlink()

    assert main(["decode", str(misread), "--model", tuned, "--format", "json", "--nbest", "5"]) == 0
    line = json.loads(capsys.readouterr().out.splitlines()[0])
    totals = [reading["score"]["total"] for reading in line["nbest"]]
    assert totals == sorted(totals, reverse=True)
    assert line["score"]["second_lm"] < 0

    def cer(recognizer):
        lines = (page.lines[0] for page in recognizer.decode_files(misread))
        return hwr.score(misread, {line.line.id: line.transcription.text for line in lines}).cer

    both = load_model(tuned)
    language = replace(both.first_language, model=replace(both.first_language.model, second=None))
    first_alone = replace(both, languages={"und": language})
    sent = pickle.loads(pickle.dumps(hwr.Recognizer(both)))
    assert cer(sent) < cer(hwr.Recognizer(first_alone))


def test_a_kenlm_binary_scores_as_its_arpa_file_does(kenlm):
    arpa, binary = (read_second_model(STORED / f"second.{kind}") for kind in ("arpa", "binary"))
    for text in ("Mary kept the map.", "Zebras kept, xyzzy the map", ""):
        assert binary.score(text) == pytest.approx(arpa.score(text), abs=1e-4)
    assert arpa.score("Zebras kept, xyzzy the map")[1] == 2


def test_a_cut_kenlm_binary_is_named(kenlm, tmp_path):
    (tmp_path / "cut.binary").write_bytes((STORED / "second.binary").read_bytes()[:900])
    with pytest.raises(hwr.InputError, match=r"cut\.binary: KenLM cannot read it"):
        read_second_model(tmp_path / "cut.binary")


@pytest.mark.parametrize("weight", WEIGHTS)
def test_slopes_foretell_the_scores_of_a_new_search(monkeypatch, dev, weight):
    see_only(monkeypatch, "Mary kept the zorblat.")  # The last word must be spelled.
    model = load_model()
    language = replace(model.first_language.model, second=read_second_model(STORED / "second.arpa"))
    decoder, settings = Decoder(model.optical.topology, language), model.first_language.settings
    settings = replace(settings, beam=30, max_active=2000)
    lines = DevSet(read_samples(dev, MarkRules(), Survey()).select([0]), model.optical.emissions, 1)
    moved = replace(settings, **{weight: getattr(settings, weight) + 1e-3})
    [before], [after] = (nbest_lists(lines, decoder, s, 12) for s in (settings, moved))
    slopes = before.slopes[:, WEIGHTS.index(weight)]
    assert slopes.any()
    np.testing.assert_allclose((after.totals - before.totals) / 1e-3, slopes, rtol=0.02, atol=0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["english", "lines.tsv"], "a bundled model cannot be changed"),
        (["m.hwr", "lines.tsv", "-o", "lines.tsv"], "is an input"),
        (["m.hwr", "lines.tsv", "--second-lm", "gone.arpa"], "gone.arpa: No such file"),
        (["m.hwr", "lines.tsv", "--second-lm", "lines.tsv"], "lines.tsv: "),
        (["m.hwr", "lines.tsv"], "at least 10 transcribed lines, and found 1"),
    ],
)
def test_mistakes_change_nothing(model, tmp_path, monkeypatch, capsys, arguments, message):
    write_manifest(tmp_path, ["one line"])
    monkeypatch.chdir(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["tune", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
