import pickle
import shutil
import sqlite3
from dataclasses import replace

import pytest
from PIL import Image

import hwr
from hwr import Index, InputError
from hwr.aligning.aligner import Aligner
from hwr.aligning.transcripts import Transcripts
from hwr.collection.inputs import read_collection
from hwr.document.page import Author
from hwr.indexing import database
from hwr.indexing.spotting import Spotter
from hwr.model.file import load_model
from hwr.recognition.cutting import Cutter
from tests.letters import LETTER, page_in, save, write_layout
from tests.rendering import render_line, render_page, write_manifest

TEXTS = ["The captain found a letter", "My brother sold the horses", "We kept the blue book"]


def lines_with(index, query):
    return [hit.parts[0].line for hit in index.search(query, min_probability=0.2)]


def test_words_are_found_in_the_ink_of_a_page(tmp_path):
    page = render_page(
        ["The captain found a letter in the gar-", "den, and kept it", "for a friend"]
    )
    Image.fromarray(page.image).save(tmp_path / "page.png")
    index = Index(tmp_path / "index")
    assert index.add(tmp_path / "page.png").lines == 3
    left, top, right, bottom = index.search("FRIEND")[0].parts[0].box
    end, baseline = page.baselines[2][1]
    assert top < baseline - 5 < bottom and abs(right - end) < 15 and 60 < right - left < 140
    assert len(index.search("garden")[0].parts) == len(index.search("kept it for")[0].parts) == 2


def test_an_index_grows_follows_changes_and_moves_with_its_images(tmp_path):
    index = Index(tmp_path / "a/index")
    first = write_manifest(tmp_path / "a", TEXTS[:2])
    first.write_text("lines-0000.png\nlines-0001.png\n")
    assert index.add(first).pages == 2
    result = index.add([first, write_manifest(tmp_path / "a", TEXTS[2:], name="more")])
    assert (result.pages, result.unchanged) == (1, 2)
    assert lines_with(index, "brother") == ["lines-0001.png"]

    Image.fromarray(render_line("Her father kept a small boat")).save(tmp_path / "a/lines-0001.png")
    moved = Index(shutil.move(tmp_path / "a", tmp_path / "b") / "index")
    assert moved.add(tmp_path / "b/lines.tsv").pages == 1
    assert lines_with(moved, "brother") == []
    assert moved.search("father")[0].parts[0].image == tmp_path / "b/lines-0001.png"


def test_an_interrupted_run_keeps_whole_pages_and_resumes(tmp_path, monkeypatch):
    manifest, index = write_manifest(tmp_path, TEXTS), Index(tmp_path / "index")
    store = database._store_spots

    def interrupt(connection, line_id, *rest):
        store(connection, line_id, *rest)
        if line_id == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(database, "_store_spots", interrupt)
        index.add(manifest)
    assert lines_with(index, "captain") and not lines_with(index, "brother")
    result = index.add(manifest)
    assert (result.pages, result.unchanged) == (2, 1)
    assert lines_with(index, "brother") == ["lines-0001.png"]


def test_a_killed_run_leaves_no_half_page(index_of, tmp_path):
    index = index_of(["cat " * 3000])
    writer = sqlite3.connect(index.path)
    writer.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM spots WHERE start < 30000")
    for suffix in ("", "-journal"):  # The files as a kill would leave them.
        shutil.copy(f"{index.path}{suffix}", tmp_path / f"killed{suffix}")
    writer.close()
    assert len(Index(tmp_path / "killed").search("cat", limit=None)) == 3000


def test_another_file_is_never_made_an_index(tmp_path):
    manifest = write_manifest(tmp_path, TEXTS[:1])
    for content in (manifest.read_bytes(), b"x"):
        (tmp_path / "notes").write_bytes(content)
        with pytest.raises(InputError, match="notes"):
            Index(tmp_path / "notes").add(manifest)
        assert (tmp_path / "notes").read_bytes() == content


def test_the_work_on_a_page_can_be_sent_to_a_cluster(tmp_path):
    [page] = read_collection(write_manifest(tmp_path, TEXTS[:1])).pages
    model = load_model()
    aligner = Aligner(model, Transcripts({}, {}, []), Cutter())
    for work in (Spotter(hwr.Recognizer(model)).spot_page, aligner.align_page):
        assert pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(work))(page))) == work(page)


def test_a_model_s_text_that_stands_on_the_page_is_found_beside_the_ink(tmp_path):
    page = page_in(
        write_layout(tmp_path / "a.xml", transcripts=["la fille et le roi", *LETTER[1:]])
    )
    lines = tuple(replace(line, author=Author("read", "other")) for line in page.lines)
    index = hwr.Index(tmp_path / "index")
    index.add(save(replace(page, lines=lines), page.layout))
    assert index.search("fille et le") and index.search("captain") and index.search("roi and my")
    assert index.search("le")[0].parts[0].span == (12, 14)
    assert len(index.search("horses", min_probability=0.01)) == 1
