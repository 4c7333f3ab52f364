import csv
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from hwr.collection.inputs import read_collection
from hwr.recognition.cutting import Cutter
from hwr.support.text import normalize
from tests.layouts import (
    alto_line,
    alto_xml,
    page_line,
    page_region,
    page_xml,
    write,
    write_page_image,
)

PAGE = page_xml(page_region(page_line()))
ALTO = alto_xml(alto_line())
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    (tmp_path / "outer" / "home").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "outer" / "home")


def put(name, content=None):
    return write_page_image(Path(name)) if content is None else write(Path(name), content)


def summary(*paths, **options):
    collection = read_collection(paths, **options)
    assert collection.problems == []
    return [(page.id, [line.text for line in page.lines]) for page in collection.pages]


def test_consecutive_rows_of_a_page_are_grouped():
    put("a.png")
    put("m.tsv", "a.png\t1\tx\na.png\t2\tx\na.png\t3\na.png\t4\tx\n")
    assert summary("m.tsv") == [("x", ["1", "2"]), ("a.png", ["3"]), ("x-2", ["4"])]


def test_manifest_paths_from_windows_and_macos():
    image = put("set/pe\u0300re/Line 1.PNG")
    put("set/m.tsv", "père\\line 1.png\tone\n")
    (line,) = read_collection("set/m.tsv").pages[0].lines
    assert line.id == "père\\line 1.png" and line.image.samefile(image)


def test_missing_image_costs_only_its_row():
    put("a.png")
    put("m.tsv", "gone.png\t1\na.png\t2\n")
    collection = read_collection("m.tsv")
    assert [page.id for page in collection.pages] == ["a.png"]
    assert collection.problems == ["m.tsv: row 1: no such image: gone.png"]
    assert summary("m.tsv", need_images=False) == [("gone.png", ["1"]), ("a.png", ["2"])]


def test_two_manifests_with_the_same_names_keep_their_lines_apart():
    for folder in "ab":
        put(f"{folder}/1.png")
        put(f"{folder}/m.tsv", "1.png\ttext\n")
    assert [page.lines[0].id for page in read_collection(["a", "b"]).pages] == ["1.png", "b/1.png"]


def test_list_of_files_is_read_like_a_command_line():
    put("scan.png"), put("scan.xml", PAGE), put("other.png")
    put("list.txt", "scan.xml\nother.png\n")
    assert summary("list.txt") == [("scan.xml", ["one"]), ("other.png", [])]


def test_folder_of_lines_with_transcripts_and_clutter():
    put("d/l10.png"), put("d/l10.gt.txt", "ten\r\n".encode("utf-16"))
    put("d/l2.bin.PNG"), put("d/l2.gt.txt", "two\n"), put("d/new.jpg")
    for name in ("._l2.png", ".DS_Store", "Thumbs.db", "README.txt", "__MACOSX/a.png", "sizes.csv"):
        put(f"d/{name}", "a,b\n")
    assert summary("d") == [("d/l2.bin.PNG", ["two"]), ("d/l10.png", ["ten"]), ("d/new.jpg", [])]


def test_unrelated_table_in_a_folder_is_ignored():
    put("d/a.png"), put("d/catalogue.csv", "shelf,year\nMS 3,1801\n")
    assert summary("d") == [("d/a.png", [])]


def test_transcript_of_several_lines_is_not_a_line(caplog):
    put("a.png"), put("a.gt.txt", "one\ntwo\n")
    assert summary("a.png") == [("a.png", [])]
    assert "a.gt.txt: has several lines" in caplog.text


