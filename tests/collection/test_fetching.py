"""Fetching from a server of our own. The guard against private addresses meets only mocks."""

import json
import socket

import httpx
import pytest

from hwr import InputError
from hwr.collection.inputs import read_collection
from hwr.formats.iiif import largest_image
from hwr.support.web import Downloader
from tests.layouts import alto_line, alto_xml, write
from tests.library import CONTEXT, Library, manifest
from tests.tagged_letters import write_scan

PUBLIC = "93.184.216.34"


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr("hwr.support.web.time.sleep", (waited := []).append)
    return waited


@pytest.fixture
def library(tmp_path, monkeypatch, waits):
    monkeypatch.setattr("hwr.collection.fetching.user_cache_path", lambda *_: tmp_path / "cache")
    with Library() as server:
        server.files = {f"/{n}": write_scan(tmp_path / f"{n}.png").read_bytes() for n in "abc"}
        yield server


def test_a_manifest_gives_its_pages_with_their_labels_and_its_fields(library):
    library.files["/m"] = manifest("/c", f"{library.address}/a", Creator="<p>Ann &amp; Co</p>")
    library.files["/short"] = 302, {"Location": "/m"}
    pages = read_collection(f"{library.address}/short").pages
    assert [page.image.read_bytes() for page in pages] == [library.files[n] for n in ("/c", "/a")]
    assert [page.filing.label for page in pages] == ["f. 1", "f. 2"]
    assert pages[0].filing.document.fields == {"author": "Ann & Co"}


def test_version_2_from_a_file_asks_for_the_largest_size_allowed(library, tmp_path):
    service = {"@id": f"{library.address}/s", "profile": "http://iiif.io/api/image/2/level1.json"}
    stated = {
        "@context": CONTEXT.format(2),
        "@type": "sc:Manifest",
        "label": [{"@value": "Brief", "@language": "de"}, {"@value": "Letter", "@language": "en"}],
        "sequences": [{"canvases": [{"label": 7, "images": [{"resource": {"service": service}}]}]}],
    }
    library.files["/s/info.json"] = {"width": 800, "height": 600, "profile": [{"maxWidth": 400}]}
    library.files["/s/full/400,/0/default.jpg"] = library.files["/a"]
    [page] = read_collection(write(tmp_path / "m.json", json.dumps(stated))).pages
    assert (page.filing.document.title, page.filing.label) == ("Letter", "7")


@pytest.mark.parametrize(
    ("info", "size"),
    [
        ({"@context": "image/3", "maxWidth": 400}, "max"),
        ({"@context": "image/3", "width": 4000, "height": 1000}, "2000,500"),
        ({}, "full"),
        ({"profile": ["level2", {"maxArea": 120_000}]}, "400,"),
        (
            {"profile": ["level0", {"maxWidth": 500}], "sizes": [{"width": 200, "height": 150}]},
            "200,",
        ),
    ],
)
def test_the_size_is_within_the_server_s_limits_and_ours(info, size):
    stated = json.dumps({"width": 800, "height": 600} | info).encode()
    assert largest_image("s", stated, 1_000_000) == f"s/full/{size}/0/default.jpg"


def test_failures_are_named_and_a_second_run_fetches_only_them(library, waits):
    scan = library.files.pop("/b")
    library.files["/m"] = manifest("/a", "/b", "/c", "/m")
    library.files["/c"] = [(429, {"Retry-After": "7"}), library.files["/c"]]
    first = read_collection(f"{library.address}/m")
    assert (len(first.pages), waits) == (2, [7])
    assert "page 2 (f. 2)" in first.problems[0] and "404" in first.problems[0]
    assert "page 4 (f. 4): /m: is no image" in first.problems[1]
    library.files["/b"], library.asked = scan, []
    pages = read_collection(f"{library.address}/m").pages
    assert [page.filing.label for page in pages] == ["f. 1", "f. 2", "f. 3"]
    assert library.asked == ["/m", "/b", "/m"]


def test_a_long_pause_ends_the_fetching(library):
    library.files |= {"/m": manifest("/a", "/b", "/c"), "/b": (503, {"Retry-After": "3600"})}
    collection = read_collection(f"{library.address}/m")
    assert len(collection.pages) == 1 and "60 minutes" in collection.problems[0]
    assert "/c" not in library.asked


