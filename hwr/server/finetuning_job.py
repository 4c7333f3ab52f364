"""Starting, following and cancelling the teaching of a model."""

import json
import shutil
import threading
import time
from collections.abc import Collection, Container
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from hwr.editing.versions import ConflictError
from hwr.model.catalogue import BUNDLED
from hwr.model.file import read_facts
from hwr.server import schema
from hwr.server.entries import Entry
from hwr.server.finetuning_plan import (
    LEAST_LINES,
    LEAST_UNCHECKED_LINES,
    Plan,
    PlannedPage,
    hold_out,
    read_lineage,
)
from hwr.server.jobs import Job, Report
from hwr.server.worker import Worker
from hwr.support.errors import InputError
from hwr.support.files import write_bytes

_MOST_UNCHECKED_PAGES = 300


class FinetuningJob:
    def __init__(self, worker: Worker) -> None:
        self._worker, self._catalogue, self._folder = worker, worker.catalogue, worker.folder
        self._work, self._lock = self._folder.own("finetuning"), threading.Lock()
        self._job: Job | None = None
        self._follower: threading.Thread | None = None
        self.status = schema.Teaching()

    def resume(self) -> None:
        with suppress(OSError, ValidationError):
            plan = Plan.model_validate_json((self._work / "plan.json").read_bytes())
            files = [*(page.layout for page in plan.pages), *plan.mended]
            models = {str(self._folder.model_file(name)) for name in self._folder.model_names()}
            is_inside = all(self._folder.holds(self._folder.root / name) for name in files)
            if is_inside and models >= {plan.base_file, plan.rival_file}:
                self._run(plan)

    def start(self, self_train: bool, only: Container[str] | None = None) -> None:
        """`only` has the ids of the pages to learn from."""
        with self._lock:
            if self.status.state == "running":
                raise ConflictError("Teaching has begun already.")
            kind, least = (
                ("unchecked", LEAST_UNCHECKED_LINES) if self_train else ("checked", LEAST_LINES)
            )
            self._catalogue.look()
            entries = [e for e in self._catalogue.ordered() if only is None or e.id in only]
            checked = sum(entry.summary.checked for entry in entries)
            unchecked = sum(entry.summary.lines for entry in entries) - checked
            if (found := unchecked if self_train else checked) < least:
                name = "Self-training" if self_train else "Teaching"
                raise InputError(f"{name} needs {least} {kind} lines, and there are {found}.")
            self._begin(self._plan(self_train, entries))

    def start_from(self, teacher: str, page_ids: Collection[str]) -> None:
        """Learn from the checked lines, and from a large model's text on these pages."""
        with self._lock:
            if self.status.state == "running":
                raise ConflictError("Teaching has begun already.")
            plan = self._plan(False, self._catalogue.ordered(), page_ids)
            self._begin(plan.model_copy(update={"teacher": teacher}))

    def _begin(self, plan: Plan) -> None:
        shutil.rmtree(self._work, ignore_errors=True)
        write_bytes(
            self._folder.own("finetuning", "plan.json"), json.dumps(plan.model_dump()).encode()
        )
        self._run(plan)

    def stop(self, forget: bool) -> None:
        """Unless it is forgotten, the work goes on when the folder is next served."""
        with self._lock:
            job, self._job = self._job, None
            if job and self._follower:
                job.stop()
                self._follower.join()
            if forget:
                shutil.rmtree(self._work, ignore_errors=True)
                self.status = schema.Teaching()

    def _plan(self, self_train: bool, entries: list[Entry], also: Collection[str] = ()) -> Plan:
        entries = [entry for entry in entries if entry.summary.lines]
        folder, settings, store = self._folder, self._folder.settings, self._worker.store
        unchecked = sorted((e for e in entries if not e.summary.checked), key=lambda e: e.id)
        chosen = [e for e in entries if e.summary.checked or e.id in also] + unchecked[
            : _MOST_UNCHECKED_PAGES * self_train
        ]
        pages = [
            PlannedPage(id=e.id, layout=store.settled_layout(e), lines=e.summary.checked)
            for e in chosen
        ]
        mended = [e for e in entries if e.summary.is_mended or e.id in settings.mended]
        ancestry, learned = self._ancestry(settings.model, {page.id for page in pages})
        # Each time starts afresh with all lines, but builds on what self-training has gained.
        trained = (name for name, is_self_trained in ancestry if is_self_trained and not self_train)
        rival, base = settings.model, next(trained, ancestry[-1][0])
        is_enough = sum(page.lines for page in pages) >= LEAST_LINES
        if not (held := hold_out(pages, learned) if is_enough else set()) and learned:
            rival = base = ancestry[-1][0]
            held = hold_out(pages, ()) if is_enough else held
        if read_facts(folder.model_file(base))["features"].startswith("ctc"):
            base = BUNDLED[0]  # An added model cannot be taught, but is still the one to beat.
        kind = "self-trained" if self_train else "taught"
        return Plan(
            name=f"{kind} {datetime.now():%Y-%m-%d %H.%M.%S}.hwr",
            pages=[page.model_copy(update={"is_held_out": page.id in held}) for page in pages],
            mended=[] if self_train else list(map(store.settled_layout, mended)),
            self_train=self_train,
            language=settings.language,
            current=settings.model,
            rival=rival,
            rival_file=str(folder.model_file(rival)),
            base_file=str(folder.model_file(base)),
        )

    def _ancestry(self, name: str, pages: set[str]) -> tuple[list[tuple[str, bool]], set[str]]:
        """The model and those before it, each with whether it is self-trained, and the pages that
        any of them has learned."""
        ancestry, learned, known = (
            list[tuple[str, bool]](),
            set[str](),
            set(self._folder.model_names()),
        )
        while name in known:
            known.remove(name)
            if (lineage := read_lineage(self._folder.model_file(name))) is None:
                return [*ancestry, (name, False)], learned
            ancestry.append((name, lineage.self_trained))
            learned |= pages if lineage.pages is None else set(lineage.pages)
            name = lineage.earlier_model
        return [*ancestry, (BUNDLED[0], False)], learned

    def _run(self, plan: Plan) -> None:
        output = self._folder.own("models", Path(plan.name).name)
        self.status = schema.Teaching(
            state="running", step="Starting", self_train=plan.self_train, teacher=plan.teacher
        )
        arguments = {"work": str(self._work), "output": str(output)}
        self._job = Job(self._folder.root, "hwr.server.finetuning:finetune", **arguments)
        self._follower = threading.Thread(
            target=self._follow, args=(self._job, output), daemon=True
        )
        self._follower.start()

    def _follow(self, job: Job, output: Path) -> None:
        began = time.monotonic()

        def show(report: Report) -> None:
            share = max(report.share, self.status.share)
            left = (time.monotonic() - began) * (1 - share) / share if share > 0.1 else None
            changes = {"step": report.task, "share": share, "seconds_left": left}
            self.status = self.status.model_copy(update=changes)

        try:
            job.result(show)
            lineage = read_lineage(output)
            if not (lineage and lineage.comparison and lineage.comparison.is_worse):
                self._worker.change_settings(model=output.name, language="auto", is_rereading=True)
            status = schema.Teaching(state="finished", share=1, model=output.name)
        except (InputError, OSError) as error:
            if job is not self._job:
                return
            status = schema.Teaching(state="failed", message=self._folder.without_root(str(error)))
        shutil.rmtree(self._work, ignore_errors=True)
        self.status = status
