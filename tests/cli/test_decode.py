import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

from hwr import Recognizer
from hwr.cli import main
from hwr.model.catalogue import model_path
from hwr.model.file import load_model
from hwr.recognition.cutting import Cutter
from tests.rendering import render_line

TEXTS = {"a": "The letter came today", "b": "We saw the garden", "c": "John kept the book"}


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture(autouse=True)
def scans(tmp_path, monkeypatch, model):
    """Three lines in scans/, and a model that is loaded only once."""
    monkeypatch.setattr("hwr.collection.recognizer.adjusted_model", lambda *_, **__: model)
    monkeypatch.chdir(tmp_path)
    for name, text in TEXTS.items():
        draw(f"scans/{name}.png", text)


@pytest.fixture
def read(monkeypatch):
    """The ids of the pages that have been read."""
    ids, cut_page = [], Cutter.cut_page

    def noted(self, page):
        ids.append(page.id)
        return cut_page(self, page)

    monkeypatch.setattr(Cutter, "cut_page", noted)
    return ids


def draw(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(render_line(text)).save(path)


def decode(command):
    return main(["decode", "--jobs", "1", *command.split()])


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*") if path.is_file()}


def test_rows_come_in_input_order_and_a_file_holds_the_same(capsys):
    recognizer = Recognizer.load()
    assert decode("scans/b.png scans/a.png --jobs 2") == 0
    rows = [f"scans/{n}.png\t{recognizer.decode(f'scans/{n}.png').text}\n" for n in "ba"]
    assert capsys.readouterr() == ("".join(rows), "Decoded 2 lines, as en.\n")
    assert decode("scans/b.png scans/a.png -o rows.txt") == 0
    assert Path("rows.txt").read_text() == "".join(rows)


def test_a_bad_input_is_named_and_the_rest_is_done(capsys):
    Path("scans/b.png").write_bytes(Path("scans/b.png").read_bytes()[:300])
    assert decode("scans missing.png -o out") == 1
    assert set(files("out")) == {"a.tsv", "c.tsv"}
    messages = capsys.readouterr().err
    assert "scans/b.png: " in messages and "missing.png: no such file" in messages
    assert messages.endswith("Decoded 2 lines, as en; 2 failed, for the causes given above.\n")


def test_when_nothing_can_be_done_an_older_file_stays():
    Path("rows.tsv").write_text("older")
    assert decode("missing.png -o rows.tsv") == 2
    assert Path("rows.tsv").read_text() == "older"


def test_the_output_s_suffix_implies_its_format():
    assert decode("scans -o book.pdf") == decode("scans/a.png -o a.json --nbest 2") == 0
    assert len(pypdfium2.PdfDocument("book.pdf")) == 3
    assert len(json.loads(Path("a.json").read_text())["nbest"]) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o nowhere/rows.tsv", "nowhere/rows.tsv: cannot be written"),
        ("-o scans/a.png/out/", "cannot be made a folder"),
        ("-o scans/a.png", "is an input"),
        ("-o scans/list.tsv", "is an input"),
        ("-o words.txt --add-words words.txt", "is an input"),
        ("--format page", "name a folder"),
        ("--format alto -o all.xml", "name a folder"),
        ("-o all.xml", "say which XML"),
    ],
)
def test_an_unusable_output_is_reported_before_the_work(options, message, capsys, read):
    Path("scans/list.tsv").write_text("a.png\tThe letter\n")
    Path("words.txt").write_text("Foot\n")
    before = files("scans"), files(".")
    assert decode(f"scans {options}") == 2
    assert message in capsys.readouterr().err
    assert not read and (files("scans"), files(".")) == before


def test_a_second_run_does_only_what_is_missing_or_changed(read, capsys, monkeypatch):
    decode("scans -o out")
    Path("out/a.tsv").unlink()
    draw("scans/b.png", "A small boat")
    read.clear()
    assert decode("scans -o out") == 0
    assert read == ["scans/a.png", "scans/b.png"]
    assert capsys.readouterr().err.endswith("Decoded 2 lines, as en; kept 1 earlier result.\n")
    monkeypatch.chdir("scans")
    assert decode(". -o ../out --jobs 2") == 0
    assert len(read) == 2


