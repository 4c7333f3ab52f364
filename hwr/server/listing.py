"""The files of the served folder, and what each says of itself.

A file goes by its name: its path from the top of the folder, with forward slashes.
"""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hwr.collection.checksum import digest, ends_in_checksum
from hwr.collection.inputs import MAY_HOLD_SCANS
from hwr.collection.layouts import checked_text, page_of
from hwr.formats.folders import EDITION_FOLDER, TRANSCRIPT_SUFFIX, is_clutter, is_image, natural_key
from hwr.formats.xml.parsing import MAX_XML_BYTES
from hwr.formats.xml.reading import read_layout
from hwr.imaging.loading import page_indexes
from hwr.server.folder import Folder
from hwr.server.summaries import Summary, summarize
from hwr.support.digests import file_state, scan_digest
from hwr.support.errors import InputError
from hwr.support.files import read_bytes
from hwr.support.text import counted, printable


class ScanFacts(NamedTuple):
    state: str
    digest: str
    indexes: tuple[int, ...]
    """Of its pages."""


class LayoutFacts(NamedTuple):
    state: str
    content: str
    """The digest of its bytes."""
    image_name: str
    image_path: str
    scan_digest: str
    number: int | None
    """These four are what it states of its scan."""
    format: str
    is_worked_on: bool
    is_ours: bool
    """Whether it is as the workbench wrote it."""
    summary: Summary

    @property
    def is_mere_reading(self) -> bool:
        return self.is_ours and not self.summary.has_work


class OtherFacts(NamedTuple):
    """Of a file that is neither a scan nor a layout, or cannot be read."""

    state: str
    problem: str = ""


Facts = ScanFacts | LayoutFacts | OtherFacts


def state_of(path: Path | str) -> str:
    """Changes whenever the file does. Empty if there is none."""
    try:
        return file_state(os.stat(path))  # noqa: PTH116 (a Path costs more than the call)
    except (OSError, ValueError):
        return ""


def examine(path: Path) -> Facts | None:
    """None if the file is gone."""
    if not (state := state_of(path)) or not path.is_file():
        return None
    try:
        if path.suffix.lower() == ".xml":
            return _of_layout(path, state)
        if is_image(path):
            return ScanFacts(state, scan_digest(path), tuple(page_indexes(path)))
    except InputError as error:
        return OtherFacts(state, str(error))
    if advice := MAY_HOLD_SCANS.get(path.suffix.lower()):
        advice = "drop it on this window" if path.suffix.lower() == ".zip" else advice
        return OtherFacts(state, f"{path}: cannot be read as it is; {advice}")
    return OtherFacts(state)


def _of_layout(path: Path, state: str) -> Facts:
    xml = read_bytes(path, MAX_XML_BYTES)
    if (layout := read_layout(path, xml=xml)) is None:
        return OtherFacts(state)
    page, is_ours = page_of(layout, path, "", partial(checked_text, [])), ends_in_checksum(xml)
    return LayoutFacts(
        state,
        digest(xml),
        page.markup.name,
        layout.image_path,
        page.scan_digest,
        page.number_in_volume if layout.is_numbered else None,
        layout.format,
        layout.is_worked_on,
        is_ours,
        summarize(page, is_ours),
    )


@dataclass
class Walk:
    """One pass over the folder."""

    folder: Folder
    problems: list[str] = field(default_factory=list)
    partial: list[Path] = field(default_factory=list)
    """Files that are being written, or were when their program was killed."""
    _single_lines: int = 0

    def files(self) -> Iterator[tuple[str, str]]:
        """Yield each file's name and state, in natural order."""
        waiting = [""]
        while waiting:
            home = waiting.pop()
            names, folders = self._list(home)
            waiting += sorted(folders, key=natural_key, reverse=True)
            for name in sorted(names, key=natural_key):
                yield name, state_of(f"{self.folder.root}/{name}")
        if self._single_lines:
            lines = counted(self._single_lines, "single line")
            self.problems.append(f"Not shown here: {lines} with a {TRANSCRIPT_SUFFIX} file")

    def _list(self, home: str) -> tuple[list[str], list[str]]:
        names, folders = list[str](), list[str]()
        try:
            with os.scandir(self.folder.root / home) as found:
                entries = list(found)
        except OSError as error:
            self.problems.append(f"{printable(home or '.')}: {error.strerror}")
            return names, folders
        if home and any(entry.name == EDITION_FOLDER for entry in entries):
            return names, folders
        for entry in entries:
            name = f"{home}/{entry.name}" if home else entry.name
            with suppress(OSError):
                if entry.name[0] == "." or (entry.is_dir() and is_clutter(Path(entry.name))):
                    self.partial += [Path(entry)] * entry.name.endswith(".partial")
                elif entry.is_symlink() and not self.folder.holds(Path(entry)):
                    self._note_link(name)
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(name)
                elif entry.is_file():
                    names.append(name)
        lines = {n[: -len(TRANSCRIPT_SUFFIX)] for n in names if n.endswith(TRANSCRIPT_SUFFIX)}
        self._single_lines += len(lines)
        if lines:
            names = [n for n in names if n not in lines and posixpath.splitext(n)[0] not in lines]
        return names, folders

    def _note_link(self, name: str) -> None:
        cause = "a link leads outside the folder, and is not followed"
        if not any(problem.endswith(cause) for problem in self.problems):
            self.problems.append(f"{printable(name)}: {cause}")
