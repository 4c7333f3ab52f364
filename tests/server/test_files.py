import io
import zipfile
from typing import get_args

import pytest
from PIL import Image

from hwr.exporting.writers import EDITIONS, FORMATS, PROGRAMS
from hwr.server.export_routes import ExportFormat
from tests.letters import LETTER, reads_as, write_layout, write_scan


def test_a_bad_file_is_named_and_no_file_is_replaced(client, folder, tmp_path):
    refusal = client.add("torn.jpg", b"torn")
    assert refusal.status_code == 400 and refusal.json()["detail"].startswith("torn.jpg: ")
    same = client.add("letter.png", (folder / "letter.png").read_bytes()).json()
    assert same == {"pages": [], "problems": ["letter.png: is in the folder already"]}
    client.add("letter.png", write_scan(tmp_path / "b.png", LETTER[::-1]).read_bytes())
    assert sorted(path.name for path in folder.glob("*.png")) == ["letter-2.png", "letter.png"]


def test_each_page_of_a_pdf_is_a_page(serve, tmp_path):
    scans = [Image.open(write_scan(tmp_path / f"{n}.png", LETTER[::n])) for n in (1, -1)]
    scans[0].save(
        stream := io.BytesIO(), "PDF", save_all=True, append_images=scans[1:], resolution=150
    )
    assert len(serve().add("book.pdf", stream.getvalue()).json()["pages"]) == 2
    client = serve()
    assert reads_as(client.texts(0)) and reads_as(client.texts(1), LETTER[::-1])


def test_a_layout_and_its_scan_are_one_page(serve, tmp_path):
    layout, client = write_layout(tmp_path / "a.xml", transcripts=["a", "b", "c", "d"]), serve()
    for path in (layout, layout.with_suffix(".png")):
        assert client.add(path.name, path.read_bytes()).json()["problems"] == []
    assert client.texts() == ["a", "b", "c", "d"] and client.get("pages").json()["total"] == 1


def test_an_image_can_be_read_without_keeping_it(serve, folder, tmp_path):
    scan, client = write_scan(tmp_path / "a.png").read_bytes(), serve()
    assert reads_as(client.post("recognize", content=scan).text.splitlines())
    page = client.post("recognize?format=page&name=a.png", content=scan).text
    assert 'imageFilename="a.png"' in page and page.count("<TextLine") == 4
    assert client.post("recognize", content=b"torn").status_code == 400
    assert [path.name for path in folder.iterdir()] == [".hwr"]


def test_every_format_is_offered():
    assert set(get_args(ExportFormat)) == {*FORMATS, *PROGRAMS, *EDITIONS}


@pytest.mark.parametrize("format_", ["text", "alto", "transkribus"])
def test_an_export_has_the_corrections_and_leaves_nothing(folder, serve, format_):
    for name in "ab":
        write_layout(folder / f"{name}.xml")
    client = serve()
    client.type(client.page(1), 0, "Xerxes")
    content = client.get("export", params={"format": format_}).content
    if format_ != "text":
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"Xerxes" in content and b"garden" in content
    serve.stop()
    assert len(list(folder.iterdir())) == 5
