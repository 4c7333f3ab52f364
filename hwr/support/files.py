"""Reading text as people save it, and writing files whole or not at all."""

import gzip
import hashlib
import logging
import os
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from hwr.support.errors import InputError

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

MAX_TEXT_BYTES = 1 << 30

log = logging.getLogger(__name__)

# Real text packs to a tenth at best.
_MAX_EXPANSION, _ALWAYS_UNPACKED_BYTES = 100, 1 << 24


def read_bytes(path: PathLike, limit: int) -> bytes:
    """Return a plain or gzipped file's content, unless that is more than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe has no size.
            most = min(limit, max(_ALWAYS_UNPACKED_BYTES, _MAX_EXPANSION * size or limit))
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            if stream is file and 0 < size <= limit:  # Asking for `most` would allocate as much.
                return file.read()
            if size <= limit and len(content := stream.read(most + 1)) <= most:
                return content
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    bound = f"{limit >> 20:,} MB" if most == limit else f"{_MAX_EXPANSION} times its size"
    raise InputError(f"{path}: holds more than the limit of {bound}")


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    """Return a plain or gzipped text file's content, with line feeds as line ends."""
    from ftfy import guess_bytes

    try:
        text, encoding = guess_bytes(read_bytes(path, limit))
    except UnicodeError as error:
        raise InputError(f"{path}: is damaged; save it as UTF-8 ({error})") from error
    if "\0" in text:
        raise InputError(f"{path}: is not plain text; save it as UTF-8")
    if not encoding.startswith("utf"):
        advice = "if its accents come out wrong, save it as UTF-8"
        log.warning("%s: is read as %s; %s", path, encoding.removeprefix("sloppy-"), advice)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def atomic_write(path: PathLike, spare: Callable[[Path], Path] | None = None) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once the block has ended without error.

    If another program then holds `path` open, as Windows allows, `spare` names another place.
    """
    with _partial_file(path) as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        stream.close()
        try:
            Path(stream.name).replace(path)
        except PermissionError:
            if spare is None:
                raise
            Path(stream.name).replace(spare(Path(path)))


def write_bytes(path: PathLike, content: bytes) -> None:
    with atomic_write(path) as stream:
        stream.write(content)


def check_writable(path: PathLike) -> None:
    """Raise InputError now if `atomic_write` would fail after the work."""
    if Path(path).is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    # Not with tempfile, which on Windows takes a refusal for a name in use, and tries for hours.
    with _partial_file(path):
        pass


def remove_partial_files(folder: Path, names: Iterable[str]) -> None:
    """Remove what killed runs left of the files with these names."""
    prefixes = set(map(_partial_prefix, names))
    for path in folder.glob(".*-*.partial"):
        if path.name.partition("-")[0] + "-" in prefixes:
            with suppress(OSError):
                path.unlink()


def _partial_prefix(name: str) -> str:
    return f".{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}-"


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """For a moment, keep other threads and runs on this computer from changing the file."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    name = hashlib.sha256(os.fsencode(os.path.realpath(path).casefold())).hexdigest()[:2]
    with ExitStack() as held:
        # Without a place for locks, writing is still whole or not at all.
        with suppress(OSError, NotImplementedError):
            folder = user_cache_path("hwr", False) / "locks"
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / name, is_singleton=True))
        yield


@contextmanager
def _partial_file(path: PathLike) -> Iterator[BinaryIO]:
    partial = Path(path).parent / f"{_partial_prefix(Path(path).name)}{uuid.uuid4().hex}.partial"
    try:
        with partial.open("xb") as stream:
            yield stream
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


def file_digest(path: Path) -> str:
    if not path.is_file():  # A pipe, which has been read and may hold something else next time.
        return uuid.uuid4().hex
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sampled_digest(path: Path) -> str:
    """Of a scan's size, start and middle: quick, and the same for a copy. Empty if it is gone."""
    try:
        with path.open("rb") as stream:
            size, start = os.fstat(stream.fileno()).st_size, stream.read(1 << 16)
            stream.seek(size // 2)
            return hashlib.sha256(b"%d" % size + start + stream.read(1 << 16)).hexdigest()[:16]
    except OSError:
        return ""


def path_resolver() -> Callable[[Path], str]:
    """Gives real paths, and follows the way to each folder only once. Folders must not move."""
    folders = cache(os.path.realpath)

    def resolved(path: Path) -> str:
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path):  # noqa: PTH114
            return os.path.normcase(os.path.realpath(path))
        return os.path.normcase(os.path.join(folders(folder), name))  # noqa: PTH118

    return resolved


def size_and_time(path: Path) -> tuple[int, int] | None:
    """These stand in for a scan's content, which would take hours to read in a large archive."""
    try:
        return (status := path.stat()).st_size, status.st_mtime_ns
    except OSError:
        return None


def listed(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)
