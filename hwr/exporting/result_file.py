"""All pages' results in one file, or on standard output."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from hwr.collection.checksum import has_checksum, with_checksum
from hwr.collection.naming import check_output
from hwr.document.page import Page
from hwr.exporting.writers import Format
from hwr.support.errors import InputError
from hwr.support.files import atomic_write


class ResultFile:
    def __init__(self, path: Path | None, format_: Format) -> None:
        """Without a path, results go to standard output as they come."""
        self._path, self._format = path, format_
        # Moving a file into place would destroy a device or a pipe.
        self._is_stream = path is None or (path.exists() and not path.is_file())
        if path is None and format_.suffix in (".pdf", ".docx", ".zip") and sys.stdout.isatty():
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
            with atomic_write(self._path.resolve() if self._path.is_symlink() else self._path) as f:
                # A lone file has no journal to show whether it was corrected, so it says so itself.
                self._format.assemble(
                    map(with_checksum, parts) if self._format.suffix == ".xml" else parts, f
                )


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
    return layout is not None and any(x.author and x.author.time for x in layout.page.lines)
