"""What is read and indexed, and when."""

import json

import pytest

from hwr.formats.edition_files import NAMES_FILE
from hwr.model.catalogue import model_path
from hwr.support.files import write_bytes
from tests.server.office import GreyReader, layout, scan, zipped


@pytest.fixture
def read(office):
    for number in 1, 2:
        office.put(f"{number}.png", scan(number))
    office.work()
    return office


def test_a_page_is_scored_once_for_its_text_and_its_index(read):
    assert read.found("scan2") == ["2.png"] * 3
    read.restart()
    read.work()
    assert read.scored == [1, 2]


def test_reading_waits_while_it_is_paused_even_after_a_restart(office):
    office.http.patch("collection", json={"is_paused": True})
    office.put("a.png", scan(1))
    office.restart()
    office.work()
    assert office.scored == [] and office.get("collection")["waiting"] == 1
    office.http.patch("collection", json={"is_paused": False})
    office.work()
    assert office.scored == [1]


def test_a_change_of_model_says_what_it_reads_and_loses_no_word_of_a_finished_page(read):
    read.apply(read.page("1.png"), "set_done", done=True)
    read.type(read.page("2.png"), 0, "mine")
    assert read.get("rereading", model="open") == {"pages": 1, "lines": 2}
    read.http.patch("collection", json={"model": "open", "reread": False})
    assert read.get("collection")["waiting"] == 0
    read.http.patch("collection", json={"language": "en"})
    read.work()
    assert (
        read.get("rereading") == {"pages": 0, "lines": 0} and read.found("scan1") == ["1.png"] * 3
    )


def test_search_has_what_stands_and_marks_the_very_word(read):
    read.type(read.page("1.png"), 0, "la fille et le chat")
    [hit] = read.get("hits", query="le")["hits"]
    assert hit["span"] == {"start": 12, "stop": 14}
    read.apply(read.page("1.png"), "delete_line", line="line1")
    assert read.found("fille") == []


def test_hits_and_worst_lines_go_on_past_the_first(read):
    first, rest = (read.get("hits", query="guess", limit=4, offset=offset) for offset in (0, 4))
    assert (first["more"], rest["more"]) == (True, False)
    assert len({(hit["page"]["id"], hit["line"]) for hit in first["hits"] + rest["hits"]}) == 6
    read.put("long.png", scan(3))
    read.put("long.xml", layout("long.png", *["raw"] * 30, creator="Transkribus"))
    read.work()
    lines = [x for offset in range(0, 40, 5) for x in read.get("lines", limit=5, offset=offset)]
    assert len(lines) == len({(x["page"]["id"], x["line"]["id"]) for x in lines}) == 36


@pytest.mark.parametrize("damage", [lambda _: b"junk", lambda whole: whole[:4096] + b"\xff" * 9000])
def test_a_damaged_index_is_made_anew(read, damage):
    path = read.folder / ".hwr/search.index"
    path.write_bytes(damage(path.read_bytes()))
    read.found("scan1")
    read.work()
    assert read.found("scan1") == ["1.png"] * 3


def test_a_damaged_file_is_named_and_the_export_goes_on(read):
    read.put("1.xml", b"<PcGts")
    answer = read.http.get("export", params={"format": "text"})
    assert "scan2 guess" in answer.text
    assert json.loads(answer.headers["Hwr-Problems"])[0].startswith("1.xml: the XML is damaged")
    read.work()
    assert (read.folder / "1.xml").read_bytes() == b"<PcGts"


def test_a_scan_that_breaks_off_is_among_the_problems(office):
    office.put("torn.jpg", scan(1, format="JPEG")[:-400])
    office.work()
    assert office.get("collection")["problems"][0].startswith("torn.jpg: ")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"notes.txt": "x"}), "holds no scans"),
        (zipped({"a/" * 1100 + "x.png": ""}), "deeper"),
    ],
    ids=["no scans", "deep"],
)
def test_a_zip_that_is_of_no_use_says_why(office, content, cause):
    answer = office.http.post("files", params={"name": "a.zip"}, content=content)
    assert answer.status_code == 400 and cause in answer.json()["detail"]


def test_halves_of_files_do_not_outlive_a_restart(read, monkeypatch):
    page = read.page("1.png")
    with monkeypatch.context() as killed:
        for step in "replace", "unlink":
            killed.setattr(f"pathlib.Path.{step}", lambda *_: None)
        read.type(page, 0, "half")
        read.http.patch("collection", json={"letters": ["x"]})
        write_bytes(read.folder / NAMES_FILE, b"")
        write_bytes(read.workspace.folder.own("models", "taught.json"), b"")
    assert len(list(read.folder.rglob("*.partial"))) == 4
    read.restart()
    assert list(read.folder.rglob("*.partial")) == []


def test_a_model_is_offered_once_its_copy_is_whole(office):
    content = model_path("english").read_bytes()
    for part, is_offered in (content[:1000], False), (content, True):
        office.put("own.hwr", part)
        assert (office.get("collection")["models"][-1]["name"] == "own.hwr") == is_offered


def test_a_page_is_read_among_its_neighbours_in_its_own_box(office, monkeypatch):
    seen, read_page = {}, GreyReader.read_page

    def noting(self, page, quarters=None):
        seen[page.id] = [other.id for other in page.neighbours]
        return read_page(self, page, quarters)

    monkeypatch.setattr(GreyReader, "read_page", noting)
    office.put("a/book.tif", scan(1, 2, format="TIFF"))
    office.put("a/z.png", scan(3))
    office.put("b/a.png", scan(4))
    office.work()
    office.apply(office.page("a/z.png"), "find_lines").raise_for_status()
    first, second = "a/book.tif, page 1", "a/book.tif, page 2"
    assert seen == {
        first: [second],
        second: [first, "a/z.png"],
        "a/z.png": [second],
        "a/z.xml": [second],
        "b/a.png": [],
    }
