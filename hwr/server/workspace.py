"""One served folder with all that works on it, and its pages as the API gives them."""

import importlib.util
import shutil
import uuid
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Annotated, cast, get_args

from fastapi import Depends, HTTPException, Request

from hwr.collection.zips import MAX_ENTRIES
from hwr.document.page import Page, Status
from hwr.editing.versions import page_version
from hwr.server import schema
from hwr.server.asking_job import AskingJob
from hwr.server.catalogue import Catalogue, GoneError
from hwr.server.documents import Documents
from hwr.server.entries import Entry
from hwr.server.fetching_job import FetchingJob
from hwr.server.filing import Filing
from hwr.server.finetuning_job import FinetuningJob
from hwr.server.finetuning_plan import LEAST_LINES, LEAST_UNCHECKED_LINES
from hwr.server.folder import OWN, Folder
from hwr.server.guard import MAX_FILE_BYTES
from hwr.server.operation import Desk
from hwr.server.searching import Search
from hwr.server.storing import Store, as_shown
from hwr.server.table_views import table_views
from hwr.server.views import region_views
from hwr.server.worker import Worker
from hwr.support.extras import install_command
from hwr.support.files import remove_partial_files
from hwr.support.text import printable

_MOST_PROBLEMS, _MOST_LETTERS = 100, 24


class Workspace:
    def __init__(self, root: Path, may_choose: bool = False) -> None:
        self.folder, self._may_choose = Folder(root), may_choose
        self.catalogue = Catalogue(self.folder)
        self.store = Store(self.catalogue)
        self.search, self.filing = Search(self.store), Filing(self.store)
        self.worker = Worker(self.store, self.search)
        self.finetuning = FinetuningJob(self.worker)
        self.asking = AskingJob(self.worker, self.finetuning)
        self.documents, self.fetching = Documents(self.catalogue), FetchingJob(self.catalogue)
        self._run = uuid.uuid4().hex[:8]

    def start(self) -> None:
        self.clear_leftovers()
        self.worker.start()
        self.finetuning.resume()

    def stop(self) -> None:
        self.asking.stop()
        self.fetching.stop()
        self.finetuning.stop(forget=False)
        self.worker.stop()

    def clear_leftovers(self) -> None:
        """A run that was killed leaves halves of uploads, exports and its own files."""
        root, incoming = self.folder.root, self.folder.own("incoming")
        exports = [path.name for path in incoming.glob(".export-*")]
        remove_partial_files(root, exports)
        for path in (*root.glob(f".export-{'[0-9a-f]' * 32}.*"), *(root / OWN).rglob(".*.partial")):
            path.unlink(missing_ok=True)
        shutil.rmtree(incoming, ignore_errors=True)

    def entry(self, id_: str) -> Entry:
        try:
            return self.catalogue.current(id_)
        except GoneError as error:
            if self.catalogue.is_listed:
                raise
            raise HTTPException(503, "The folder is still being listed.") from error

    def desk(self, page_id: str, person: str) -> Desk:
        return Desk(self.store, self.entry(page_id), person, lambda: self.worker.recognizer)

    def collection(self) -> schema.Collection:
        catalogue, settings, models = self.catalogue, self.folder.settings, self.folder.models()
        with catalogue.lock:
            strays = list(islice(self.filing.strays(), _MOST_PROBLEMS))
            remarks = self.worker.remarks.copy().values()
            failures = [remark.text for remark in remarks if remark.failed_on]
            problems = [self.worker.trouble, *catalogue.problems, *failures]
            problems += self.worker.forms.problems
            problems = list(dict.fromkeys(filter(None, problems)))[:_MOST_PROBLEMS]
            letters = Counter(catalogue.total("letters")).most_common(_MOST_LETTERS)
            return schema.Collection(
                id=self.folder.id,
                name=printable(self.folder.root.name),
                may_choose=self._may_choose,
                revision=f"{self._run}-{catalogue.revision}",
                is_listed=catalogue.is_listed,
                pages=dict.fromkeys(get_args(Status), 0) | catalogue.total("statuses"),
                checked=catalogue.total("lines").get("checked", 0),
                unchecked=catalogue.total("lines").get("unchecked", 0),
                waiting=len(self.worker.unread) + len(self.worker.unfitted),
                tables=catalogue.total("lines").get("tables", 0),
                unsearched=self.search.count_due(),
                is_paused=settings.is_paused,
                problems=problems + [stray.problem for stray in strays],
                strays=strays,
                imports=self._imports(),
                removed=len(self.filing.removed),
                model=settings.model,
                language=settings.language,
                models=models,
                letters=settings.letters,
                used_letters=[letter for letter, _ in letters],
                fetching=self.fetching.status,
                teaching=self.finetuning.status,
                install=None if importlib.util.find_spec("torch") else install_command("torch"),
                limits=schema.Limits(
                    file_bytes=MAX_FILE_BYTES,
                    files=MAX_ENTRIES,
                    teaching_lines=LEAST_LINES,
                    self_training_lines=LEAST_UNCHECKED_LINES,
                ),
            )

    def _imports(self) -> list[schema.Import]:
        """An answer counts at once, though the worker may be long in writing it on the pages."""
        counts, by_id = Counter(self.catalogue.total("imports")), self.catalogue.entries.by_id
        for entry in filter(None, map(by_id.get, self.folder.settings.answers)):
            if program := entry.summary.program:
                counts[entry.box, program, entry.summary.is_by_people] -= 1
                counts[entry.box, program, self.worker.is_by_people(entry)] += 1
        return [
            schema.Import(folder=printable(box), program=program, is_by_people=answer, pages=pages)
            for (box, program, answer), pages in (+counts).items()
        ]

    def summary(self, entry: Entry) -> schema.PageSummary:
        remark, summary = self.worker.remarks.get(entry.id), entry.summary
        return schema.PageSummary(
            id=entry.id,
            name=entry.name,
            heading=self.documents.heading(entry),
            problem=remark.text if remark else "",
            waiting=entry.id in self.worker.unread or entry.id in self.worker.unfitted,
            scan=f"{zlib.crc32(entry.digest.encode()):x}",
            turn=cast(schema.Turn, summary.turn),
            misfit=summary.misfit if summary.misfit and self.worker.forms.of(entry) else "",
            **{n: getattr(summary, n) for n in ("status", "confidence", "lines", "checked")},
        )

    def page(self, entry: Entry, page: Page) -> schema.Page:
        previous, following = self.documents.neighbours(entry)
        codes = Counter(filter(None, (line.transcription.language for line in page.lines)))
        return schema.Page(
            **dict(self.summary(entry)),
            version=page_version(page),
            size=page.size or as_shown(page).size,  # type: ignore[arg-type]
            language=next(iter(dict(codes.most_common(1))), ""),
            regions=region_views(page),
            tables=table_views(page),
            previous=previous.id if previous else None,
            next=following.id if following else None,
            file=printable(entry.scan).removeprefix("./"),
            pages_in_file=len(self.catalogue.on_scan(entry.scan)),
        )


def _of_request(request: Request) -> Workspace:
    """Another folder may be served on the port that an old tab still asks."""
    workspace: Workspace | None = request.app.state.opener.workspace
    if workspace is None:
        raise HTTPException(428, "No folder has been chosen yet.")
    if request.headers.get("hwr-collection", workspace.folder.id) != workspace.folder.id:
        raise HTTPException(421, "hwr now serves another folder than this tab’s.")
    return workspace


Served = Annotated[Workspace, Depends(_of_request)]
