"""Documents, names and publishing in the workbench."""

import io
import json
import zipfile
from dataclasses import replace

import pytest

from hwr.collection.inputs import read_collection
from hwr.indexing.records import Spot, SpottedLine
from hwr.server.occurrences import occurrences
from hwr.server.workspace import Workspace
from tests.library import Library, manifest
from tests.server.conftest import until
from tests.tagged_letters import read_by_model, write_letters, write_page, write_scan


@pytest.fixture
def client(folder, serve):
    """Reading is paused, since every page has its text."""
    write_letters(folder)
    (folder / ".hwr").mkdir()
    (folder / ".hwr/settings.json").write_text('{"is_paused": true}')
    client = serve()
    until(lambda: client.collection()["is_listed"])
    return client


def ids_of(client):
    return {
        page["name"].removesuffix(".png"): page["id"]
        for page in client.get("pages").json()["pages"]
    }


def change(client, **change):
    return client.post("documents/changes", json={"change": change})


def titles(client):
    return [(d["title"], d["page_count"]) for d in client.get("documents").json()["documents"]]


def operate(client, page, **operation):
    return client.post(f"pages/{page}/operations", json={"version": None, "operation": operation})


def test_pages_follow_their_documents_also_after_a_change_is_undone(client, folder):
    ids = ids_of(client)
    assert list(ids) == ["box/2", "box/1", "diary/1"]
    headings = [client.get(f"pages/{id_}").json()["heading"] for id_ in ids.values()]
    assert headings == ["To Ross <&>, Page 1r", "To Ross <&>, Page 2", ""]
    [listed] = client.get("pages", params={"name": "page 1r"}).json()["pages"]
    assert listed["heading"] == headings[0]
    step = change(client, op="move", page=ids["diary/1"], beside=ids["box/2"], is_after=True).json()
    assert titles(client) == [("To Ross <&>", 3)]
    assert client.get(f"pages/{ids['box/2']}").json()["next"] == ids["diary/1"]
    assert client.get(f"pages/{ids['box/1']}").json()["heading"] == "To Ross <&>, Page 3"
    assert read_collection(folder).pages[1].image.parent.name == "diary"
    assert client.delete(f"documents/changes/{step['step']}").status_code == 204
    assert titles(client) == [("To Ross <&>", 2), ("diary", 1)]
    assert client.delete(f"documents/changes/{step['step']}").status_code == 409


def test_two_tabs_describe_one_document_and_a_doubtful_date_is_refused(client):
    page = ids_of(client)["diary/1"]
    for fields in ({"author": "Ann"}, {"date": "1860s"}):
        assert change(client, op="describe", page=page, fields=fields).status_code == 200
    assert (
        "two meanings" in change(client, op="describe", page=page, fields={"date": "1/2/1860"}).text
    )
    document = client.get(f"documents/{page}").json()
    assert (document["fields"], document["dating"]) == (
        {"author": "Ann", "date": "1860s"},
        "1860 to 1869",
    )


def test_joining_says_what_gives_way(client):
    ids = ids_of(client)
    change(client, op="describe", page=ids["diary/1"], fields={"date": "1860", "Ink": "red"})
    [note] = change(client, op="join", page=ids["diary/1"], earlier=ids["box/1"]).json()["notes"]
    assert "document: diary; 1860." in note


def test_a_damaged_documents_file_is_never_overwritten(client, folder):
    (folder / "hwr-documents.json").write_text("{oops")
    assert "is damaged" in change(client, op="introduce", title="New").text
    assert (folder / "hwr-documents.json").read_text() == "{oops"


def test_a_spreadsheet_describes_documents(client):
    sheet = "folder,title\ndiary,Journal\nnowhere,X\n"
    notes = client.post("documents/sheet", params={"name": "a.csv"}, content=sheet).json()["notes"]
    assert notes[0] == "Described 1 document." and notes[1].startswith("a.csv: row 3")
    assert titles(client)[1] == ("Journal", 1)


def test_search_and_teaching_can_be_limited(client):
    def found(**limits):
        hits = client.get("hits", params={"query": "rain OR harbour", **limits}).json()["hits"]
        return sorted(hit["page"]["name"] for hit in hits)

    diary = ids_of(client)["diary/1"]
    until(lambda: found() == ["box/2.png", "diary/1.png"])
    assert (found(document=diary), found(dates="1851"), found(dates="1900")) == (
        ["diary/1.png"],
        ["box/2.png"],
        [],
    )
    assert "there are 0" in client.post("teaching", params={"document": diary}).text


