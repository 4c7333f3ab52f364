"""All pages' results in one file, or on standard output."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from hwr.collection.journal import digest
from hwr.collection.naming import check_output
from hwr.document.page import Page
from hwr.exporting.writers import Format
from hwr.support.errors import InputError
from hwr.support.files import atomic_write

_SEAL = re.compile(rb"<!-- hwr checksum (\w+) -->\n\Z")


class ResultFile:
    def __init__(self, path: Path | None, format_: Format) -> None:
        """Without a path, results go to standard output as they come."""
        self._path, self._format = path, format_
        # Moving a file into place would destroy a device or a pipe.
        self._is_stream = path is None or (path.exists() and not path.is_file())
        if path is None and format_.suffix == ".pdf" and sys.stdout.isatty():
            raise InputError("a PDF cannot be shown here; name a file with -o")

    def check(self, pages: Sequence[Page], other_inputs: Sequence[Path]) -> None:
        """Raise InputError now if writing these pages would fail or destroy anything."""
        if len(pages) > 1 and not self._format.joinable:
            raise InputError(
                f"this format holds one page, and there are {len(pages):,}; name a folder: -o DIR/"
            )
        if self._path is None or self._is_stream:
            return
        check_output(self._path, pages, other_inputs)
        if self._format.suffix == ".xml" and not _is_untouched(self._path):
            raise InputError(
                f"{self._path}: may hold someone's corrections, as it is not as hwr left it; "
                "delete it, or choose another output"
            )

    def write(self, rendered: Iterable[bytes]) -> None:
        """If there is no page at all, an older file stays."""
        parts = self._parts(iter(rendered))
        if (first := next(parts, None)) is None:
            return
        parts = chain([first], parts)
        if self._path is None or self._is_stream:
            with self._path.open("wb") if self._path else nullcontext(sys.stdout.buffer) as stream:
                for part in parts:
                    stream.write(part)
                    stream.flush()
        else:
            with atomic_write(self._path.resolve() if self._path.is_symlink() else self._path) as f:
                f.writelines(map(_sealed, parts) if self._format.suffix == ".xml" else parts)

    def _parts(self, rendered: Iterator[bytes]) -> Iterator[bytes]:
        if self._format.concatenates:
            yield from rendered
        elif pages := list(rendered):
            yield self._format.join(pages)


def _sealed(xml: bytes) -> bytes:
    """A lone file has no journal to show whether it has been corrected, so it says so itself."""
    return xml + f"<!-- hwr checksum {digest(xml)} -->\n".encode()


def _is_untouched(path: Path) -> bool:
    xml = path.read_bytes() if path.is_file() else b""
    seal = _SEAL.search(xml)
    return not xml or (seal is not None and seal[1].decode() == digest(xml[: seal.start()]))
