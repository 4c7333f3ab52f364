"""Which scan a layout belongs to.

A layout that records a digest belongs to the scan that has it, under any name. A name pairs only a
layout without a digest, and only where no other scan could be meant.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hwr.formats.folders import Folders, folded, is_image
from hwr.support.digests import scan_digest, stated_size
from hwr.support.errors import InputError
from hwr.support.files import size_and_time

_FOLDER_OF_LAYOUTS = re.compile(r"(page|alto|gt)?[-_ ]?(xml)?", re.IGNORECASE)


class OtherScanError(InputError):
    """The scan of a layout's name is not the one that it was written for."""


class Pairing:
    """Finds layouts' scans. Each folder is listed once, so files must not move meanwhile."""

    def __init__(self, folders: Folders, inputs: Iterable[Path] = ()) -> None:
        """A scan that has moved is looked for among `inputs`, and near its layout."""
        self._folders, self._inputs = folders, list(inputs)
        self._scans: dict[Path, list[Path]] = {}
        self._searched: set[Path] = set()
        self._by_size: dict[int | None, list[Path]] = {}

    def scan_of(self, layout: Path, name: str, path: str, digest: str) -> Path:
        """`name`, `path` and `digest` are what the layout states of its scan, if anything."""
        if not digest:
            return self.by_name(layout, name, path)
        named = None
        with suppress(InputError):
            named = self.by_name(layout, name, path)
            if scan_digest(named) == digest:
                return named
        if found := self._by_digest(layout, path, digest):
            return found
        if named:
            raise OtherScanError(
                f"{layout}: was written for another scan than today's {named}. Put that scan back, "
                "or open the folder with `hwr serve` and say whether this is the same page"
            )
        raise InputError(f"{layout}: its image {path or name} is not found under any name")

    def by_name(self, layout: Path, name: str, path: str) -> Path:
        if path and (exact := self._folders.find(layout.parent, path)):
            return exact
        found = self._folders.image_of_layout(layout, name)
        is_stated = "/" in name.replace("\\", "/") and _ends_with(found, name)
        if not is_stated and self._is_another_s(found, layout):
            raise InputError(
                f"{layout}: its image {found.name} is not beside it; {found} may be another page"
            )
        return found

    def _is_another_s(self, scan: Path, layout: Path) -> bool:
        """Boxes number their scans alike, so one box never borrows from the next."""
        home, other = (Path(os.path.abspath(file.parent)) for file in (layout, scan))  # noqa: PTH100
        if home in (other, other.parent) or _FOLDER_OF_LAYOUTS.fullmatch(home.name):
            return False
        is_next_box = re.sub(r"\d+", "", folded(home.name)) == re.sub(
            r"\d+", "", folded(other.name)
        )
        return is_next_box or bool(self._scans_in(layout.parent))

    def _by_digest(self, layout: Path, path: str, digest: str) -> Path | None:
        while self._inputs:
            top = self._inputs.pop()
            self._note(self._folders.walk(top, []) if os.path.isdir(top) else [top])  # noqa: PTH112
        for folder in {layout.parent, (layout.parent / path).parent if path else layout.parent}:
            if folder not in self._searched:
                self._searched.add(folder)
                self._note(self._scans_in(folder))
        rivals = self._by_size.get(stated_size(digest), [])
        # Of several copies, the nearest that has no layout of its name is likeliest.
        for scan in sorted(rivals, key=lambda scan: _distance(scan, layout)):
            with suppress(InputError):
                if scan_digest(scan) == digest:
                    return scan
        return None

    def _note(self, files: Iterable[Path]) -> None:
        for scan in filter(is_image, files):
            if state := size_and_time(scan):
                self._by_size.setdefault(state[0], []).append(scan)

    def _scans_in(self, folder: Path) -> list[Path]:
        if folder not in self._scans:
            self._scans[folder] = []
            with suppress(OSError, ValueError):
                files = sorted(folder.iterdir())
                self._scans[folder] = [f for f in files if is_image(f) and f.name[0] != "."]
        return self._scans[folder]


class FoldersWithin(Folders):
    """Looks for nothing outside one folder."""

    def __init__(self, top: Path) -> None:
        super().__init__()
        self._top = top.resolve()

    def find(self, folder: Path, written: str) -> Path | None:
        return super().find(folder, written) if self._holds(folder / written) else None

    def _list(self, folder: Path) -> None:
        if folder not in self._files and not self._holds(folder):
            self._files[folder], self._subfolders[folder] = {}, []
        super()._list(folder)

    def _holds(self, path: Path) -> bool:
        """A path that leads out by its spelling alone is not even resolved."""
        with suppress(OSError, ValueError):
            spellings = (os.path.abspath, os.path.realpath)
            return all(Path(spelled(path)).is_relative_to(self._top) for spelled in spellings)
        return False


def _ends_with(scan: Path, name: str) -> bool:
    """Whether the layout names the scan's folder too."""
    stated = folded(name.replace("\\", "/")).split("/")[-2]
    return stated in ("..", folded(scan.parent.name))


def _distance(scan: Path, layout: Path) -> tuple[bool, bool]:
    return scan.with_suffix(".xml").exists(), scan.parent != layout.parent
