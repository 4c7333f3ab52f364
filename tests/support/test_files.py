import gzip

import pytest

from hwr.support.errors import InputError
from hwr.support.files import atomic_write, read_text, relative_path
from tests.layouts import write

TEXT = "“Café”\nœuf\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings_and_line_ends(tmp_path, encoding, pack):
    assert (
        read_text(write(tmp_path / "a", pack(TEXT.replace("\n", "\r\n").encode(encoding)))) == TEXT
    )


@pytest.mark.parametrize(
    "content",
    [TEXT.encode("utf-16")[:-1], "plain".encode("utf-16-le"), gzip.compress(b"abc")[:-6]],
    ids=["cut inside a letter", "utf-16 without a mark", "cut archive"],
)
def test_damaged_text_is_named(tmp_path, content):
    with pytest.raises(InputError, match="words: "):
        read_text(write(tmp_path / "words", content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_size_limit_counts_unpacked_bytes(tmp_path, pack):
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_text(write(tmp_path / "a", pack(b"a" * (2 << 20))), limit=1 << 20)


def test_archive_of_gigabytes_is_refused_from_its_start(tmp_path):
    with pytest.raises(InputError, match="100 times its size"):
        read_text(write(tmp_path / "a", gzip.compress(b"a" * (1 << 20)) * 5000))


def test_interrupted_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = write(tmp_path / "a", "old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_text_that_is_not_utf8_is_named(tmp_path, caplog):
    read_text(write(tmp_path / "words", TEXT.encode()[:-4]))
    assert "words: is read as windows-1252" in caplog.text


def test_unwritable_path_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot be written"), atomic_write(tmp_path / "no" / "a"):
        pass


def test_relative_path_from_a_linked_folder(tmp_path):
    target = write(tmp_path / "a.png", "")
    (tmp_path / "deep" / "down").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "deep" / "down")
    assert relative_path(target, tmp_path / "link") == "../../a.png"
