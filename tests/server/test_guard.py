import errno
import io
import os
import socket
import zipfile
from functools import partial
from pathlib import Path

import httpx
import pytest

from hwr import InputError
from hwr.server.serving import Server
from tests.layouts import page_line, page_region, page_xml, write
from tests.letters import write_scan


@pytest.mark.parametrize(
    "path", ["/", "/workbench.js", "/api/v1/collection", "/api/v1/openapi.json"]
)
def test_every_request_needs_the_token(serve, path):
    client = serve()
    url = client.base_url.join(path)
    assert client.get(url).status_code == 200
    assert client.get(url, headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_the_first_address_lets_a_browser_in_but_no_other_site(serve):
    client = serve()
    url = client.base_url.join("collection")
    with httpx.Client(trust_env=False) as browser:
        assert client.url.startswith("http://127.0.0.1:") and browser.get(client.url).is_success
        assert browser.get(url).status_code == 200
        assert browser.get(url, headers={"Sec-Fetch-Site": "same-site"}).status_code == 401
    for header, value in ("Host", "other.example"), ("Origin", "http://other.example"):
        assert client.get(url, headers={header: value}).status_code == 403


def test_nothing_outside_the_folder_is_shown(folder, serve):
    outside = write_scan(folder.parent / "private" / "scan.png")
    (folder / "link.png").symlink_to(outside)
    (folder / "linked").symlink_to(outside.parent)
    write(folder / "a.xml", page_xml(page_region(page_line()), "../private/scan.png"))
    client = serve()
    client.settle()
    assert client.get("pages").json()["total"] == 0
    assert all("outside the folder" in problem for problem in client.collection()["problems"])
    assert len(client.collection()["problems"]) == 2


def test_nothing_is_written_outside_the_folder(folder, serve, tmp_path):
    scan, stream, client = write_scan(tmp_path / "a.png").read_bytes(), io.BytesIO(), serve()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("../../zipped.png", scan)
    for name, content in ("../up.png", scan), ("..\\back.png", scan), ("z.zip", stream.getvalue()):
        assert len(client.add(name, content).json()["pages"]) == 1
    assert {path.name for path in tmp_path.iterdir()} == {"a.png", "letters"}
    assert client.add("run.py", b"").status_code == 400


def test_a_file_past_the_limit_is_refused_before_it_is_sent(serve):
    client = serve()
    host, port = client.base_url.host, client.base_url.port
    with socket.create_connection((host, port)) as connection:
        connection.sendall(
            f"POST /api/v1/files?name=a.png&token={client.token} HTTP/1.1\r\n"
            f"Host: {host}:{port}\r\nContent-Length: {2 << 30}\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_folder_is_served_once(folder, serve):
    serve()
    with pytest.raises(InputError, match="another `hwr serve` has it open"):
        Server(folder, port=0)


def test_a_browser_s_cookie_opens_nothing_but_the_workbench_s_own_files(serve):
    client = serve()
    with httpx.Client(trust_env=False, headers={"User-Agent": "Mozilla/5.0"}) as browser:
        assert client.token not in browser.get(client.url).headers["Set-Cookie"]
        script = browser.get(client.base_url.join("/workbench.js"))
        assert script.headers["Content-Type"].startswith("text/javascript")
        assert browser.get(client.base_url.join("collection")).status_code == 401


def test_a_body_of_countless_values_is_refused_unparsed(serve):
    lines = [{"baseline": [[]] * 9_000}] * 200
    answer = serve().patch("pages/any", json={"version": "", "regions": [{"lines": lines}]})
    assert answer.status_code == 413 and "values" in answer.json()["detail"]


def test_a_drive_without_locks_is_still_served_once(folder, serve, monkeypatch):
    fcntl = pytest.importorskip("fcntl")

    def refuse(descriptor, operation, lock=fcntl.flock):
        if any(os.path.samestat(os.fstat(descriptor), p.stat()) for p in folder.rglob("serving")):
            raise OSError(errno.ENOLCK, "No locks available")
        lock(descriptor, operation)

    monkeypatch.setattr(fcntl, "flock", refuse)
    assert serve().get("collection").is_success
    with pytest.raises(InputError, match="another `hwr serve` has it open"):
        Server(folder, port=0)


def test_no_scan_is_looked_for_outside_the_folder(office, monkeypatch):
    outside, touched = write_scan(office.folder.parent / "scans" / "a.png").parent, []
    for name, image in (
        ("a.xml", "a.png"),
        ("b.xml", "../scans/a.png"),
        ("c.xml", outside / "a.png"),
    ):
        write(office.folder / name, page_xml(page_region(page_line()), image))

    def spy(real, is_listing, path, *more, **options):
        place = Path(os.path.normpath(str(getattr(path, "path", path))))
        if place.is_relative_to(outside) or (is_listing and place == outside.parent):
            touched.append(path)
        return real(path, *more, **options)

    for call in "stat", "lstat", "scandir", "listdir":
        monkeypatch.setattr(os, call, partial(spy, getattr(os, call), "dir" in call))
    office.work()
    office.drop({"d.xml": (office.folder / "c.xml").read_bytes()})
    assert touched == [] and len(office.get("collection")["strays"]) == 4
