from dataclasses import replace

import pytest

import hwr
from hwr.cli import main
from tests.letters import LETTER, page_in, save, write_layout, write_scan
from tests.rendering import sentences


def found_lines(scan, finder, output):
    assert main(["segment", str(scan), "--finder", str(finder), "-o", str(output)]) == 0
    return page_in(output).lines


def test_a_finder_learns_what_its_user_counts_as_a_line(torch, tmp_path):
    """This user wants nothing of the printed form, whose lines are the long ones."""

    def form(seed):
        return [row for text in sentences(4, seed) for row in (text[:14], LETTER[0])]

    for seed in range(2):
        path = write_layout(tmp_path / f"pages/{seed}.xml", form(seed))
        save(replace(page_in(path), lines=page_in(path).lines[::2]), path)
    finder, scan = tmp_path / "form.finder", write_scan(tmp_path / "new.png", form(9))
    arguments = [str(tmp_path / "pages"), "--task", "layout", "--epochs", "4"]
    assert main(["train", *arguments, "-o", str(finder)]) == 0
    assert len(found_lines(scan, "learned", tmp_path / "before.xml")) == 8
    lines = found_lines(scan, finder, tmp_path / "after.xml")
    lengths = [line.baseline[-1][0] - line.baseline[0][0] for line in lines]
    assert len(lines) >= 4 and max(lengths) < 400


def test_bare_scans_teach_no_layout(torch, tmp_path):
    with pytest.raises(hwr.InputError, match="holds no page with baselines"):
        hwr.train_finder(write_scan(tmp_path / "a.png"), tmp_path / "a.finder")
