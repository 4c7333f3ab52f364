import runpy

import pytest

from hwr.formats.iam import read_transcripts
from hwr.scoring.report import score
from hwr.support.errors import InputError

PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
<Page imageFilename="p.jpg" imageWidth="99" imageHeight="99"><TextRegion id="r">{}</TextRegion>
</Page></PcGts>"""
LINE = """<TextLine id="l{}"><Coords points="0,0 90,0 90,9 0,9"/>
<TextEquiv><Unicode>{}</Unicode></TextEquiv></TextLine>"""


def write_page(path, *texts):
    path.parent.mkdir(exist_ok=True)
    path.write_text(PAGE.format("".join(LINE.format(*line) for line in enumerate(texts, 1))))
    return path


def test_each_kind_of_error_is_counted():
    result = score({"1": "a b c", "2": "d e", "3": "f"}, {"1": "a x c", "2": "d", "3": "f g h"})
    words = result.words
    assert (words.substitutions, words.deletions, words.insertions, words.length) == (1, 1, 2, 6)
    assert (result.wer, result.cer) == pytest.approx((400 / 6, 700 / 9))


def test_missing_lines_are_deleted_and_strays_are_not_counted():
    result = score({"1": "a", "2": "b c", "3": "d"}, {"1": "a", "3": "", "9": "z"})
    assert (result.words.deletions, result.wer) == (3, 75)
    assert (result.missing, result.unmatched) == (("2",), ("9",))


@pytest.mark.parametrize(
    "ids",
    [
        ("/data/a/1.png", "/data/b/1.png", "/data/b/é.2.png"),
        ("a\\1.png", "b\\1.png", "b\\e\u0301.2.png"),
        ("./a/1.TIF", "b/1", "é.2"),
    ],
)
def test_paths_may_be_given_differently(ids):
    reference = {"x/a/1.png": "one", "x/b/1.png": "two", "x/b/é.2.png": "three"}
    assert score(reference, dict(zip(ids, reference.values(), strict=True))).cer == 0


def test_an_ambiguous_id_is_not_guessed():
    result = score({"a/1.png": "x", "b/1.png": "x", "2.png": "y"}, {"1.png": "x", "2.png": "y"})
    assert (result.missing, result.unmatched) == (("a/1.png", "b/1.png"), ("1.png",))


def test_ids_that_fit_nothing_are_refused():
    with pytest.raises(InputError, match="no id fits the reference; one is 'b'"):
        score({"a": "x"}, {"b": "x"})


def test_two_hypotheses_for_one_line_are_refused(tmp_path):
    (tmp_path / "read.tsv").write_text("a.png\tx\na.png\ty\n")
    with pytest.raises(InputError, match="two different texts"):
        score({"a.png": "x"}, tmp_path / "read.tsv")


def test_marks_are_characters_unless_mapped():
    texts = {"1": "a >b< # c"}, {"1": "a b c"}
    assert score(*texts).wer == 50
    assert score(*texts, marks={">": "", "<": "", "#": ""}).cer == 0


def test_lines_of_a_layout_are_compared_by_id(tmp_path):
    page = write_page(tmp_path / "p.xml", "a b", "c d", "")
    result = score(page, {"p.xml#l2": "c d", "p.xml#l1": "a x", "p.xml#l3": "not transcribed"})
    assert (result.wer, result.lines, result.unmatched) == (25, 2, ("p.xml#l3",))
    assert score(page, write_page(tmp_path / "out" / "p.xml", "a", "b c d")).wer == 50


def test_lines_found_on_a_bare_page_are_compared_joined(tmp_path):
    page = write_page(tmp_path / "p.xml", "a b", "c d")
    result = score(page, {"scans/p.jpg#l1": "a", "scans/p.jpg#l2": "b c", "scans/p.jpg#l3": "x"})
    assert (result.wer, result.lines, result.joined_pages) == (25, 0, 1)


def test_pages_of_one_file_are_kept_apart():
    reference = {"v.pdf#page1#a": "x", "v.pdf#page2#a": "y"}
    assert score(reference, {"in/v.pdf#page2#l1": "y", "in/v.pdf#page1#l1": "x"}).cer == 0


def test_transcripts_beside_images(tmp_path):
    (tmp_path / "1.gt.txt").write_text("a b\n")
    assert score(tmp_path, {"lines/1.png": "a c"}).wer == 50


def test_punctuation_tokens_agree_with_the_independent_iam_scorer(shared_data):
    judge = runpy.run_path(shared_data.parent / "tools" / "iam_wer.py")
    transcripts = read_transcripts(shared_data / "iam")
    reference = {id_: transcripts[id_] for id_ in judge["references"]("dev")}
    read = {id_: text.replace("c", "e").replace(",", "") for id_, text in reference.items()}
    result = score(reference, read, tokens="punctuation")
    assert (result.wer, result.cer) == pytest.approx(judge["error_rates"]("dev", read)[:2], abs=0.1)
