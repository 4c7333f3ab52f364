"""However a collection changes, its index and its results have each page once."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

import hwr
from hwr.cli import main
from hwr.collection.inputs import read_collection
from hwr.indexing.records import SpottedPage
from hwr.indexing.updating import add_pages
from tests.indexing.conftest import spotted_line
from tests.layouts import page_line, page_region, page_xml, write, write_page_image
from tests.rendering import write_manifest


class TextSpotter:
    def spot_page(self, page):
        lines = [spotted_line(0, line.text)._replace(id=line.id) for line in page.lines]
        return SpottedPage(lines, [], [])


class Archive(RuleBasedStateMachine):
    """Every line says "line" and a word of its own."""

    def __init__(self):
        super().__init__()
        self.root, self.made = Path(tempfile.mkdtemp()), 0
        self.layouts, self.manifests = {}, {}

    def teardown(self):
        shutil.rmtree(self.root)

    def name(self):
        self.made += 1
        return f"w{self.made}"

    def image(self):
        return write_page_image(self.root / "box" / f"{self.name()}.png").name

    def describe(self, path, image):
        self.layouts[path] = image, (word := self.name())
        write(path, page_xml(page_region(page_line(text=f"line {word}")), image))

    def some(self, files, number):
        return list(files)[number % len(files)]

    @rule(shares=st.booleans())
    def add_a_layout(self, shares):
        images = [image for image, _ in self.layouts.values()]
        image = images[0] if shares and images else self.image()
        self.describe(self.root / "box" / f"{self.name()}.xml", image)

    @precondition(lambda self: self.layouts)
    @rule(number=st.integers(0, 9))
    def edit_a_layout(self, number):
        path = self.some(self.layouts, number)
        self.describe(path, self.layouts[path][0])

    @rule(number=st.integers(0, 9), is_new=st.booleans())
    def put_a_row_first(self, number, is_new):
        is_new = is_new or not self.manifests
        path = self.root / f"box/{self.name()}.tsv" if is_new else self.some(self.manifests, number)
        rows = self.manifests[path] = [(self.image(), self.name()), *self.manifests.get(path, [])]
        write(path, "".join(f"{image}\tline {word}\tletter\n" for image, word in rows))

    @rule(number=st.integers(0, 9), is_layout=st.booleans())
    def rename(self, number, is_layout):
        if files := self.layouts if is_layout else self.manifests:
            path = self.some(files, number)
            files[path.rename(path.with_stem(self.name()))] = files.pop(path)

    @precondition(lambda self: self.layouts or self.manifests)
    @rule()
    def run(self):
        rows = [*self.layouts.values(), *(row for rows in self.manifests.values() for row in rows)]
        wanted = sorted(f"line {word}" for _, word in rows)
        pages, index = read_collection(self.root / "box").pages, self.root / "index"
        add_pages(index, pages, TextSpotter(), "", jobs=1)
        hits = hwr.Index(index).search("line", limit=None)
        assert sorted(hit.parts[0].transcript for hit in hits) == wanted
        assert add_pages(index, pages, TextSpotter(), "", jobs=1).pages == 0
        hwr.export(self.root / "box", self.root / "out", format="text")
        results = (path.read_text().splitlines() for path in self.root.glob("out/*.txt"))
        assert sorted(row for rows in results for row in rows) == wanted


TestArchive = Archive.TestCase
TestArchive.settings = settings(
    max_examples=40, stateful_step_count=14, deadline=None, derandomize=True
)


def decode(folder):
    return main(["decode", str(folder / "lines.tsv"), "-o", str(folder / "out"), "--jobs", "1"])


def test_a_drive_without_inodes_gets_no_second_copy(tmp_path, monkeypatch):
    write_manifest(tmp_path, ["one day", "the other"])
    real = os.stat

    def without_inode(*arguments, **options):
        kind, (fields, extra) = real(*arguments, **options).__reduce__()
        return kind((fields[0], 0, *fields[2:]), extra)

    monkeypatch.setattr(os, "stat", without_inode)
    assert decode(tmp_path) == decode(tmp_path) == 0
    assert len(list(tmp_path.glob("out/*.tsv"))) == 2


def test_a_new_release_reads_again(tmp_path, monkeypatch, capsys):
    write_manifest(tmp_path, ["one day"])
    decode(tmp_path)
    monkeypatch.setattr("hwr.collection.due.VERSION", "99")
    decode(tmp_path)
    assert capsys.readouterr().err.count("Decoded 1 line") == 2


def test_a_failed_run_leaves_no_index_to_say_no_hits(tmp_path):
    index = hwr.Index(tmp_path / "index")
    assert index.add(write(tmp_path / "torn.png", b"torn")).problems
    with pytest.raises(hwr.InputError):
        index.search("word")
