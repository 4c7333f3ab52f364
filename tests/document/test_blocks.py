from hwr.document.blocks import blocks
from hwr.document.page import Line, Page


def paragraph_lengths(*feet):
    lines = (Line(f"l{y}", "some words", polygon=((0, y - 9), (400, y))) for y in feet)
    return [len(block.pieces) for block in blocks(Page("", tuple(lines)), paragraphs=True)]


def test_an_empty_line_ends_a_paragraph():
    assert paragraph_lengths(10, 20, 30, 50, 60, 70) == [3, 3]


def test_writing_above_small_print_is_not_cut_at_every_line():
    assert paragraph_lengths(*range(30, 180, 30), *range(160, 300, 10)) == [19]
