"""Run a command, and end standard error with its seconds, CPU seconds and two peaks of memory.

Linux counts the parent's memory in a child's peak, so this small process stands between.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path


def watch_own_memory(status: Path, peaks: list[int]) -> None:
    """Memory without mapped files, which the system can drop at will. Linux alone tells."""
    with suppress(OSError, IndexError):
        while True:
            peaks.append(1024 * int(status.read_text().split("RssAnon:")[1].split()[0]))
            time.sleep(0.2)


def main() -> int:
    start, peaks = time.perf_counter(), []
    process = subprocess.Popen(sys.argv[1:])
    status = Path(f"/proc/{process.pid}/status")
    threading.Thread(target=watch_own_memory, args=(status, peaks), daemon=True).start()
    _, outcome, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    figures = seconds, usage.ru_utime + usage.ru_stime, peak / 1e6, max(peaks or [peak]) / 1e6
    print("\n", *figures, end="", file=sys.stderr)
    return os.waitstatus_to_exitcode(outcome)


if __name__ == "__main__":
    sys.exit(main())
