"""One served folder with all that works on it, and the pages as the API gives them."""

import importlib.util
import shutil
import uuid
import zlib
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Annotated, get_args

from fastapi import Depends, HTTPException, Request

from hwr.collection.zips import MAX_ENTRIES
from hwr.document.page import Page, Status
from hwr.imaging.loading import exif_orientation, scan_size
from hwr.server import schema
from hwr.server.catalogue import Catalogue, Entry
from hwr.server.folder import Folder
from hwr.server.guard import MAX_FILE_BYTES
from hwr.server.storing import Store
from hwr.server.teaching import LEAST_LINES, Teacher
from hwr.server.views import page_version, region_views, turn_of
from hwr.server.worker import Worker
from hwr.support.extras import install_command
from hwr.support.files import size_and_time
from hwr.support.text import printable

_MOST_PROBLEMS, _MOST_LETTERS = 100, 24


class Bench:
    def __init__(self, root: Path) -> None:
        self.folder = Folder(root)
        self.catalogue = Catalogue(self.folder)
        self.store = Store(self.catalogue)
        self.worker, self.teacher = Worker(self.store), Teacher(self.catalogue)
        self._run = uuid.uuid4().hex[:8]

    def start(self) -> None:
        shutil.rmtree(self.folder.own("incoming"), ignore_errors=True)
        for path in self.folder.root.glob(f".export-{'[0-9a-f]' * 32}.*"):
            path.unlink(missing_ok=True)
        self.worker.start()
        self.teacher.resume()

    def stop(self) -> None:
        self.teacher.stop(forget=False)
        self.worker.stop()

    def entry(self, id_: str) -> Entry:
        if (entry := self.catalogue.entries.get(id_)) is None:
            raise HTTPException(
                404 if self.catalogue.is_listed else 503, "That page is not in the folder."
            )
        return entry

    def collection(self) -> schema.Collection:
        entries, settings = list(self.catalogue.entries.values()), self.folder.settings
        letters = Counter(
            letter
            for entry in entries
            if entry.summary.letters
            for letter in entry.summary.letters.split()
        )
        problems = [*filter(None, [self.worker.trouble]), *self.catalogue.problems[:_MOST_PROBLEMS]]
        return schema.Collection(
            id=f"{zlib.crc32(ascii(self.folder.root).encode()):08x}",
            name=printable(self.folder.root.name),
            revision=f"{self._run}-{self.catalogue.revision}",
            is_listed=self.catalogue.is_listed,
            pages=dict.fromkeys(get_args(Status), 0)
            | Counter(entry.summary.status for entry in entries),
            checked=sum(entry.summary.checked for entry in entries),
            waiting=sum(map(self.worker.is_waiting, entries)),
            problems=problems,
            model=settings.model,
            language=settings.language,
            models=self.folder.models(),
            letters=settings.letters,
            used_letters=[letter for letter, _ in letters.most_common(_MOST_LETTERS)],
            teaching=self.teacher.status,
            install=None if importlib.util.find_spec("torch") else install_command("torch"),
            limits=schema.Limits(
                file_bytes=MAX_FILE_BYTES, files=MAX_ENTRIES, teaching_lines=LEAST_LINES
            ),
        )

    def summary(self, entry: Entry) -> schema.PageSummary:
        assert entry.page.image is not None
        return schema.PageSummary(
            id=entry.id,
            name=entry.name,
            problem=entry.problem,
            waiting=self.worker.is_waiting(entry),
            scan=f"{zlib.crc32(repr(size_and_time(entry.page.image)).encode()):x}",
            **{n: getattr(entry.summary, n) for n in ("status", "confidence", "lines", "checked")},
        )

    def page(self, entry: Entry, page: Page) -> schema.Page:
        ids, shown = list(self.catalogue.entries), as_shown(page)
        place = ids.index(entry.id) if entry.id in ids else 0
        codes = Counter(filter(None, (line.transcription.language for line in page.lines)))
        return schema.Page(
            **dict(self.summary(entry)),
            version=page_version(page),
            size=shown.size,  # type: ignore[arg-type]
            turn=turn_of(page),
            language=next(iter(dict(codes.most_common(1))), ""),
            regions=region_views(shown),
            previous=ids[place - 1] if place else None,
            next=next(iter(ids[place + 1 : place + 2]), None),
        )


def as_shown(page: Page) -> Page:
    """In pixels of the scan."""
    assert page.image is not None
    size, is_turned = _geometry(page.image, page.image_index, size_and_time(page.image))
    if page.layout and (is_turned or page.size not in (None, size)):
        from hwr.server.recognizing import in_pixels

        return in_pixels(page)
    return page.scaled_to(size)


@lru_cache(maxsize=1024)
def _geometry(path: Path, index: int, _state: object) -> tuple[tuple[int, int], bool]:
    return scan_size(path, index), exif_orientation(path, index) > 1


def _of_request(request: Request) -> Bench:
    return request.app.state.bench  # type: ignore[no-any-return]


Served = Annotated[Bench, Depends(_of_request)]
