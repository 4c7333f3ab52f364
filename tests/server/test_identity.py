"""A page is its scan, whatever happens to the names."""

import json
import shutil
from pathlib import Path

import pytest

from hwr.cli import main
from tests.letters import LETTER, texts_in, write_layout
from tests.server.office import Office, layout, scan, zipped

STORED = Path(__file__).parents[1] / "stored"
BOXES = {
    "box1/0001.png": scan(1),
    "box1/0001.xml": layout("0001.png", "first box"),
    "box2/0001.png": scan(2),
    "box2/0001.xml": layout("0001.png", "second box"),
}


def typed_page(office, name="a.png", content=None):
    office.put(name, content or scan(1))
    office.work()
    office.type(office.page(next(iter(office.ids()))), 0, "mine").raise_for_status()


def names_in(folder):
    files = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in files if not name.startswith(".hwr"))


def test_a_dropped_folder_keeps_its_boxes_and_has_its_status_at_once(office):
    assert len(office.drop(BOXES)["pages"]) == 2 and names_in(office.folder) == sorted(BOXES)
    assert [page["status"] for page in office.get("pages")["pages"]] == ["in progress"] * 2
    assert office.texts("box2/0001.png") == ["second box"]


def test_a_scan_that_must_take_another_name_takes_its_layout_along(office):
    office.put("0001.png", scan(1))
    office.drop({"0001.xml": layout("0001.png", "newcomer"), "0001.png": scan(2)})
    assert (office.texts("0001.png"), office.texts("0001-2.png")) == ([], ["newcomer"])
    assert texts_in(office.folder / "0001-2.xml") == ["newcomer"]


def test_the_zip_of_a_folder_gives_that_folder(office):
    files = {"box/a.png": scan(1), "box/box/b.png": scan(2), "__MACOSX/box/._a.png": b""}
    office.drop({"box.zip": zipped(files)})
    assert names_in(office.folder) == ["box/a.png", "box/box/b.png"]


def test_a_zip_added_twice_doubles_nothing_and_undoes_nothing(office):
    office.drop({"boxes.zip": zipped(BOXES)})
    office.type(office.page("boxes/box1/0001.png"), 0, "corrected")
    again = office.drop({"boxes (1).zip": zipped(BOXES)})
    assert again["pages"] == again["updated"] == [] and "already" in again["problems"][0]
    assert len(office.ids()) == 2 and office.texts("boxes/box1/0001.png") == ["corrected"]


def test_a_layout_added_after_its_scan_is_a_revision_of_that_page(office):
    typed_page(office, "box/a.png")
    assert office.drop({"export.xml": layout("a.png", "theirs")})["updated"]
    assert list(office.ids()) == ["box/a.png"] and office.texts("box/a.png") == ["theirs"]
    [last, *_] = office.get(f"pages/{office.page('box/a.png')['id']}/revisions")
    office.apply(office.page("box/a.png"), "undo", first=last["first"], last=last["last"])
    assert office.texts("box/a.png")[0] == "mine"


def test_a_layout_that_could_be_for_two_scans_is_given_to_neither(office):
    office.drop({name: content for name, content in BOXES.items() if name.endswith("png")})
    assert "could belong to" in office.drop({"0001.xml": layout("0001.png", "x")})["problems"][0]
    office.drop(
        {"box3/0001.xml": layout("0001.png", "third"), "box2/0001.xml": BOXES["box2/0001.xml"]}
    )
    assert (office.texts("box1/0001.png"), office.texts("box2/0001.png")) == ([], ["second box"])


def test_a_late_layout_is_not_given_to_the_scan_that_kept_the_name_of_its_own(office):
    for number in 1, 2:
        office.drop({"0001.png": scan(number)})
    office.restart()
    second = {"0001.xml": layout("0001.png", "second box")}
    assert "could belong to 0001-2.png or to 0001.png" in office.drop(second)["problems"][0]
    office.drop(second | {"0001.png": scan(2)})
    assert (office.texts("0001.png"), office.texts("0001-2.png")) == ([], ["second box"])


def test_a_layout_that_is_added_again_stays_off_the_next_scan_of_that_name(office):
    first = {"a.xml": layout("a.png", "first")}
    [id_] = office.drop(first | {"a.png": scan(1)})["pages"]
    office.http.delete(f"pages/{id_}")
    office.drop({"a.png": scan(2)})
    office.drop(first)
    assert office.texts("a.png") == []
    assert office.get("collection")["strays"][0]["page"] == office.ids()["a.png"]


def test_copies_of_copies_of_a_layout_are_one_page(office):
    typed_page(office, "box/a.png")
    content = (office.folder / "box/a.xml").read_bytes()
    for name in "box_a-2.xml", "box_a-2-2.xml":
        office.put(name, content)
    office.work()
    assert list(office.ids()) == ["box/a.png"] and office.texts("box/a.png")[0] == "mine"


def test_aligning_into_the_folder_doubles_no_page(office, monkeypatch):
    write_layout(office.folder / "a.xml", transcripts=["old"] * 4)
    office.put("a.txt", "\n".join(LETTER).encode())
    office.work()
    monkeypatch.chdir(office.folder)
    assert main(["align", ".", "--text", ".", "-o", "./"]) == 0
    office.work()
    assert list(office.ids()) == ["a.png"] and office.texts("a.png") == list(LETTER)


