"""Installing PyTorch's build for processors, with which teaching learns more."""

import importlib
import importlib.metadata
import importlib.util
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request

from hwr.server import schema
from hwr.support.errors import InputError

router = APIRouter()

# On Linux, the usual build brings several gigabytes of libraries for graphics cards.
_FOR_LINUX = ("torch==2.13.0+cpu", "--extra-index-url", "https://download.pytorch.org/whl/cpu")
_PIP_WITH_PROGRESS = (24, 1)
_PROGRESS = re.compile(r"^Progress (\d+) of (\d+)", re.MULTILINE)


class Installation(schema.Body):
    state: Literal["missing", "running", "failed", "installed"]
    step: Literal["searching", "downloading", "unpacking"] | None = None
    downloaded: int = 0
    size: int = 0
    """In bytes, of the largest file so far, which is nearly all there is to download."""
    message: str = ""
    """Why it failed."""


class Installer:
    """pip writes to a file and runs on by itself, so that closing hwr leaves no half of PyTorch."""

    def __init__(self, module: str = "torch", wanted: tuple[str, ...] = ()) -> None:
        self._module = module
        self._wanted = wanted or (_FOR_LINUX if sys.platform == "linux" else ("torch>=2.4",))
        self._pip: subprocess.Popen[bytes] | None = None
        self._log, self._lock = Path(), threading.Lock()

    def start(self) -> None:
        with self._lock:
            if self.status.state in ("running", "installed"):
                return
            if not importlib.util.find_spec("pip"):
                raise InputError(
                    "This Python has no pip. Add PyTorch with the tool that added hwr."
                )
            pip = tuple(map(int, re.findall(r"\d+", importlib.metadata.version("pip"))))
            options = ["--only-binary", ":all:", "--no-compile", "--no-input"]
            options += ["--progress-bar", "raw" if pip >= _PIP_WITH_PROGRESS else "off"]
            with tempfile.NamedTemporaryFile(prefix="hwr-pip-", suffix=".log", delete=False) as log:
                self._log = Path(log.name)
                self._pip = subprocess.Popen(
                    [sys.executable, "-Pu", "-m", "pip", "install", *options, *self._wanted],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )

    @property
    def status(self) -> Installation:
        if self._pip and self._pip.poll() is None:
            return progress_in(self._output())
        importlib.invalidate_caches()
        if importlib.util.find_spec(self._module):
            return Installation(state="installed")
        if self._pip is None:
            return Installation(state="missing")
        errors = re.findall(r"^(?:ERROR|error): (.*)", self._output(), re.MULTILINE)
        cause = errors[-1].strip() if errors else "pip stopped"
        return Installation(state="failed", message=f"{cause} (see {self._log})")

    def _output(self) -> str:
        return self._log.read_text("utf-8", errors="replace")


def progress_in(output: str) -> Installation:
    """How far pip has come, by what it has printed."""
    if "Installing collected packages" in output:
        return Installation(state="running", step="unpacking")
    files = [(int(size), int(done)) for done, size in _PROGRESS.findall(output)]
    size, done = max(files, default=(0, 0))
    step: Literal["searching", "downloading"] = (
        "downloading" if "Downloading" in output else "searching"
    )
    return Installation(state="running", step=step, downloaded=done, size=size)


def _installer(request: Request) -> Installer:
    installer: Installer = request.app.state.installer
    return installer


Installing = Annotated[Installer, Depends(_installer)]


@router.get("/pytorch")
def get_pytorch(installer: Installing) -> Installation:
    return installer.status


@router.post("/pytorch")
def install_pytorch(installer: Installing) -> Installation:
    """Download it into hwr's environment. Teaching uses it at once, without a restart."""
    installer.start()
    return installer.status
