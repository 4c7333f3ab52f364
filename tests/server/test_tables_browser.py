"""From a register's scans to its records, in the browser."""

from openpyxl import load_workbook
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select

from tests.registers import births, write_register
from tests.server.conftest import until
from tests.server.test_browser import desk  # noqa: F401


def test_from_a_register_to_a_workbook(desk, serve, folder, downloads):  # noqa: F811
    write_register(folder / "1.png", births(6), scale=0.7)
    write_register(folder / "2.png", births(6, 7), scale=0.7, shift=50)
    client = serve()
    desk.browser.get(f"{client.url}#/page/{client.page()['id']}")
    desk.click("Draw the form")
    desk.one("fieldset")
    for field, name in zip(desk.all("[aria-label=Name]"), ("Act", "Child", "Birth"), strict=True):
        field.click()
        desk.replace(name)
    desk.click("Save and fit")
    desk.wait(lambda: [th.text for th in desk.all(".sheet thead th")][1:2] == ["Act"])
    client.settle()

    def rows():
        return len(desk.all(".sheet tbody tr"))

    desk.one("textarea:focus")
    desk.press(Keys.TAB, "=Bacon Ada", Keys.ENTER)
    desk.press("d", holding=Keys.CONTROL)
    desk.saved()
    Select(desk.one("select[aria-label=Row]")).select_by_visible_text("Join it to the one below")
    desk.wait(lambda: rows() == 6)
    desk.click("Undo the last change to the page")
    desk.wait(lambda: rows() == 7)

    desk.click_first("css selector", ".sheet tbody tr:last-child td:nth-of-type(2)")
    desk.press(Keys.DOWN)
    desk.wait(lambda: "2.png" in desk.one("h1").text and desk.all("textarea:focus"))
    desk.press("Hall Eve", Keys.ENTER)
    desk.saved()
    desk.click("Export")
    desk.click("Download")
    [path] = until(lambda: list(downloads.glob("letters*.xlsx")))
    headings, *records = load_workbook(path)["Records"].values
    assert headings[:4] == ("Act", "Child", "Birth", "Birth (ISO)") and len(records) == 12
    assert [records[n][1] for n in (0, 1, 6)] == ["=Bacon Ada", "=Bacon Ada", "Hall Eve"]
