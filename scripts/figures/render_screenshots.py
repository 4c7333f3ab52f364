"""Take the screenshots of the manual from the rendered examples, with Chromium:

python -m scripts.figures.render_screenshots
"""

import io
import shutil
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.remote.webdriver import WebDriver

import hwr
from scripts.benchmarks.workbench import served
from scripts.figures.render_examples import EXAMPLES
from tests.browser import start_browser
from tests.letters import LETTER, write_scan
from tests.rendering import sentences

IMAGES = EXAMPLES.parent / "docs" / "images"
WIDTH = 900


def write_pages(folder: Path) -> None:
    recognizer = hwr.Recognizer.load()
    hwr.write_review_page(recognizer.decode_files("page.png", nbest=20), folder / "review.html")
    pages = recognizer.decode_files("page.xml")
    read = {line.line.id: line.transcription.text for page in pages for line in page.lines}
    hwr.write_score_page("page.xml", read, folder / "errors.html")
    index = hwr.Index(folder / "index")
    index.add("page.png")
    hwr.write_search_page(index.search("and the"), folder / "hits.html", query="and the")


def photograph(
    browser: WebDriver, url: str, name: str, width: int, height: int, *keys: str
) -> None:
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    browser.get(url)
    time.sleep(3)
    ActionChains(browser).send_keys(*keys).pause(2).perform()
    picture = Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(IMAGES / f"{name}.png", optimize=True)


def photograph_workbench(browser: WebDriver, folder: Path) -> None:
    folder.mkdir()
    shutil.copy("page.png", folder / "logbook.png")
    for number in range(1, 6):
        texts = LETTER * 2 if number == 1 else sentences(12, number)
        write_scan(folder / f"letter-{number}.png", texts, font=number % 3, seed=number)
    with served(folder) as client:
        url = f"{client.url}#/page/{client.page(5)['id']}"
        photograph(browser, url, "workbench", 1280, 600, Keys.ENTER, Keys.ENTER)
        photograph(browser, client.url, "workbench-pages", 1280, 480)


def photograph_site(browser: WebDriver, folder: Path) -> None:
    letters = folder / "logbook"
    letters.mkdir()
    for name in ("page.png", "page.xml"):
        shutil.copy(name, letters)
    (sheet := folder / "fields.csv").write_text("document,title,date\nlogbook,A logbook,c. 1890\n")
    hwr.export(letters, folder / "site", format="site", fields=sheet, title="Papers of the harbour")
    photograph(browser, f"{(folder / 'site').as_uri()}/documents/logbook/1.html", "site", 1280, 640)


def main() -> None:
    # From within examples/, ids are short.
    with tempfile.TemporaryDirectory() as name, chdir(EXAMPLES):
        folder = Path(name)
        write_pages(folder)
        with start_browser() as browser:
            keys = {"review": [Keys.ENTER, Keys.ENTER, Keys.TAB]}
            for page, height in ("review", 780), ("errors", 665), ("hits", 420):
                url = (folder / f"{page}.html").as_uri()
                photograph(browser, url, f"{page}-page", WIDTH, height, *keys.get(page, ()))
            photograph_workbench(browser, folder / "letters")
            photograph_site(browser, folder)


if __name__ == "__main__":
    main()
