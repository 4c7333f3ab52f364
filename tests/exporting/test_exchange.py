"""Each importer's rules, as its source has them."""

import io
import zipfile
from pathlib import PurePosixPath

import pytest
from lxml import etree
from PIL import Image

import hwr
from hwr.collection.inputs import read_collection
from tests.layouts import page_line, page_region, page_xml, write, write_page_image
from tests.letters import ADA, correct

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
