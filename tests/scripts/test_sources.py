"""The rules that keep measured pages out of the bundled models."""

import pytest

from scripts.recipes import networks, prose
from scripts.recipes.sources import COPISTE, CREMMA_19, HOOKER, PERAIRE, REGISTERS, named


@pytest.mark.parametrize(
    ("name", "path", "fold"),
    [
        ("congress", "train/a.jpg", "train"),
        ("congress", "dev/a.jpg", "dev"),
        ("kurrent", "Senatsprotokolle/UAT_047_24/page/a.xml", "train"),
        ("kurrent", "Senatsprotokolle/UAT_047_25/page/a.xml", "dev"),
        ("copiste", "alto/page_0031.xml", "train"),
        ("copiste", "alto/page_0030.xml", None),
        ("copiste", "alto/page_0019.xml", None),
        ("copiste", "alto/page_0102.xml", "dev"),
        ("repertoires", "data/lectaurep-riant-4/a.xml", "train"),
        ("repertoires", "data/lectaurep-random-set-1/a.xml", None),
        ("cremma-19", "data/letters/a.xml", "test"),
        ("cremma-19", "data/manuscrit-zola-misc/a.xml", None),
        ("cremma-18", "data/letters/a.chocomufin.xml", None),
        ("iam", "test.tsv", "test"),
    ],
)
def test_a_file_belongs_to_its_fold(name, path, fold):
    assert named(name).fold_of(path) == fold


def test_every_tenth_of_hooker_s_files_is_in_no_fold(tmp_path):
    HOOKER.folder(tmp_path).mkdir()
    for number in range(30):
        (HOOKER.folder(tmp_path) / f"{number:02}.xml").touch()
    used = {path.stem for fold in ("train", "dev", "test") for path in HOOKER.paths(tmp_path, fold)}
    assert {f"{number:02}" for number in range(30)} - used == {"00", "10", "20"}


def test_no_stage_learns_from_a_collection_that_is_for_measuring():
    measured = {source.name for source in (COPISTE, CREMMA_19, HOOKER, PERAIRE, REGISTERS)}
    for stage in networks.STAGES.values():
        assert measured.isdisjoint({*stage.real, *stage.pasted})


def test_a_sentence_of_a_held_out_page_reaches_no_language_model(tmp_path, monkeypatch):
    for fold, text in ("dev", "We sailed on the first\nof May for Boston"), ("train", "It rained"):
        (tmp_path / "congress" / fold).mkdir(parents=True)
        (tmp_path / "congress" / fold / "a.jpg").touch()
        (tmp_path / "congress" / fold / "a.txt").write_text(text)
    monkeypatch.setattr(prose, "ALL_SOURCES", [named("congress")])
    book = "It rained. Then we sailed on the first of May for home. All were well."
    assert list(prose.unseen([book], "en", tmp_path)) == ["It rained. All were well."]
