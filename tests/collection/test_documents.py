"""Which pages make a document, and in which order."""

import shutil
import zipfile

import pytest
from lxml import etree
from PIL import Image
from pypdf import PdfReader

import hwr
from hwr.collection.describing import Describer
from hwr.collection.inputs import read_collection
from hwr.formats.catalogue_sheet import read_sheet
from hwr.formats.edition_files import DOCUMENTS_FILE, documents_json, read_documents
from tests.layouts import write
from tests.tagged_letters import write_documents, write_letters, write_page, write_scan


def filed(*inputs):
    collection = read_collection(inputs)
    assert collection.problems == []
    dossiers = collection.arrangement.dossiers
    return [(d.document.title, " ".join(page.image.stem for page in d.pages)) for d in dossiers]


def change(folder, *steps):
    """A step is the name of one of the describer's methods, and its arguments."""
    path = folder / DOCUMENTS_FILE
    describer = Describer(read_collection(folder).arrangement, path)
    for name, *given in steps:
        pages = (str(folder / f"box/{v}.png") if isinstance(v, str) else v for v in given)
        getattr(describer, name)(*pages)
    path.write_bytes(documents_json(describer.file(read_documents(path))))


@pytest.fixture
def box(tmp_path):
    for name in "aceg":
        write_scan(tmp_path / "box" / f"{name}.png")
    return tmp_path


def test_a_folder_or_a_pdf_is_a_document(tmp_path):
    for name in ("box/a.png", "box/z.png", "letter/images/1.png"):
        write_scan(tmp_path / name)
    Image.new("L", (50, 50)).save(tmp_path / "box/diary.pdf")
    assert filed(tmp_path) == [("box", "a z"), ("diary", "diary"), ("letter", "1")]


def test_a_zip_names_its_document(box):
    with zipfile.ZipFile(box / "Box 7.zip", "w") as file:
        file.write(box / "box/a.png", "a.png")
    assert filed(box / "Box 7.zip") == [("Box 7", "a")]


def test_layouts_in_another_folder_come_in_the_order_of_their_scans(tmp_path):
    for name in ("one/1", "one/2", "two/1"):
        write_page(tmp_path / f"in/{name}.png", name)
    hwr.export(tmp_path / "in", tmp_path / "out", format="page")
    assert filed(tmp_path / "out") == [("one", "1 2"), ("two", "1")]


def test_dividing_moving_and_joining(box):
    change(box, ("start_at", "e"), ("describe", "e", {"Title": "Second", "Sender": "Ann"}))
    assert filed(box) == filed(box / "box") == [("box", "a c"), ("Second", "e g")]
    change(box, ("move", "g", "a", False), ("start_at", "a"))
    assert filed(box) == [("box", "g"), ("a", "a c"), ("Second", "e")]
    change(box, ("join", "e", "a"))
    assert filed(box) == [("box", "g"), ("a", "a c e")]
    assert read_collection(box).pages[-1].filing.document.fields == {"author": "Ann"}


def test_a_letter_from_a_bundle_keeps_its_shelfmark_and_terms_but_not_the_date(box):
    held = {"shelfmark": "MS 1", "Rights": "CC BY"}
    pages = [{"scan": f"box/{name}.png", "label": f"f. {n}"} for n, name in enumerate("aceg", 1)]
    write_documents(box, {"title": "Bundle", "fields": held | {"date": "1851"}, "pages": pages})
    change(box, ("start_at", "e"), ("start_at", "g"))
    last = read_collection(box).pages[-1].filing.document
    assert (last.title, last.fields) == ("Bundle, from f. 4", held)


@pytest.mark.parametrize(
    ("name", "query"),
    [("page", "//*[@type='other']/@value"), ("alto", "//*[@documentIdentifierLocation]/text()")],
)
def test_a_layout_names_its_document_and_its_place_there(tmp_path, name, query):
    hwr.export(write_letters(tmp_path / "in"), f"{tmp_path}/out/", format=name, mirror=True)
    stated = etree.parse(tmp_path / "out/box/2.xml").xpath(query)
    assert stated[:4] == ["To Ross <&>", "1", "1r", "MS 1/2"]


def test_a_page_keeps_its_place_under_any_name_and_after_being_away(box):
    change(box, ("move", "g", "a", False), ("start_at", "c"))
    (box / "box/a.png").rename(box / ".away")
    change(box, ("describe", "g", {"title": "First"}))
    (box / ".away").rename(box / "box/z.png")
    (box / "box").rename(box / "crate")
    assert filed(box) == [("First", "g z"), ("c", "c e")]


def test_a_new_scan_joins_only_a_document_that_it_must_belong_to(box):
    change(box, ("describe", "a", {"title": "First"}))
    write_scan(box / "box/h.png")
    assert filed(box) == [("First", "a c e g h")]
    change(box, ("start_at", "e"))
    for name in "bdi":
        write_scan(box / f"box/{name}.png")
    assert filed(box) == [("First", "a b c"), ("box", "d i"), ("e", "e g h")]


def test_another_scan_of_the_same_name_gets_no_description(tmp_path):
    write_scan(tmp_path / "box/a.png")
    change(tmp_path, ("describe", "a", {"title": "To Ross"}))
    write_scan(tmp_path / "other.png").replace(tmp_path / "box/a.png")
    assert filed(tmp_path) == [("box", "a")]


