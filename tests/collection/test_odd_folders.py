import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import hwr
from hwr.cli import main
from hwr.collection.inputs import read_collection
from tests.layouts import page_line, page_region, page_xml, write, write_page_image
from tests.rendering import render_line


def layout(path, image="scan.png", text="one"):
    return write(path, page_xml(page_region(page_line(text=text)), image))


@pytest.mark.parametrize(
    "name",
    [
        "C:\\Users\\me\\my scan.png",
        "file:///home/me/my%20scan.png",
        "https://example.org/images/my%20scan.png?size=full",
        "MY SCAN.PNG",
        "my scan.tif",
    ],
)
def test_an_image_is_found_however_it_is_named(tmp_path, name):
    image = write_page_image(tmp_path / "my scan.png")
    [page] = read_collection(layout(tmp_path / "page.xml", name)).pages
    assert page.image.samefile(image)


def test_an_image_with_its_own_layout_is_not_lent(tmp_path):
    write_page_image(tmp_path / "box2/scan.png")
    lost, sound = (layout(tmp_path / box / "scan.xml") for box in ("box1", "box2"))
    collection = read_collection(tmp_path)
    assert [page.layout for page in collection.pages] == [sound]
    assert collection.problems[0].startswith(f"{lost}: its image scan.png is not")


def test_no_file_goes_unmentioned(tmp_path, caplog):
    caplog.set_level(logging.INFO, "hwr")
    write_page_image(tmp_path / "scan.png")
    for name in ("export.zip", "book.djvu", "notes.docx"):
        write(tmp_path / name, "x")
    told = " ".join(read_collection(tmp_path).problems) + caplog.text
    assert all(name in told for name in ("export.zip", "book.djvu", "notes.docx"))


def test_a_workspace_s_page_counts_once(tmp_path):
    write_page_image(tmp_path / "OCR-D-IMG/1.png")
    write_page_image(tmp_path / "OCR-D-BIN/1.png")
    for stage in ("GT", "OCR"):
        layout(tmp_path / f"OCR-D-{stage}/{stage}.xml", "OCR-D-IMG/1.png", stage)
    paths = ["OCR-D-IMG/1.png", "OCR-D-BIN/1.png", "OCR-D-GT/GT.xml", "OCR-D-OCR/OCR.xml"]
    files = "".join(f'<file ID="f{n}"><FLocat x:href="{p}"/></file>' for n, p in enumerate(paths))
    pointers = "".join(f'<fptr FILEID="f{n}"/>' for n in range(4))
    write(
        tmp_path / "mets.xml",
        '<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink">'
        f'<fileSec><fileGrp>{files}</fileGrp></fileSec><structMap TYPE="PHYSICAL"><div>'
        f'<div TYPE="page">{pointers}</div></div></structMap></mets>',
    )
    assert [page.lines[0].text for page in read_collection(tmp_path).pages] == ["GT"]


@pytest.mark.parametrize("header", ["image,page", "image,writer"])
def test_a_column_that_is_no_text_is_no_transcript(tmp_path, header):
    write_page_image(tmp_path / "a.png")
    [page] = read_collection(write(tmp_path / "list.csv", f"{header}\na.png,12\n")).pages
    assert not any(line.text for line in page.lines)


def test_the_text_may_be_in_a_later_column(tmp_path):
    write_page_image(tmp_path / "a.png")
    [page] = read_collection(write(tmp_path / "l.csv", "image,writer,content\na.png,7,Sir\n")).pages
    assert page.lines[0].text == "Sir"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_survive_the_way_from_decode_to_score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [os.fsdecode(b"caf\xe9"), "a\tb", "c\nd", "=1+1", "été"]
    for name in names:
        Image.fromarray(render_line("The letter came today")).save(f"{name}.png")
        Path(f"{name}.gt.txt").write_text("The letter came today")
    output = tmp_path.parent / f"{tmp_path.name}.tsv"
    assert main(["decode", ".", "-o", str(output)]) == 0
    rows = output.read_text("utf-8").splitlines()
    assert [row.count("\t") for row in rows] == [1] * 5 and "=" not in {row[0] for row in rows}
    result = hwr.score(".", output)
    assert (result.lines, result.missing, result.unmatched) == (5, (), ())


def test_a_partial_file_does_not_outlive_the_rerun(tmp_path):
    write_page_image(tmp_path / "scan.png")
    page, out = layout(tmp_path / "scan.xml"), tmp_path / "out"
    for target in (f"{out}/", out / "all.txt"):
        code = "import os, sys, hwr; os.fsync = lambda _: os._exit(9); hwr.export(*sys.argv[1:])"
        assert subprocess.run([sys.executable, "-c", code, page, target]).returncode == 9
        assert list(out.glob(".*.partial"))
        hwr.export(page, target)
        assert not list(out.glob(".*.partial"))


def test_a_deeply_nested_journal_is_passed_over(tmp_path):
    write_page_image(tmp_path / "scan.png")
    write(tmp_path / "out/.hwr-journal", "[" * 100_000)
    assert hwr.export(layout(tmp_path / "scan.xml"), tmp_path / "out").pages == 1


def test_redirected_output_is_utf8_whatever_the_system_prefers(tmp_path):
    write_page_image(tmp_path / "scan.png")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    for command, wanted in (
        (["info"], "Kučera"),
        (["check", layout(tmp_path / "a.xml", text="ж")], "ж"),
    ):
        run = subprocess.run(
            [sys.executable, "-m", "hwr", *command], capture_output=True, env=environment
        )
        assert wanted in run.stdout.decode()
