"""Files that are dropped on the workbench."""

import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PureWindowsPath

from hwr.collection.naming import safe_stem
from hwr.collection.zips import unpack
from hwr.formats.folders import is_image
from hwr.imaging.loading import page_indexes, scan_size
from hwr.server import schema
from hwr.server.catalogue import Catalogue
from hwr.server.folder import Folder
from hwr.server.storing import UnsavedError
from hwr.support.errors import InputError
from hwr.support.files import file_digest, locked


def safe_name(name: str) -> Path:
    given = PureWindowsPath(name)
    path = Path(safe_stem(given.stem) + given.suffix)
    if not is_image(path) and path.suffix.lower() not in (".xml", ".zip"):
        raise InputError(f"{given.name[:200]}: is not an image, a PDF, PAGE or ALTO XML, or a zip")
    return path


@contextmanager
def incoming(folder: Folder, name: Path) -> Iterator[Path]:
    """A place for a file until it is whole. Messages about it give its real name."""
    path = folder.own("incoming", uuid.uuid4().hex + name.suffix)
    try:
        yield path
    except OSError as error:
        raise UnsavedError(f"{name}: cannot be stored: {error.strerror}") from error
    except InputError as error:
        raise type(error)(str(error).replace(str(path), str(name))) from error
    finally:
        path.unlink(missing_ok=True)


async def receive(chunks: AsyncIterator[bytes], path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in chunks:
            file.write(chunk)


def take_in(catalogue: Catalogue, received: Path, name: Path) -> schema.Added:
    """No file is overwritten, and one that is there already is not added twice."""
    root, is_zip = catalogue.folder.root, name.suffix.lower() == ".zip"
    if is_image(name):
        scan_size(received, next(iter(page_indexes(received)), 0))
    elif not is_zip:
        from hwr.formats.xml.reading import read_layout

        if read_layout(received, with_content=False) is None:
            raise InputError(f"{name}: is XML, but neither PAGE nor ALTO")
    with locked(root):
        for attempt in count(1):
            stem = name.stem if attempt == 1 else f"{name.stem}-{attempt}"
            path = root / (stem if is_zip else stem + name.suffix)
            if not path.exists() and not path.is_symlink():
                break
            if (
                path.is_file()
                and not path.is_symlink()
                and file_digest(path) == file_digest(received)
            ):
                return schema.Added(pages=[], problems=[f"{name}: is in the folder already"])
        if not is_zip:
            received.rename(path)
    before = set(catalogue.entries)
    if is_zip:
        unpack(received, path, str(name))
        catalogue.list_all()
        problems = [p for p in catalogue.problems if p.startswith(path.name)]
    else:
        # A layout's scan may be the next file to come.
        problems = catalogue.add({path.stem})[1] * is_image(name)
    return schema.Added(
        pages=[id_ for id_ in catalogue.entries if id_ not in before], problems=problems
    )
