"""Broken words and tables in running text."""

import pytest

import hwr
from hwr.document.blocks import blocks
from tests.layouts import (
    alto_line,
    alto_xml,
    page_line,
    page_region,
    page_xml,
    write,
    write_page_image,
)
from tests.letters import page_in


def region(name, *texts, type_="MainZone"):
    lines = "".join(page_line(f"{name}{n}", text) for n, text in enumerate(texts))
    return page_region(lines, name, f'custom="structure {{type:{type_};}}"')


@pytest.fixture
def running(tmp_path):
    def paragraphs(*layouts):
        for number, xml in enumerate(layouts):
            write_page_image(tmp_path / "in" / f"{number}.png")
            write(tmp_path / "in" / f"{number}.xml", xml.replace("scan.png", f"{number}.png"))
        hwr.export(tmp_path / "in", tmp_path / "out.txt", paragraphs=True)
        return (tmp_path / "out.txt").read_text("utf-8").strip().split("\n\n")

    return paragraphs


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("He is a good-|natured man", "He is a good-natured man"),
        ("I wrote to her sister-|in-law today", "I wrote to her sister-in-law today"),
        ("I wrote to her sister-in-|law today", "I wrote to her sister-in-law today"),
        ("I wrote to her sis-|ter-in-law today", "I wrote to her sister-in-law today"),
        ("Thirty¬|two of the men were there", "Thirty-two of the men were there"),
        ("We could do no-|thing with-|out them", "We could do nothing without them"),
        ("Il viendra peut-|être main-|tenant", "Il viendra peut-être maintenant"),
        ("The sea-side, a sea-|side place", "The sea-side, a sea-side place"),
        ("The wellknown and well-|known man", "The wellknown and wellknown man"),
        ("à Saint-|Denis en 1914-|18", "à Saint-Denis en 1914-18"),
    ],
)
def test_a_word_keeps_a_hyphen_only_if_it_is_its_own(running, broken, whole):
    assert running(page_xml(region("r", *broken.split("|")))) == [whole]


def test_a_word_runs_on_into_the_next_column_past_a_note(running):
    note = region("n", "a no-", "te", type_="marginalia")
    columns = (
        region("a", "He was an old-"),
        note,
        region("b", "fashioned gentle-"),
        region("c", "man."),
    )
    assert running(page_xml("".join(columns))) == ["He was an old-fashioned gentleman.", "a note"]


@pytest.mark.parametrize("hyphen", ["", '<HYP CONTENT="-"/>'])
@pytest.mark.parametrize("whole", ["zub-rak", "zubrak", ""])
def test_alto_may_say_what_the_word_is_with_or_without_a_hyp(running, hyphen, whole):
    head, tail = (
        f'<String CONTENT="{text}" SUBS_TYPE="HypPart{n}" SUBS_CONTENT="{whole}"/>'
        for n, text in enumerate(["zub", "rak"] if whole else ["win", "dow"], 1)
    )
    xml = alto_xml(alto_line(f'<String CONTENT="the"/><SP/>{head}{hyphen}') + alto_line(tail, "l2"))
    assert running(xml) == [f"the {whole or 'window'}"]


def test_a_table_keeps_its_empty_rows_and_its_merged_cells(tmp_path):
    places = ['row="0" col="0" colSpan="2"', 'row="1" col="2"', 'row="2" col="0" rowSpan="2"']
    cells = "".join(
        f'<TableCell id="c{n}" {place}>{page_line(f"l{n}", text)}</TableCell>'
        for n, (place, text) in enumerate(zip(places, ["wide", "", "tall"], strict=True))
    )
    write_page_image(tmp_path / "scan.png")
    page = page_in(
        write(tmp_path / "a.xml", page_xml(f'<TableRegion id="t">{cells}</TableRegion>'))
    )
    [table] = blocks(page, paragraphs=False)
    assert [[cell.text for cell in row] for row in table.rows] == [
        ["wide", "", ""],
        ["", "", ""],
        ["tall", "", ""],
        ["", "", ""],
    ]
    assert table.spans == {(0, 0): (1, 2), (2, 0): (2, 1)}
