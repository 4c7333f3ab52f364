"""How any command ends when its surroundings fail it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hwr.cli import main


def score(folder, stdout):
    rows = folder / "rows.tsv"
    rows.write_text("a.png\tone line\n")
    command = [sys.executable, "-m", "hwr", "score", rows, rows]
    run = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    return run.returncode, run.stderr


def test_a_closed_pipe_ends_with_a_plain_message(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    assert score(tmp_path, writer) == (141, "hwr: stopped, as the output was closed\n")
    os.close(writer)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_ends_with_a_plain_message(tmp_path):
    with Path("/dev/full").open("w") as full:
        assert score(tmp_path, full) == (2, "hwr: No space left on device\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_with_a_plain_message(number, monkeypatch, capsys):
    monkeypatch.setattr("hwr.cli.info.run", lambda _: signal.raise_signal(number))
    # A shell starts a background job with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    assert main(["info"]) == 130
    signal.signal(signal.SIGINT, before)
    assert capsys.readouterr().err == "hwr: interrupted\n"
