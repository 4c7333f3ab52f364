import pytest

from hwr.collection.naming import check_output, output_paths, split_by_image
from hwr.document.page import Line, Page
from hwr.support.errors import InputError
from tests.layouts import write


def names(pages, folder, suffix=".xml", **options):
    return [path.name for path in output_paths(pages, folder, suffix, **options)]


def bare(folder, *paths):
    return [Page(path, image=write(folder / path, "")) for path in paths]


def test_outputs_are_named_after_their_inputs(tmp_path):
    book = Page("b.pdf#page2", image=tmp_path / "b.pdf", number_in_file=2)
    group = Page("../form 1", (Line("l.png", image=tmp_path / "l.png"),))
    pages = [*bare(tmp_path, "a.1.jpg"), book, group, *split_by_image([group])]
    assert names(pages, tmp_path) == ["a.1.xml", "b_page0002.xml", "_form 1.xml", "l.xml"]


def test_inputs_of_one_name_never_share_an_output(tmp_path):
    pages = bare(tmp_path, "x/a.png", "y/A.png", "b.png", "b.jpg", "x_a.png")
    assert names(pages, tmp_path) == ["x_a.xml", "y_A.xml", "b_png.xml", "b_jpg.xml", "x_a-2.xml"]


def test_inputs_are_never_overwritten_even_through_a_link(tmp_path):
    pages = bare(tmp_path, "in/a.pdf")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    assert names(pages, tmp_path / "link", ".pdf") == ["a-2.pdf"]
    manifest = write(tmp_path / "a.tsv", "")
    assert names(pages, tmp_path, ".tsv", other_inputs=[manifest]) == ["a-2.tsv"]
    with pytest.raises(InputError, match="is an input"):
        check_output(tmp_path / "link" / "a.pdf", pages)


def test_only_our_own_xml_is_written_over(tmp_path):
    write(tmp_path / "a.xml", "<PcGts><Creator>Transkribus</Creator></PcGts>")
    write(tmp_path / "b.xml", "<PcGts><Creator>hwr 0.1.0</Creator></PcGts>")
    assert names(bare(tmp_path, "a.png", "b.png"), tmp_path) == ["a-2.xml", "b.xml"]
