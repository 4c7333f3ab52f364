import io

import lxml.html
import numpy as np
import pytest
from PIL import Image

import hwr
from hwr.cli import main
from hwr.indexing.hits import Hit, HitPart
from scripts.figures.render_examples import EXAMPLES

BOX = (400, 100, 480, 130)


@pytest.fixture
def scan(tmp_path):
    """The second page of a TIFF, with a black box to be found."""
    pixels = np.full((300, 900), 255, np.uint8)
    blank = Image.fromarray(pixels.copy())
    pixels[BOX[1] : BOX[3], BOX[0] : BOX[2]] = 0
    blank.save(tmp_path / "book.tif", save_all=True, append_images=[Image.fromarray(pixels)])
    return tmp_path / "book.tif"


def test_the_frame_lies_on_the_hit_and_markup_stays_text(browser, scan, tmp_path):
    text = "</title><script>alert(1)</script>"
    hit = Hit(text, 0.42, text, (HitPart(text, scan, 1, BOX, text),))
    hwr.write_search_page([hit], tmp_path / "h.html", query=text)
    browser.get((tmp_path / "h.html").as_uri())
    assert browser.title == text
    card = browser.find_element("css selector", ".hit").text
    assert card.split("\n") == [text, "42% likely", text, f"Read as {text}"]
    framed = browser.find_element("css selector", ".frame").screenshot_as_png
    assert np.mean(Image.open(io.BytesIO(framed)).convert("L")) < 20


def test_a_broken_hit_has_two_snippets_and_a_lost_image_none(scan, tmp_path, caplog):
    ends = HitPart("1", scan, 1, (850, 0, 900, 20), "har-"), HitPart("2", scan, 1, BOX, "bour")
    lost = HitPart("3", tmp_path / "gone.png", 0, BOX, "harbour")
    shrunk = HitPart("4", scan, 0, (1000, 0, 1100, 20), "harbour")
    hits = [Hit("harbour", 0.5, "p", parts) for parts in (ends, (lost,), (shrunk,))]
    hwr.write_search_page(hits, tmp_path / "h.html")
    cards = lxml.html.parse(tmp_path / "h.html").xpath("//article")
    assert [len(card.xpath(".//img")) for card in cards] == [2, 0, 0]
    assert "gone.png" in caplog.text
    assert "book.tif: has changed" in caplog.text


def test_the_command_shows_what_it_prints_and_spares_the_index(tmp_path, capfd):
    index, page = str(tmp_path / "index"), tmp_path / "h.html"
    assert main(["index", str(EXAMPLES / "page.xml"), "-o", index]) == 0
    assert main(["search", index, "the", "--html", index]) == 2
    capfd.readouterr()
    assert main(["search", index, "the", "--html", str(page)]) == 0
    rows = capfd.readouterr().out.splitlines()
    assert len(lxml.html.parse(page).xpath("//img")) == len(rows) > 0


def test_no_hits(tmp_path):
    hwr.write_search_page([], tmp_path / "h.html", query="x")
    assert "Nothing was found" in (tmp_path / "h.html").read_text(encoding="utf-8")
