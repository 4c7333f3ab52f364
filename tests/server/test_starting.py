"""Starting without a folder, and installing PyTorch from the workbench."""

import sys
import threading
import zipfile
from pathlib import Path

import pytest

from hwr.server import recent
from hwr.server.pytorch_routes import Installer, progress_in
from hwr.server.serving import Server
from hwr.support.errors import InputError
from tests.letters import LETTER, write_layout
from tests.server.conftest import Client, until
from tests.server.test_browser import desk  # noqa: F401


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path.resolve() / "home"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setattr(recent, "_file", lambda: tmp_path / "settings/recent.json")
    write_layout(home / "Box 10/a.xml")
    write_layout(home / "Box 9 é/b.xml", transcripts=["Another", "box", "of", "letters"])
    (home / ".hidden").mkdir()
    return home


@pytest.fixture
def start():
    running = []

    def start():
        server = Server(None, port=0)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return Client(server.url)

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


def names(places):
    return [place["name"] for place in places]


def test_a_folder_is_found_opened_changed_and_remembered(home, start):
    client = start()
    assert client.get("collection").status_code == 428
    listing = client.get("folders").json()
    assert names(listing["folders"]) == ["Box 9 é", "Box 10"] and listing["is_too_wide"]
    inside = client.get("folders", params={"path": listing["folders"][1]["path"]}).json()
    assert (inside["scans"], inside["parent"], inside["is_too_wide"]) == (1, str(home), False)
    assert client.put("folder", json={"path": inside["path"]}).status_code == 204
    assert client.texts() == list(LETTER)
    old_tab = {"Hwr-Collection": client.collection()["id"]}
    client.put("folder", json={"path": f' "{home / "Box 9 é"}" '})
    assert client.texts()[0] == "Another"
    assert client.get("pages", headers=old_tab).status_code == 421
    assert names(start().get("places").json()["recent"]) == ["Box 9 é", "Box 10"]
    (home / "Box 10").rename(home / "moved")
    assert names(client.get("places").json()["recent"]) == ["Box 9 é"]


def test_the_workbench_asks_for_a_folder_and_can_change_it(home, start, desk):  # noqa: F811
    desk.browser.get(start().url)
    desk.click("Box 10")
    desk.shows("It has 1 scan and 0 folders")
    desk.click("Open this folder")
    desk.click("Open another folder")
    desk.one("[aria-label='Name of a new folder']").send_keys("Diary")
    desk.wait(lambda: desk.one("[aria-label=Folder]").get_property("value"))
    desk.click("Make it here")
    desk.shows("Drop your pages here")
    desk.click("Open another folder")
    desk.click_first("xpath", "//button[bdi='Box 10']")
    desk.wait(lambda: desk.browser.title == "Box 10 · hwr")


def test_a_new_folder_is_made(home, start):
    client = start()
    client.put("folder", json={"path": "~", "new": " Diary "})
    assert client.collection()["name"] == "Diary" and (home / "Diary").is_dir()


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"path": "~"}, "holds all your files"),
        ({"path": "~/.."}, "holds all your files"),
        ({"path": "~/Box 1"}, "is no folder"),
        ({"path": "~/Box 10/a.png"}, "is no folder"),
        ({"path": "~", "new": "1871/72"}, "a name may not"),
        ({"path": "~/Box 9 é"}, "has it open"),
    ],
)
def test_a_bad_choice_is_explained_and_the_open_folder_stays(home, start, choice, cause):
    client, other = start(), start()
    client.put("folder", json={"path": "~/Box 10"})
    other.put("folder", json={"path": "~/Box 9 é"})
    answer = client.put("folder", json=choice)
    assert answer.status_code == 400 and cause in answer.json()["detail"]
    assert client.texts() == list(LETTER)


def test_a_server_that_was_given_a_folder_shows_no_other(serve, tmp_path):
    client = serve()
    answers = [client.get("places"), client.get("folders")]
    answers.append(client.put("folder", json={"path": str(tmp_path)}))
    assert [answer.status_code for answer in answers] == [403] * 3
    assert not client.collection()["may_choose"]


def test_others_on_the_network_may_not_choose():
    with pytest.raises(InputError, match="name the FOLDER"):
        Server(None, host="0.0.0.0")


def write_wheel(path, name):
    with zipfile.ZipFile(path / f"{name}-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        about = f"{name}-1.dist-info"
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")


def test_pip_s_failure_is_told_and_a_second_try_installs(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "site")])
    sources = ("--no-index", "--find-links", str(tmp_path), "--target", str(tmp_path / "site"))
    installer = Installer("stand_in", ("stand_in", *sources))
    assert installer.status.state == "missing"
    installer.start()
    until(lambda: installer.status.state != "running")
    assert installer.status.state == "failed" and "No matching" in installer.status.message
    write_wheel(tmp_path, "stand_in")
    installer.start()
    until(lambda: installer.status.state != "running")
    assert installer.status.state == "installed" and Path(tmp_path, "site/stand_in.py").exists()


def test_progress_is_that_of_the_large_file():
    output = "Collecting torch\n"
    assert progress_in(output).step == "searching"
    output += "Downloading torch.whl (190 MB)\nProgress 0 of 190000\nProgress 5000 of 190000\n"
    assert (progress_in(output).downloaded, progress_in(output).size) == (5000, 190000)
    output += "Progress 190000 of 190000\nDownloading sympy.whl\nProgress 10 of 6000\n"
    assert progress_in(output).downloaded == 190000
    assert progress_in(output + "Installing collected packages: torch\n").step == "unpacking"
