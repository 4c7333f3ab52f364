"""A layout stays with its scan, whatever happens to their names."""

import io
import os
import zipfile

import pytest
from PIL import Image

import hwr
from hwr.cli import main
from hwr.collection.checksum import with_checksum
from hwr.collection.inputs import read_collection
from hwr.collection.zips import unpack
from hwr.support import digests
from tests.layouts import page_line, page_region, page_xml, write
from tests.letters import LETTER, correct, page_in, save, texts_in, write_layout, write_scan


def scan(path, shade):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (400, 400), shade).save(path)
    os.utime(path, (1e9, 1e9))
    return path


def foreign(path, text, image):
    return write(path, page_xml(page_region(page_line(text=text)), image))


def ours(image, text):
    layout = foreign(image.with_suffix(".xml"), text, image.name)
    return save(page_in(layout), layout)


def pairs(folder):
    pages = read_collection(folder).pages
    return {p.image.relative_to(folder).as_posix(): p.lines and p.lines[0].text for p in pages}


def test_text_follows_a_scan_that_is_renamed_and_moved(tmp_path):
    ours(image := scan(tmp_path / "box1/0001.bmp", 1), "first")
    (tmp_path / "box2").mkdir()
    image.rename(tmp_path / "box2/letter.bmp")
    assert pairs(tmp_path) == {"box2/letter.bmp": "first"}


def test_scans_of_one_size_and_date_may_swap_names(tmp_path):
    a, b = scan(tmp_path / "a.bmp", 1), scan(tmp_path / "b.bmp", 2)
    ours(a, "first")
    ours(b, "second")
    between = a.rename(tmp_path / "c")
    b.rename(a)
    between.rename(b)
    assert pairs(tmp_path) == {"b.bmp": "first", "a.bmp": "second"}


def test_another_scan_of_the_same_name_is_named_and_gets_no_text(tmp_path):
    layout = ours(scan(tmp_path / "a.bmp", 1), "first")
    scan(tmp_path / "a.bmp", 2)
    assert pairs(tmp_path) == {"a.bmp": ()}
    [problem] = read_collection(tmp_path).problems
    assert problem.startswith(f"{layout}: was written for another scan")


@pytest.mark.parametrize(
    ("layout", "others"),
    [
        ("box1/0001.xml", ["box2/0001.bmp"]),
        ("letters/0001.xml", ["letters/0002.bmp", "diary/0001.bmp"]),
        ("letters/0001.xml", ["letters/0002.bmp", "0001.bmp"]),
    ],
)
def test_a_name_does_not_reach_into_another_box(tmp_path, layout, others):
    foreign(tmp_path / layout, "first", "0001.bmp")
    for shade, name in enumerate(others):
        scan(tmp_path / name, shade)
    assert pairs(tmp_path) == dict.fromkeys(others, ())


def test_a_folder_of_transcripts_still_finds_its_photos(tmp_path):
    foreign(tmp_path / "transcripts/0001.xml", "first", "0001.bmp")
    scan(tmp_path / "photos/0001.bmp", 1)
    assert pairs(tmp_path) == {"photos/0001.bmp": "first"}


def test_a_large_scan_is_read_once_for_its_digest(tmp_path, monkeypatch):
    image = scan(tmp_path / "a.bmp", 1)
    digest = digests.scan_digest(image)
    monkeypatch.setattr(digests.hashlib, "file_digest", None)
    assert digests.scan_digest(image) == digest


def test_aligning_into_the_scans_folder_doubles_no_page_and_keeps_typed_lines(tmp_path):
    write_scan(tmp_path / "ours.png")
    write_layout(tmp_path / "theirs.xml", LETTER[::-1], ["a", "b", "c", "d"])
    main(["decode", str(tmp_path / "ours.png"), "--format", "page", "-o", str(tmp_path)])
    correct(tmp_path / "ours.xml", 3, "typed")
    write(tmp_path / "ours.xml", with_checksum((tmp_path / "ours.xml").read_bytes()))
    write(tmp_path / "ours.txt", " ".join(LETTER))
    write(tmp_path / "theirs.txt", " ".join(LETTER[::-1]))
    for _ in range(2):
        assert main(["align", str(tmp_path), "-o", str(tmp_path)]) == 0
        texts = [[line.text for line in page.lines] for page in read_collection(tmp_path).pages]
        assert texts == [[*LETTER[:3], "typed"], list(LETTER[::-1])]
    assert texts_in(tmp_path / "theirs.xml") == ["a", "b", "c", "d"]


def zipped(path, names, method=zipfile.ZIP_STORED):
    """The names are bytes, as a tool that knows no UTF-8 flag stores them."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for number, name in enumerate(names):
            archive.writestr(chr(ord("Q") + number) * len(name), "content " * 50)
    content = stream.getvalue()
    for number, name in enumerate(names):
        content = content.replace(bytes([ord("Q") + number]) * len(name), name)
    return write(path, content)


def test_a_zip_from_windows_keeps_its_folders_and_letters(tmp_path):
    names = [b"book\\page\\cover.xml", "book\\São Tomé.png".encode("cp850"), "été.png".encode()]
    unpack(zipped(tmp_path / "a.zip", names), tmp_path / "out", "a.zip")
    found = {p.relative_to(tmp_path / "out").as_posix() for p in tmp_path.glob("out/**/*.*")}
    assert found == {"book/page/cover.xml", "book/São Tomé.png", "été.png"}


def test_a_zip_that_is_too_deep_or_damaged_is_named(tmp_path):
    deep = zipped(tmp_path / "deep.zip", [b"a/" * 1100 + b"a.png"])
    whole = zipped(tmp_path / "torn.zip", [b"scan.png"], zipfile.ZIP_LZMA).read_bytes()
    torn = write(tmp_path / "torn.zip", whole[:42] + b"\xff" * 12 + whole[54:])
    for path, cause in (deep, "deeper than the limit"), (torn, "is damaged"):
        with pytest.raises(hwr.InputError, match=f"{path.name}: .*{cause}"):
            unpack(path, tmp_path / "out", path.name)
