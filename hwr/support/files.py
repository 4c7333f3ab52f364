"""Reading text as people save it, and writing files whole or not at all."""

import codecs
import gzip
import io
import logging
import os
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hwr.support.errors import InputError

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 1 << 30

log = logging.getLogger(__name__)

_CHUNK_BYTES = 1 << 24
# Real text packs to a tenth at best.
_MAX_EXPANSION = 100


def read_bytes(path: PathLike, limit: int) -> bytes:
    """Return a plain or gzipped file's content, unless that is more than `limit` bytes."""
    too_large = InputError(f"{path}: holds more than the limit of {limit >> 20:,} MB")
    try:
        with Path(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise too_large
            # The length in a gzip trailer wraps at 4 GB and can be forged, so count.
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            content = io.BytesIO()
            while chunk := stream.read(_CHUNK_BYTES):
                if content.tell() + len(chunk) > limit:
                    raise too_large
                content.write(chunk)
                packed = file.tell() if file.seekable() else limit
                if content.tell() > max(_CHUNK_BYTES, _MAX_EXPANSION * packed):
                    raise InputError(
                        f"{path}: unpacks to more than the limit of {_MAX_EXPANSION} times its size"
                    )
            return content.getvalue()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    """Return a plain or gzipped text file's content, with line feeds as line ends."""
    data = read_bytes(path, limit)
    try:
        text = _decode(data, path)
    except UnicodeError as error:
        raise InputError(f"{path}: is damaged, or not text; save it as UTF-8 ({error})") from error
    if "\0" in text:
        raise InputError(f"{path}: is not plain text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes, path: PathLike) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        # Valid UTF-8 letters before the fault mean damage rather than another encoding.
        if not data[: error.start].isascii() or b"\0" in data:
            raise
    text = data.decode("cp1252")
    log.warning("%s: is not UTF-8, and is read as Windows-1252", path)
    return text


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once the block has ended without error."""
    target = Path(path)
    partial = target.parent / f".{uuid.uuid4().hex}.partial"
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def make_folder(path: PathLike) -> None:
    """Create a folder with its parents, unless it exists."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be made a folder: {error.strerror}") from error


def relative_path(path: Path, folder: Path) -> str:
    """Return how a file in `folder` refers to `path`, with forward slashes."""
    # ".." leaves the folder that a link points to, so links are followed first.
    target = path.parent.resolve() / path.name
    try:
        return Path(os.path.relpath(target, folder.resolve())).as_posix()
    except ValueError:  # Another drive.
        return target.as_posix()


def check_writable(path: PathLike) -> None:
    """Raise InputError now if `atomic_write` would fail after the work."""
    if Path(path).is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    try:
        tempfile.TemporaryFile(dir=Path(path).parent).close()
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
