"""Take the screenshots of docs/reviewing.md from the rendered examples, with Chromium:

python -m scripts.figures.render_screenshots
"""

import io
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.remote.webdriver import WebDriver

import hwr
from scripts.figures.render_examples import EXAMPLES
from tests.browser import start_browser

IMAGES = EXAMPLES.parent / "docs" / "images"
WIDTH = 900


def write_pages(folder: Path) -> None:
    recognizer = hwr.Recognizer.load()
    pages = list(recognizer.decode_files("page.xml", nbest=20))
    hwr.write_review_page(pages, folder / "review.html")
    read = {line.line.id: line.transcription.text for page in pages for line in page.lines}
    hwr.write_score_page("page.xml", read, folder / "errors.html")
    index = hwr.Index(folder / "index")
    index.add("page.xml")
    hwr.write_search_page(index.search("and the"), folder / "hits.html", query="and the")


def photograph(browser: WebDriver, page: Path, height: int, *keys: str) -> None:
    size = {"width": WIDTH, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    browser.get(page.as_uri())
    ActionChains(browser).send_keys(*keys).perform()
    picture = Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(
        IMAGES / f"{page.stem}-page.png", optimize=True
    )


def main() -> None:
    # From within examples/, ids are short.
    with tempfile.TemporaryDirectory() as name, chdir(EXAMPLES):
        folder = Path(name)
        write_pages(folder)
        with start_browser() as browser:
            photograph(browser, folder / "review.html", 780, Keys.ENTER, Keys.ENTER, Keys.TAB)
            photograph(browser, folder / "errors.html", 665)
            photograph(browser, folder / "hits.html", 420)


if __name__ == "__main__":
    main()
