"""Versions, undo, and whose text it is."""

import errno
import os
import unicodedata

import pytest

from hwr.exporting.writers import FORMATS
from hwr.formats.options import ExportOptions
from tests.letters import page_in, texts_in
from tests.server.office import layout, scan, with_flat_lines

STRUCK = [{"kind": "struck", "start": 0, "stop": 3}]


@pytest.fixture
def page(office):
    office.put("a.png", scan(1))
    office.work()
    office.type(office.page("a.png"), 0, "one two three four")
    return office.page("a.png")


def test_a_stale_tab_erases_neither_a_mark_nor_an_outline(office, page):
    office.type(page, 0, "one two three four", marks=STRUCK)
    assert office.type(page, 0, "one two three four").status_code == 409
    page = office.page("a.png")
    office.apply(page, "move_end", line="line2", is_start=True, point=[90, 100])
    assert office.apply(page, "delete_line", line="line2").status_code == 409
    assert office.page("a.png")["lines"][0]["marks"] == STRUCK


def test_a_save_whose_answer_was_lost_may_come_again(office, page):
    first, again = (office.type(page, 1, "twice", marks=STRUCK).json() for _ in range(2))
    assert first["version"] == again["version"] and again["revision"] is None


def test_undoing_a_join_leaves_each_word_once(office, page):
    halves = with_flat_lines(office.apply(page, "split_line", line="line1", point=[170, 50]).json())
    joined = office.apply(halves, "join_lines", line="line1", other=halves["lines"][1]["id"])
    assert office.texts("a.png")[0] == "one two three four"
    office.undo(page, joined)
    assert office.texts("a.png")[:2] == ["one two", "three four"]


def test_a_deleted_line_comes_back_after_other_work_and_a_restart(office, page):
    deleted = office.apply(page, "delete_line", line="line1")
    office.type(office.page("a.png"), 0, "later")
    office.restart()
    office.undo(page, deleted)
    assert office.texts("a.png") == ["one two three four", "later", "scan1 guess"]


def test_undo_leaves_another_s_correction_alone(office, page):
    mine = office.type(page, 1, "mine")
    office.type(office.page("a.png"), 1, "theirs")
    assert office.undo(page, mine).status_code == 409 and office.texts("a.png")[1] == "theirs"


def test_a_line_goes_back_to_before_its_typing_with_its_author(office, page):
    first = office.type(page, 1, "a").json()["revision"]
    office.type(office.page("a.png"), 1, "ab")
    office.type(office.page("a.png"), 1, None, before=first)
    assert office.page("a.png")["lines"] == page["lines"]


def test_a_wrong_transcript_is_replaced_and_its_doubts_are_no_marks(office, page):
    office.apply(page, "paste_transcript", text="kept out\nwrong\nwrong ?")
    last = office.page("a.png")["lines"][2]
    assert (last["doubtful"], last["checked"], last["marks"]) == (True, False, [])
    answer = office.apply(office.page("a.png"), "paste_transcript", text="kept out\nright\nright")
    assert office.texts("a.png") == ["one two three four", "right", "right"]
    assert answer.json()["notes"] == ["Kept as they were typed: 1 line."]


def test_a_transcript_that_mostly_fits_badly_is_said_to(office, page):
    answer = office.apply(page, "paste_transcript", text="a ?\nb ?\nc", replace_typed=True)
    assert "another page’s text" in answer.json()["notes"][0]


@pytest.mark.parametrize("format_", ["page", "alto"])
def test_turning_keeps_a_mended_layout_and_its_text(office, page, format_):
    office.apply(page, "delete_line", line="line3")
    path = office.folder / "a.xml"
    path.write_bytes(FORMATS[format_].render(page_in(path), ExportOptions(office.folder)))
    before = office.page("a.png")
    office.apply(before, "turn", degrees=90)
    office.restart()
    after = office.page("a.png")
    assert after["turn"] == office.get("pages")["pages"][0]["turn"] == 90
    assert after["lines"] == before["lines"]


