import json

import pytest

import hwr
from hwr.cli import main
from hwr.model.catalogue import BUNDLED
from hwr.model.file import load_model, read_facts
from hwr.recognition import reader
from tests.letters import reads_as, write_layout

LETTERS = {
    "en": ["My dear sister, I have your letter", "and hope that you are all well."],
    "fr": ["Ma chère soeur, j'ai reçu ta lettre", "et je suis heureux de vos nouvelles."],
    "de": ["Liebe Schwester, ich habe deinen Brief", "und hoffe, dass ihr alle gesund seid."],
    "it": ["Cara sorella, ho ricevuto la tua lettera", "e spero che stiate tutti bene."],
    "es": ["Querida hermana, he recibido tu carta", "y espero que todos estén muy bien."],
    "pt": ["Querida irmã, recebi ontem a tua carta", "e espero que não estejas doente."],
    "nl": ["Lieve zuster, ik heb uw brief ontvangen", "en hoop dat het u allen goed gaat."],
    "la": ["Litteras tuas heri accepi, soror,", "quibus nihil mihi gratius esse potuit."],
    "und": ["Kära syster, jag fick ditt brev i dag", "och hoppas att ni alla har det bra."],
}


@pytest.fixture(scope="module", params=["general", "open"])
def recognizer(request):
    return hwr.Recognizer.load(request.param)


@pytest.mark.parametrize("code", LETTERS)
def test_each_page_is_read_in_its_own_language(recognizer, tmp_path, code):
    [page] = recognizer.decode_files(write_layout(tmp_path / "a.xml", LETTERS[code]))
    assert {item.transcription.language for item in page.lines} == {code}
    assert reads_as([item.transcription.text for item in page.lines], LETTERS[code])


def test_letters_that_look_like_no_language_do_not_decide_alone(recognizer, tmp_path, monkeypatch):
    """As those of a hard hand do, before the search has mended them."""
    monkeypatch.setattr(reader, "likelihoods", lambda *_: {"und": 0.0, "fr": -500.0})
    [page] = recognizer.decode_files(write_layout(tmp_path / "a.xml", LETTERS["fr"]))
    assert page.lines[0].transcription.language == "fr"


def test_a_language_can_be_named_and_is_recorded(tmp_path, capsys):
    layout = str(write_layout(tmp_path / "a.xml", LETTERS["fr"]))
    assert main(["decode", layout, "--language", "it", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[0])["language"] == "it"
    assert main(["decode", layout, "--language", "xx"]) == 2
    assert "the model has only en, fr" in capsys.readouterr().err
    assert main(["decode", layout, "--model", "french"]) == 2
    assert "a language is chosen with --language" in capsys.readouterr().err


def test_the_list_of_models_gives_their_terms(capsys):
    assert main(["models"]) == 0
    listing = capsys.readouterr().out
    assert all(name in listing and read_facts(name)["terms"] in listing for name in BUNDLED)


def test_open_has_learned_from_nothing_non_commercial():
    assert not any("non-commercial" in source.terms for source in load_model("open").card.data)
    assert any("non-commercial" in source.terms for source in load_model("general").card.data)
