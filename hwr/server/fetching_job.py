"""Starting, following and cancelling the fetching of a manifest's pages into the folder."""

import threading
from pathlib import Path

from hwr.editing.versions import ConflictError
from hwr.server import schema
from hwr.server.catalogue import Catalogue
from hwr.server.jobs import Job, Report
from hwr.support.errors import InputError

_MOST_PROBLEMS = 200


def fetch_here(source: str) -> tuple[int, list[str]]:
    """Runs in the job's process, whose folder is the served one."""
    from hwr.collection.fetching import fetch

    folders, problems = fetch(source, Path(), is_trusted=False)
    return len(folders), problems


class FetchingJob:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._lock = catalogue, threading.Lock()
        self._job: Job | None = None
        self.status = schema.Fetching()

    def start(self, source: str | Path, name: str) -> None:
        """`source` is an address, or an uploaded file, which is moved away."""
        with self._lock:
            if self._job:
                raise ConflictError("Another manifest is being fetched. Wait for it, or stop it.")
            folder = self._catalogue.folder
            if isinstance(source, Path):
                source = source.replace(folder.own("incoming", "manifest"))
            self._job = Job(folder.root, f"{__name__}:fetch_here", source=str(source))
            self.status = schema.Fetching(state="running", source=name)
            threading.Thread(target=self._follow, args=(self._job, source), daemon=True).start()

    def stop(self) -> None:
        """What has come stays, and the same source goes on from there."""
        with self._lock:
            job, self._job, self.status = self._job, None, schema.Fetching()
            if job:
                job.stop()

    def _follow(self, job: Job, source: str | Path) -> None:
        def report(progress: Report) -> None:
            if self._job is job:
                self.status = self.status.model_copy(update={"share": progress.share})

        try:
            folders, problems = job.result(report)
        except InputError as error:
            folders, problems = 0, [str(error)]
        self._catalogue.look()
        with self._lock:
            if self._job is job:
                name, rest = self.status.source, len(problems) - _MOST_PROBLEMS
                shown = [
                    problem.replace(str(source), name) for problem in problems[:_MOST_PROBLEMS]
                ]
                shown = list(map(self._catalogue.folder.without_root, shown))
                shown += [f"and {rest:,} more"] * (rest > 0)
                state = "finished" if folders else "failed"
                self.status = self.status.model_copy(update={"state": state, "problems": shown})
                self._job = None
