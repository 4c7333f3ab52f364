from dataclasses import replace

import cv2
import numpy as np
import pytest

from hwr.document.forms import Column, Form
from hwr.document.grids import grids_of, with_lines_in_cells
from hwr.document.markup import Markup
from hwr.document.page import Region
from hwr.document.turning import turning
from hwr.segmenting.classic.tracing import Trace
from hwr.segmenting.finders import load_finder
from hwr.segmenting.learned.clutter import without_scraps
from hwr.segmenting.tables.pages import with_form, with_found_tables
from tests.registers import WIDTHS, births, facing, form_of, render_register, tables_in
from tests.rendering import render_page, sentences

DEEDS = [
    [str(n), kind, "\n".join(sentences(lines, n)), "\n" * (lines - 1) + "2.20"]
    for n, (kind, lines) in enumerate([("Lease", 3), ("Will", 1), ("", 4), ("Sale", 2)] * 2, 41)
]
DEED_WIDTHS = (90, 150, 860, 130)


def found(register):
    return with_found_tables(register.page, register.image)


@pytest.mark.parametrize("skew", [0, 2.5])
@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_is_found_ruled_or_not(ruled, skew):
    page = found(render_register(births(), ruled=ruled, skew=skew))
    assert tables_in(page) == [births()]
    assert [cell.text for cell in grids_of(page)[0].cells.values()][:3] == ["No", "Name", "Born"]


def test_a_table_without_headings_loses_no_entry():
    assert tables_in(found(render_register(births(), headings=()))) == [births()]


def test_an_entry_takes_several_lines_and_keeps_its_empty_cells():
    headings = ("No", "Deed", "Parties", "Fee")
    register = render_register(DEEDS, DEED_WIDTHS, headings, skew=-1)
    page, objection = with_form(*register[::-1], form_of(DEED_WIDTHS, headings), keep=False)
    assert not objection
    assert tables_in(page) == [[[cell.strip() for cell in row] for row in DEEDS]]


def test_an_empty_column_keeps_its_place():
    rows = [[number, "", *rest] for number, *rest in births()]
    assert tables_in(found(render_register(rows, (120, 150, 400, 340), ()))) == [rows]


def test_a_house_number_does_not_join_the_people_of_the_house():
    rows = [[number * (n % 3 == 0), *rest] for n, (number, *rest) in enumerate(births())]
    assert tables_in(found(render_register(rows))) == [rows]


@pytest.mark.parametrize("count", [12, 4])
def test_facing_pages_are_two_tables(count):
    left, right = births(), births(count, 13)
    spread = facing(render_register(left, skew=0.7), render_register(right, skew=-0.7))
    assert tables_in(found(spread)) == [left, right]
    assert tables_in(with_form(*spread[::-1], form_of(), keep=False)[0]) == [left, right]


def test_facing_pages_are_two_tables_though_only_one_parts_its_names():
    rows = [[name, born] for _, name, born in births()]
    whole = render_register(rows, (520, 340), ())
    parted = render_register([[*a.split(), b] for a, b in rows], (300, 220, 340), (), ruled=False)
    ruled = render_register([["", ""]] * 12, (520, 340), ()).image
    spread = facing(whole, parted._replace(image=np.minimum(parted.image, ruled)))
    assert [len(table) for table in tables_in(found(spread))] == [12, 12]


def test_a_rule_on_the_back_of_the_leaf_makes_no_column():
    register = render_register(births(), (120, 560, 340))
    cv2.line(register.image, (600, 90), (600, 850), 230, 4)
    assert tables_in(found(register)) == [births()]


def test_rows_that_run_across_the_gutter_are_one_table():
    more = [["a farmer of the parish", "7", "Dover", "3"]] * 12
    spread = facing(
        render_register(births(), headings=()), render_register(more, (430, 100, 230, 100), ())
    )
    [table] = tables_in(found(spread))
    assert [[cell for cell in row if cell] for row in table] == [a + more[0] for a in births()]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize(("shift", "skew", "scale"), [(140, 0, 1), (0, -3, 0.5), (60, 1.5, 1.4)])
def test_a_form_follows_shift_skew_and_scale(ruled, shift, skew, scale):
    rows = [[number, name, ""] for number, name, _ in births()]
    register = render_register(rows, ruled=ruled, shift=shift, skew=skew, scale=scale)
    page, objection = with_form(*register[::-1], form_of((126, 390, 345)), keep=False)
    assert (tables_in(page), objection) == ([rows], "")
    assert [column.name for column in grids_of(page)[0].columns] == ["No", "Name", "Born"]


@pytest.mark.parametrize("quarters", [1, 2])
def test_a_form_fits_a_turned_page(quarters):
    image, page = render_register(births())
    turned = np.rot90(image, -quarters)
    page = replace(page.mapped(turning(quarters, page.size)), size=turned.shape[::-1])
    assert tables_in(with_form(page, turned, form_of(), keep=False)[0]) == [births()]