def test_a_name_is_tagged_merged_and_kept_while_it_is_in_use(client):
    page = ids_of(client)["diary/1"]
    rain = client.post("names", json={"kind": "person", "name": "Rain"}).json()["id"]
    [offer] = until(lambda: client.get(f"names/{rain}/occurrences").json()["occurrences"])
    tag = {key: offer[key] for key in ("line", "start", "stop", "text")} | {"tag": "person"}
    assert operate(client, page, op="tag", **tag | {"text": "Snow"}).status_code == 409
    [line] = operate(client, page, op="tag", **tag, values={"ref": rain}).json()["regions"][0][
        "lines"
    ]
    assert not line["checked"] and line["tags"][0]["values"] == {"ref": rain}
    assert client.get(f"names/{rain}/occurrences").json()["occurrences"] == []
    assert client.delete(f"names/{rain}").status_code == 409
    client.post(f"names/{rain}/merge", json={"into": "ross"})
    ross = client.get("names").json()[-1]
    assert (ross["mentions"], ross["variants"]) == (2, ["Capt. Ross", "Rain"])
    assert client.patch("names/ross", json={"link": "javascript:x"}).status_code == 400


def test_a_name_across_two_lines_counts_once(client):
    name = client.post("names", json={"kind": "place", "name": "Port Royal"}).json()["id"]
    words = {"line": "l0", "start": 25, "last_line": "l1", "stop": 5, "text": "Port"}
    operate(client, ids_of(client)["box/2"], op="tag", tag="place", values={"ref": name}, **words)
    assert [n["mentions"] for n in client.get("names").json() if n["id"] == name] == [1]


@pytest.mark.parametrize(
    ("surname", "written", "reading"),
    [("Ross", "Ross", "Ross"), ("Rossi", "Rosso", "Rosso"), ("Douglass", "glass", "Douglass")],
)
def test_a_misread_name_is_offered_with_its_correction(folder, surname, written, reading):
    write_letters(folder)
    write_page(folder / "z.png", ("for Hope, again", read_by_model("for Hope, again")))
    workspace = Workspace(folder)
    workspace.catalogue.look()
    entry = workspace.catalogue.ordered()[-1]
    page = workspace.store.load(entry)
    ink = Spot(written.lower(), 3, 7, {written: 0.3}, page.lines[0].transcription.words[1].box)
    workspace.search.add_spots(
        entry, page, {"l0": SpottedLine("l0", "for Hope, again", 12, 0, [ink])}
    )
    name = replace(workspace.documents.names()["ross"], name=f"{surname}, John", variants=())
    [found] = occurrences(name, workspace.search, workspace.store)
    assert (found.passage, found.text, found.reading) == (("l0", 4, 8, "l0"), "Hope", reading)


def test_a_word_that_a_person_wrote_is_not_offered_for_being_like_a_name(client):
    def offered(name):
        id_ = client.post("names", json={"kind": "place", "name": name}).json()["id"]
        return client.get(f"names/{id_}/occurrences").json()["occurrences"]

    until(lambda: client.get("hits", params={"query": "never"}).json()["hits"])
    assert [[place["text"] for place in offered(name)] for name in ("Nevers", "Royale")] == [
        [],
        ["Royal"],
    ]


def test_the_website_comes_as_a_zip_of_the_chosen_documents(client):
    answer = client.get("export", params={"format": "site", "document": ids_of(client)["box/1"]})
    archive = zipfile.ZipFile(io.BytesIO(answer.content))
    pages = [name for name in archive.namelist() if name.startswith("documents/")]
    assert pages == ["documents/ross/1.html", "documents/ross/2.html", "documents/ross/index.html"]
    assert b"Lee Papers" in archive.read("index.html")


def test_a_manifest_is_fetched_and_the_user_s_description_outlasts_it(client, folder, tmp_path):
    def fetched():
        until(lambda: client.collection()["fetching"]["state"] != "running")
        return client.collection()["fetching"]["problems"]

    with Library() as library:
        library.files = {
            "/a": write_scan(tmp_path / "a.png").read_bytes(),
            "/m": manifest("/a", "/b"),
        }
        client.post("fetching", params={"address": f"{library.address}/m"})
        assert "page 2 (f. 2)" in fetched()[0] and ("Letter", 1) in titles(client)
        page = next(id_ for name, id_ in ids_of(client).items() if name.startswith("Letter/"))
        change(client, op="describe", page=page, fields={"title": "Mine"})
        library.files["/b"] = write_scan(tmp_path / "b.png").read_bytes()
        client.post("fetching", params={"address": f"{library.address}/m"})
        assert fetched() == [] and ("Mine", 2) in titles(client)
    uploaded = json.dumps(manifest(str(folder / "box/1.png")))
    client.post("fetching/file", params={"name": "m.json"}, content=uploaded)
    assert fetched()[0].startswith("m.json: page 1")
