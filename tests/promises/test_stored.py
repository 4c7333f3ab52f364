"""What users stored with a release. tests/model/test_file.py opens the stored models."""

import shutil
from pathlib import Path

import pytest

import hwr

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("version", [1, 2])
def test_an_index_of_every_format_is_searched(tmp_path, version):
    index = hwr.Index(shutil.copy(STORED / f"index-v{version}.index", tmp_path))
    hit = index.search("six with")[0]
    assert [part.line for part in hit.parts] == ["page.xml#line1", "page.xml#line2"]
    assert hit.parts[0].image.name == "page.png" and hit.probability > 0.5
    left, top, right, bottom = index.search("we", match_accents=True)[0].parts[0].box
    assert left < 150 < right and top < 150 < bottom


def test_corrections_of_format_1_keep_their_texts_and_pictures():
    [page] = hwr.Recognizer.load("english").decode_files(STORED / "corrections-v1.json")
    confirmed, edited = page.lines
    assert (edited.line.id, edited.line.text) == ("page.xml#line2", "Mme Hélène wrote this")
    assert confirmed.transcription.text == confirmed.line.text
    assert "wind" in edited.transcription.text
