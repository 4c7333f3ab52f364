"""Installs hwr the first time, and opens the workbench.

    python scripts/start.py [FOLDER] [options of hwr serve]

Without a folder, as after a double click, the workbench asks for one.
"""

# An old Python must get far enough to find a newer one, so this file keeps to Python 3.8.
from __future__ import annotations

import hashlib
import os
import re
import signal
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PIP = ("-m", "pip", "install", "--disable-pip-version-check", "--only-binary", ":all:")


class CannotStartError(Exception):
    pass


def pythons_for(platform: str) -> range:
    """The x of each Python 3.x for which the libraries have wheels, as check_wheels.py checks.

    `platform` is as `sysconfig` names it, but with the processor that is in use.
    """
    if platform.startswith("win") and platform != "win-amd64":
        return range(0)
    is_intel_mac = platform.startswith("macosx") and platform.endswith("x86_64")
    return range(11, 14 if is_intel_mac else 15)


def this_platform() -> str:
    return f"macosx-{os.uname().machine}" if sys.platform == "darwin" else sysconfig.get_platform()


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def variables() -> dict[str, str]:
    """The path to the code lets this folder be moved or renamed after installing."""
    paths = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}


def run(*command: object, failure: str) -> None:
    # Standard output is for the workbench's address alone.
    if subprocess.call([str(part) for part in command], env=variables(), stdout=sys.stderr):
        raise CannotStartError(failure)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def has_working_python() -> bool:
    """The Python that made the environment may be gone, or the making may have broken off."""
    check = [str(python_in(ENVIRONMENT)), "-c", "import pip"]
    try:
        return not subprocess.call(check, stderr=subprocess.DEVNULL)
    except OSError:
        return False


def make_environment() -> None:
    making, suitable = ("-m", "venv", "--clear"), pythons_for(this_platform())
    no_venv = "Python could not make an environment. On Debian or Ubuntu, install python3-venv."
    if sys.version_info[1] in suitable and not sysconfig.get_config_var("Py_GIL_DISABLED"):
        return run(sys.executable, *making, ENVIRONMENT, failure=no_venv)
    # Windows on ARM runs the Python for Intel's processors.
    wanted = f">=3.{suitable[0]},<3.{suitable.stop}" if suitable else "cpython-3.13-windows-x86_64"
    say("hwr's libraries do not run on this Python, so another will be found or downloaded.")
    no_python = "No other Python could be had. Install Python 3.13 (64-bit), and start again."
    with tempfile.TemporaryDirectory() as folder:
        helper = python_in(Path(folder))
        run(sys.executable, *making, folder, failure=no_venv)
        run(helper, *PIP, "--quiet", "uv", failure=no_python)
        finding = ("-m", "uv", "run", "--no-project", "--system-certs", "--python", wanted)
        run(helper, *finding, "python", *making, ENVIRONMENT, failure=no_python)


def pip_install(*wanted: object) -> None:
    """Of pip's hundreds of rows only the downloads are shown, unless it fails."""
    command = [str(part) for part in (python_in(ENVIRONMENT), "-u", *PIP, *wanted)]
    rows, merged = [], {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, errors="replace", **merged) as pip:
        for row in pip.stdout:
            rows.append(row)
            if download := re.match(r"\s*Downloading (\w+)-\S+\.whl (\(.* MB\))", row):
                say("  Downloading {} {}".format(*download.groups()))
            elif row.startswith("Installing collected packages") and "," in row:
                say("  Unpacking")
    if pip.returncode:
        raise CannotStartError(
            "".join(rows[-15:])
            + "\nhwr could not be installed, for the cause given above. It needs "
            "the network this once, 1 GB of room, and a system that docs/installing.md lists."
        )


def install() -> None:
    say("Installing hwr. That takes a few minutes, the first time only.")
    # From this release on, pip can tell the workbench how far a download has come.
    pip_install("pip>=24.1")
    pip_install("--no-compile", "--editable", ROOT)


def prepare() -> None:
    """Compile what reading needs now, so that the first page does not wait for it."""
    say("Preparing hwr for this computer.")
    with tempfile.TemporaryDirectory() as folder:
        try_out(*hwr(), "index", ROOT / "examples/page.png", "-o", Path(folder, "page.index"))
    try_out(*hwr(), "decode", ROOT / "scripts/register.png", "--format", "json", "--nbest", "2")
    try_out(python_in(ENVIRONMENT), "-Pc", "import hwr.server.serving, hwr.server.recognizing")


def try_out(*command: object) -> None:
    # This writes the bytecode that pip was spared, of those modules alone that are used.
    environment = {**variables(), "PYTHONDONTWRITEBYTECODE": ""}
    trial = subprocess.run([str(part) for part in command], env=environment, capture_output=True)
    if trial.returncode:
        sys.stderr.buffer.write(trial.stderr)
        hint = " On Windows, install Microsoft's Visual C++ Redistributable." * (os.name == "nt")
        raise CannotStartError(f"hwr could not read its example, for the cause given above.{hint}")


def hwr() -> list[str]:
    # With -P, nothing in the user's folder can be taken for a module.
    return [str(python_in(ENVIRONMENT)), "-P", "-m", "hwr"]


@contextmanager
def one_at_a_time():
    """A second double click waits for the first. SQLite's lock works alike on every system."""
    try:
        with closing(sqlite3.connect(ROOT / ".venv.lock", timeout=3600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield
    except sqlite3.OperationalError as error:
        raise CannotStartError(
            f"{ROOT}: cannot be written to; move it to a folder of your own."
        ) from error


def ensure_installed() -> None:
    record = ENVIRONMENT / "ready"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()

    def is_ready() -> bool:
        return record.is_file() and record.read_text() == wanted and has_working_python()

    if is_ready():
        return
    with one_at_a_time():
        if is_ready():
            return
        if not has_working_python():
            make_environment()
        install()
        prepare()
        record.write_text(wanted)


def main(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments) and not (ENVIRONMENT / "ready").exists():
        print(__doc__)
        return 0
    try:
        ensure_installed()
    except (CannotStartError, OSError) as error:
        say(str(error))
        return 2
    except KeyboardInterrupt:
        say("Interrupted. Start again to go on.")
        return 130
    command = [*hwr(), "serve", *arguments]
    if os.name != "nt":
        os.execve(command[0], command, variables())
    # Ctrl-C reaches the server too, which then needs a moment to save.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, env=variables())


if __name__ == "__main__":
    status = main(sys.argv[1:])
    if status == 2 and os.name == "nt" and sys.stdin.isatty():  # The window would close unread.
        input("Press Enter to close.")
    sys.exit(status)