def test_a_form_says_that_it_does_not_fit_a_letter():
    letter = render_register([[text] for text in sentences(10)], (sum(WIDTHS),), (), ruled=False)
    page, objection = with_form(*letter[::-1], form_of(), keep=False)
    assert page == letter.page and objection
    assert found(letter) == letter.page


def test_a_form_without_widths_takes_the_columns_that_are_found():
    register = render_register(births())
    form = Form((Column("a"), Column("b"), Column("c")))
    assert tables_in(with_form(*register[::-1], form, keep=False)[0]) == [births()]
    shorter = Form(form.columns[:2])
    assert with_form(*register[::-1], shorter, False)[1] == "it has 3 columns, and the form 2"


def test_a_line_outside_the_cells_joins_the_one_that_it_lies_in():
    page = found(render_register(births(), skew=2))
    lines = (replace(x, region="loose") if x.text.startswith("Dean") else x for x in page.lines)
    loose = replace(page, lines=tuple(lines), regions=(*page.regions, Region(Markup("loose"))))
    assert tables_in(loose) != [births()]
    assert tables_in(with_lines_in_cells(loose)) == [births()]


def test_the_finder_gives_each_cell_of_two_pages_one_line():
    spread = facing(
        render_register(births(), scale=0.6), render_register(births(12, 13), scale=0.6)
    )
    grids = grids_of(load_finder("learned")(spread.image, (), False))
    assert [(grid.shape, grid.headings) for grid in grids] == [((13, 3), {0})] * 2
    assert {len(cell.lines) for grid in grids for cell in grid.cells.values()} == {1}
    assert grids[0].corners[0, 0, 0] < grids[1].corners[0, 0, 0]


def test_a_strip_of_the_facing_page_is_no_text():
    own, other = (render_page(sentences(9, seed)).image for seed in (1, 2))
    image = np.hstack([other[:, 230:440], own])
    cv2.line(image, (250, 0), (250, len(image)), 120, 3)
    assert len(load_finder("learned")(image, (), False).lines) == 9


def test_numbers_beside_a_rule_at_the_scans_edge_are_no_scraps():
    short, long = np.arange(1, 26), np.arange(60, 400)
    traces = [Trace(x, np.full(len(x), y)) for y in range(40, 200, 20) for x in (short, long)]
    ruled, cut = np.zeros((2, 220, 420), np.float32)
    ruled[:, 0] = cut[36:200:20, 0] = 1
    assert [len(without_scraps(traces, ink)) for ink in (ruled, cut)] == [16, 8]


def _beside_a_letter(strip):
    sheet = render_page(sentences(7)).image
    strip = cv2.resize(strip, (sheet.shape[1], len(strip)))
    image = np.vstack([np.pad(part, 25, constant_values=28) for part in (sheet, strip)])
    return len(load_finder("learned")(image, (), False).lines)


def test_a_colour_target_is_no_text_but_a_slip_of_paper_is():
    target = np.full((170, 1120), 250, np.uint8)
    for n, name in enumerate(["Blue", "Cyan", "Green", "Yellow", "Red", "Magenta", "Black"]):
        cv2.putText(target, name, (160 * n + 14, 50), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 20, 2)
        target[70:160, 160 * n + 6 : 160 * n + 154] = 35 * n
    assert _beside_a_letter(target) == 7
    slip = render_register([sentences(1)], (950,), (), ruled=False).image[70:190]
    assert _beside_a_letter(slip) == 8


@pytest.mark.parametrize("headings", [("No", "Name and forename", "Born"), ()])
def test_a_gap_within_a_ruled_column_makes_no_column(headings):
    rows = [[number, *name.split(), born] for number, name, born in births()]
    names = render_register(rows, (120, 230, 170, 340), (), ruled=False)
    printed = render_register([[""] * 3] * 12, headings=headings)
    down = 76 * bool(headings)
    written = names.page.mapped(lambda points: tuple((x, y + down) for x, y in points))
    titles = (replace(x, id=f"h{x.id}", markup=Markup(f"h{x.id}")) for x in printed.page.lines)
    image = np.minimum(printed.image, np.roll(names.image, down, axis=0))
    page = with_found_tables(replace(written, lines=(*titles, *written.lines)), image)
    assert tables_in(page) == [[[a, f"{b}\n{c}", d] for a, b, c, d in rows]]


@pytest.mark.parametrize("ruled", [True, False])
def test_narrow_columns_of_prose_are_no_table(ruled):
    rows = [["and on the sea", "the sun and one"], ["then he sent no", "one to the end"]] * 8
    prose = render_register(rows, (340, 340), (), ruled=ruled)
    assert found(prose) == prose.page


def test_both_edges_of_a_narrow_column_do_not_go_to_one_rule():
    rows = [[number, name, "7", ""] for number, name, _ in births()]
    register = render_register(rows, headings=())
    page, _ = with_form(*register[::-1], form_of((120, 400, 38, 302), "abcd"), keep=False)
    assert tables_in(page) == [rows]
