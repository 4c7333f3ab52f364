import json

import pytest

from hwr.cli import main


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "truth.tsv").write_text('a.png\t"Yes, sir"\nb.png\tno # more\n')
    (tmp_path / "read.tsv").write_text('lines/a.png\t"Yes sir"\n')
    (tmp_path / "empty.tsv").touch()


def test_the_report_names_its_tokens_and_what_is_missing(capsys):
    assert main(["score", "truth.tsv", "read.tsv"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("WER 80.00% [50.00, 100.00]  1 substituted, 3 deleted, 0 inserted, of 5")
    assert "tokens: words" in out
    assert "counted as deleted (1): b.png" in err


def test_json(capsys):
    main(["score", "truth.tsv", "read.tsv", "--json", "--tokens", "punctuation", "--map", "#="])
    result = json.loads(capsys.readouterr().out)
    assert (result["wer"], result["cer"]) == pytest.approx((300 / 7, 900 / 20))
    assert (result["tokens"], result["missing"]) == ("punctuation", ["b.png"])


def test_an_empty_file_of_hypotheses_is_all_deleted(capsys):
    assert main(["score", "truth.tsv", "empty.tsv"]) == 0
    assert "WER 100.00%" in capsys.readouterr().out


@pytest.mark.parametrize("names", [("truth.tsv", "absent.tsv"), ("empty.tsv", "read.tsv")])
def test_an_unusable_file_is_named(capsys, names):
    assert main(["score", *names]) == 2
    assert capsys.readouterr().err.startswith(("hwr: absent.tsv", "hwr: empty.tsv"))
