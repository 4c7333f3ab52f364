"""Run `hwr` as a user would, and measure the whole process."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

_WITHOUT_PYTORCH = "import sys; sys.modules['torch'] = None; import hwr.__main__"


class Cost(NamedTuple):
    minutes: float
    cpu_minutes: float
    gigabytes: float
    """The peak of resident memory, files mapped into it included."""

    def __str__(self) -> str:
        return f"{self.minutes:.1f} min ({self.cpu_minutes:.1f} of CPU), {self.gigabytes:.1f} GB"


def run_hwr(*arguments: object, pytorch: bool = True) -> Cost:
    """Its standard output joins standard error. Stops the script if nothing could be done."""
    program = ["-m", "hwr"] if pytorch else ["-c", _WITHOUT_PYTORCH]
    print("hwr", *arguments, file=sys.stderr)
    start = time.monotonic()
    process = subprocess.Popen([sys.executable, *program, *map(str, arguments)], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"hwr {arguments[0]} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost((time.monotonic() - start) / 60, (usage.ru_utime + usage.ru_stime) / 60, peak / 1e9)
