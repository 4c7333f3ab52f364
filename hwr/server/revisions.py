"""Every state in which a person left or found a page, kept on the disk.

A row holds the page's XML as pieces, one for each line: a piece that the row before had is given by
its place there, and any other in full. So typing in one line adds little more than that line.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from hwr.collection.checksum import digest
from hwr.document.page import Author, Line, Page
from hwr.document.results import now
from hwr.editing.text import marks_of
from hwr.server.ledger import add_rows, read_rows
from hwr.support.errors import InputError
from hwr.support.files import size_and_time

_BETWEEN_PIECES = re.compile(
    r"(?=<(?:TextLine |TextRegion |TextBlock |processingStepDescription>))"
)


class Deed(NamedTuple):
    """What a person did."""

    label: str
    person: str = ""
    line: str = ""
    """The line that was typed in, if nothing else has changed."""


FOUND = Deed("")
"""For a state that a model or another program made."""


class Revision(NamedTuple):
    number: int
    """From 1."""
    deed: Deed
    time: str
    digest: str
    pieces: tuple[str, ...]
    replaced: Sequence[Any]
    """The name, text, author and marks of each line whose writing it replaced."""


class Revisions:
    """Of one page. The caller keeps two threads from adding at once."""

    def __init__(self, path: Path) -> None:
        self._path, self._state = path, size_and_time(path)
        self.all: list[Revision] = []
        for row in read_rows(path):
            with suppress(TypeError, ValueError, LookupError):
                self._take(row)

    @property
    def is_current(self) -> bool:
        return size_and_time(self._path) == self._state

    def content(self, number: int) -> bytes:
        """Empty for a scan that had no layout yet."""
        if not 1 <= number <= len(self.all):
            raise InputError("The page’s history has no such step.")
        content = "".join(self.all[number - 1].pieces).encode()
        if digest(content) != self.all[number - 1].digest:
            raise InputError(f"{self._path}: is damaged, so that step cannot be had")
        return content

    def holds_last(self, content: bytes) -> bool:
        return bool(self.all) and "".join(self.all[-1].pieces).encode() == content

    @contextmanager
    def adding(self, steps: Sequence[tuple[Deed, bytes, Sequence[Any]]]) -> Iterator[None]:
        """They are on the disk before the block, and are taken back if it fails."""
        count, size, rows = len(self.all), (self._state or (0, 0))[0], []
        try:
            for deed, content, replaced in steps:
                pieces = _as_changes(_BETWEEN_PIECES.split(content.decode()), self._last_pieces)
                rows.append([deed, now(), digest(content), pieces, replaced])
                self._take(rows[-1])
            if rows:
                add_rows(self._path, rows, wait=True)
            yield
        except BaseException:
            del self.all[count:]
            with suppress(OSError):
                os.truncate(self._path, size)
            raise
        finally:
            self._state = size_and_time(self._path)

    @property
    def _last_pieces(self) -> tuple[str, ...]:
        return self.all[-1].pieces if self.all else ()

    def _take(self, row: Any) -> None:
        deed, time, stated, changes, replaced = row
        last, pieces = self._last_pieces, list[str]()
        for change in changes:
            pieces += [change] if isinstance(change, str) else last[change[0] : change[1]]
        number = len(self.all) + 1
        self.all.append(Revision(number, Deed(*deed), time, stated, tuple(pieces), replaced))


def _as_changes(pieces: Sequence[str], last: Sequence[str]) -> list[str | list[int]]:
    places, changes = {piece: place for place, piece in enumerate(last)}, list[str | list[int]]()
    for piece in pieces:
        if (place := places.get(piece)) is None:
            changes.append(piece)
        elif changes and isinstance(run := changes[-1], list) and run[1] == place:
            run[1] += 1
        else:
            changes.append([place, place + 1])
    return changes


def replaced_writing(old: Page, new: Page) -> list[Any]:
    """What a line's own history shows."""

    def writing(line: Line) -> tuple[str | None, Author | None, list[Any]]:
        return line.text, line.author, [mark[:3] for mark in marks_of(line)]

    stands = {line.name: line for line in new.lines}
    return [
        [line.name, *writing(line)]
        for line in old.lines
        if line.text and (other := stands.get(line.name)) is not line
        if not other or writing(other) != writing(line)
    ]
