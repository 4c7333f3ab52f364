"""The main journeys through the workbench."""

import zipfile
from dataclasses import replace

import docx
import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from hwr import Transcription
from tests.fixed_scores import see_only
from tests.letters import LETTER, correct, page_in, save, texts_in, write_scan
from tests.server.conftest import until

MISREAD = "She caption bound a latter in the garden,"
# The scan glides into place, and a point that is measured on the way is elsewhere when clicked.
ONCE_THE_SCAN_IS_STILL = """const [points, done] = arguments;
    function watch(before, stillFrames) {
        const matrix = document.querySelector('.scan g')?.getScreenCTM();
        const now = matrix && points.map(point => new DOMPoint(...point).matrixTransform(matrix));
        const isStill = now && JSON.stringify(now) === JSON.stringify(before);
        if (isStill && stillFrames > 5) done(now.map(({x, y}) => [x, y].map(Math.round)));
        else requestAnimationFrame(() => watch(now, isStill ? stillFrames + 1 : 0));
    }
    watch(null, 0)"""


class Desk:
    def __init__(self, browser):
        self.browser = browser

    def wait(self, condition):
        waiting = WebDriverWait(self.browser, 120, 0.05, [StaleElementReferenceException])
        return waiting.until(lambda _: condition())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.wait(lambda: self.all(selector))[0]

    def click(self, label):
        path = f'(//button | //a | //label)[@aria-label="{label}" or normalize-space()="{label}"]'
        self.click_first("xpath", f"{path}[not(@disabled)]")

    def click_first(self, by, selector):
        """The page may be drawn anew between finding an element and clicking it."""
        self.wait(lambda: [e.click() for e in self.browser.find_elements(by, selector)[:1]])

    def press(self, *keys, holding=None):
        actions = ActionChains(self.browser, duration=0)
        actions = actions.key_down(holding) if holding else actions
        actions = actions.send_keys(*keys)
        (actions.key_up(holding) if holding else actions).perform()

    def replace(self, text):
        self.press("a", holding=Keys.CONTROL)
        self.press(text)

    def texts(self):
        script = "return [...document.querySelectorAll('.line textarea')].map(e => e.value)"
        return self.browser.execute_script(script)

    def shows(self, text):
        self.wait(lambda: text in self.one("body").text)

    def saved(self):
        self.wait(lambda: self.one("#saved").text == "Saved" and not self.all("[aria-busy=true]"))

    def drag(self, *points):
        """From one place on the scan to another, or a click on one."""
        places = self.browser.execute_async_script(ONCE_THE_SCAN_IS_STILL, points)
        actions = ActionChains(self.browser, duration=0)
        pointer = actions.w3c_actions.pointer_action
        pointer.move_to_location(*places[0]).pointer_down()
        pointer.move_to_location(*places[-1]).pointer_up()
        actions.perform()


@pytest.fixture
def desk(chromium, downloads):
    """Requests may fail here, unlike in the `browser` of the static pages."""
    browser = chromium
    browser.set_window_size(1280, 860)
    yield Desk(browser)
    browser.execute_script("localStorage.clear()")
    browser.get("about:blank")
    faults = [entry for entry in browser.get_log("browser") if entry["source"] != "network"]
    assert [entry for entry in faults if entry["level"] == "SEVERE"] == []
    browser.set_window_size(1100, 900)


@pytest.fixture
def opened(desk, client):
    desk.browser.get(f"{client.url}#/page/{client.page()['id']}")
    desk.one(".scan polygon.active")
    return desk


def test_from_an_empty_folder_to_a_word_document(desk, serve, downloads):
    desk.browser.get(serve().url)
    desk.click("Try the example")
    desk.wait(lambda: desk.all("textarea:focus"))
    desk.replace("We left Monterey")
    desk.press(Keys.ENTER, Keys.ENTER)
    desk.shows(f"2 of {len(desk.texts())} checked")
    desk.one("search input").send_keys("Monter*", Keys.ENTER)
    desk.click_first("css selector", ".hit")
    desk.one(".scan polygon.found")
    assert desk.one("textarea:focus").get_property("value") == "We left Monterey"
    desk.click("Export")
    desk.click("Download")
    path = downloads / "letters.docx"
    until(lambda: zipfile.is_zipfile(path))  # Firefox begins with an empty file.
    assert any("We left Monterey" in part.text for part in docx.Document(path).paragraphs)


