"""Files that are dropped on the workbench, until they are whole."""

import shutil
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from hwr.collection.naming import safe_stem
from hwr.collection.zips import MAX_DEPTH, unpack
from hwr.formats.folders import is_clutter, is_image, is_image_suffix
from hwr.formats.listing import is_mets
from hwr.formats.xml.reading import read_layout
from hwr.imaging.loading import page_indexes, scan_size
from hwr.server.folder import OWN_FILES, Folder
from hwr.support.errors import InputError
from hwr.support.files import make_folder


def safe_name(name: str) -> Path:
    """With its folders, but for those that would lead up or out."""
    given = PureWindowsPath(name)
    folders = [part for part in given.parent.parts if part.strip(". ") and part != given.anchor]
    if len(folders) > MAX_DEPTH:
        raise InputError(f"{given.name[:200]}: lies deeper than the limit of {MAX_DEPTH} folders")
    is_known = is_image_suffix(given.suffix) or given.suffix.lower() in (".xml", ".zip")
    if not is_known and given.name not in OWN_FILES:
        raise InputError(f"{given.name[:200]}: is not an image, a PDF, PAGE or ALTO XML, or a zip")
    return Path(*map(safe_folder, folders), safe_stem(given.stem) + given.suffix)


def safe_folder(name: str) -> str:
    return safe_stem(name.rstrip(". "))


@contextmanager
def incoming(folder: Folder, name: Path) -> Iterator[Path]:
    """A place for a file until it is whole. Messages about it give its real name."""
    path = folder.own("incoming", uuid.uuid4().hex + name.suffix)
    try:
        yield path
    except OSError as error:
        raise InputError(f"{name}: cannot be stored: {error.strerror}") from error
    except InputError as error:
        raise type(error)(str(error).replace(str(path), str(name))) from error
    finally:
        path.unlink(missing_ok=True)


async def receive(chunks: AsyncIterator[bytes], path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in chunks:
            file.write(chunk)


def stage(received: Path, name: Path, drop: Path) -> None:
    """Put a file among the others of its drop, or say why it is of no use."""
    is_zip = name.suffix.lower() == ".zip"
    name = name.with_name("mets.xml") if is_mets(received) else name  # It is found by that name.
    path = drop / (name.with_name(safe_folder(name.stem)) if is_zip else name)
    if path.exists():
        raise InputError(f"{name}: comes twice among these files; add the second on its own")
    make_folder(path.parent)
    if is_zip:
        unpack(received, path, str(name))
        if not any(is_image(file) or file.suffix.lower() == ".xml" for file in path.rglob("*")):
            shutil.rmtree(path)
            raise InputError(f"{name}: holds no scans, PDFs, or PAGE or ALTO files")
        held = [file for file in path.iterdir() if not is_clutter(Path(file.name))]
        if held == [inner := path / path.name] and inner.is_dir():
            # The zip of a folder has that folder's name, which should not stand twice.
            whole = inner.rename(path.with_name(uuid.uuid4().hex))
            shutil.rmtree(path)
            whole.rename(path)
        return
    if is_image(name):
        scan_size(received, next(iter(page_indexes(received)), 0))
    elif name.name not in (*OWN_FILES, "mets.xml") and not read_layout(received):
        raise InputError(f"{name}: is XML, but neither PAGE nor ALTO")
    received.rename(path)
