import gzip
from pathlib import Path

import pytest

from hwr.cli import main
from hwr.language.arpa import read_arpa


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cats.txt").write_text("the cat sat.\nthe cat ran.\n")
    Path("dogs.gz").write_bytes(gzip.compress(b"a dog barked\n"))
    Path("lines.tsv").write_text("1.png\tthe cat slept\n")
    Path("empty.txt").touch()


def test_texts_and_transcripts_make_a_trigram():
    assert main(["lm", "cats.txt", "dogs.gz", "lines.tsv", "-o", "x.gz", "--word-list", "w"]) == 0
    assert Path("w").read_text() == ".\na\nbarked\ncat\ndog\nran\nsat\nslept\nthe\n"
    assert gzip.decompress(Path("x.gz").read_bytes()).startswith(b"\\data\\\nngram 1=12\n")
    assert read_arpa("x.gz").order == 3


def test_order_lexicon_and_pruning():
    main(["lm", "cats.txt", "-o", "x", "--order", "2", "--lexicon-size", "2", "--max-entries", "8"])
    model = read_arpa("x")
    assert (model.order, model.size, "cat" in model, "sat" in model) == (2, 8, True, False)


def test_characters():
    main(["lm", "cats.txt", "-o", "x", "--characters"])
    model = read_arpa("x")
    assert (model.order, "<space>" in model, "cat" in model) == (6, True, False)


def test_heldout_text_weights_the_sources(capsys):
    main(["lm", "cats.txt", "dogs.gz", "-o", "x", "--heldout", "lines.tsv"])
    model = read_arpa("x")
    assert "slept" not in model
    assert model.log_probs(["the", "cat"]).sum() > model.log_probs(["a", "dog"]).sum()
    assert "lines.tsv: perplexity" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("-o x", "give TEXT"),
        ("absent.txt -o x", "absent.txt: No such file"),
        ("empty.txt -o x", "empty.txt: holds no text"),
        ("cats.txt -o cats.txt", "would be overwritten"),
        ("cats.txt -o absent/x", "cannot be written"),
        ("--model english --order 4 -o x", "--order needs TEXT"),
    ],
)
def test_mistakes_are_named(capsys, arguments, complaint):
    assert main(["lm", *arguments.split()]) == 2
    assert complaint in capsys.readouterr().err
    assert not Path("x").exists()