def test_files_are_added_and_their_names_stay_text(desk, serve, tmp_path, folder):
    write_scan(folder / "<img src=x onerror=alert(1)>.png")
    (tmp_path / "torn.png").write_text("torn")
    # A scan that is there already would not be added, so each is of other lines.
    scans = [write_scan(tmp_path / f"{count}.png", LETTER[:count]) for count in (2, 3)]
    files = [tmp_path / "torn.png", *scans]
    desk.browser.get(serve().url)
    desk.one("header input[type=file]").send_keys("\n".join(map(str, files)))
    desk.wait(lambda: len(desk.all(".status[data-status=read]")) == 3)
    desk.shows("torn.png: is damaged")
    names = [name.get_attribute("textContent") for name in desk.all(".name")]
    assert "<img src=x onerror=alert(1)>.png" in names


def test_undo_belongs_to_its_line_and_takes_back_a_confirmation(opened, folder):
    read = opened.texts()
    opened.replace("Sir, ")
    opened.saved()
    opened.press("I", Keys.ENTER, Keys.ENTER, Keys.UP)
    opened.shows("2 of 4 checked")
    opened.press("zzz", holding=Keys.CONTROL)
    opened.shows("1 of 4 checked")
    assert texts_in(folder / "letter.xml") == ["Sir, I", *read[1:]]


def test_the_enter_that_ends_a_composition_in_safari_confirms_nothing(opened):
    script = """const [keyCode] = arguments;
        const enter = {key: "Enter", keyCode, bubbles: true, cancelable: true};
        return !document.activeElement.dispatchEvent(new KeyboardEvent("keydown", enter))"""
    opened.one(".line textarea:focus")
    assert [opened.browser.execute_script(script, code) for code in (229, 13)] == [False, True]
    opened.shows("1 of 4 checked")


def test_marks_letters_history_and_right_to_left(opened, client):
    guess = opened.texts()[0]
    opened.replace("one two")
    opened.press("u", holding=Keys.CONTROL)
    opened.click("Special letters")
    opened.press(Keys.HOME)
    opened.click("ſ")
    opened.press("t")
    opened.saved()
    line = client.page()["lines"][0]
    assert (line["text"], line["marks"]) == (
        "ſtone two",
        [{"kind": "unclear", "start": 6, "stop": 9}],
    )
    opened.click("History")
    opened.one(".history li:last-child button").click()
    opened.wait(lambda: opened.texts()[0] == guess)
    opened.all(".line textarea")[1].click()
    opened.replace("שלום עולם")
    assert opened.one("textarea:focus").value_of_css_property("direction") == "rtl"


def test_the_rest_of_the_line_is_offered_after_a_correction(opened, folder, monkeypatch):
    see_only(monkeypatch, LETTER[0])
    layout = folder / "letter.xml"
    page = page_in(layout)
    lines = (replace(page.lines[0], text=MISREAD, transcription=Transcription(MISREAD)),)
    save(replace(page, lines=lines + page.lines[1:]), layout)
    opened.wait(lambda: opened.texts()[0] == MISREAD)
    opened.press(Keys.HOME, Keys.DELETE, "T")
    opened.one(".offer")
    opened.press(Keys.TAB)
    opened.saved()
    assert texts_in(layout)[0] == LETTER[0]