def test_a_damaged_documents_file_is_named(box):
    write(box / DOCUMENTS_FILE, '{"documents": [{"pages": []}]}')
    collection = read_collection(box)
    assert len(collection.pages) == 4
    assert f"{DOCUMENTS_FILE}: is damaged ('title' is missing)" in collection.problems[0]


def test_a_spreadsheet_divides_and_describes(box):
    rows = (
        "Catalogue\n\nFile;Title;Sender;Date\nbox;One;Ann;1851\ne.png;Two;;\ng;;;3/5/1851\nx;No;;"
    )
    arrangement = read_collection(box).arrangement
    sheet = read_sheet(write(box / ".sheet", rows.encode("utf-16")), "sheet")
    count, problems = Describer(arrangement, box / DOCUMENTS_FILE).fill(sheet, "sheet")
    documents = [(d.document.title, d.document.fields, len(d.pages)) for d in arrangement.dossiers]
    assert documents == [("One", {"author": "Ann", "date": "1851"}, 2), ("Two", {}, 2)]
    assert count == 2 and "row 6: the date 3/5/1851 has two meanings" in problems[0]
    assert problems[1] == "sheet: row 7: no document, folder, scan or page is called x"


def test_only_its_first_real_title_gives_a_divided_document_its_id(box):
    arrangement = read_collection(box).arrangement
    describer, page = Describer(arrangement, box / DOCUMENTS_FILE), arrangement.pages[2].id
    describer.start_at(page)
    for title in "To Ann", "To Anne":
        describer.describe(page, {"title": title})
        assert arrangement.dossiers[1].document.id == "to-ann"


def test_a_row_may_name_a_page_by_its_label(tmp_path):
    folder = write_letters(tmp_path / "in")
    hwr.export(
        folder,
        tmp_path / "a.txt",
        headings=True,
        fields=write(tmp_path / "a.csv", "document,title\n1R,Begun"),
    )
    assert "=== Begun | Page 1r" in (tmp_path / "a.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("choice", "start"),
    [
        ({"documents": ["ms 1/2"]}, "Dear"),
        ({"documents": ["diary"]}, "Rain"),
        ({"dates": "1850s"}, "Dear"),
        ({"finished": True}, "Dear"),
    ],
)
def test_an_export_can_be_limited(tmp_path, choice, start):
    result = hwr.export(write_letters(tmp_path / "in"), tmp_path / "out.txt", **choice)
    assert (tmp_path / "out.txt").read_text("utf-8").startswith(start)
    assert result.pages == (1 if start == "Rain" else 2)


def test_a_choice_of_nothing_is_an_error(tmp_path):
    for choice in ({"documents": ["nobody"]}, {"dates": "1900"}):
        with pytest.raises(hwr.InputError, match="no document"):
            hwr.export(write_letters(tmp_path), tmp_path / "out.txt", **choice)


def test_headings_name_each_document_and_page(tmp_path):
    for name in ("out.txt", "out.csv"):
        hwr.export(write_letters(tmp_path / "in"), tmp_path / name, headings=True)
    rows = (tmp_path / "out.txt").read_text("utf-8").splitlines()
    assert [row for row in rows if row.startswith("===")] == [
        "=== To Ross <&> | Page 1r (2.png) ===",
        "=== To Ross <&> | Page 2 (1.png) ===",
        "=== diary | Page 1 (1.png) ===",
    ]
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines()[1].startswith("To Ross <&>,1r,")


def test_an_output_folder_mirrors_the_input_and_keeps_earlier_names(tmp_path):
    def results():
        return sorted(p.relative_to(out).as_posix() for p in out.rglob("*.xml"))

    out = tmp_path / "out"
    write_page(tmp_path / "in/A/one/1.png", "old")
    hwr.export(tmp_path / "in", out, format="page")
    for name in ("A/one/2", "B/two/1"):
        write_page(tmp_path / f"in/{name}.png", name)
    for _ in range(2):
        assert hwr.export(tmp_path / "in", out, format="page", mirror=True).problems == ()
        assert results() == ["1.xml", "A/one/2.xml", "B/two/1.xml"]
    assert filed(out) == [("one", "1 2"), ("two", "1")]


def test_the_stored_files_of_the_first_format_open(tmp_path, request):
    write_letters(tmp_path)
    for name in ("documents", "names"):
        stored = request.config.rootpath / f"tests/stored/{name}-v1.json"
        shutil.copy(stored, tmp_path / f"hwr-{name}.json")
    filing = read_collection(tmp_path / "box/2.xml").pages[0].filing
    assert (filing.collection, filing.document.title, filing.label) == (
        "Lee Papers",
        "To Ross",
        "1r",
    )
    assert filing.names["ross"].variants == ("Capt. Ross",)


def test_a_pdf_has_a_bookmark_for_each_document_and_the_pages_labels(tmp_path):
    hwr.export(write_letters(tmp_path / "in"), tmp_path / "out.pdf")
    reader = PdfReader(tmp_path / "out.pdf")
    marks = [(mark.title, reader.get_destination_page_number(mark)) for mark in reader.outline]
    assert (marks, reader.page_labels[0]) == ([("To Ross <&>", 0), ("diary", 2)], "1r")