def test_a_collection_that_holds_itself_is_read_once(library):
    members = [{"id": name} for name in ("/one", "/all", "/two")]
    library.files["/all"] = {"@context": CONTEXT.format(3), "type": "Collection", "items": members}
    library.files |= {"/one": manifest("/a", title="One"), "/two": manifest("/b", title="Two")}
    pages = read_collection(f"{library.address}/all").pages
    assert [page.filing.document.title for page in pages] == ["One", "Two"]


def test_a_manifest_that_only_lies_in_a_folder_is_not_fetched(library, tmp_path):
    write(tmp_path / "manifest.json", json.dumps(manifest(f"{library.address}/a")))
    assert len(read_collection(tmp_path).pages) == 3 and library.asked == []


def test_nothing_remote_can_name_a_file(library, tmp_path):
    secret = write_scan(tmp_path / "secret/scan.png")
    library.files["/m"] = manifest(secret.as_uri(), str(secret))
    collection = read_collection(f"{library.address}/m")
    assert collection.pages == [] and len(collection.problems) == 2
    library.files["/text.xml"] = alto_xml(alto_line(), image=str(secret)).encode()
    library.files["/mets"] = (
        b'<mets xmlns:x="http://www.w3.org/1999/xlink"><fileSec><fileGrp>'
        b'<file ID="a" MIMETYPE="image/png"><FLocat x:href="a"/></file>'
        b'<file ID="t"><FLocat x:href="text.xml"/></file></fileGrp></fileSec>'
        b'<structMap><div><fptr FILEID="a"/><fptr FILEID="t"/></div></structMap></mets>'
    )
    [page] = read_collection(f"{library.address}/mets").pages
    assert (page.lines[0].text, page.image.read_bytes()) == ("one", library.files["/a"])


@pytest.fixture
def mocked(monkeypatch):
    """A downloader whose names and connections are both mocks, and the requests that it makes."""

    def make(addresses, answer=lambda _: httpx.Response(200)):
        def look_up(host, *_, **__):
            return [(0, 0, 0, "", (found, 0)) for found in addresses.get(host, [host])]

        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        sent = []
        transport = httpx.MockTransport(lambda request: sent.append(request) or answer(request))
        return Downloader("https://library.invalid/m", transport), sent

    return make


@pytest.mark.parametrize(
    "private",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.0.9",
        "100.64.0.1",
        "::1",
        "::ffff:10.0.0.1",
        "fd00::1",
        "64:ff9b::a00:1",
    ],
)
def test_a_link_or_a_redirect_to_a_private_address_is_refused(mocked, private):
    redirect = httpx.Response(302, headers={"Location": "http://inner.invalid/"})
    addresses = {"library.invalid": [PUBLIC], "inner.invalid": [PUBLIC, private]}
    downloader, sent = mocked(addresses, lambda _: redirect)
    for address in ("http://inner.invalid/", "https://library.invalid/moved"):
        with pytest.raises(InputError, match="private address"):
            downloader.get(address, 10)
    assert [request.url.path for request in sent] == ["/moved"]


def test_only_the_given_server_may_be_private(mocked):
    downloader, _ = mocked({"library.invalid": ["10.0.0.1"]})
    assert downloader.get("https://library.invalid/a", 10)[0] == b""
    with pytest.raises(InputError, match="private address"):
        downloader.get("https://library.invalid:8443/a", 10)


def test_a_name_cannot_change_its_address_after_the_check(mocked):
    downloader, sent = mocked(addresses := {"library.invalid": [PUBLIC]})
    downloader.get("https://library.invalid/m", 10)
    addresses["library.invalid"] = ["10.0.0.1"]
    downloader.get("https://library.invalid/a", 10)
    assert [(r.url.host, r.headers["Host"]) for r in sent] == [(PUBLIC, "library.invalid")] * 2


def test_a_download_has_a_limit(mocked):
    downloader, _ = mocked(
        {"library.invalid": [PUBLIC]}, lambda _: httpx.Response(200, text="x" * 11)
    )
    with pytest.raises(InputError, match="larger than the limit"):
        downloader.get("https://library.invalid/a", 10)
