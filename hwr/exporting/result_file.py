"""All pages' results in one file, or on standard output."""

import logging
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import chain, count
from pathlib import Path

from hwr.collection.checksum import has_checksum, with_checksum
from hwr.collection.naming import check_output
from hwr.document.page import Page
from hwr.exporting.writers import Format
from hwr.support.errors import InputError
from hwr.support.files import atomic_write

log = logging.getLogger(__name__)


class ResultFile:
    def __init__(self, path: Path | None, format_: Format) -> None:
        """Without a path, results go to standard output as they come."""
        self._path, self._format = path, format_
        # Moving a file into place would destroy a device or a pipe.
        self._is_stream = path is None or (path.exists() and not path.is_file())
        if (
            path is None
            and format_.suffix in (".pdf", ".docx", ".xlsx", ".zip")
            and sys.stdout.isatty()
        ):
            raise InputError(f"a {format_.suffix} file cannot be shown here; name a file with -o")

    def check(self, pages: Sequence[Page], other_inputs: Sequence[Path]) -> None:
        """Raise InputError now if writing these pages would fail or destroy anything."""
        if len(pages) > 1 and not self._format.joinable:
            raise InputError(
                f"this format holds one page, and there are {len(pages):,}; name a folder: -o DIR/"
            )
        if self._path is None or self._is_stream:
            return
        check_output(self._path, pages, other_inputs)
        if _is_held_open(self._path):
            raise InputError(f"{self._path}: is open in another program; close it there first")
        is_kept = self._format.suffix == ".xml" or self._path.suffix.lower() == ".xml"
        if is_kept and not _is_replaceable(self._path, self._format):
            raise InputError(
                f"{self._path}: may hold someone's corrections; delete it, or choose another output"
            )

    def write(self, rendered: Iterable[bytes]) -> None:
        """If there is no page at all, an older file stays."""
        parts = iter(rendered)
        if (first := next(parts, None)) is None:
            return
        parts = chain([first], parts)
        if self._path is None or self._is_stream:
            with self._path.open("wb") if self._path else nullcontext(sys.stdout.buffer) as stream:
                self._format.assemble(parts, stream)
        else:
            path = self._path.resolve() if self._path.is_symlink() else self._path
            with atomic_write(path, spare=_spare_name) as file:
                # A lone file has no journal to show whether it was corrected, so it says so itself.
                self._format.assemble(
                    map(with_checksum, parts) if self._format.suffix == ".xml" else parts, file
                )


def _is_held_open(path: Path) -> bool:
    """On Windows, a file that Word or Excel shows can be neither written nor replaced."""
    try:
        path.open("r+b").close()
    except OSError as error:
        return isinstance(error, PermissionError) and os.access(path, os.W_OK)
    return False


def _spare_name(path: Path) -> Path:
    """Where the result goes if its file was opened during the run."""
    spare = next(p for n in count(2) if not (p := path.with_stem(f"{path.stem}-{n}")).exists())
    log.warning("%s: is open in another program, so the result is in %s", path, spare)
    return spare


def _is_replaceable(path: Path, format_: Format) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return True
    with path.open("rb") as stream:
        head = stream.read(2048)
    if format_.suffix != ".xml":
        return b"<PcGts" not in head and b"<alto" not in head
    return has_checksum(path) and not _has_typed_text(path)


def _has_typed_text(path: Path) -> bool:
    """Whether a person wrote in the file. What `hwr align` placed there bears no time."""
    from hwr.formats.xml.reading import read_layout  # lxml loads slowly.

    layout = read_layout(path)
    return layout is not None and any(line.is_typed for line in layout.page.lines)
