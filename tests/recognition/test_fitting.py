"""Every way in which a scan and its layout can disagree."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hwr
from hwr.document.markup import Markup
from hwr.document.shapes import rectangle
from hwr.document.turning import turning
from tests.letters import LETTER, page_in, reads_as, save, with_back, write_layout, write_scan


@pytest.fixture(scope="module")
def read():
    recognizer = hwr.Recognizer.load()

    def texts_and_warnings(path):
        [page] = recognizer.decode_files(path)
        return [item.transcription.text for item in page.lines], " ".join(page.warnings)

    return texts_and_warnings


def turned(folder, quarters):
    """A layout and its scan, both turned clockwise."""
    page = page_in(write_layout(folder / "a.xml"))
    write_scan(page.image, quarters=-quarters)
    return replace(page.mapped(turning(quarters, page.size)), size=Image.open(page.image).size)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_baselines_say_which_way_up_a_line_is(read, tmp_path, quarters):
    assert reads_as(read(save(turned(tmp_path, quarters), tmp_path / "a.xml"))[0])


@pytest.mark.parametrize(("quarters", "angle"), [(1, "-90"), (2, "180"), (3, "90")])
def test_without_baselines_the_stated_orientation_does(read, tmp_path, quarters, angle):
    page = turned(tmp_path, quarters)
    lines = tuple(replace(line, baseline=None) for line in page.lines)
    page = replace(page, lines=lines, markup=Markup("a.png", attributes={"orientation": angle}))
    assert reads_as(read(save(page, tmp_path / "a.xml"))[0])


@pytest.mark.parametrize("as_stored", [True, False])
@pytest.mark.parametrize(("quarters", "orientation"), [(1, 8), (2, 3), (3, 6)])
def test_a_layout_may_ignore_the_camera_s_turn(read, tmp_path, as_stored, quarters, orientation):
    upright, page = page_in(write_layout(tmp_path / "a.xml")), turned(tmp_path, quarters)
    (exif := Image.Exif())[0x0112] = orientation
    Image.open(page.image).save(page.image, exif=exif)
    assert reads_as(read(save(page if as_stored else upright, tmp_path / "a.xml"))[0])


def test_a_scan_that_was_turned_after_the_export_is_named(tmp_path):
    layout = write_layout(tmp_path / "a.xml")
    write_scan(tmp_path / "a.png", quarters=1)
    [page] = hwr.Recognizer.load().decode_files(layout)
    assert "was it turned or cropped" in page.problems[0]


def test_outlines_that_cut_through_the_letters_are_widened(read, tmp_path):
    page = page_in(write_layout(tmp_path / "a.xml"))
    thin = (
        replace(line, polygon=rectangle(left, y - 10, right, y + 2))
        for line in page.lines
        for (left, y), (right, _) in [line.baseline]
    )
    texts, warnings = read(save(replace(page, lines=tuple(thin)), page.layout))
    assert reads_as(texts) and "were widened" in warnings


@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_a_bare_scan_is_read_any_way_up(read, tmp_path, quarters):
    texts, warnings = read(write_scan(tmp_path / "a.png", quarters=quarters))
    assert reads_as(texts) and not warnings


def test_a_page_that_cannot_be_read_gets_a_warning(read, tmp_path):
    scan = write_scan(tmp_path / "a.png")
    Image.fromarray(np.fliplr(Image.open(scan))).save(scan)
    assert "barely readable" in read(scan)[1]


def test_a_blank_page_says_so(read, tmp_path):
    paper = np.random.default_rng(0).normal(220, 4, (1400, 1000)).astype(np.uint8)
    Image.fromarray(paper).save(tmp_path / "a.png")
    texts, warnings = read(tmp_path / "a.png")
    assert not texts and "seems to be blank" in warnings


def test_a_stated_size_that_was_not_reduced_with_the_scan_and_outlines_is_ignored(read, tmp_path):
    page = page_in(write_layout(tmp_path / "a.xml"))
    stated = replace(page, size=(2 * page.size[0], 2 * page.size[1]))
    assert reads_as(read(save(stated, page.layout))[0])


def test_writing_from_the_back_of_the_leaf_gives_no_text(read, tmp_path):
    assert reads_as(read(with_back(tmp_path / "a.png", True, 0.3))[0])
    texts, warnings = read(with_back(tmp_path / "b.png", False, 0.25))
    assert not texts and "seems to be blank" in warnings


def test_faint_writing_is_still_read(read, tmp_path):
    grey = np.array(Image.open(scan := write_scan(tmp_path / "a.png", 2 * LETTER)), float)
    paper, half = np.median(grey), len(grey) // 2
    grey[half:] = paper - 0.3 * (paper - grey[half:])
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(scan)
    assert reads_as(read(scan)[0], 2 * LETTER)
