"""Each importer's rules, as its source has them."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pytest
from lxml import etree
from PIL import Image

import hwr
from hwr.collection.inputs import read_collection
from hwr.document.markup import Markup
from hwr.document.turning import turning
from hwr.imaging.loading import load_image
from tests.layouts import page_line, page_region, page_xml, write, write_page_image
from tests.letters import ADA, correct, page_in, save, texts_in, write_layout, write_scan

WORD = (
    '<Word id="w"><Coords points="20,20 90,60"/><TextEquiv index="1"><Unicode>cat</Unicode>'
    '</TextEquiv><TextEquiv index="2"><Unicode>cot</Unicode></TextEquiv></Word>'
    "<TextEquiv><Unicode>cat</Unicode></TextEquiv>"
)
TABLE = f'<TableRegion id="t"><TableCell id="c" row="0" col="0">{page_line("l3", "cell")}'


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """Two pages of one name, the second on a WebP, with alternatives and a table."""
    monkeypatch.setattr("hwr.collection.zips.user_cache_path", lambda *_: tmp_path / "cache")
    for box, image in ("a", "scan.png"), ("b", "scan.webp"):
        write_page_image(tmp_path / "in" / box / "scans" / image)
        region = page_region(page_line("l1", WORD) + page_line("l2", box, baseline=""))
        xml = page_xml(f"{region}{TABLE}</TableCell></TableRegion>", f"../scans/{image}", year=2013)
        correct(write(tmp_path / "in" / box / "xml" / "scan.xml", xml), 1, f"by Ada, {box}")

    def export(program):
        assert not hwr.export(tmp_path / "in", tmp_path / "out.zip", program=program).problems
        return zipfile.ZipFile(tmp_path / "out.zip")

    return export


def test_escriptorium_finds_every_image_and_every_line(exported):
    archive, images, pages = exported("escriptorium"), set(), []
    for name in archive.namelist():
        if not name.endswith(".xml"):
            images.add(name)
            continue
        page = etree.fromstring(archive.read(name)).find("{*}Page")
        assert page.get("imageFilename") in images
        lines = page.findall("{*}TextRegion/{*}TextLine")
        assert all(line.find("{*}Baseline") is not None for line in lines)
        pages.append(
            [" ".join(line.xpath(".//*[local-name()='Unicode']/text()")) for line in lines]
        )
    assert len(images) == 2
    assert pages == [["cat", "by Ada, a", "cell"], ["cat", "by Ada, b", "cell"]]


def test_transkribus_gets_page_2013_beside_images_that_it_reads(exported):
    archive = exported("transkribus")
    images = [path for path in map(PurePosixPath, archive.namelist()) if path.suffix != ".xml"]
    assert [path.suffix for path in images] == [".png", ".jpg"]
    for path in images:
        root = etree.fromstring(archive.read(f"{path.parent}/page/{path.stem}.xml"))
        assert etree.QName(root).namespace.endswith("/pagecontent/2013-07-15")
        size = tuple(int(root[1].get(name)) for name in ("imageWidth", "imageHeight"))
        assert size == Image.open(io.BytesIO(archive.read(str(path)))).size


@pytest.mark.parametrize("program", ["escriptorium", "transkribus"])
def test_such_a_zip_is_input_and_keeps_the_authors(exported, program):
    collection = read_collection(exported(program).filename)
    assert not collection.problems
    assert [page.lines[1].author for page in collection.pages] == [ADA, ADA]
    assert len({page.image for page in collection.pages if page.image.exists()}) == 2


def test_transkribus_gets_its_own_kind_of_table(exported):
    archive = exported("transkribus")
    cell = etree.fromstring(archive.read(archive.namelist()[1])).find(".//{*}TableCell")
    assert etree.QName(cell.getparent()).localname == "TableRegion"
    assert (cell.get("row"), cell.get("col"), cell[-1].text) == ("0", "0", "0 1 2 3")
    assert cell.find("{*}Coords").get("points") == "20,20 20,60 380,60 380,20"


def layout_for(program, folder, xml):
    """As `hwr export` writes it for a program, or as plain PAGE."""
    write_page_image(folder / "scan.png")
    correct(path := write(folder / "scan.xml", xml), 0, "typed")
    if program is None:
        return etree.parse(path).getroot()
    hwr.export(path, folder / "out.zip", program=program)
    archive = zipfile.ZipFile(folder / "out.zip")
    return etree.fromstring(archive.read(archive.namelist()[1]))


TYPED = 'custom="structure {type:Head:main#1;} person {offset:0; length:3; wiki:a:b;}"'
LOW_FIRST = page_xml(
    page_region(page_line("low", "typed", "20,90 380,130", extra=TYPED) + page_line(), extra=TYPED)
)


def as_transkribus_parses(custom):
    """It passes over a group in which a value has a colon."""
    found = re.findall(r"([\w-]+)\s*\{((?:\s*[\w-]+\s*:[^{}:;]+;)*)\s*\}", custom)
    return {name: dict(re.findall(r"([\w-]+):([^;]+);", values)) for name, values in found}


def test_transkribus_can_parse_every_group(tmp_path):
    line = layout_for("transkribus", tmp_path, LOW_FIRST).find(".//{*}TextLine")
    groups = as_transkribus_parses(line.get("custom"))
    assert set(groups) == {"readingOrder", "hwr", "person", "structure"}
    assert groups["structure"]["type"] == r"Head\u003amain#1"


@pytest.mark.parametrize("program", ["transkribus", None])
def test_transkribus_is_told_the_order_and_the_author(tmp_path, program):
    root = layout_for(program, tmp_path, LOW_FIRST)
    stated = [
        as_transkribus_parses(x.get("custom")) for x in root.iter("{*}TextRegion", "{*}TextLine")
    ]
    assert [groups["readingOrder"]["index"] for groups in stated] == ["0", "0", "1"]
    assert stated[1]["hwr"]["by"] == "Ada"


def test_a_new_order_replaces_the_one_that_the_file_came_with(tmp_path):
    lines = (
        page_line(t, t, extra=f'custom="readingOrder {{index:{n};}}"') for n, t in enumerate("ab")
    )
    write_page_image(tmp_path / "scan.png")
    page = page_in(write(tmp_path / "scan.xml", page_xml(page_region("".join(lines)))))
    assert texts_in(save(replace(page, lines=page.lines[::-1]), page.layout)) == ["b", "a"]


@pytest.mark.parametrize("program", ["escriptorium", None])
def test_nothing_follows_the_type_which_escriptorium_would_take_for_its_name(tmp_path, program):
    root = layout_for(program, tmp_path, LOW_FIRST)
    for zone in root.find(".//{*}TextRegion"), root.find(".//{*}TextLine"):
        assert zone.get("custom").endswith("structure {type:Head:main#1;}")


@pytest.mark.parametrize("program", ["escriptorium", "transkribus"])
@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_page_arrives_upright(tmp_path, monkeypatch, program, quarters):
    monkeypatch.setattr("hwr.collection.zips.user_cache_path", lambda *_: tmp_path / "cache")
    upright = page_in(write_layout(tmp_path / "a.xml"))
    pixels = load_image(upright.image)
    write_scan(upright.image, quarters=quarters)
    lying = upright.mapped(turning(-quarters, upright.size))
    markup = Markup("a.png", attributes={"orientation": str(90 * quarters)})
    lying = replace(lying, size=Image.open(upright.image).size, markup=markup)
    hwr.export(save(lying, upright.layout), tmp_path / "out.zip", program=program)
    back = page_in(tmp_path / "out.zip")
    assert np.abs(load_image(back.image).astype(int) - pixels).mean() < 2
    assert [x.baseline for x in back.lines] == [x.baseline for x in upright.lines]
    assert "orientation" not in back.markup.attributes


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["a/1", "b/2"], ["1", "2"]),
        (["a/1", "a/2", "b/1", "b/2"], ["a_1", "a_2", "b_1", "b_2"]),
        (["a/cover", "a/back"], ["0001_cover", "0002_back"]),
        (["a/p9", "a/p10"], ["0001_p9", "0002_p10"]),
    ],
)
def test_the_names_sort_in_the_order_of_the_pages(tmp_path, given, names):
    scans = [write_page_image(tmp_path / f"{name}.png") for name in given]
    hwr.export(scans, tmp_path / "out.zip", program="escriptorium")
    assert zipfile.ZipFile(tmp_path / "out.zip").namelist()[::2] == [f"{n}.png" for n in names]
