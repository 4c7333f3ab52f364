import base64
import json

import numpy as np
import pytest

from hwr.collection.inputs import read_collection
from hwr.imaging.pictures import LINE_PIXELS, pack_picture, unpack_picture
from hwr.recognition.cutting import Cutter
from tests.rendering import render_line

PIXELS = render_line("a line")
MASK = np.tri(*PIXELS.shape, 40, bool)
PICTURE = base64.b64encode(pack_picture(PIXELS, MASK)).decode()


def write(path, texts, picture=PICTURE, **changes):
    lines = [{"id": id_, "page": "p", "text": t, "picture": picture} for id_, t in texts.items()]
    content = {"format": "hwr-corrections", "version": 1, "saved": "2026-01", "lines": lines}
    path.write_text(json.dumps(content | changes))
    return path


def test_a_line_comes_back_with_its_pixels_and_mask(tmp_path):
    [page] = read_collection(write(tmp_path / "c.json", {"a": "e\u0301  b"})).pages
    [cut] = Cutter().cut_page(page).lines
    assert (page.id, cut.line.id, cut.line.text) == ("p", "a", "é b")
    assert np.array_equal(cut.mask, MASK)
    assert np.abs(cut.pixels - PIXELS.astype(int)).mean() < 2


@pytest.mark.parametrize("shape", [(400, 5000), (10, 30_000)])
def test_a_large_line_is_shrunk_in_proportion(shape):
    pixels, mask = unpack_picture(pack_picture(np.zeros(shape, np.uint8)), "a")
    assert mask is None
    assert pixels.size <= LINE_PIXELS
    assert pixels.shape[1] / pixels.shape[0] == pytest.approx(shape[1] / shape[0], rel=0.1)


def test_in_a_folder_the_latest_save_counts_and_other_json_is_passed_over(tmp_path):
    write(tmp_path / "c.json", {"a": "old", "b": "kept"})
    write(tmp_path / "c (1).json", {"a": "new"}, saved="2026-02")
    write(tmp_path / "c (2).json", {"a": "new"}, saved="2026-02")
    (tmp_path / "other.json").write_text("[]")
    collection = read_collection(tmp_path)
    assert sorted(line.text for page in collection.pages for line in page.lines) == ["kept", "new"]
    assert collection.problems == []


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": "other"}, "not the corrections"),
        ({"version": 2}, "later release"),
        ({"lines": [{"id": "a"}]}, "is damaged"),
        ({"lines": 3}, "is damaged"),
        ({"saved": None}, "is damaged"),
        ({"picture": "not base 64"}, "is damaged"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, changes, cause):
    [problem] = read_collection(write(tmp_path / "c.json", {"a": "x"}, **changes)).problems
    assert "c.json" in problem
    assert cause in problem


def test_a_file_or_a_picture_that_is_cut_short_is_a_problem(tmp_path):
    path = write(tmp_path / "c.json", {"a": "x"}, picture=PICTURE[:200])
    [problem] = Cutter().cut_page(read_collection(path).pages[0]).problems
    assert problem.startswith("a: its picture is damaged")
    path.write_bytes(path.read_bytes()[:-9])
    assert "c.json: is damaged" in read_collection(path).problems[0]
