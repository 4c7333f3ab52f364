import contextlib
import gzip
import math
import os
import random

import numpy as np
import pytest

from hwr.language.arpa import read_arpa, write_arpa
from hwr.language.building import build_word_model
from hwr.language.ngram import END, START
from hwr.language.packing import pack_ngram, unpack_ngram
from hwr.language.tokens import tokenize
from hwr.support.errors import InputError

ARPA = """\
\\data\\
ngram 1=6
ngram 2=2
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-1.0\t</s>
-2.0\t<unk>
-0.5\tcafé\t-0.25
-0.7\tau\t-0.125
-0.9\t1.5

\\2-grams:
-0.3\tcafé au\t-0.75
-0.4\tau café

\\3-grams:
-0.1\tcafé au café

\\end\\
"""
WORDS = ["café", "au", "café", "au", "1.5"]
SCORES = [-0.5, -0.3, -0.1, -0.3, -0.75 - 0.125 - 0.9]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "x.arpa"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_arpa(path)

    return read


def log10(model, words):
    return model.log_probs(words) / math.log(10)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(ARPA, id="plain"),
        pytest.param(gzip.compress(ARPA.encode()), id="gzipped"),
        pytest.param(ARPA.replace("\t", "  "), id="spaces for tabs"),
        pytest.param(ARPA.replace("\n\n", "\n").strip(), id="no blank lines"),
        pytest.param(ARPA.replace("\n", " \r\n").encode("utf-16"), id="windows"),
        pytest.param(ARPA.replace("é", "e\u0301"), id="decomposed"),
        pytest.param("Made by a toolkit\n\n" + ARPA.replace("=", " =  "), id="preamble"),
        pytest.param(ARPA.replace("-99", "-inf").replace("-0.3", "-3e-1"), id="number forms"),
        pytest.param(ARPA.replace("-2.0\t<unk>\n", "").replace("=6", "=5"), id="no unk"),
        pytest.param(
            ARPA.replace("-99\t<s>\t-0.5\n-1.0\t</s>\n", "").replace("=6", "=4"), id="no markers"
        ),
    ],
)
def test_forms_of_one_model(read, content):
    np.testing.assert_allclose(log10(read(content), WORDS), SCORES, atol=1e-6)


def test_blocks_may_end_anywhere(read, monkeypatch):
    monkeypatch.setattr("hwr.language.arpa._CHARACTERS_AT_ONCE", 12)
    np.testing.assert_allclose(log10(read(ARPA), WORDS), SCORES, atol=1e-6)
    with pytest.raises(InputError, match="line 16"):
        read(ARPA.replace("-0.4", "?"))


def test_upper_case_unk(read):
    assert log10(read(ARPA.replace("<unk>", "<UNK>")), ["thé"]) == pytest.approx([-2])


def test_a_trigram_whose_bigrams_were_pruned(read):
    model = read(ARPA.replace("café au café", "au 1.5 au"))
    np.testing.assert_allclose(log10(model, ["au", "1.5", "au"]), [-0.7, -1.025, -0.1], atol=1e-6)
    np.testing.assert_allclose(log10(model, ["1.5", "au"]), [-0.9, -0.7], atol=1e-6)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("some text", "not an ARPA file"),
        (ARPA[:-20], "line 19"),
        (ARPA.replace("\\end\\", ""), "cut short"),
        (ARPA.replace("2=2", "2=3"), "promises 3 2-grams, but there are 2"),
        (ARPA.replace("-0.4\tau", "-0.4\tthé"), "line 16 .* 'thé' is not among"),
        (ARPA.replace("-0.4", "0.4"), "not logarithms"),
        (ARPA.replace("-0.75", "nan"), "not logarithms"),
        (ARPA.replace("-0.4", "-0,4"), "line 16"),
        ("\\data\\\n\\end\\", "no n-grams"),
    ],
)
def test_faults_are_named(read, content, complaint):
    with pytest.raises(InputError, match=f"x.arpa: .*{complaint}"):
        read(content)


def test_a_mutated_file_is_refused_or_gives_a_sound_model(read):
    chance, accepted = random.Random(0), 0
    for _ in range(300):
        at = chance.randrange(len(ARPA))
        insert = chance.choice(["", " ", "\n", "\\", "9", "-", "e9", "au ", "\xa0"])
        with contextlib.suppress(InputError):
            model = read(ARPA[:at] + insert + ARPA[at + chance.randrange(3) :])
            assert np.isfinite(unpack_ngram(pack_ngram(model, False)).log_probs(WORDS)).all()
            accepted += 1
    assert 0 < accepted < 300


@pytest.mark.parametrize("order", range(1, 7))
def test_a_written_model_reads_back(tmp_path, sentences, order):
    model = build_word_model([sentences(60)], alphabet=None, order=order).ngram
    write_arpa(model, tmp_path / "x.arpa.gz")
    again = read_arpa(tmp_path / "x.arpa.gz")
    assert (again.vocabulary, again.order) == (model.vocabulary, order)
    for ours, theirs in zip(model.tables, again.tables, strict=True):
        np.testing.assert_allclose(theirs, ours, atol=1e-4)


@pytest.mark.parametrize(("order", "max_entries"), [(2, None), (3, None), (3, 900), (5, 1500)])
def test_kenlm_gives_our_scores(tmp_path, sentences, order, max_entries):
    if os.environ.get("CI"):
        import kenlm
    else:
        kenlm = pytest.importorskip("kenlm", reason="kenlm is not installed (it needs a compiler)")
    model = build_word_model(
        [sentences(200, seed=1), sentences(200, seed=2)],
        alphabet=None,
        heldout=sentences(30, seed=3),
        order=order,
        max_entries=max_entries,
        sentences=True,
    ).ngram
    write_arpa(model, tmp_path / "x.arpa")
    oracle = kenlm.Model(str(tmp_path / "x.arpa"))
    for line in sentences(20, seed=1) + sentences(40, seed=4):
        words = tokenize(line)
        expected = [score for score, _, _ in oracle.full_scores(" ".join(words))]
        np.testing.assert_allclose(log10(model, [START, *words, END])[1:], expected, atol=1e-4)
