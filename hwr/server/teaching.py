"""Starting, following and cancelling a lesson."""

import json
import shutil
import threading
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from hwr.model.catalogue import BUNDLED
from hwr.server import schema
from hwr.server.catalogue import Catalogue
from hwr.server.editing import ConflictError
from hwr.server.tasks import Task
from hwr.support.errors import InputError
from hwr.support.files import write_bytes

LEAST_LINES = 20

# The first word of a step's name, what it is called here, and its usual part of the time.
_STEPS = {
    "Reading": ("Cutting out the checked lines", 5),
    "Network": ("Learning the hand", 60),
    "Tuning": ("Learning the vocabulary", 20),
    "Checking": ("Checking the transcripts", 4),
    "Line": ("Learning the layout", 70),
    "Comparing": ("Comparing with the earlier model", 6),
}


class Teacher:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._folder = catalogue, catalogue.folder
        self._work, self._lock = self._folder.own("lesson"), threading.Lock()
        self._task: Task | None = None
        self._follower: threading.Thread | None = None
        self.status = schema.Teaching()

    def resume(self) -> None:
        with suppress(OSError, ValueError, TypeError, KeyError):
            plan = json.loads((self._work / "plan.json").read_bytes())
            self._run(str(plan["name"]), list(plan["layouts"]), list(plan["mended"]))

    def start(self) -> None:
        with self._lock:
            if self.status.state == "running":
                raise ConflictError("Teaching has begun already.")
            entries, folder = self._catalogue.entries, self._folder
            if (checked := sum(entry.summary.checked for entry in entries.values())) < LEAST_LINES:
                raise InputError(
                    f"Teaching needs {LEAST_LINES} checked lines, and there are {checked}."
                )
            layouts = [entry.page.id for entry in entries.values() if entry.summary.checked]
            mended = [entries[id_].page.id for id_ in folder.settings.mended if id_ in entries]
            plan = {
                "name": f"taught {datetime.now():%Y-%m-%d %H.%M.%S}.hwr",
                "layouts": layouts,
                "mended": mended,
            }
            shutil.rmtree(self._work, ignore_errors=True)
            write_bytes(folder.own("lesson", "plan.json"), json.dumps(plan).encode())
            self._run(str(plan["name"]), layouts, mended)

    def stop(self, forget: bool) -> None:
        """Unless it is forgotten, the lesson goes on when the folder is next served."""
        with self._lock:
            task, self._task = self._task, None
            if task and self._follower:
                task.stop()
                self._follower.join()
            if forget:
                shutil.rmtree(self._work, ignore_errors=True)
                self.status = schema.Teaching()

    def _run(self, name: str, layouts: list[str], mended: list[str]) -> None:
        folder, settings = self._folder, self._folder.settings
        layouts, mended = (
            [p for p in paths if folder.holds(folder.root / p)] for paths in (layouts, mended)
        )
        output = folder.own("models", Path(name).name)
        self.status = schema.Teaching(state="running", step="Starting")
        self._task = Task(
            folder.root,
            "teach",
            work=str(self._work),
            layouts=layouts,
            mended=mended,
            base=str(folder.model_file(self._base(settings.model))),
            current=str(folder.model_file(settings.model)),
            language=settings.language,
            output=str(output),
        )
        self._follower = threading.Thread(
            target=self._follow, args=(self._task, output, bool(mended)), daemon=True
        )
        self._follower.start()

    def _base(self, name: str) -> str:
        """Each lesson starts afresh from the model that the first one did, with all lines."""
        earlier = {
            m.name: m.comparison.earlier_model for m in self._folder.models() if m.comparison
        }
        while name in earlier:
            name = earlier.pop(name)
        return name if name in self._folder.model_names() else BUNDLED[0]

    def _follow(self, task: Task, output: Path, with_layout: bool) -> None:
        began = time.monotonic()
        try:
            for report in task.reports():
                if "task" in report:
                    self._show(report, with_layout, time.monotonic() - began)
            comparison = schema.Comparison.model_validate_json(
                output.with_suffix(".json").read_bytes()
            )
            if comparison.after < comparison.before:
                self._folder.change(model=output.name, language="auto", is_rereading=True)
            self.status = schema.Teaching(state="finished", share=1, model=output.name)
        except (InputError, OSError) as error:
            if task is not self._task:
                return
            self.status = schema.Teaching(
                state="failed", message=self._folder.without_root(str(error))
            )
        shutil.rmtree(self._work, ignore_errors=True)

    def _show(self, report: dict[str, Any], with_layout: bool, seconds: float) -> None:
        steps = {key: step for key, step in _STEPS.items() if with_layout or key != "Line"}
        first = report["task"].split()[0]
        # Without PyTorch, the hand is learned in steps of other names.
        key = first if first in steps else "Network"
        parts = [part for _, part in steps.values()]
        done = sum(parts[: list(steps).index(key)]) + steps[key][1] * report["done"] / max(
            report["total"], 1
        )
        if (share := done / sum(parts)) >= self.status.share:
            left = seconds * (1 - share) / share if share > 0.1 else None
            self.status = schema.Teaching(
                state="running", step=steps[key][0], share=share, seconds_left=left
            )
