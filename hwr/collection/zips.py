"""Zipped exports, unpacked so that they can be read like folders."""

import errno
import hashlib
import lzma
import os
import shutil
import struct
import uuid
import zipfile
import zlib
from pathlib import Path

from platformdirs import user_cache_path

from hwr.support.errors import InputError
from hwr.support.files import make_folder, size_and_time

MAX_ENTRIES, MAX_DEPTH = 50_000, 40
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    ValueError,
)
_UNICODE_PATH = 0x7075
_MAX_EXPANSION, _ALWAYS_UNPACKED_BYTES = 100, 1 << 27


def unpacked(path: Path) -> Path:
    """A folder in the user's cache, which stays, since results may refer to its scans."""
    state = os.fsencode(path.resolve()) + repr(size_and_time(path)).encode()
    folder = user_cache_path("hwr", False) / "zips" / hashlib.sha256(state).hexdigest()[:16]
    if not folder.is_dir():
        unpack(path, folder, str(path))
    return folder


def unpack(path: Path, folder: Path, name: str) -> None:
    """Make `folder`, whole or not at all. No entry can lie outside it, and none becomes a link."""
    make_folder(folder.parent)
    partial = folder.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with zipfile.ZipFile(path) as file:
            entries = file.infolist()
            size = sum(entry.file_size for entry in entries)
            if len(entries) > MAX_ENTRIES:
                raise InputError(f"{name}: has more than the limit of {MAX_ENTRIES:,} files")
            if size > max(_ALWAYS_UNPACKED_BYTES, _MAX_EXPANSION * path.stat().st_size):
                raise InputError(
                    f"{name}: holds more than the limit of {_MAX_EXPANSION} times its size"
                )
            if size > shutil.disk_usage(folder.parent).free:
                raise InputError(
                    f"{name}: there is no room to unpack it in {folder.parent}"
                ) from OSError(errno.ENOSPC, "")
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(f"{name}: needs a password; unpack it first")
            for entry in entries:
                entry.filename = _name(entry)
            if any(entry.filename.count("/") > MAX_DEPTH for entry in entries):
                raise InputError(f"{name}: has folders deeper than the limit of {MAX_DEPTH}")
            partial.mkdir()
            for entry in entries:
                file.extract(entry, partial)
        partial.rename(folder)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name}: is damaged, or a kind of zip that must be unpacked first ({error})"
        ) from error
    except OSError as error:
        if not folder.is_dir():  # Otherwise another run was quicker.
            raise InputError(f"{name}: cannot be unpacked: {error.strerror or error}") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _name(entry: zipfile.ZipInfo) -> str:
    """The entry's path as its maker saw it. Windows tools may part folders with backslashes."""
    name = entry.orig_filename
    if not entry.flag_bits & 0x800:
        stored = name.encode("cp437")
        try:  # macOS writes UTF-8 without saying so.
            name = (_unicode_path(entry.extra) or stored).decode()
        except UnicodeError:  # Explorer uses its computer's code page, and does not say which.
            name = stored.decode("oem" if os.name == "nt" else "cp850", "replace")
    return name.partition("\0")[0].replace("\\", "/")


def _unicode_path(extra: bytes) -> bytes:
    """Info-ZIP's field, in which WinRAR and 7-Zip repeat the name as UTF-8 (APPNOTE 4.6.9)."""
    while len(extra) >= 4:
        kind, size = struct.unpack("<HH", extra[:4])
        if kind == _UNICODE_PATH:
            return extra[9 : 4 + size]
        extra = extra[4 + size :]
    return b""