def test_a_conflict_is_the_user_s_to_settle(opened, folder):
    opened.browser.execute_cdp_cmd("Network.enable", {})
    opened.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/api/*"]})
    opened.replace("mine")
    correct(folder / "letter.xml", 0, "theirs")
    opened.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
    opened.shows("Meanwhile this line was edited by Ada")
    assert texts_in(folder / "letter.xml")[0] == "theirs"
    opened.click("Keep mine")
    opened.saved()
    assert texts_in(folder / "letter.xml")[0] == "mine"


def test_typing_outlasts_the_server_and_the_tab(opened, client, serve, folder):
    serve.stop()
    opened.replace("typed meanwhile")
    opened.shows("What you type is kept in this browser")
    opened.browser.get(serve(client.base_url.port).url)
    until(lambda: texts_in(folder / "letter.xml")[0] == "typed meanwhile")


def test_the_layout_is_mended(opened, client, monkeypatch):
    (left, y), *_, (right, _) = client.page()["lines"][2]["baseline"]
    first, middle = opened.texts(), (left + right) / 2
    opened.click("Mend the layout")

    def then(*texts, end=right):
        """These stand in the third line's place, and the first of them ends there."""
        wanted = [*first[:2], *texts, first[3]]
        opened.wait(lambda: opened.texts() == wanted and not opened.all("[aria-busy=true]"))
        assert not texts or abs(client.page()["lines"][2]["baseline"][-1][0] - end) < 4

    opened.drag((left + 100, y - 8))
    opened.click("Delete the line")
    then()
    opened.click("Undo the last change to the page")
    then(first[2])
    see_only(monkeypatch, "half")
    opened.click("Split a line")
    opened.drag((middle, y - 8))
    then("half", "half", end=middle)
    see_only(monkeypatch, "joined")
    opened.click("Join with the next line")
    then("joined")
    opened.click("Delete the line")
    then()
    see_only(monkeypatch, "drawn")
    opened.click("Draw a line")
    opened.drag((right, y), (left, y))
    then("drawn")
    opened.click("Choose a line")
    opened.drag((left + 100, y - 8))
    opened.wait(lambda: opened.one("textarea:focus").get_property("value") == "drawn")
    see_only(monkeypatch, "shorter")
    opened.drag(client.page()["lines"][2]["baseline"][-1], (middle, y))
    then("shorter", end=middle)
    opened.click("Earlier in reading order")
    opened.wait(lambda: opened.texts()[1] == "shorter")
    opened.click("Draw a region")
    opened.drag((left - 10, y + 25), (right, y + 90))
    menus = opened.wait(lambda: opened.all(".region-tools select")[1:])
    Select(menus[0]).select_by_visible_text("Margin")
    until(lambda: [r["type"] for r in client.page()["regions"]] == ["MainZone", "MarginTextZone"])


def test_a_transcript_is_pasted_and_the_page_is_done(opened, client):
    opened.click("Paste a transcript")
    opened.one("dialog textarea").send_keys(" ".join(LETTER))
    opened.click("Align it to the lines")
    opened.shows("4 of 4 checked")
    opened.click("This page is done")
    until(lambda: client.page()["status"] == "done")
    assert client.texts() == list(LETTER)


def test_the_worst_lines_are_checked_from_the_keyboard(opened, client):
    opened.click("Worst lines")
    opened.one(".doubt textarea:focus")
    opened.press(*[Keys.ENTER] * 4)
    opened.shows("No line is left to check")
    assert client.collection()["checked"] == 4
    opened.click("Teach")
    opened.shows("Check 16 more first")


def test_at_double_size_the_line_and_its_ink_are_both_in_sight(opened):
    size = {"width": 640, "height": 360, "deviceScaleFactor": 2, "mobile": False}
    script = """const inside = (part, whole) => {
            const box = selector => document.querySelector(selector).getBoundingClientRect();
            const [a, b] = [part, whole].map(box);
            return a.top >= b.top && a.bottom <= b.bottom && b.bottom <= innerHeight + 1 };
        return inside('textarea:focus', '.text') && inside('.scan .active', '.scan')
            && document.documentElement.scrollWidth <= innerWidth"""
    opened.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    try:
        for _ in range(3):
            opened.press(Keys.DOWN)
            opened.wait(lambda: opened.browser.execute_script(script))
    finally:
        opened.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