@pytest.mark.parametrize("change", ["--beam 9", "--layout line", "--lexicon words", "--model m"])
def test_another_model_or_option_redoes_the_page(change, read):
    Path("words").write_text("letter\n")
    Path("m").write_text("another model")
    for options in ("", change, change):
        assert decode(f"scans/a.png -o out {options}") == 0
    assert len(read) == 2 and set(files("out")) == {"a.tsv"}


def test_a_model_is_known_by_its_content(read):
    shutil.copy(model_path(None), "m.hwr")
    decode("scans/a.png -o out")
    decode("scans/a.png -o out --model m.hwr")
    assert len(read) == 1
    Path("m.hwr").write_text("trained again")
    decode("scans/a.png -o out --model m.hwr")
    assert len(read) == 2


def test_a_page_with_a_failed_line_is_tried_again(read):
    Path("list.tsv").write_text("scans/a.png\t\tletter\nscans/b.png\t\tletter\n")
    Path("scans/b.png").write_bytes(b"torn")
    assert decode("list.tsv -o out") == decode("list.tsv -o out") == 1
    assert read == ["letter", "letter"]
    assert Path("out/letter.tsv").read_text().count("\n") == 1


def test_inputs_of_one_name_never_share_an_output_across_runs():
    draw("other/a.png", "A small boat")
    for command in ("scans/a.png", "other/a.png", "other/a.png scans/a.png --beam 9"):
        decode(f"{command} -o out")
    ids = {name: content.split(b"\t")[0] for name, content in files("out").items()}
    assert ids == {"a.tsv": b"scans/a.png", "a-2.tsv": b"other/a.png"}


def test_someone_else_s_file_is_not_replaced():
    Path("scans/a.txt").write_text("my notes")
    decode("scans/a.png -o scans --format text")
    assert Path("scans/a.txt").read_text() == "my notes" and Path("scans/a-2.txt").exists()


@pytest.mark.parametrize(("output", "status"), [("out/", 0), ("out/a.xml", 2)])
def test_corrected_xml_is_never_lost(output, status, capsys):
    Path("out").mkdir()
    command, result = f"scans/a.png --format page -o {output}", Path("out/a.xml")
    assert decode(command) == decode(f"{command} --beam 9") == 0
    corrected = result.read_text().replace("<Unicode>", "<Unicode>Sir, ")
    result.write_text(corrected)
    assert decode(f"{command} --beam 8") == status
    assert files("out") == {"a.xml": corrected.encode()}
    assert "delete it" in capsys.readouterr().err


@pytest.mark.parametrize("folder", ["scans", "scans/out"])
@pytest.mark.parametrize("format_", ["tsv", "page", "pdf"])
def test_results_among_the_inputs_are_not_read_as_input(folder, format_, read):
    assert decode(f"scans -o {folder} --format {format_}") == 0
    before = files(folder)
    assert decode(f"scans -o {folder} --format {format_}") == 0
    assert files(folder) == before and len(read) == 3


def test_a_folder_of_xml_results_can_be_decoded_into_another(read):
    decode("scans/a.png -o out --format page")
    assert decode("out -o book.pdf") == 0
    assert read[-1] == "out/a.xml"


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "hwr: interrupted\n"),
        (OSError(errno.ENOSPC, "Disk full"), 2, "hwr: out/b.tsv: cannot be written: Disk full\n"),
    ],
)
def test_a_run_that_breaks_off_leaves_whole_files_and_resumes(error, status, message, capsys, read):
    def fail_on_second_file(descriptor):
        if Path("out/a.tsv").exists():
            raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fail_on_second_file)
        assert decode("scans -o out") == status
    assert capsys.readouterr().err == message
    assert {path.name for path in Path("out").iterdir()} == {".hwr-journal", "a.tsv"}
    with Path("out/.hwr-journal").open("a") as journal:
        journal.write('\n["c.ts')
    read.clear()
    assert decode("scans -o out") == decode("scans -o out") == 0
    assert read == ["scans/b.png", "scans/c.png"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert decode("scans/a.png -o pipe") == 0
    assert os.read(reader, 1000).startswith(b"scans/a.png\t") and Path("pipe").is_fifo()
    os.close(reader)


def test_one_line_loads_no_slow_library():
    code = "import sys, hwr.cli; hwr.cli.main(['decode', 'scans/a.png']); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    slow = {"distributed", "jinja2", "lxml", "matplotlib", "pypdfium2", "torch", "tqdm"}
    assert run.stdout.startswith("scans/a.png\t") and not slow & set(run.stdout.split())
