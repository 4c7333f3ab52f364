import errno
import io
import os
import subprocess
import sys

import pytest
from PIL import Image

from hwr.cli import main
from tests.fixed_scores import see_only
from tests.letters import LETTER, correct, page_in, reads_as, texts_in, write_layout, write_scan
from tests.server.conftest import Client, until


def test_a_scan_is_read_into_a_file_beside_it(client, folder):
    page = client.page()
    assert reads_as(client.texts()) and texts_in(folder / "letter.xml") == client.texts()
    assert (page["status"], page["language"]) == ("read", "en")
    assert client.get(f"pages/{page['id']}/image").content == (folder / "letter.png").read_bytes()


def test_looking_at_another_program_s_file_changes_nothing(folder, serve):
    before = write_layout(folder / "a.xml").read_bytes()
    client = serve()
    assert client.texts() == list(LETTER) and (folder / "a.xml").read_bytes() == before
    client.type(client.page(), 0, "Sir,")
    assert [path.read_bytes() for path in folder.glob(".hwr/originals/*")] == [before]


def test_a_line_has_an_author_marks_and_a_history(client, folder):
    guess, marks = client.texts()[0], [{"kind": "unclear", "start": 0, "stop": 3}]
    client.type(client.page(), 0, "Sir, I", name="Ada", marks=marks)
    client.type(page := client.page(), 1, page["lines"][1]["text"])
    first, second, *_ = client.page()["lines"]
    assert (first["author"]["name"], first["marks"]) == ("Ada", marks)
    assert [line.author.act for line in page_in(folder / "letter.xml").lines[:2]] == [
        "edited",
        "confirmed",
    ]
    history = client.get(f"pages/{page['id']}/lines/{first['id']}/history").json()
    assert [(row["text"], row["author"]["act"]) for row in history] == [(guess, "read")]
    assert client.type(client.page(), 1, None).json()["author"]["act"] == "read"
    assert client.texts()[1] == second["text"]


def test_nobody_is_overwritten_silently(client, folder):
    page = client.page()
    assert client.type(page, 0, "one tab").is_success
    assert client.type(page, 0, "another tab").status_code == 409
    correct(folder / "letter.xml", 1, "a command")
    assert client.type(page, 1, "the tab again").status_code == 409
    assert client.edit(page, regions=[]).status_code == 409
    assert client.type(page, 2, "a free line").is_success
    assert client.texts()[:3] == ["one tab", "a command", "a free line"]


def test_a_command_works_on_the_same_folder(client, folder):
    client.type(client.page(), 0, "Sir,")
    assert (
        main(["decode", str(folder), "--model", "open", "--format", "page", "-o", str(folder)]) == 0
    )
    assert [path.name for path in folder.glob("*.xml")] == ["letter.xml"]
    first, second, *_ = client.page()["lines"]
    assert (first["text"], second["author"]["name"]) == ("Sir,", "open.hwr")


def test_what_was_saved_survives_a_kill(folder, serve):
    write_scan(folder / "letter.png")
    command = [sys.executable, "-m", "hwr", "serve", folder, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            client = Client(process.stdout.readline().strip())
            assert client.type(client.page(), 0, "Sir,").is_success
        finally:
            process.kill()
    assert serve().texts()[0] == "Sir,"


def test_a_full_disk_is_named(client, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    page = client.page()
    monkeypatch.setattr(os, "fsync", refuse)
    answer = client.type(page, 0, "Sir,")
    assert answer.status_code == 507 and "No space left" in answer.json()["detail"]
    assert reads_as(client.texts())


def test_another_model_reads_only_the_unchecked_lines_again(client):
    client.type(client.page(), 0, "Sir,")
    assert client.patch("collection", json={"model": "open", "language": "en"}).is_success
    authors = [line["author"]["name"] for line in client.page()["lines"]]
    assert authors == ["", *["open.hwr (en)"] * 3] and client.texts()[0] == "Sir,"
    assert client.patch("collection", json={"model": "../x.hwr"}).status_code == 400


def test_a_changed_line_is_read_at_once(client):
    client.type(client.page(), 0, "Sir,")
    page = client.page()
    first, second, _, last = page["lines"]
    redrawn = {"baseline": [second["baseline"][0], second["baseline"][-1]]}
    answer = client.edit(
        page, regions=[{"type": "MarginTextZone", "lines": [last, first, redrawn]}]
    )
    [region] = answer.json()["regions"]
    assert region["type"] == "MarginTextZone"
    assert reads_as([line["text"] for line in region["lines"]], [LETTER[3], "Sir,", LETTER[1]])


def test_turning_a_page_finds_its_lines_anew(client):
    assert not reads_as(
        [
            x["text"]
            for r in client.edit(client.page(), turn=180).json()["regions"]
            for x in r["lines"]
        ]
    )
    client.edit(client.page(), turn=0)
    assert reads_as(client.texts())


def test_a_pasted_transcript_is_divided_among_the_unchecked_lines(client):
    client.type(client.page(), 3, "mine")
    assert client.edit(client.page(), transcript=" ".join(LETTER)).json()["unplaced"] == []
    assert client.texts() == [*LETTER[:3], "mine"]


def test_the_rest_of_a_line_follows_a_corrected_start(client, monkeypatch):
    page = client.page()
    see_only(monkeypatch, "We kept the blue book for a friend")
    path = f"pages/{page['id']}/lines/{page['lines'][2]['id']}/completion"
    answer = client.get(path, params={"start": "We wept the"}).json()
    assert answer["rest"] == "blue book for a friend"


def test_the_worst_lines_come_first_and_leave_once_checked(client):
    page = client.page()
    listed = [item["line"] for item in client.get("lines").json()]
    assert listed[0]["confidence"] <= listed[-1]["confidence"] and len(listed) == 4
    client.type(page, 0, "Sir,")
    client.edit(client.page(), done=False)
    assert len(client.get("lines").json()) == 3
    assert client.edit(client.page(), done=True).json()["status"] == "done"
    assert client.get("lines").json() == []


def test_what_was_just_typed_is_found(client):
    def hits(query):
        return client.get("hits", params={"query": query}).json()["hits"]

    page = client.page()
    assert until(lambda: hits("garden"))[0]["line"] == page["lines"][0]["id"]
    client.type(page, 1, "and my Monterey sold the horses on Monday.")
    [hit] = hits("Monte*")
    assert (hit["text"], hit["probability"]) == ("Monterey", 1) and not hits("brother")


@pytest.mark.parametrize("name", ["wide.jpg", "wide.tif"])
def test_a_scan_too_large_for_a_browser_is_reduced_and_keeps_its_shape(folder, serve, name):
    Image.new("RGB", (6000, 400), "white").save(folder / name)
    client = serve()
    address = f"pages/{client.page()['id']}/image"
    for query, size in ("", (3000, 200)), ("?side=300", (300, 20)), ("?turn=90", (200, 3000)):
        assert Image.open(io.BytesIO(client.get(address + query).content)).size == size
