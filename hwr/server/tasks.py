"""Long work, which runs in a process of its own so that editing stays quick.

It reads its order as a row of JSON, reports in rows of JSON, and ends when the server does.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hwr.support.errors import InputError
from hwr.support.progress import on_progress


class Task:
    def __init__(self, folder: Path, name: str, **arguments: Any) -> None:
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
        self._process.stdin.write(json.dumps([name, arguments]).encode() + b"\n")
        self._process.stdin.flush()

    def reports(self) -> Iterator[dict[str, Any]]:
        """The last has the key "result". Raises InputError if the work fails or is stopped."""
        with self._process:
            for row in self._process.stdout or ():
                report = json.loads(row)
                if "error" in report:
                    raise InputError(report["error"])
                yield report
                if "result" in report:
                    return
        raise InputError("The work stopped before its end. The computer may be short of memory.")

    def stop(self) -> None:
        self._process.kill()


def _end_with_the_server() -> None:
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    name, arguments = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    channel, sys.stdout = sys.stdout, sys.stderr
    if hasattr(os, "nice"):
        os.nice(10)

    def report(**content: Any) -> None:
        print(json.dumps(content), file=channel, flush=True)

    try:
        if name == "export":
            from hwr.drivers.export import export

            with on_progress(lambda _: None):
                report(result=export(**arguments).problems)
        else:
            from hwr.server.lesson import teach

            with on_progress(lambda progress: report(**progress._asdict())):
                teach(**arguments)
            report(result=None)
    except (InputError, OSError) as error:
        report(error=str(error))


if __name__ == "__main__":
    main()