@pytest.mark.parametrize(
    ("layout", "image", "stated"),
    [
        ("d/p.xml", "d/scan.png", "scan.png"),
        ("d/page/p.xml", "d/scan.png", "scan.png"),
        ("d/ALTO/p.xml", "d/Images/scan.png", "scan.png"),
        ("d/p.xml", "d/img/scan.png", "scan.png"),
        ("d/alto/p 1.xml", "d/p 1.JPG", ""),
        ("d/p.xml", "d/scan.jpg", "C:\\Users\\A\\scan.tif"),
        ("d/p.alto.xml", "d/p.png", "renamed.png"),
    ],
)
def test_layout_finds_its_image(layout, image, stated):
    put(image), put(layout, alto_xml(alto_line(), stated))
    put("d/mets.xml", "<mets/>"), put("d/metadata.xml", "<trpDocMetadata/>")
    assert summary("d") == [(layout, ["one"])]
    assert read_collection(layout).pages[0].image == Path(image)


def test_two_possible_images_are_not_guessed_between():
    put("d/a/scan.png"), put("d/b/scan.png"), put("d/xml/scan.xml", PAGE)
    assert "could be d/a/scan.png or d/b/scan.png" in read_collection("d/xml").problems[0]


def test_page_exported_in_both_formats_counts_once():
    put("d/scan.png"), put("d/alto/scan.xml", ALTO), put("d/page/scan.xml", PAGE)
    assert summary("d") == [("d/page/scan.xml", ["one"])]


def test_layout_without_its_image_serves_as_a_reference():
    put("p.xml", PAGE)
    assert "its image scan.png is not" in read_collection("p.xml").problems[0]
    assert summary("p.xml", need_images=False) == [("p.xml", ["one"])]


def test_image_named_by_itself_is_bare_and_read_once():
    put("scan.png"), put("scan.xml", PAGE)
    assert summary("./scan.png", "scan.png") == [("./scan.png", [])]


@pytest.mark.parametrize("name", ["book.tif", "book.PDF"])
def test_pages_of_one_file(name):
    first, *others = (Image.new("L", (width, 50), 255) for width in (100, 200, 300))
    first.save(name, save_all=True, append_images=others)
    pages = read_collection(name).pages
    assert [page.id for page in pages] == [f"{name}#page{number}" for number in (1, 2, 3)]
    assert [Cutter("line").cut_page(page).size for page in pages] == [
        (100, 50),
        (200, 50),
        (300, 50),
    ]


def test_each_bad_input_is_named_and_the_rest_is_read():
    bad = {
        "a.pdf": "x",
        "b.tif": "x",
        "c.xml": "<TEI/>",
        "d.zip": "x",
        "e.tsv": "",
        "f.gt.txt": "x",
    }
    for name, content in bad.items():
        put(name, content)
    Path("empty").mkdir()
    names = [*bad, "empty", "absent", "x" * 300]
    collection = read_collection([*names, put("good.png")])
    assert [page.id for page in collection.pages] == ["good.png"]
    assert [problem.partition(":")[0] for problem in collection.problems] == names


def test_overlong_transcript_is_refused():
    put("a.png"), put("m.tsv", "a.png\t" + "x" * 2001)
    collection = read_collection("m.tsv")
    assert collection.pages[0].lines[0].text is None and "limit of 2,000" in collection.problems[0]


texts = st.text(
    st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(' ",;'), min_size=1
)


@seeded
@given(st.lists(texts, min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_survives_a_spreadsheets_quoting(lines, delimiter):
    with Path("m.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_ALL)
        writer.writerows((f"{number}.png", text) for number, text in enumerate(lines))
    assert [text for _, (text,) in summary("m.csv", need_images=False)] == list(
        map(normalize, lines)
    )


@seeded
@given(st.sampled_from([("p.xml", PAGE), ("p.xml", ALTO), ("m.csv", "scan.png,a,b\n")]), st.data())
def test_damaged_file_gives_lines_or_a_problem(sample, data):
    name, content = sample
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.integers(0, 4))
    put("scan.png")
    put(name, content[:start] + data.draw(st.text('0-9e., "<\t\n\0é', max_size=4)) + content[end:])
    collection = read_collection(name)
    pages = [Cutter().cut_page(page) for page in collection.pages if page.lines]
    assert collection.pages or collection.problems
    assert all(page.lines or page.problems for page in pages)
