"""Long work, which runs in a process of its own so that editing stays quick.

It reads its order as a row of JSON, reports in rows of JSON, and ends when the server does.
"""

import dataclasses
import json
import os
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from hwr.support.errors import InputError, system_cause
from hwr.support.progress import Progress, on_progress, share_of_whole

_SECONDS_BETWEEN_SIGNS = 1


class Report(NamedTuple):
    task: str
    share: float
    """Of the whole work, from 0 to 1, as far as that says which `portion` each part is."""


class Job:
    def __init__(self, folder: Path, function: str, **arguments: Any) -> None:
        """Start `function`, named as "package.module:name", in `folder`."""
        # With -P, Python imports nothing from the folder, whose files may be anyone's.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
            start_new_session=True,
        )
        assert self._process.stdin is not None
        with self._process.stdin as order:
            order.write(json.dumps([function, arguments]).encode())

    def result(self, on_report: Callable[[Report], object] = lambda _: None) -> Any:
        """What the function returns, as JSON. Raises InputError if it fails or is stopped."""
        with self._process:
            for row in filter(bytes.strip, self._process.stdout or ()):
                match json.loads(row):
                    case {"progress": [task, share]}:
                        on_report(Report(task, share))
                    case {"error": message, "errno": number}:
                        raise InputError(message) from OSError(number, message)
                    case {"result": result}:
                        return result
        raise InputError("The work stopped before its end. The computer may be short of memory.")

    def stop(self) -> None:
        self._process.kill()


def main() -> None:
    function, arguments = json.load(sys.stdin.buffer)
    channel, lock = os.fdopen(os.dup(1), "w"), threading.Lock()
    os.dup2(2, 1)  # Whatever a library prints stays out of the reports.
    if hasattr(os, "nice"):
        os.nice(10)

    def send(row: str) -> None:
        try:
            with lock:
                print(row, file=channel, flush=True)
        except OSError:  # The server is gone.
            os._exit(1)

    def give_signs() -> None:
        """On Windows, a thread that waits on standard input keeps NumPy from loading, so the
        server's end is noticed by writing to it."""
        while True:
            time.sleep(_SECONDS_BETWEEN_SIGNS)
            send("")

    def report(progress: Progress) -> None:
        send(json.dumps({"progress": [progress.task, share_of_whole(progress)]}))

    threading.Thread(target=give_signs, daemon=True).start()
    try:
        with on_progress(report):
            result = pkgutil.resolve_name(function)(**arguments)
        send(json.dumps({"result": result}, default=dataclasses.asdict))
    except (InputError, OSError) as error:
        cause = system_cause(error)
        send(json.dumps({"error": str(error), "errno": cause and cause.errno}))


if __name__ == "__main__":
    main()