def test_an_edit_that_grows_past_the_limit_in_nfc_is_not_written(office, page):
    text = "\u0958" * 1_500
    assert len(unicodedata.normalize("NFC", text)) == 3_000
    assert office.type(page, 0, text).status_code == 400
    assert office.page("a.png") == page


@pytest.mark.parametrize(
    ("count", "text", "cause"), [(2_501, "", "lines"), (100, "x" * 1_501, "letters")]
)
def test_a_layout_is_limited_as_a_whole(office, page, count, text, cause):
    line = {"baseline": [[0, 9], [99, 9]], "writing": {"text": text}}
    edit = {"version": page["version"], "regions": [{"lines": [line] * count}] * 2}
    answer = office.http.patch(f"pages/{page['id']}", json=edit)
    assert answer.status_code == 422 and cause in answer.json()["detail"]


def test_marks_count_in_the_text_as_it_was_sent(office, page):
    marks = [{"kind": "unclear", "start": 8, "stop": 11}]
    line = office.type(page, 0, "e\u0301te\u0301   two", marks=marks).json()
    assert line["text"][line["marks"][0]["start"] : line["marks"][0]["stop"]] == "two"


def test_a_torn_last_row_costs_no_revision(office, page):
    [path] = office.folder.glob(".hwr/revisions/*")
    with path.open("ab") as file:
        file.write(b'\n[["Typed","",')
    office.undo(page, office.apply(page, "delete_line", line="line1"))
    assert office.page("a.png")["lines"] == page["lines"]


def test_a_full_disk_is_507_everywhere_and_makes_no_revision(office, page, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = office.get(f"pages/{page['id']}/revisions")
    monkeypatch.setattr(os, "fsync", refuse)
    assert office.apply(page, "delete_line", line="line1").status_code == 507
    assert office.http.patch("collection", json={"letters": ["x"]}).status_code == 507
    assert office.get(f"pages/{page['id']}/revisions") == before


def test_a_recogniser_s_text_is_unchecked_until_the_user_says_otherwise(office):
    office.drop(
        {"in/a.png": scan(1), "in/a.xml": layout("a.png", "raw", "", creator="Transkribus")}
    )
    office.work()
    assert office.texts("in/a.png") == ["raw", "scan1 guess"]
    [asked] = office.get("collection")["imports"]
    assert asked == {"folder": "in", "program": "Transkribus", "pages": 1, "is_by_people": None}
    for was, is_by_people in (None, True), (True, False):
        assert office.get("collection")["checked"] == bool(was)
        office.http.put("imports", json=asked | {"was": was, "is_by_people": is_by_people})
        office.restart()
        office.work()
        assert office.get("collection")["imports"][0]["is_by_people"] == is_by_people
    assert (
        office.get("collection")["checked"] == 0
        and texts_in(office.folder / "in/a.xml")[0] == "raw"
    )


def test_an_answer_counts_at_once_and_can_be_changed_before_it_is_written(office):
    office.drop({"a.png": scan(1), "a.xml": layout("a.png", "text", creator="Transkribus")})
    question = {"folder": "", "program": "Transkribus"}
    for was, answer in (None, False), (False, True):
        now = office.http.put("imports", json=question | {"was": was, "is_by_people": answer})
        assert now.json()["imports"] == [question | {"pages": 1, "is_by_people": answer}]
    office.work()
    assert office.get("collection")["checked"] == 1


def test_our_text_keeps_its_authors_through_a_program_that_drops_them(office, page):
    texts = "one two three four", "scan1 guess", "corrected there"
    office.drop(
        {"a.xml": layout("a.png", *texts, creator="escriptorium").replace(b'id="l', b'id="line')}
    )
    assert [line["checked"] for line in office.page("a.png")["lines"]] == [True, False, True]
    assert office.get("collection")["imports"] == []
