import io
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from rapidfuzz.fuzz import ratio

from hwr.aligning.confirmed import confirmed_lines
from hwr.asking.address import Address
from hwr.asking.answers import Answers
from hwr.cli import main
from hwr.collection.inputs import read_collection
from hwr.collection.truth import read_truth
from hwr.document.page import Page
from tests.chat_server import chat_server, failed, picture_of, said
from tests.rendering import render_page

LINES = [
    "The captain found a letter",
    "near the river before winter",
    "and kept the blue book",
    "Mary bought some bread",
]
TEXT = "\n".join(LINES)


@pytest.fixture
def scan(tmp_path, asking):
    (tmp_path / "scans").mkdir()
    Image.fromarray(render_page(LINES).image).save(tmp_path / "scans/page.png")
    return tmp_path / "scans/page.png"


def checked(scan, answer):
    scan.with_suffix(".txt").write_text(answer, encoding="utf-8")
    assert main(["align", str(scan), "--by", "seer", "-o", str(scan.parent.parent / "out")]) == 0
    return read_collection(scan.parent.parent / "out").pages[0]


def authors(page):
    return [line.author.name for line in page.lines]


def test_a_transcript_is_checked_and_stays_the_model_s(scan, tmp_path, capsys):
    invented = "Queen Victoria telegraphed immediately afterwards from Edinburgh"
    page = checked(scan, f"Here is the text:\n**{LINES[0]}**\n{LINES[1]}\n{LINES[3]}\n{invented}")
    assert [page.lines[n].text for n in (0, 1, 3)] == [LINES[n] for n in (0, 1, 3)]
    assert ratio(page.lines[2].text, LINES[2]) > 70
    assert authors(page) == ["seer", "seer", "general.hwr", "seer"]
    assert "not found on the page: Queen Victoria" in capsys.readouterr().err
    assert not any(line.text for line in read_truth(tmp_path / "out").pages[0].lines)


def test_a_wrong_word_is_doubted_or_replaced_and_is_not_learned(scan):
    page = checked(scan, TEXT.replace("river", "mountains"))
    word = page.lines[1].transcription.words[2]
    assert word.confidence < 0.8 or word.text != "mountains"
    assert "mountains" in (word.text, *word.alternatives) and word.alternatives
    assert np.median([w.confidence for w in page.lines[0].transcription.words]) > 0.8
    taught = confirmed_lines(page)
    assert LINES[0] in [line.text for line in taught]
    assert not any("mountains" in line.text for line in taught)


@pytest.mark.parametrize(
    "answer", ["", "I'm sorry, I can't read this.", "Je ne peux pas vous aider."]
)
def test_a_refusal_leaves_our_reading(scan, answer):
    page = checked(scan, answer)
    assert ratio("\n".join(line.text for line in page.lines), TEXT) > 80
    assert set(authors(page)) == {"general.hwr"}


def test_a_transcript_gives_its_order_to_lines_that_were_found(scan):
    order = [LINES[n] for n in (1, 2, 3, 0)]
    assert [line.text for line in checked(scan, "\n".join(order)).lines] == order


def decode(scan, server, *options):
    reader = "--reader", server.url, "--reader-model", "seer"
    return main(["decode", str(scan.parent), *reader, *map(str, options)])


def test_no_page_is_paid_for_twice_and_the_key_is_kept_nowhere(scan, tmp_path, capsys, asking):
    with chat_server(said(TEXT.upper())) as server:
        assert decode(scan, server, "--format", "page", "-o", tmp_path / "out") == 0
        scan.rename(scan.with_name("renamed.png"))
        assert decode(scan, server, "--format", "json") == 0
    [(_, _, body)] = server.requests
    assert picture_of(body).size == Image.open(scan.with_name("renamed.png")).size
    out, err = capsys.readouterr()
    assert len([json.loads(row) for row in out.splitlines()]) == len(LINES)
    files = [*(tmp_path / "out").rglob("*.*"), *asking.iterdir()]
    assert "sk-secret" not in out + err + "".join(p.read_text("latin-1") for p in files)


def test_copies_of_a_scan_that_are_read_at_once_are_paid_for_once(scan):
    shutil.copy(scan, scan.with_stem("copy"))
    pages = [Page(path.name, image=path) for path in scan.parent.iterdir()]
    with chat_server(lambda _: time.sleep(0.3) or said(TEXT)) as server:
        answers = Answers(Address.parse(server.url, "seer"))
        with ThreadPoolExecutor() as pool:
            assert [answer.text for answer in pool.map(answers.of, pages)] == [TEXT] * 2
    assert len(server.requests) == 1


def test_a_page_that_fell_back_is_asked_about_in_the_next_run(scan, tmp_path, capsys):
    options = "--format", "page", "-o", tmp_path / "out"
    with chat_server(failed(400, "too large"), said(TEXT[:55], "length")) as server:
        assert decode(scan, server, *options) == 1
        assert set(authors(read_collection(tmp_path / "out").pages[0])) == {"general.hwr"}
        assert decode(scan, server, *options) == 0
    assert authors(read_collection(tmp_path / "out").pages[0]) == ["seer"] * 2 + ["general.hwr"] * 2
    err = capsys.readouterr().err
    assert "400: too large" in err and "was cut off" in err


def test_only_doubted_pages_are_sent(scan):
    with chat_server(said(TEXT)) as server:
        assert decode(scan, server, "--reader-below", 0.01) == 0 and not server.requests
        assert decode(scan, server, "--reader-below", 1) == 0 and len(server.requests) == 1


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stdin", "options", "sent"),
    [
        (io.StringIO("y"), (), 0),
        (Terminal("\n"), (), 0),
        (Terminal("y\n"), (), 1),
        (None, ["--send-scans"], 1),
    ],
)
def test_no_scan_leaves_the_computer_unasked(scan, monkeypatch, capsys, stdin, options, sent):
    monkeypatch.setattr(Address, "is_at_home", False)
    monkeypatch.setattr("sys.stdin", stdin)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with chat_server(said(TEXT)) as server:
        assert decode(scan, server, *options) == (0 if sent else 2)
    assert len(server.requests) == sent
    assert "1 scan will be sent, unencrypted, to 127.0.0.1" in capsys.readouterr().err


def test_one_command_asks_and_learns(scan, tmp_path, capsys):
    for number in range(3):
        Image.fromarray(render_page(LINES).image[number + 1 :]).save(scan.with_stem(f"p{number}"))
    options = "--reader-model", "seer", "--reader-pages", "2", "--epochs", "1"
    with chat_server(said(TEXT)) as server:
        command = ["train", str(scan.parent), "--reader", server.url, *options]
        assert main([*command, "-o", str(tmp_path / "own.hwr")]) == 0
    assert len(server.requests) == 2 and main(["info", str(tmp_path / "own.hwr")]) == 0
    assert "Taught from transcripts by seer" in capsys.readouterr().out
