"""The record, kept in an output folder, of which results hwr wrote there and from what."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hwr.collection.checksum import has_checksum
from hwr.support.errors import InputError

NAME = ".hwr-journal"


class JournalRow(NamedTuple):
    name: str
    """Of the result's file."""
    source: str
    """Which page it is the result of."""
    provenance: str
    """See `due.provenance`. Empty if only some of the page's lines could be read."""
    content: str
    """A digest of the result."""
    images: str = ""
    """The keys of the page's images, a row each."""


class Journal:
    """A JSON array a row, and only ever appended to.

    An entry is added before its file is moved into place. However a run ends, each file is thus
    described by one of its name's entries, unless someone else has changed it.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self.entries: dict[str, list[JournalRow]] = {}
        """By file name, oldest first."""
        try:
            with self._path.open("rb") as rows:
                for row in rows:
                    # A full disk may have cut a row short.
                    with suppress(TypeError, ValueError, RecursionError):
                        self._remember(JournalRow(*json.loads(row)))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from error

    def add(self, entry: JournalRow) -> None:
        try:
            with self._path.open("ab") as rows:
                # The line feed comes first, to end a row that was cut short.
                rows.write(f"\n{json.dumps(entry)}".encode())
        except OSError as error:
            raise InputError(f"{self._path}: cannot be written: {error.strerror}") from error

    def _remember(self, entry: JournalRow) -> None:
        is_text = all(isinstance(field, str) for field in entry)
        if is_text and entry.name and Path(entry.name).name == entry.name:
            self.entries.setdefault(entry.name, []).append(entry)


class EarlierResults:
    """Tells the files in an input folder that are results of ours, and so are not input.

    PAGE and ALTO results are good input, except to a run that writes to their own folder. Even then
    they are once the workbench has saved them.
    """

    def __init__(self, output_folder: Path | None, is_mirror: bool = False) -> None:
        """A mirror has results in its subfolders too."""
        self._is_mirror = is_mirror
        self._output = output_folder and output_folder.resolve()
        self._names_in = lru_cache(maxsize=1)(self._read_names)

    def __contains__(self, path: object) -> bool:
        is_result = isinstance(path, Path) and path.name in self._names_in(path.parent)
        return is_result and isinstance(path, Path) and not has_checksum(path)

    def _read_names(self, folder: Path) -> set[str]:
        real = folder.resolve()
        is_output = real == self._output or (self._is_mirror and self._output in real.parents)
        return {name for name in Journal(folder).entries if is_output or not name.endswith(".xml")}