def test_another_book_of_the_same_name_gets_none_of_the_old_text(office):
    typed_page(office, "book.tif", scan(1, 2, format="TIFF"))
    office.put("book.tif", scan(3, 4, format="TIFF"))
    office.work()
    assert office.texts("book.tif, page 1") == ["scan3 guess"] * 3
    [stray] = office.get("collection")["strays"]
    assert stray["page"] == office.ids()["book.tif, page 1"] and stray["checked"] == 1


@pytest.mark.parametrize("is_same_page", [True, False])
def test_the_user_says_whether_a_changed_scan_is_the_same_page(office, is_same_page):
    typed_page(office)
    office.put("a.png", scan(2))
    office.work()
    [stray] = office.get("collection")["strays"]
    choice = {"layout": stray["layout"], "page": stray["page"] if is_same_page else None}
    assert office.http.post("strays", json=choice).json()["strays"] == []
    assert (office.texts("a.png")[0] == "mine") == is_same_page
    assert [removed["name"] for removed in office.get("removed")] == ["a.xml"]


def test_another_program_s_text_stays_off_the_next_box_and_off_a_new_scan(office):
    for name, content in BOXES.items():
        office.put(name, content)
    (office.folder / "box2/0001.xml").unlink()
    office.restart()
    office.put("box1/0001.png", scan(3))
    office.restart()
    assert office.texts("box1/0001.png") == office.texts("box2/0001.png") == []


def test_text_follows_a_scan_that_is_moved_while_hwr_is_off(office):
    typed_page(office)
    (office.folder / "box").mkdir()
    (office.folder / "a.png").rename(office.folder / "box/b.png")
    office.restart()
    office.work()
    assert names_in(office.folder) == ["box/b.png", "box/b.xml"]
    assert texts_in(office.folder / "box/b.xml")[0] == "mine" and office.found("mine") == [
        "box/b.png"
    ]


def test_a_copy_of_a_page_is_a_page_of_its_own(office):
    typed_page(office, "b.png")
    id_ = office.ids()["b.png"]
    for suffix in "png", "xml":
        shutil.copy(office.folder / f"b.{suffix}", office.folder / f"a.{suffix}")
    office.work()
    office.type(office.page("a.png"), 0, "the copy's")
    office.restart()
    assert office.ids()["b.png"] == id_
    assert (office.texts("a.png")[0], office.texts("b.png")[0]) == ("the copy's", "mine")


@pytest.mark.parametrize("name", ["../a", ".hwr/a", "a/../../b", "C:/a", "nul", "a?", " ", "b.png"])
def test_a_page_takes_no_name_that_is_taken_hidden_or_outside(office, name):
    typed_page(office)
    office.put("b.png", scan(2))
    answer = office.http.put(f"pages/{office.ids()['a.png']}/file", json={"name": name})
    assert answer.status_code in (400, 409)
    assert names_in(office.folder) == ["a.png", "a.xml", "b.png"]


def test_one_page_of_a_book_is_removed_and_put_back(office):
    typed_page(office, "book.tif", scan(1, 2, format="TIFF"))
    removed = office.http.delete(f"pages/{office.ids()['book.tif, page 1']}").json()
    office.restart()
    office.work()
    assert list(office.ids()) == ["book.tif, page 2"] and office.found("mine") == []
    office.http.post(f"removed/{removed['id']}/return").raise_for_status()
    assert office.texts("book.tif, page 1")[0] == "mine" and office.get("removed") == []


def test_a_tab_of_another_folder_is_refused(office, tmp_path):
    typed_page(office)
    shutil.copytree(office.folder, tmp_path / "copy")
    other = Office(tmp_path / "copy")
    other.http.headers["Hwr-Collection"] = office.get("collection")["id"]
    assert other.type(office.page("a.png"), 1, "for the first folder").status_code == 421


def test_a_folder_and_unsaved_typing_of_the_last_release_open_whole(tmp_path):
    office = Office(Path(shutil.copytree(STORED / "workbench-v1", tmp_path / "folder")))
    office.work()
    office.restart()
    collection = office.get("collection")
    assert (collection["language"], collection["letters"], collection["problems"]) == (
        "en",
        ["ꝑ"],
        [],
    )
    stored = json.loads((STORED / "workbench-storage-v1.json").read_text())
    [draft] = (json.loads(value) for key, value in stored.items() if key.startswith("hwr:draft"))
    address = f"pages/{draft.pop('page')}/lines"
    history = office.get(f"{address}/line1/history")
    assert history[-1]["text"] == "The captain found a letter in the garden,"
    office.http.put(f"{address}/{draft.pop('line')}", json=draft).raise_for_status()
    assert office.texts("letter.png")[1] == "never saved"
    assert office.found("ALTO") == ["box/alto.png"]
    assert all(
        "scan:sha256" in (office.folder / f"box/{n}.xml").read_text() for n in ("alto", "imported")
    )
