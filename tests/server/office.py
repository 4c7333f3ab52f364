"""A served folder without threads or a model, for tests that must know exactly what has happened.

Scan number n is a sheet of grey n, and every text that is written for it begins with `scan{n}`.
"""

import io
import uuid
import zipfile
from dataclasses import replace
from types import SimpleNamespace

from fastapi.testclient import TestClient
from PIL import Image

from hwr.aligning.aligner import AlignedPage
from hwr.document.page import Author
from hwr.document.results import RecognizedLine, with_lines
from hwr.document.transcription import Transcription
from hwr.editing.layout import moved_line, new_line, new_region
from hwr.imaging.loading import load_scan
from hwr.server.app import make_app
from hwr.server.recognizing import PageReading
from hwr.server.workspace import Workspace
from tests.layouts import page_line, page_region, page_xml

SIZE = 400, 200


def scan(*numbers, format="PNG"):
    first, *others = (Image.new("L", SIZE, number) for number in numbers)
    first.save(stream := io.BytesIO(), format, save_all=bool(others), append_images=others)
    return stream.getvalue()


def number_of(path, index=0):
    return load_scan(path, index).convert("L").getpixel((0, 0))


def layout(image, *texts, creator="", extra=""):
    """Another program's file."""
    lines = "".join(
        page_line(
            f"l{n}", text, f"10,{y - 30} 390,{y - 30} 390,{y} 10,{y}", f"10,{y} 390,{y}", extra
        )
        for n, text in enumerate(texts, 1)
        for y in [50 * n]
    )
    xml = page_xml(page_region(lines), image, 'imageWidth="{}" imageHeight="{}"'.format(*SIZE))
    head = f"<Metadata><Creator>{creator}</Creator></Metadata><Page " if creator else "<Page "
    return xml.replace("<Page ", head, 1).encode()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


class GreyReader:
    """Stands in for the model, and reads a scan's number off its grey."""

    def __init__(self, stamp, scored):
        self.author, self._scored = Author("read", stamp), scored

    def read_page(self, page, quarters=None):
        if not page.lines:
            region = new_region("MainZone", None, "region1")
            lines = (
                moved_line(new_line(f"line{n}"), ((10, 50 * n), (390, 50 * n)), None, 40)
                for n in (1, 2, 3)
            )
            lines = tuple(replace(line, region="region1") for line in lines)
            page = replace(page, size=SIZE, regions=(region,), lines=lines)
        names = [line.name for line in page.lines if not line.is_by_person]
        return PageReading(self.read_lines(page, names), {}, [])

    def read_lines(self, page, names):
        self._scored.append(number := number_of(page.image, page.image_index))
        text = f"scan{number} guess"
        read = {"text": text, "transcription": Transcription(text, (), 0.5), "author": self.author}
        return with_lines(page, [replace(x, **read) if x.name in names else x for x in page.lines])

    def align(self, page, text):
        rows = zip(page.lines, text.splitlines(), strict=False)
        shares = (replace(line, text=row, doubtful="?" in row) for line, row in rows)
        return AlignedPage(page, tuple(RecognizedLine(x, Transcription(x.text)) for x in shares))

    def spot_lines(self, page, names):
        self._scored.append(number_of(page.image, page.image_index))
        return {}

    def language_of(self, page, scores):
        return "en"

    def learn_words(self, words):
        return set()


class Office:
    def __init__(self, folder):
        self.folder, self.scored = folder, []
        self._app = make_app()
        self.http = TestClient(self._app, "http://127.0.0.1/api/v1/")
        self.restart()

    def restart(self):
        if old := getattr(self, "workspace", None):
            old.stop()
        self.workspace = Workspace(self.folder)
        self._app.state.opener = SimpleNamespace(workspace=self.workspace)
        worker, scored = self.workspace.worker, self.scored

        class WithoutModel(type(worker)):
            readers = {}  # noqa: RUF012

            @property
            def recognizer(self):
                stamp = self.folder.settings.stamp
                return self.readers.setdefault(stamp, GreyReader(stamp, scored))

        worker.__class__ = WithoutModel
        self.workspace.clear_leftovers()
        self.workspace.catalogue.look()

    def work(self):
        """What the server's threads do in a quiet minute."""
        self.workspace.catalogue.look()
        for _ in range(500):
            if not self.workspace.worker.step(is_quiet=True):
                return
        raise AssertionError("the worker never comes to rest")

    def put(self, name, content):
        """As a file manager does."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content)

    def drop(self, files):
        drop = uuid.uuid4().hex
        for name, content in files.items():
            self.http.post(
                "files", params={"name": name, "drop": drop}, content=content
            ).raise_for_status()
        return self.http.post(f"drops/{drop}").raise_for_status().json()

    def get(self, path, **params):
        answer = self.http.get(path, params=params)
        assert answer.is_success, answer.text
        return answer.json()

    def ids(self):
        return {page["name"]: page["id"] for page in self.get("pages", limit=1000)["pages"]}

    def page(self, name_or_id):
        return with_flat_lines(self.get(f"pages/{self.ids().get(name_or_id, name_or_id)}"))

    def texts(self, name_or_id):
        return [line["text"] for line in self.page(name_or_id)["lines"]]

    def type(self, page, number, text, **more):
        line = page["lines"][number]
        edit = {"version": line["version"], "text": text, **more}
        return self.http.put(f"pages/{page['id']}/lines/{line['id']}", json=edit)

    def apply(self, page, op, **fields):
        version = None if op == "undo" else page["version"]
        body = {"version": version, "operation": {"op": op, **fields}}
        return self.http.post(f"pages/{page['id']}/operations", json=body)

    def undo(self, page, answer):
        revision = answer.json()["revision"]
        return self.apply(page, "undo", first=revision, last=revision)

    def found(self, query):
        return [hit["page"]["name"] for hit in self.get("hits", query=query)["hits"]]


def with_flat_lines(page):
    return page | {"lines": [line for region in page["regions"] for line in region["lines"]]}
