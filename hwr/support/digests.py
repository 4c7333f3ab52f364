"""The digest by which a scan is known under any name."""

import atexit
import hashlib
import os
import sqlite3
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from hwr.support.errors import InputError

_LEAST_REMEMBERED_BYTES = 1 << 17
"""A smaller file is read sooner than it is looked up."""
_SCHEMA = "CREATE TABLE IF NOT EXISTS digests (file BLOB PRIMARY KEY, digest TEXT) WITHOUT ROWID"
_lock = threading.Lock()


def scan_digest(path: Path) -> str:
    """Return `sha256-SIZE-HEX`. The user's cache keeps it while the file stays as it is."""
    try:
        with path.open("rb") as stream:
            status = os.fstat(stream.fileno())
            # Without its folder, so that renaming a box reads nothing. Some drives lack inodes.
            place = path.name if status.st_ino else os.path.realpath(path)
            key = os.fsencode(f"{file_state(status)} {place}")
            is_large = status.st_size >= _LEAST_REMEMBERED_BYTES
            if is_large and (known := _cache("SELECT digest FROM digests WHERE file = ?", key)):
                return known
            digest = f"sha256-{status.st_size}-{hashlib.file_digest(stream, 'sha256').hexdigest()}"
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    if is_large:
        _cache("INSERT OR REPLACE INTO digests VALUES (?, ?)", key, digest)
    return digest


def stated_size(digest: str) -> int | None:
    """The size of the file that has this digest, which rules out most others unread."""
    size = digest.removeprefix("sha256-").partition("-")[0]
    return int(size) if size.isdecimal() and len(size) < 20 else None


def file_state(status: os.stat_result) -> str:
    """Changes when a file does, and when another of the same size and date takes its name."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _cache(statement: str, *values: object) -> str:
    """Run one statement. Where the cache cannot be used, digests are merely computed again."""
    with suppress(OSError, sqlite3.Error):
        with _lock:
            rows = _opened_cache(os.getpid()).execute(statement, values).fetchall()
        return str(rows[0][0]) if rows else ""
    return ""


@cache
def _opened_cache(process: int) -> sqlite3.Connection:
    """One for each process, since opening it takes as long as listing a page."""
    path = user_cache_path("hwr", False, ensure_exists=True) / "digests.sqlite"
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    atexit.register(connection.close)
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute(_SCHEMA)
    return connection
