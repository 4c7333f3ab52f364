import numpy as np
import pytest
from PIL import Image

import hwr
from hwr.support.text import visual_indexes
from tests.rendering import render_line, render_page, write_manifest


def aligned_line(folder, written, text):
    pixels = render_line(written)
    Image.fromarray(pixels).save(folder / "line.png")
    (folder / "line.gt.txt").write_text(text, encoding="utf-8")
    [page] = hwr.align(folder / "line.png")
    return pixels, *page.lines


def test_boxes_cover_the_ink_of_their_words(tmp_path):
    text = "The old judge found a heavy box"
    pixels, item = aligned_line(tmp_path, text, text)
    assert not item.line.doubtful
    covered = np.zeros(pixels.shape, bool)
    for number, word in enumerate(item.transcription.words, 1):
        left, top, right, bottom = word.box
        covered[top:bottom, left:right] = True
        so_far = render_line(" ".join(text.split()[:number]))
        assert abs(right - np.flatnonzero(so_far.min(axis=0) < 128)[-1]) <= 10
        assert "".join(character.text for character in word.characters) == word.text
        middles = [character.box[0] + character.box[2] for character in word.characters]
        assert middles == sorted(middles)
    assert covered[pixels < 128].mean() > 0.99


@pytest.mark.parametrize("text", ["Our neighbour sent six horses", "The old", "long " * 100])
def test_text_that_does_not_fit_is_kept_and_doubted(tmp_path, text):
    _, item = aligned_line(tmp_path, "The old judge found a heavy box", text)
    assert item.line.doubtful and item.transcription.text == text.strip()


def test_an_edition_is_shared_among_the_lines_of_a_bare_page(tmp_path):
    lines = ["The captain found a letter near the har-", "bour before winter, and", "kept the map"]
    page = render_page([*lines[:2], "Mary bought some bread", lines[2]])
    Image.fromarray(page.image).save(tmp_path / "page.png")
    (tmp_path / "page.txt").write_text(
        "The captain found\na letter [in a later hand] near the harbour before\nwinter, and "
        "kept the map\n"
    )
    [result] = hwr.align(tmp_path / "page.png")
    texts = [item.transcription.text.rstrip("-") for item in result.lines]
    assert texts == [lines[0].rstrip("-"), lines[1], "", lines[2]]
    assert result.unplaced == ("[in a later hand]",)


def test_form_feeds_part_the_pages_of_one_transcript(tmp_path):
    texts = ["We kept the keys", "John sold his watch"]
    manifest, transcript = write_manifest(tmp_path, texts), tmp_path / "all.txt"
    transcript.write_text("We kept the kéys\fJohn sold his wat\xadch\f", encoding="utf-8")
    found = [page.lines[0].transcription.text for page in hwr.align(manifest, transcript)]
    assert found == ["We kept the kéys", "John sold his watch"]
    transcript.write_text(" ".join(texts))
    with pytest.raises(hwr.InputError, match="transcript of 2 pages, but holds 1"):
        list(hwr.align(manifest, transcript))


def test_graphemes_know_their_place_on_the_page():
    assert visual_indexes("ab c") == [0, 1, 2, 3]
    assert visual_indexes("אב 12") == [4, 3, 2, 0, 1]
