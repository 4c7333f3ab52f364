"""Which folder is being served, and changing to another."""

import threading
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_cache_path

from hwr.server.folder import Folder
from hwr.server.workspace import Workspace
from hwr.support.errors import InputError


class Opener:
    def __init__(self, root: Path | None) -> None:
        """Without a folder, the user may look through the computer's folders, and open any."""
        self.may_choose, self._lock = root is None, threading.Lock()
        self.workspace: Workspace | None = None
        self._claim: BaseFileLock | None = None
        if root is not None:
            self._claim, self.workspace = _claim(Folder(root)), Workspace(root)

    def start(self) -> None:
        if self.workspace:
            self.workspace.start()

    def open(self, root: Path) -> None:
        """If it cannot be opened, the folder before it stays."""
        with self._lock:
            if self.workspace and self.workspace.folder.root == root.resolve():
                return
            claim, workspace = _claim(Folder(root)), Workspace(root, may_choose=True)
            self._close()
            workspace.start()
            self._claim, self.workspace = claim, workspace

    def stop(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        if self.workspace and self._claim:
            self.workspace.stop()
            self._claim.release()


def _claim(folder: Folder) -> BaseFileLock:
    """On a drive without locks, it holds only against other servers on this computer."""
    elsewhere = user_cache_path("hwr", False) / "locks" / f"serving-{folder.id}"
    for path in folder.own("serving"), elsewhere:
        claim = FileLock(path, timeout=0, thread_local=False)
        try:
            claim.acquire()
            break
        except Timeout as error:
            message = f"{folder.root}: another `hwr serve` has it open; use that one's address"
            raise InputError(message) from error
        except (NotImplementedError, OSError):
            continue
    return claim
