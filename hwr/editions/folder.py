"""A folder of files that hwr makes, and that a later run brings up to date."""

import json
import logging
import threading
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from hwr.collection.checksum import digest
from hwr.formats.folders import EDITION_FOLDER, is_clutter
from hwr.support.errors import InputError
from hwr.support.files import make_folder, write_bytes

log = logging.getLogger(__name__)

Part = dict[str, Any]
"""What a writer keeps of a page between runs. `files` lists those that were made for it."""


class EditionFolder:
    """Touches only files that it wrote, and that nobody has changed since.

    Its journal has a row for each file, which is added before the file is.
    """

    def __init__(self, path: Path, format_name: str) -> None:
        self.path, self._own = path, path / EDITION_FOLDER / format_name
        is_other = path.is_dir() and any(
            not is_clutter(entry) or entry.name == EDITION_FOLDER for entry in path.iterdir()
        )
        if is_other and not self._own.is_dir():
            raise InputError(f"{path}: holds other files; name a new or empty folder")
        make_folder(self._own)
        self._journal, self._lock = self._own / "journal", threading.Lock()
        self._written: dict[str, list[str]] = {}
        self._wanted: set[str] = set()
        self._parts: set[Path] = set()
        for row in self._journal.read_bytes().splitlines() if self._journal.exists() else ():
            with suppress(TypeError, ValueError):  # A full disk may have cut a row short.
                name, content = json.loads(row)
                if (path / name).resolve().is_relative_to(path.resolve()):
                    self._written.setdefault(name, []).append(content)

    def keep(self, *names: str) -> bool:
        """Keep these files of an earlier run, if all are there."""
        is_there = all((self.path / name).is_file() for name in names)
        self._wanted.update(names if is_there else ())
        return is_there

    def write(self, name: str, content: bytes) -> None:
        """A file that would not change keeps its date, so that it is not uploaded again."""
        path = self.path / name
        self._wanted.add(name)
        if path.is_file():
            if (old := path.read_bytes()) == content:
                return
            if digest(old) not in self._written.get(name, ()):
                log.warning("%s: has been changed, and is kept; delete it to make it again", path)
                return
        make_folder(path.parent)
        with self._lock, self._journal.open("a", encoding="ascii") as journal:
            self._written.setdefault(name, []).append(digest(content))
            journal.write(f"\n{json.dumps([name, self._written[name][-1]])}")
        write_bytes(path, content)

    def part(self, provenance: str) -> Part | None:
        """What an earlier run made of a page that has not changed."""
        self._parts.add(path := self._own / f"{provenance}.json")
        with suppress(OSError, ValueError):
            part: Part = json.loads(path.read_bytes())
            return part if self.keep(*part["files"]) else None
        return None

    def remember(self, provenance: str, part: Part) -> None:
        write_bytes(self._own / f"{provenance}.json", json.dumps(part).encode())

    def finish(self) -> None:
        """Remove what belongs to pages that are no longer published."""
        for name in self._written.keys() - self._wanted:
            path = self.path / name
            if path.is_file() and digest(path.read_bytes()) not in self._written[name]:
                log.warning("%s: is no longer needed, but has been changed, and is kept", path)
                continue
            with suppress(OSError):
                path.unlink(missing_ok=True)
                for folder in PurePosixPath(name).parents[:-1]:
                    (self.path / folder).rmdir()
        for path in {*self._own.glob("*.json"), *self.path.rglob(".*-*.partial")} - self._parts:
            path.unlink()
        rows = (json.dumps([n, d]) for n in self._wanted for d in self._written.get(n, ())[-1:])
        write_bytes(self._journal, "\n".join(sorted(rows)).encode())
