import hashlib
import json

import pytest
from lxml import etree

import hwr
from hwr.cli import main
from hwr.collection.inputs import read_collection
from hwr.document.spans import spans_of
from tests.layouts import write
from tests.tagged_letters import write_documents, write_letters, write_page, write_scan

BASE = "https://library.invalid/lee"


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.delattr("socket.getaddrinfo")
    monkeypatch.setattr("hwr.collection.fetching.user_cache_path", lambda *_: tmp_path / "cache")


@pytest.fixture
def exported(tmp_path):
    def export(name):
        hwr.export(write_letters(tmp_path / "in"), tmp_path / name, format=name, base_url=BASE)
        return tmp_path / name

    return export


def test_iiif_has_a_manifest_for_each_document_and_the_text_on_its_lines(exported):
    def load(reference):
        return json.loads((folder / reference["id"].removeprefix(f"{BASE}/")).read_bytes())

    folder = exported("iiif")
    letter, diary = map(load, load({"id": "collection.json"})["items"])
    assert (letter["label"], diary["label"]) == ({"none": ["To Ross <&>"]}, {"none": ["diary"]})
    canvas = letter["items"][0]
    assert (canvas["label"], canvas["width"]) == ({"none": ["1r"]}, 400)
    first = load(canvas["annotations"][0])["items"][0]
    assert first["body"]["value"] == "Dear Capt. Ross, we left Port"
    assert first["target"] == f"{canvas['id']}#xywh=0,20,399,30"


@pytest.mark.parametrize(("name", "file"), [("iiif", "manifest.json"), ("mets", "mets.xml")])
def test_order_labels_and_fields_come_back(exported, tmp_path, name, file):
    collection = read_collection(exported(name) / "ross" / file)
    first, second = (page.filing for page in collection.pages)
    given = read_collection(tmp_path / "in").pages[0].filing.document
    assert (collection.problems, first.label, second.label) == ([], "1r", "2")
    assert first.document.title == given.title
    assert first.document.fields.items() >= given.fields.items()


@pytest.mark.parametrize(
    ("given", "stated"),
    [
        (
            "https://creativecommons.org/licenses/by/4.0/",
            "http://creativecommons.org/licenses/by/4.0/",
        ),
        ("Ask the archive", None),
    ],
)
def test_iiif_states_the_terms_where_viewers_look(tmp_path, given, stated):
    fields = {"Rights": given, "Attribution": "Town archive"}
    write_page(tmp_path / "in/1.png", "text")
    write_documents(tmp_path / "in", {"title": "a", "fields": fields, "pages": ["1.png"]})
    hwr.export(tmp_path / "in", tmp_path / "out", format="iiif", base_url=BASE)
    manifest = json.loads((path := tmp_path / "out/a/manifest.json").read_bytes())
    assert manifest["requiredStatement"]["value"] == {"none": ["Town archive"]}
    assert manifest.get("rights") == stated
    assert read_collection(path).pages[0].filing.document.fields.items() >= fields.items()


def test_a_document_s_folder_has_a_name_that_windows_allows(tmp_path):
    write_page(tmp_path / "in/Aux/1.png", "text")
    hwr.export(tmp_path / "in", tmp_path / "out", format="mets")
    assert (tmp_path / "out/aux_/mets.xml").exists()


def test_mets_has_the_repository_and_the_rights_where_catalogues_look(tmp_path):
    fields = {"shelfmark": "MS 1", "Repository": "Town archive", "Rights": "CC BY"}
    write_page(tmp_path / "in/1.png", "text")
    write_documents(tmp_path / "in", {"title": "a", "fields": fields, "pages": ["1.png"]})
    hwr.export(tmp_path / "in", tmp_path / "out", format="mets")
    assert b"<mods:note" not in (mets := tmp_path / "out/a/mets.xml").read_bytes()
    assert read_collection(mets).pages[0].filing.document.fields == fields


def test_mets_keeps_the_scans_and_the_tags(exported, tmp_path):
    folder = exported("mets") / "ross"
    for file in etree.parse(folder / "mets.xml").iter("{*}file"):
        path = folder / file[0].values()[1].removeprefix(f"{BASE}/ross/")
        assert hashlib.sha256(path.read_bytes()).hexdigest() == file.get("CHECKSUM")
    assert (folder / "images/0001.png").read_bytes() == (tmp_path / "in/box/2.png").read_bytes()
    back, given = (read_collection(place).pages[0] for place in (folder, tmp_path / "in"))
    assert list(map(spans_of, back.lines)) == list(map(spans_of, given.lines))
    assert back.filing.document.title == "To Ross <&>"


def mets(folder, names, logical=""):
    files = "".join(
        f'<file ID="{name}{suffix}"><FLocat x:href="{name}{suffix}"/></file>'
        for name in names
        for suffix in (".png", ".xml")
    )
    pages = "".join(
        f'<div ID="P{n}" ORDER="{n}"><fptr FILEID="{name}.png"/><fptr FILEID="{name}.xml"/></div>'
        for n, name in reversed(list(enumerate(names, 9)))
    )
    return write(
        folder / "mets.xml",
        '<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink"><fileSec>'
        f'<fileGrp>{files}</fileGrp></fileSec><structMap TYPE="PHYSICAL"><div>{pages}</div>'
        f"</structMap>{logical}</mets>",
    )


def test_mets_orders_the_pages_whether_it_or_its_folder_is_named(tmp_path, capsys):
    for name in (names := ["cover", "letter", "cover-2", "back"]):
        write_page(tmp_path / f"{name}.png", name)
    for given in (mets(tmp_path, names), tmp_path):
        assert main(["export", str(given)]) == 0
        assert capsys.readouterr().out.split() == names


def test_the_letters_of_a_bundle_are_documents(tmp_path):
    for name in "abc":
        write_page(tmp_path / f"{name}.png", name)
    parts = '<div ID="L1" TYPE="letter" LABEL="One"/><div ID="L2" TYPE="letter" LABEL="Two"/>'
    links = "".join(f'<smLink x:from="L{a}" x:to="P{b}"/>' for a, b in [(1, 9), (1, 10), (2, 11)])
    logical = (
        f'<structMap TYPE="LOGICAL"><div>{parts}</div></structMap><structLink>{links}</structLink>'
    )
    pages = read_collection(mets(tmp_path, "abc", logical)).pages
    assert [page.filing.document.title for page in pages] == ["One", "One", "Two"]


def test_what_mets_lists_in_vain_is_named(tmp_path):
    write_scan(tmp_path / "a.png")
    collection = read_collection(mets(tmp_path, "a"))
    assert (
        len(collection.pages) == 1 and "lists a.xml, which is not there" in collection.problems[0]
    )
    assert "lists no pages" in read_collection(mets(tmp_path, "")).problems[0]
