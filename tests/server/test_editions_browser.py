"""Arranging and tagging by keyboard."""

from selenium.webdriver import Keys

from tests.server import test_browser, test_editions
from tests.server.test_editions import ids_of, titles

desk, client = test_browser.desk, test_editions.client


def focused(desk, attribute):
    return desk.browser.switch_to.active_element.get_attribute(attribute)


def test_a_letter_is_reordered_divided_off_and_described(desk, client):
    desk.browser.get(f"{client.url}#/documents/{ids_of(client)['box/2']}")
    desk.one('[aria-label="Move page 1 later"]').send_keys(Keys.ENTER)
    desk.wait(lambda: focused(desk, "aria-label") == "Move page 2 earlier")
    desk.click("New document from here")
    desk.wait(lambda: focused(desk, "value") == "To Ross <&>, from 1r")
    desk.press("Enclosure", Keys.TAB, Keys.TAB, "6/5/1894", Keys.TAB)
    assert "two meanings" in desk.one(".description [role=alert]").text
    desk.one("[aria-invalid=true]").click()
    desk.replace(f"6 May 1894{Keys.TAB}")
    desk.shows("Taken as 6 May 1894")
    assert "two meanings" not in desk.one("body").text
    assert titles(client) == [("To Ross <&>", 1), ("Enclosure", 1), ("diary", 1)]


def test_words_are_tagged_and_only_a_like_spelling_becomes_a_variant(desk, client):
    def ross():
        return next(name for name in client.get("names").json() if name["id"] == "ross")

    desk.browser.get(f"{client.url}#/page/{ids_of(client)['box/2']}")
    for start, stop in (0, 4), (11, 15):
        select = "arguments[0].focus(); arguments[0].setSelectionRange(arguments[1], arguments[2])"
        desk.browser.execute_script(select, desk.one(".line textarea"), start, stop)
        desk.press("k", holding=Keys.CONTROL)
        desk.one("dialog[open] .tag-kinds")
        desk.press("p")
        desk.one("[role=combobox]")
        desk.replace("Ross, John")
        desk.wait(lambda: desk.one("[role=option][aria-selected=true]").text.startswith("Ross"))
        desk.press(Keys.ENTER)
        desk.wait(lambda: ross()["mentions"] >= 2 and not desk.all("dialog[open]"))
        desk.saved()
    desk.wait(lambda: "Ross" in ross()["variants"])
    assert ross()["variants"] == ["Capt. Ross", "Ross"]
