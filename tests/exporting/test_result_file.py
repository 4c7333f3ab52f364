"""Windows refuses to write or replace a file that Word has open."""

from pathlib import Path

import pytest

import hwr
from tests.letters import write_layout


def refusing(monkeypatch, method, is_refused):
    real = getattr(Path, method)

    def checked(*arguments, **options):
        if is_refused(*arguments):
            raise PermissionError(13, "Permission denied")
        return real(*arguments, **options)

    monkeypatch.setattr(Path, method, checked)


def test_an_output_that_is_open_is_refused_before_the_work(tmp_path, monkeypatch):
    (output := tmp_path / "out.docx").write_bytes(b"old")
    refusing(monkeypatch, "open", lambda path, *_: path == output)
    with pytest.raises(hwr.InputError, match="is open in another program"):
        hwr.export(write_layout(tmp_path / "a.xml"), output)


def test_an_output_that_is_opened_meanwhile_loses_no_work(tmp_path, monkeypatch, caplog):
    refusing(monkeypatch, "replace", lambda _, target: target == tmp_path / "out.txt")
    hwr.export(write_layout(tmp_path / "a.xml"), tmp_path / "out.txt")
    assert "garden" in (tmp_path / "out-2.txt").read_text() and "out-2.txt" in caplog.text
