from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hwr.collection.inputs import read_collection
from hwr.collection.truth import PEOPLE_ONLY, as_truth
from hwr.document.forms import Column
from hwr.document.grids import grids_of, middle_of
from hwr.editing import tables
from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from hwr.segmenting.tables.pages import with_form
from hwr.support.errors import InputError
from tests.layouts import write
from tests.letters import ADA
from tests.registers import as_read_by_a_model, births, form_of, render_register, tables_in

ROWS = births(5)


@pytest.fixture(scope="module")
def page():
    image, page = render_register(ROWS, skew=2)
    return as_read_by_a_model(with_form(page, image, form_of(), keep=False)[0])


def edited(page, change, *arguments):
    name = grids_of(page)[0].name
    return tables.with_changed_grid(page, name, lambda grid: change(grid, *arguments))


def middle(page, position):
    return np.mean(grids_of(page)[0].outline(position), axis=0)


@pytest.mark.parametrize("at", [1, 3, 6])
def test_a_row_is_added_and_joined_again(page, at):
    added = edited(page, tables.with_added, "row", at)
    assert tables_in(added) == [[*ROWS[: at - 1], ["", "", ""], *ROWS[at - 1 :]]]
    assert tables_in(edited(added, tables.with_joined, "row", at - (at == 6))) == [ROWS]


def test_a_new_column_leaves_the_others_their_names(page):
    [grid] = grids_of(edited(page, tables.with_added, "column", 1))
    assert [column.name for column in grid.columns] == ["No", "", "Name", "Born"]
    assert grid.cells[1, 2].text == ROWS[0][1]


def test_joined_rows_are_split_where_they_met(page):
    joined = edited(page, tables.with_joined, "row", 2)
    assert tables_in(joined)[0][1] == list(map("\n".join, zip(ROWS[1], ROWS[2], strict=True)))
    assert tables_in(edited(joined, tables.with_split, "row", middle(joined, (2, 1)))) == [ROWS]


def test_joined_columns_are_split_where_they_met(page):
    edge = grids_of(page)[0].corners[3, 2]
    joined = edited(page, tables.with_joined, "column", 1)
    assert tables_in(joined)[0][0] == [ROWS[0][0], "\n".join(ROWS[0][1:])]
    assert tables_in(edited(joined, tables.with_split, "column", edge + 1)) == [ROWS]


def test_lines_follow_an_edge_that_is_moved(page):
    beyond = middle_of(grids_of(page)[0].cells[1, 2].lines[0]) + np.array([90, 0])
    [table] = tables_in(edited(page, tables.with_moved_edge, "column", 2, beyond))
    assert table == [[number, f"{name}\n{born}", ""] for number, name, born in ROWS]


def test_rows_and_cells_move(page):
    assert tables_in(edited(page, tables.with_swapped, "row", 1)) == [[ROWS[1], ROWS[0], *ROWS[2:]]]
    [table] = tables_in(edited(page, tables.with_moved_cell, (2, 0), (1, 0)))
    assert [row[0] for row in table[:2]] == ["101\n102", ""]


@pytest.mark.parametrize("suffix", ["page", "alto"])
def test_merged_cells_and_columns_are_stored(page, tmp_path, suffix):
    merged = edited(page, tables.with_merged_cells, (1, 1), (2, 2))
    merged = replace(merged, image=tmp_path / "a.png")
    Image.new("L", page.size).save(merged.image)
    path = write(tmp_path / "a.xml", FORMATS[suffix].render(merged, ExportOptions(tmp_path)))
    [stored] = read_collection(path, need_images=False).pages
    [grid] = grids_of(stored)
    assert (
        grid.cells[1, 1][1:3] == (2, 2) and grid.headings == {0} and grid.columns[2].name == "Born"
    )
    assert tables_in(edited(stored, tables.with_merged_cells, (1, 1), (1, 1))) == [ROWS]


def test_a_line_that_changes_its_kind_is_read_again_unless_a_person_wrote_it(page):
    columns = (Column("No", "number"), Column("Name"), Column("Born"))
    typed = edited(page, tables.with_texts, [((1, 0), "7")], ADA, False)
    [table] = tables_in(edited(typed, lambda grid: replace(grid, columns=columns)))
    assert table[:2] == [["7", *ROWS[0][1:]], ["", *ROWS[1][1:]]]


def test_copies_and_text_without_a_line_are_not_taught(page):
    page = edited(page, tables.with_added, "row", 6)
    page = edited(
        page, tables.with_texts, [((1, 1), "Bacon Ada"), ((6, 1), "Young Tom")], ADA, False
    )
    page = edited(page, tables.with_texts, [((2, 1), "Bacon Ada")], ADA, True)
    assert [tables_in(page)[0][row][1] for row in (0, 1, 5)] == ["Bacon Ada"] * 2 + ["Young Tom"]
    assert [line.text for line in as_truth([page], PEOPLE_ONLY)[0].lines if line.text] == [
        "Bacon Ada"
    ]


@pytest.mark.parametrize(
    "slip",
    [
        (tables.with_joined, "row", 5),
        (tables.with_added, "column", -1),
        (tables.with_split, "row", (0, 0)),
        (tables.with_moved_cell, (1, 1), (9, 9)),
        (tables.with_merged_cells, (2, 2), (1, 1)),
        (tables.with_texts, [((1, 7), "a")], ADA, False),
    ],
)
def test_a_place_that_is_not_there_is_refused(page, slip):
    with pytest.raises(InputError):
        edited(page, *slip)
