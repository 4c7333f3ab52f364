"""Careless use of the workbench, in which nobody may lose their work or their place."""

import pytest
from selenium.webdriver import Keys

from tests.letters import LETTER, texts_in, write_scan
from tests.server.conftest import until
from tests.server.office import layout, scan
from tests.server.test_browser import desk, opened  # noqa: F401

pytestmark = pytest.mark.usefixtures("desk")


@pytest.fixture
def tab(request):
    return request.getfixturevalue("opened")


@pytest.fixture
def blank(request):
    return request.getfixturevalue("desk")


def in_line(tab, number):
    tab.one(f'textarea[aria-label^="Line {number},"]:focus')


def test_the_caret_stays_in_its_line(tab, tmp_path):
    tab.press(Keys.DOWN, Keys.DOWN)
    in_line(tab, 3)
    tab.wait(lambda: "line=" in tab.browser.current_url)
    tab.click("Keys")
    tab.one("dialog[open]")
    tab.press(Keys.ESCAPE)
    in_line(tab, 3)
    tab.browser.refresh()
    in_line(tab, 3)
    tab.one("header input[type=file]").send_keys(str(write_scan(tmp_path / "z.png", LETTER[:1])))
    tab.one('[aria-label="Next page"]:enabled')
    tab.shows("Add pages")
    in_line(tab, 3)
    tab.click("Mend the layout")
    tab.click("Delete the line")
    tab.wait(lambda: len(tab.texts()) == 3)
    in_line(tab, 3)


def test_a_reading_that_arrives_leaves_the_caret_in_the_search_field(blank, serve, folder):
    client = serve()
    client.patch("collection", json={"is_paused": True})
    client.settle()
    [id_] = client.add("a.png", write_scan(folder.parent / "a.png").read_bytes()).json()["pages"]
    blank.browser.get(f"{client.url}#/page/{id_}")
    blank.shows("Reading is paused")
    blank.one("search input").send_keys("cap")
    client.patch("collection", json={"is_paused": False})
    blank.shows("0 of 4 checked")
    blank.press("tain")
    assert blank.one("search input").get_property("value") == "captain"


def test_the_list_keeps_its_filter_and_scroll(blank, serve, folder):
    for number in range(40):
        (folder / f"leaf{number}.png").write_bytes(scan(number))
        (folder / f"leaf{number}.xml").write_bytes(layout(f"leaf{number}.png", "text"))
    client = serve()
    client.patch("collection", json={"is_paused": True})
    blank.browser.get(client.url)
    blank.one(".filters input").send_keys("leaf")
    blank.wait(lambda: len(blank.all(".thumbnails a")) == 40)
    last = blank.all(".thumbnails a")[-1]
    scrolled = "arguments[0].scrollIntoView(); return document.querySelector('main').scrollTop"
    assert (top := blank.browser.execute_script(scrolled, last)) > 0
    last.click()
    in_line(blank, 1)
    blank.browser.back()
    blank.one(".thumbnails a")
    assert blank.one("main").get_property("scrollTop") == top
    assert blank.one(".filters input").get_property("value") == "leaf"


def test_a_mark_goes_with_the_word_that_is_typed_over(tab, client):
    tab.replace("one")
    tab.press("u", holding=Keys.CONTROL)
    tab.press(" two")
    tab.saved()
    assert client.page()["lines"][0]["marks"] == [{"kind": "unclear", "start": 0, "stop": 3}]
    tab.replace("other words")
    tab.saved()
    assert client.page()["lines"][0]["marks"] == []


def test_undo_in_a_line_stops_at_another_s_correction(tab, client):
    tab.replace("mine")
    tab.saved()
    client.type(client.page(), 0, "theirs").raise_for_status()
    tab.wait(lambda: tab.texts()[0] == "theirs")
    tab.press("zz", holding=Keys.CONTROL)
    tab.saved()
    assert client.texts()[0] == tab.texts()[0] == "theirs"


def test_a_page_is_renamed_removed_and_put_back(tab, folder):
    tab.replace("mine")
    tab.click("Rename, move or remove")
    tab.one("dialog input:focus")
    tab.replace("box/first" + Keys.ENTER)
    tab.shows("box/first.png")
    tab.click("Rename, move or remove")
    tab.click("Remove this page")
    until(lambda: not (folder / "box").exists())
    tab.click("Put it back")
    tab.wait(lambda: tab.texts()[:1] == ["mine"])
    assert texts_in(folder / "box/first.xml")[0] == "mine"


def test_typing_waits_for_a_page_that_was_removed_elsewhere(tab, client, folder):
    page = client.page()
    tab.browser.execute_cdp_cmd("Network.enable", {})
    tab.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/api/*"]})
    tab.replace("mine")
    removed = client.delete(f"pages/{page['id']}").json()
    tab.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
    tab.shows("its text has been kept")
    tab.shows("Try again")
    client.post(f"removed/{removed['id']}/return").raise_for_status()
    until(lambda: texts_in(folder / "letter.xml")[0] == "mine")


def test_self_training_is_offered_once_there_are_pages_enough(blank, serve, folder):
    def add(number):
        guesses = layout(f"{number}.png", "a", "b", "c", creator="kraken")
        (folder / f"{number}.png").write_bytes(scan(number))
        (folder / f"{number}.xml").write_bytes(guesses)

    for number in range(19):
        add(number)
    client = serve()
    client.patch("collection", json={"is_paused": True})
    blank.browser.get(client.url)
    blank.wait(lambda: len(blank.all(".thumbnails a")) == 19)
    assert "by itself" not in blank.one("main").text
    add(19)
    blank.click("Go to Teach")
    button = '//button[.="Let it teach itself" and not(@disabled)]'
    blank.wait(lambda: blank.browser.find_elements("xpath", button))
