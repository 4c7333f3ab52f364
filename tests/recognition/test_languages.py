import json
from dataclasses import replace

import pytest

import hwr
from hwr.cli import main
from hwr.document.markup import Markup
from hwr.model.catalogue import BUNDLED, model_path, shared_language_path
from hwr.model.file import load_model, read_facts
from hwr.recognition import language_choice
from hwr.recognition.reader import Reader
from hwr.support.archive import read_archive
from scripts.recipes.provenance import record_in
from tests.letters import page_in, reads_as, save, write_layout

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
    monkeypatch.setattr(language_choice, "likelihoods", lambda *_: {"und": 0.0, "fr": -500.0})
    [page] = recognizer.decode_files(write_layout(tmp_path / "a.xml", LETTERS["fr"]))
    assert page.lines[0].transcription.language == "fr"


@pytest.mark.parametrize(
    ("own", "neighbours", "chosen"),
    [
        ({"la": 0, "en": -6}, [{"en": 0}, {"en": 0}], "en"),
        ({"la": 0, "en": -6}, [{}, {"en": 0}], "en"),
        ({"la": 0, "en": -6}, [{"la": 0}, {"en": 0}], "la"),
        ({"la": 0, "en": -6}, [{"en": 0, "nl": -2}], "la"),
        ({"la": 0, "en": -40}, [{"en": 0}, {"en": 0}], "la"),
        ({"la": 0, "en": -6}, [{"fr": 0}, {"fr": 0}], "la"),
    ],
    ids=["outvoted", "beside a blank", "agreed", "by a doubter", "clear", "ruled out"],
)
def test_neighbours_settle_only_a_doubt(own, neighbours, chosen):
    assert Reader(load_model()).chooser.of_page(own, neighbours) == chosen


@pytest.mark.parametrize("code", ["fr", "en"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_page_of_few_words_takes_the_language_of_its_folder(tmp_path, capsys, code, jobs):
    for name, texts in ("a", LETTERS[code]), ("b", ["Paris", "1871"]), ("c", LETTERS[code]):
        write_layout(tmp_path / f"{name}.xml", texts, transcripts=["", ""])
    assert main(["decode", str(tmp_path), "--format", "json", "--jobs", str(jobs)]) == 0
    assert {json.loads(row)["language"] for row in capsys.readouterr().out.splitlines()} == {code}


def test_a_paragraph_may_have_a_language_of_its_own(recognizer, tmp_path):
    texts = [*LETTERS["en"], *LETTERS["en"], *LETTERS["en"], *LETTERS["fr"], "London 1871"]
    page, owners = page_in(write_layout(tmp_path / "a.xml", texts)), "aaaaaabbc"
    lines = tuple(replace(x, region=name) for x, name in zip(page.lines, owners, strict=True))
    regions = tuple(replace(page.regions[0], markup=Markup(name)) for name in "abc")
    [read] = recognizer.decode_files(save(replace(page, lines=lines, regions=regions), page.layout))
    assert [item.transcription.language for item in read.lines] == ["en"] * 6 + ["fr", "fr", "en"]


@pytest.mark.parametrize("codes", ["en fr", "de en en it", "fr fr en fr"])
def test_passages_of_one_region_have_their_own_languages(recognizer, tmp_path, codes):
    texts = [text for code in codes.split() for text in LETTERS[code]]
    [read] = recognizer.decode_files(write_layout(tmp_path / "a.xml", texts))
    found = [item.transcription.language for item in read.lines]
    assert found[::2] == found[1::2] == codes.split()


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


@pytest.mark.parametrize(
    ("name", "closed"), [("open", set()), ("general", {"iam", "brown.txt.gz"})]
)
def test_the_records_of_a_model_s_parts_name_its_non_commercial_data(name, closed):
    """The recipes write each record from the data that they read, and check it against its pin."""
    header = read_archive(model_path(name), "", header_only=True).header
    records = [record_in(shared_language_path(x["shared"])) for x in header["languages"].values()]
    network = load_model(name).card.network
    while "parent" in network:
        records.append(network)
        network = network["parent"]
    assert network["name"] == name and len(records) > len(header["languages"])
    folders = {
        source["folder"] for record in records for source in record["sources"] if "folder" in source
    }
    assert "congress" in folders and folders & {"iam", "brown.txt.gz"} == closed
