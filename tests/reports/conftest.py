import os

import pytest

from tests.browser import missing_browser, start_browser


@pytest.fixture(scope="session")
def chromium():
    if reason := missing_browser():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with start_browser() as driver:
        yield driver


@pytest.fixture
def downloads(tmp_path):
    folder = tmp_path / "Downloads"
    folder.mkdir()
    return folder


@pytest.fixture
def browser(chromium, downloads):
    """Chromium, whose console must stay free of errors, such as an attempt to use the network."""
    chromium.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)}
    )
    yield chromium
    chromium.execute_script("localStorage.clear()")
    assert [entry for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"] == []
