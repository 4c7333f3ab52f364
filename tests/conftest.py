import os
from pathlib import Path

import pytest

from tests.browser import missing_browser, start_browser

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data is not beside this checkout, in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="module")
def chromium():
    """One for each module, so that none inherits another's tabs and settings."""
    if reason := missing_browser():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with start_browser() as driver:
        yield driver


@pytest.fixture
def downloads(chromium, tmp_path):
    folder = tmp_path / "Downloads"
    folder.mkdir()
    chromium.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)}
    )
    return folder


@pytest.fixture
def browser(chromium, downloads):
    """Chromium, whose console must stay free of errors, such as an attempt to use the network."""
    yield chromium
    chromium.execute_script("localStorage.clear()")
    assert [entry for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.fixture
def asking(tmp_path_factory, monkeypatch):
    """No pauses, a key of its own, and none of the answers that the user has kept."""
    folder = tmp_path_factory.mktemp("answers")
    monkeypatch.setattr("hwr.asking.answers.answers_folder", lambda: folder)
    monkeypatch.setattr("hwr.asking.chat.PAUSES", (0, 0, 0))
    monkeypatch.setenv("HWR_READER_KEY", "sk-secret")
    return folder


@pytest.fixture
def added_folder(tmp_path_factory, monkeypatch):
    """In place of the user's own added models."""
    folder = tmp_path_factory.mktemp("added")
    monkeypatch.setattr("hwr.model.catalogue.added_folder", lambda: folder)
    return folder
