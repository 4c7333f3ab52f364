import csv
import json
from dataclasses import replace

import pytest
from openpyxl import load_workbook
from PIL import Image

import hwr
from hwr.cli import main
from hwr.formats.form_file import read_form, read_written_form
from hwr.segmenting.tables.pages import with_form
from hwr.support.errors import InputError
from tests.layouts import write
from tests.letters import LETTER, save, write_layout
from tests.registers import (
    COLUMNS,
    as_read_by_a_model,
    births,
    render_register,
    write_form,
    write_register,
)

FIRST = [
    ["1", "Baker John", "3 March 1904"],
    ["2", '" Anne', '12 "'],
    ["9", "=Dean Mary", "4 June 1985"],
    ["4", "Hill Jane", "stillborn"],
]
SECOND = [["5", '" Tom', "1 May 1905"], *births(3)]


def stored(folder, name, rows, form=None, confidence=0.95):
    image, page = render_register(rows)
    folder.mkdir(exist_ok=True)
    Image.fromarray(image).save(scan := folder / f"{name}.png")
    page = with_form(page, image, form, keep=False)[0] if form else page
    save(replace(as_read_by_a_model(page, confidence), image=scan), folder / f"{name}.xml")


@pytest.fixture
def register(tmp_path):
    form = read_form(write_form(tmp_path / "births.json"))
    stored(tmp_path / "births", "a", FIRST, form)
    stored(tmp_path / "births", "b", SECOND, form, confidence=0.6)
    return tmp_path / "births"


def records_in(sheet):
    headings, *rows = sheet.values
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_a_workbook_has_an_entry_a_row(register, tmp_path):
    hwr.export(register, tmp_path / "out.xlsx")
    sheet = load_workbook(tmp_path / "out.xlsx")["Records"]
    records = records_in(sheet)
    assert list(records[0])[:6] == [
        "No",
        "Name",
        "Name (filled in)",
        "Born",
        "Born (filled in)",
        "Born (ISO)",
    ]
    assert [r["No"] for r in records] == [1, 2, 9, 4, 5, 101, 102, 103]
    assert [(r["Name"], r["Name (filled in)"]) for r in records[1:5:3]] == [
        ('" Anne', "Baker Anne"),
        ('" Tom', "Hill Tom"),
    ]
    assert [r["Born (ISO)"] for r in records[:4]] == [
        "1904-03-03",
        "1904-03-12",
        "1985-06-04",
        None,
    ]
    assert [(r["page"], r["row"], r["confidence"]) for r in records[3:5]] == [
        ("1", 4, 0.95),
        ("2", 1, 0.6),
    ]
    assert [r["doubts"] for r in records[1:4]] == [
        None,
        "No is out of order; Born is out of range",
        "Born is not a date",
    ]
    assert (sheet["B4"].value, sheet["B4"].data_type) == ("=Dean Mary", "s")
    assert [sheet[name].fill.fgColor.rgb for name in ("D2", "D4", "D6")] == [
        "00000000",
        "FFF8CBAD",
        "FFFFF2CC",
    ]


def test_an_entry_that_lacks_its_number_is_flagged(tmp_path):
    rows = births()
    rows[2][0] = ""
    stored(tmp_path / "in", "a", rows, read_form(write_form(tmp_path / "births.json")))
    hwr.export(tmp_path / "in", tmp_path / "out.xlsx")
    sheet = load_workbook(tmp_path / "out.xlsx")["Records"]
    assert [r["doubts"] for r in records_in(sheet)[1:4]] == [None, "No is empty", None]
    assert sheet["A4"].fill.fgColor.rgb == "FFF8CBAD"


def test_csv_has_the_same_records_and_keeps_a_letter_among_them(register, tmp_path):
    write_layout(register / "c.xml")
    hwr.export(register, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        records = list(csv.DictReader(file))
    assert (records[1]["Born (ISO)"], records[2]["Name"]) == ("1904-03-12", "'=Dean Mary")
    assert [r["other text"] for r in records] == [""] * 8 + list(LETTER)


def test_lines_that_came_without_a_table_get_one(tmp_path):
    stored(tmp_path / "in", "a", births())
    write_layout(tmp_path / "in" / "b.xml")
    hwr.export(tmp_path / "in", tmp_path / "out.xlsx")
    book = load_workbook(tmp_path / "out.xlsx")
    records = records_in(book["Records"])
    assert [r["column 2: Name"] for r in records] == [name for _, name, _ in births()]
    assert records[0]["column 3 (ISO)"] == "1906-04-08"
    assert [r["text"] for r in records_in(book["Other text"])] == ["No Name Born", *LETTER]


def test_scans_and_a_form_give_records_by_kind(tmp_path, capsys):
    rows = [[n, name, born, ("Dover", "Oxford")[int(n) % 2]] for n, name, born in births()]
    rows[4][2:] = "born in the workhouse", "Manchester"
    widths, towns = (
        (120, 400, 380, 230),
        {"name": "Town", "kind": "list", "entries": ["Dover", "Oxford"]},
    )
    write_register(tmp_path / "in" / "a.png", rows, widths=widths, headings=(), skew=1, shift=40)
    write_layout(tmp_path / "in" / "b.xml")
    form = write_form(tmp_path / "f.json", (*COLUMNS, towns), widths)
    output = tmp_path / "out.xlsx"
    assert (
        main(
            [
                "decode",
                str(tmp_path / "in"),
                "--form",
                str(form),
                "--language",
                "en",
                "-o",
                str(output),
            ]
        )
        == 0
    )
    assert "b.xml: the form does not fit" in capsys.readouterr().err
    records = records_in(load_workbook(output)["Records"])
    assert [r["No"] for r in records] == list(range(101, 113))
    assert records.pop(4)["doubts"] == "Born is not a date; Town is not in the list"
    del rows[4]
    assert [r["Town"] for r in records] == [row[3] for row in rows]
    assert all("1903" <= r["Born (ISO)"] < "1913" for r in records)
    for index, name in (1, "Name"), (2, "Born"):
        assert sum(r[name] == row[index] for r, row in zip(records, rows, strict=True)) >= 8


def test_a_form_is_saved_as_it_was_read(tmp_path):
    write(tmp_path / "towns.txt", "Dover\r\nOxford\r\n")
    towns = {"name": "Town", "kind": "list", "entries_file": "towns.txt"}
    path = write_form(tmp_path / "a.json", (*COLUMNS[1:], towns))
    read_written_form(path).save(tmp_path / "b.json")
    assert read_form(tmp_path / "b.json") == read_form(path)
    assert read_form(path).columns[2].entries == ("Dover", "Oxford")


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"name": "a", "kind": "day"}, "column 2: kind: Input should be 'text', 'name'"),
        ({"name": "a", "kind": "list"}, "column 2: a list needs its entries"),
        (
            {"name": "a", "kind": "date", "from": "3/4/1903"},
            "column 2: a range of dates is given as",
        ),
        ({"name": "a", "kind": "date", "from": 1912, "to": 1903}, "ends before it starts"),
        ({"name": "a", "colour": "red"}, "column 2: colour: is not a part of a form"),
        ({"name": "No"}, "two columns are named No"),
        ({"name": "a", "width": 3}, "give every column a width, or none"),
    ],
)
def test_a_fault_in_a_form_is_named(tmp_path, column, message):
    path = write(tmp_path / "f.json", json.dumps({"columns": [COLUMNS[0], column]}))
    with pytest.raises(InputError, match=f"f.json: .*{message}"):
        read_form(path)
