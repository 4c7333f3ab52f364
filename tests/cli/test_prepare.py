import pytest

from hwr.cli import main
from hwr.collection.inputs import read_collection
from hwr.formats.iam import image_of, natural_text
from tests.layouts import write, write_page_image


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (["Mr. Foot , who ( I 'm told ) # left ..."], ["Mr. Foot, who (I'm told) # left..."]),
        (['he said : " Go', 'home " and left'], ['he said: "Go', 'home" and left']),
        (['it ends " here . " Then go'], ['it ends "here." Then go']),
        (['so it ends " and', 'they said : " No'], ['so it ends" and', 'they said: "No']),
        (["a ' double ' life - or two"], ["a 'double' life - or two"]),
    ],
)
def test_natural_text(form, expected):
    assert natural_text([line.split() for line in form]) == expected


@pytest.fixture
def prepare(tmp_path):
    rows = {"a01-0-00": "The|M Ps|.", "a01-0-01": "Yes", "b01-1-00": "No", "c01-2x-00": "Go|!"}
    table = "".join(f"{id_} ok 1 2 3 4 5 6 {text}\n" for id_, text in rows.items())
    write(tmp_path / "ascii" / "lines.txt", "# a comment\n" + table)
    for id_ in rows:
        write_page_image(image_of(tmp_path, id_))
    for fold, entry in {"train": "a01-0", "dev": "b01-1-00", "test": "c01-2x"}.items():
        write(tmp_path / f"{fold}.lst", entry)
    root = str(tmp_path)
    return lambda: main(["prepare", "iam", root, "--splits", root, "-o", f"{root}/out"])


def test_lists_of_forms_or_lines_become_manifests(prepare, tmp_path):
    assert prepare() == 0
    pages = read_collection(tmp_path / f"out/{f}.tsv" for f in ("train", "dev", "test")).pages
    assert [(page.id, [line.text for line in page.lines]) for page in pages] == [
        ("a01-0", ["The MPs.", "Yes"]),
        ("b01-1", ["No"]),
        ("c01-2x", ["Go!"]),
    ]


def test_missing_image_is_reported(prepare, tmp_path, capsys):
    image_of(tmp_path, "a01-0-01").unlink()
    assert prepare() == 1
    assert "without an image: a01-0-01" in capsys.readouterr().err


def test_wrong_root_says_what_is_missing(prepare, tmp_path, capsys):
    (tmp_path / "ascii" / "lines.txt").unlink()
    assert prepare() == 2
    assert "ascii/lines.txt" in capsys.readouterr().err
