import pytest

from hwr.language.wordlists import read_word_list
from hwr.support.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        "Zoé\nKew\n".encode(),
        "\r\n Zoe\u0301\xa0\r\n\r\nKew".encode("utf-16"),
        "Zoé\nKew\n".encode("cp1252"),
        "Zoé\t12\nKew\t0.5\n".encode(),
        "Zoé;12;\nKew;3;\n".encode(),
    ],
)
def test_forms_of_one_list(tmp_path, content):
    (tmp_path / "words.txt").write_bytes(content)
    assert read_word_list(tmp_path / "words.txt") == ["Zoé", "Kew"]


def test_numbers_and_signs_are_entries_too(tmp_path):
    (tmp_path / "words.txt").write_text("10,000\n,\nNew York\n")
    assert read_word_list(tmp_path / "words.txt") == ["10,000", ",", "New York"]


@pytest.mark.parametrize("others", ["", "Kew\nRye\n"])
def test_a_count_is_no_part_of_a_name_with_spaces(tmp_path, others):
    (tmp_path / "words.txt").write_text(f"Le Havre\t9\n{others}")
    assert read_word_list(tmp_path / "words.txt") == ["Le Havre", *others.split()]


def test_an_endless_row_is_refused(tmp_path):
    (tmp_path / "words.txt").write_text(f"Kew\na{' ' * 40_000}b\n")
    with pytest.raises(InputError, match="row 2 exceeds the limit of 500"):
        read_word_list(tmp_path / "words.txt")


def test_an_empty_list_is_refused(tmp_path):
    (tmp_path / "words.txt").write_text("\n")
    with pytest.raises(InputError, match=r"words\.txt: holds no words"):
        read_word_list(tmp_path / "words.txt")
