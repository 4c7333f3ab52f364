from pathlib import Path
from statistics import mean

import numpy as np
import pytest

import hwr
from hwr.cli import main
from hwr.model.catalogue import model_path
from hwr.scoring.errors import error_rates
from scripts.figures.measure_checking import cer
from scripts.recipes.convention import fold
from tests.fixed_scores import see_only
from tests.rendering import render_line, sentences, write_manifest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def general():
    return hwr.Recognizer.load()


def test_the_example_is_read(general):
    result = general.decode(ROOT / "examples/line.png", nbest=4)
    assert result.text == (ROOT / "examples/line.gt.txt").read_text().strip()
    assert [word.text for word in result.words] == result.text.split()
    assert result.confidence > 0.8
    assert (result.nbest[0].text, result.nbest[0].score) == (result.text, result.score)
    assert result.score.word_lm < 0


def test_word_boxes_cover_their_ink(general):
    parts = [np.pad(render_line(word), 25, constant_values=255) for word in ("young", "father")]
    height = max(map(len, parts))
    image = np.hstack(
        [np.pad(p, ((0, height - len(p)), (0, 0)), constant_values=255) for p in parts]
    )
    offset = 0
    for part, word in zip(parts, general.decode(image).words, strict=True):
        rows, columns = np.nonzero(part < 128)
        ink = (offset + columns.min(), rows.min(), offset + columns.max() + 1, rows.max() + 1)
        assert word.box == pytest.approx(ink, abs=5)
        offset += part.shape[1]


def test_a_blank_image_gives_empty_text(general):
    assert general.decode(np.full((50, 400), 230, np.uint8)) == hwr.Transcription()


def test_unknown_words_are_spelled_unless_the_vocabulary_is_closed(general, monkeypatch):
    image = render_line("the old blenterhope house", size=64)
    see_only(monkeypatch, "the old blenterhope house")
    spelled = general.decode(image)
    assert spelled.text == "the old blenterhope house"
    assert spelled.score.character_lm < 0

    added = hwr.Recognizer.load(add_words=["blenterhope"]).decode(image)
    assert (added.text, added.score.character_lm) == (spelled.text, 0)
    lexicon = ["the", "old", "house", "hope", "blender"]
    closed = hwr.Recognizer.load(lexicon=lexicon).decode(image).text
    assert set(closed.replace("-", " ").split()) <= set(lexicon)
    assert closed.startswith("the old blender")


def test_the_sample_language_model_reads_the_example_page():
    page = ROOT / "examples/page.xml"
    [result] = hwr.Recognizer.load(lm=ROOT / "lm/examples.arpa").decode_files(page)
    assert hwr.score(page, {r.line.id: r.transcription.text for r in result.lines}).cer < 3


def test_results_do_not_depend_on_the_number_of_threads(general, tmp_path):
    manifest = write_manifest(tmp_path, sentences(12), font=2)
    one, three = (list(general.decode_files(manifest, jobs=jobs, nbest=3)) for jobs in (1, 3))
    assert len(one) == 12
    assert one == three


def test_the_bundled_model_is_small_and_states_its_terms(capsys):
    assert model_path(None).stat().st_size <= 20_000_000
    assert main(["info"]) == 0
    facts = " ".join(capsys.readouterr().out.split())
    assert all(word in facts for word in ("IAM", "Brown", "non-commercial", "conv"))


def test_the_bundled_model_reads_modern_english(general, shared_data, tmp_path):
    iam = shared_data / "iam"
    main(["prepare", "iam", str(iam), "--splits", str(iam / "splits"), "-o", str(tmp_path)])
    sample = tmp_path / "sample.tsv"
    sample.write_text("\n".join((tmp_path / "dev.tsv").read_text().splitlines()[::8]))
    pages = general.decode_files(sample)
    texts = {line.line.id: line.transcription.text for page in pages for line in page.lines}
    assert hwr.score(sample, texts, tokens="punctuation").wer < 11.5


@pytest.mark.parametrize("model", ["general", "open"])
def test_the_bundled_models_read_a_french_hand_they_never_saw(shared_data, model):
    layouts = sorted(shared_data.glob("peraire/train/*.xml"))[::12]
    pages = hwr.Recognizer.load(model).decode_files(layouts)
    lines = [item for page in pages for item in page.lines if item.line.text]
    assert error_rates((fold(x.line.text), fold(x.transcription.text)) for x in lines)[1] < 16


@pytest.mark.parametrize("model", ["general", "open"])
def test_the_bundled_models_read_bare_scans_of_old_letters(shared_data, model):
    scans = sorted(shared_data.glob("congress/dev/*.jpg"))[::4]
    pages = hwr.Recognizer.load(model).decode_files(scans)
    read = [[item.transcription.text for item in page.lines] for page in pages]
    truths = [scan.with_suffix(".txt").read_text() for scan in scans]
    assert mean(map(cer, truths, read)) < 26
