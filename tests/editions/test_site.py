import lxml.html
import pytest
from PIL import Image
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import hwr
from hwr.collection.inputs import read_collection
from hwr.editions import site as writer
from tests.tagged_letters import write_documents, write_letters, write_page


@pytest.fixture
def letters(tmp_path):
    return write_letters(tmp_path / "in")


@pytest.fixture
def site(letters, tmp_path):
    assert hwr.export(letters, tmp_path / "site", format="site").problems == ()
    return tmp_path / "site"


def states(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "journal")
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime_ns for path in files}


def test_every_link_is_relative_and_leads_somewhere(site):
    pages = list(site.rglob("*.html"))
    assert len(pages) == 9
    for page in pages:
        for _, _, link, _ in lxml.html.parse(page).getroot().iterlinks():
            if link not in ("data:,", "https://viaf.org/viaf/1"):
                name, _, anchor = link.partition("#")
                target = page.parent / name if name else page
                assert target.is_file() and not link.startswith("/")
                assert not anchor or f'id="{anchor}"' in target.read_text("utf-8"), link


def test_it_says_who_wrote_the_text_and_publishes_no_unused_name(site):
    assert "Checked by a person" in (site / "documents/ross/1.html").read_text("utf-8")
    assert "Read by a model, and not checked" in (site / "documents/diary/1.html").read_text(
        "utf-8"
    )
    names = lxml.html.parse(site / "names.html").xpath("//h3/bdi/text()")
    assert names == ["Ann Lee", "Ross, John", "Kingston", "Port Royal"]


def test_the_years_span_a_range_and_a_kept_hyphen_hides_no_word(tmp_path):
    write_page(tmp_path / "in/1.png", "a well-known and well-", "known man")
    document = {"title": "a", "fields": {"date": "1870/1875"}, "pages": ["1.png"]}
    write_documents(tmp_path / "in", document)
    hwr.export(tmp_path / "in", tmp_path / "site", format="site")
    assert "1870–1875" in (tmp_path / "site/index.html").read_text("utf-8")
    assert 'well-known man",[[3,"wellknown"]]' in (tmp_path / "site/search.js").read_text("utf-8")


def test_a_second_run_does_only_what_changed(letters, site, monkeypatch):
    before, prepared = states(site), []
    counting = writer.WRITER._replace(
        prepare=lambda page, folder: prepared.append(page.id) or writer.prepare(page, folder)
    )
    monkeypatch.setattr(writer, "WRITER", counting)
    assert hwr.export(letters, site, format="site") == hwr.ExportResult(3, 5, 0, ())
    assert (prepared, states(site)) == ([], before)
    layout = letters / "box/1.xml"
    layout.write_text(layout.read_text("utf-8").replace("Yours", "Ever"), "utf-8")
    hwr.export(letters, site, format="site")
    changed = {name for name, time in states(site).items() if before.get(name, time) != time}
    assert (prepared, changed) == ([str(layout)], {"documents/ross/2.html", "search.js"})


def test_a_page_that_is_left_out_leaves_no_trace(letters, site):
    (site / "CNAME").write_text("mine")
    hwr.export(letters, site, format="site", finished=True)
    assert not any(b"Rain" in (site / name).read_bytes() for name in states(site))
    assert len(list(site.glob("scans/*"))) == 4 and (site / "CNAME").exists()


def test_other_people_s_files_are_never_replaced(letters, site):
    (site / "assets/site.css").write_text("mine")
    hwr.export(letters, site, format="site")
    assert (site / "assets/site.css").read_text() == "mine"
    with pytest.raises(hwr.InputError, match="holds other files"):
        hwr.export(letters, letters, format="site")


def test_a_site_among_the_scans_is_not_taken_for_more_of_them(letters):
    hwr.export(letters, letters / "site", format="site")
    assert len(read_collection(letters).pages) == 3


def test_a_page_that_lies_on_its_side_is_published_upright(tmp_path):
    layout = write_page(tmp_path / "in/a.png", "one")
    layout.write_text(layout.read_text().replace("<Page ", '<Page orientation="90" '))
    hwr.export(layout, tmp_path / "site", format="site")
    page = lxml.html.parse(tmp_path / "site/documents/in/1.html")
    with Image.open(tmp_path / "site/documents/in" / page.xpath("//img/@src")[0]) as scan:
        assert scan.size == (300, 400)
    assert page.xpath("//@data-boxes") == ["[[249,0,279,30]]"]


def test_both_views_from_the_disk(site, browser):
    browser.get((site / "documents/ross/1.html").as_uri())
    text = browser.find_element(By.ID, "text")
    assert (
        text.text == "Dear Capt. Ross, we left Port\nRoyal on 3 May for the har-\nbour, not never1."
    )
    browser.find_element(By.ID, "reading").click()
    assert (
        text.get_property("innerText")
        == "Dear Captain Ross, we left Port Royal on 3 May for the harbour, never1."
    )
    browser.find_element(By.LINK_TEXT, "Next page").click()
    assert browser.find_element(By.ID, "text").text == "Yours <script>alert(1)</script> & Zoë"
    assert browser.find_element(By.ID, "reading").is_selected()


@pytest.mark.parametrize(
    ("query", "found", "outlines"),
    [
        ("HARBOUR", "harbour,", 2),
        ("port roy*", "Port Royal", 2),
        ("zoe", "Zoë", 1),
        ("captain", "Capt.", 1),
    ],
)
def test_search_lands_on_the_word(site, browser, query, found, outlines):
    browser.get((site / "index.html").as_uri())
    browser.find_element(By.NAME, "q").send_keys(f"{query}\n")
    wait = WebDriverWait(browser, 30)
    wait.until(lambda b: b.find_element(By.TAG_NAME, "mark")).click()
    assert len(wait.until(lambda b: b.find_elements(By.CLASS_NAME, "outline"))) == outlines
    marked = "".join(word.text for word in browser.find_elements(By.CLASS_NAME, "found"))
    assert marked == found.replace(" ", "")
