import pytest

from hwr.formats.manifest import read_manifest
from hwr.support.errors import InputError
from tests.layouts import write

ROWS = [("a.png", "Café, he said"), ("b c.png", '"Yes"; no')]
PLAIN = 'a.png\tCafé, he said\nb c.png\t"Yes"; no\n'
CSV = 'a.png,"Café, he said"\nb c.png,"""Yes""; no"\n'


def read(tmp_path, content, name="lines.tsv"):
    rows, problems = read_manifest(write(tmp_path / name, content))
    return [(row.name, row.text) for row in rows], problems


VARIANTS = {
    "plain": PLAIN,
    "bom": PLAIN.encode("utf-8-sig"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "utf-16": PLAIN.encode("utf-16"),
    "windows-1252": PLAIN.encode("cp1252"),
    "nfd": PLAIN.replace("é", "e\u0301"),
    "no-break space": PLAIN.replace("he said", "he\xa0said\xa0"),
    "blank rows": "\n" + PLAIN.replace("\n", "\n\t\n\n"),
    "header": "image\ttext\n" + PLAIN,
    "foreign header": "fichier\ttexte\n" + PLAIN,
    "title and header": "Letters, box 3\n\nimage\ttext\n" + PLAIN,
    "title naming a file": "Transcripts of box3.pdf\nimage\ttext\n" + PLAIN,
    "comment": PLAIN + "# checked\n",
    "commas": CSV,
    "semicolons": 'file;text\na.png;Café, he said\nb c.png;"""Yes""; no"\n',
    "semicolons unquoted": 'a.png;Café, he said\n"b c.png";"""Yes""; no"\n',
    "tabs quoted by a spreadsheet": 'a.png\tCafé, he said\nb c.png\t"""Yes""; no"\n',
    "columns reordered": 'text\tid\tfile_name\nCafé, he said\t1\ta.png\n"Yes"; no\t2\tb c.png\n',
    "line break in a cell": CSV.replace("he said", "he\nsaid"),
    "extra columns": PLAIN.replace("\n", "\tp\tnote\n"),
    "row numbers": '1\ta.png\tCafé, he said\n2\tb c.png\t"Yes"; no\n',
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_manifests_as_people_save_them(tmp_path, variant):
    assert read(tmp_path, VARIANTS[variant]) == (ROWS, [])


@pytest.mark.parametrize("text", ['"Yes"', '"Yes, sir."', '"unclosed', 'a "b" c', "#", "NA"])
def test_quotation_marks_and_the_like_are_text(tmp_path, text):
    assert read(tmp_path, f"a.png\t{text}\nb.png\tb\n") == ([("a.png", text), ("b.png", "b")], [])


def test_unquoted_comma_is_reported_and_not_cut_off(tmp_path):
    rows, problems = read(tmp_path, "a.png,one, two\nb.png,three\n", "lines.csv")
    assert rows == [("b.png", "three")]
    assert "row 1" in problems[0] and "put the text in quotes" in problems[0]


def test_text_before_the_image_needs_a_header(tmp_path):
    with pytest.raises(InputError, match="the image is in column 2"):
        read(tmp_path, "some text\ta.png\n")


def test_text_is_optional_and_may_be_empty(tmp_path):
    assert read(tmp_path, "a.png\nb.png\t\n") == ([("a.png", None), ("b.png", "")], [])


def test_ids_need_not_be_file_names(tmp_path):
    assert read(tmp_path, "id\ttext\na01\tsee b.png, c\na02\tsee b.png\n") == (
        [("a01", "see b.png, c"), ("a02", "see b.png")],
        [],
    )
